import { createHash } from "node:crypto";
import type { FileChange } from "./fix.ts";
import type { JsonObject } from "./json.ts";
import { type Kind, kindKey } from "./kinds.ts";
import type { SourceDocument, SourceFile } from "./origin.ts";
import { keyOf, type Resource, type Target } from "./resource.ts";

/** Diagnosis does no input. It returns wants, a source answers them in the snapshot, and diagnosis runs again. */
export type Want = ObjectWant | ConversionWant | ListWant | LogWant | FileWant | TreeWant | BuildWant;

/** Answered `present` (the object is put in the snapshot), `absent` (404, or a kind that is not served) or `unknown`. */
export interface ObjectWant {
  readonly type: "object";
  readonly target: Target;
}

/** An object that has been read, as the server gives it in another version of its API. */
export interface ConversionWant {
  readonly type: "conversion";
  readonly target: Target;
  readonly apiVersion: string;
}

/** Answered `present` once every page is in the snapshot, `absent` for a kind that is not served, else `unknown`. */
export interface ListWant {
  readonly type: "list";
  readonly kind: Kind;
  /** Undefined means every namespace. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
}

/** The tail of a container's log. Files hold one log for each container, which answers both runs. */
export interface LogWant {
  readonly type: "log";
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  readonly previous: boolean;
}

/** A file of a Git source, by its URL and the path from its root. */
export interface FileWant {
  readonly type: "file";
  readonly repository: string;
  readonly path: string;
}

/** The paths of all files in a Git source. */
export interface TreeWant {
  readonly type: "tree";
  readonly repository: string;
}

export interface BuildWant {
  readonly type: "build";
  readonly request: BuildRequest;
}

export interface BuildRequest {
  /** A Git source's URL, with `path` counted from its root. Without it, `path` is a local folder. */
  readonly repository?: string | undefined;
  readonly path: string;
  /**
   * Settings laid over the folder's own, as a GitOps controller does (`namespace`, `patches`, `components`…).
   * When this is given, a folder with no settings of its own is built from all of its manifests.
   */
  readonly overlay?: JsonObject | undefined;
  /** For the objects that name none. */
  readonly namespace?: string | undefined;
  /** No tool runs: the objects are those in these files of the folder, as they are written. */
  readonly files?: readonly string[] | undefined;
  /** Nothing is built: `sources` holds the file at `path`, or the files of the chart there, for a system to render. */
  readonly read?: "file" | "chart" | undefined;
  /** Build a copy with these changes, to try a fix. */
  readonly changes?: readonly FileChange[] | undefined;
}

export interface Build {
  readonly objects: readonly Resource[];
  /** Every file that the build read, as in SourceFile.path. */
  readonly files: readonly string[];
  readonly sources?: SourceFiles;
  /** Set when the build failed. Foreign text. */
  readonly error?: string;
  readonly unlisted?: readonly Unlisted[];
  /** The scan has met the same error, and has said so at the file that is wrong. */
  readonly isReported?: boolean;
}

export interface SourceFiles {
  /** The folder, archive or file, as shown to the user. */
  readonly path: string;
  /** By the path inside it. A subchart's archive is a folder here: `charts/db-1.0.0.tgz/Chart.yaml`. */
  readonly files: ReadonlyMap<string, SourceFile>;
  /** Why files may be missing that the tool would have, as a clause. What they could define is then unknown. */
  readonly incomplete?: string | undefined;
}

/** The repository that `--chart NAME=PATH` gives. Its root is the chart. */
export function chartRepository(name: string): string {
  return `chart:${name}`;
}

/** An object whose file lies beside one that lists the files of a build, and is not in that list. */
export interface Unlisted {
  readonly object: Resource;
  readonly list: SourceDocument;
  readonly fields: JsonObject;
}

export interface Answers {
  readonly object: true;
  readonly conversion: JsonObject;
  readonly list: true;
  readonly log: string;
  readonly file: string;
  readonly tree: readonly string[];
  readonly build: Build;
}

export function wantKey(want: Want): string {
  switch (want.type) {
    case "object":
      return `object:${keyOf(want.target)}`;
    case "conversion":
      return `conversion:${want.apiVersion}/${keyOf(want.target)}`;
    case "list":
      return `list:${kindKey(want.kind)}/${want.namespace ?? ""}/${want.labelSelector ?? ""}`;
    case "log":
      return `log:${want.namespace}/${want.pod}/${want.container}/${want.previous}`;
    case "file":
      return `file:${want.repository}\n${want.path}`;
    case "tree":
      return `tree:${want.repository}`;
    case "build": {
      const { repository, path, overlay, namespace, files, read, changes } = want.request;
      const changed = changes?.map(({ file, text }) => [file.path, text]);
      return `build:${JSON.stringify([repository, path, overlay, namespace, files, changed, ...(read ? [read] : [])])}`;
    }
  }
}

/** Names the objects of a build. A trial's take the place of the real build's, so they need the same name. */
export function bundleOf({ changes: _, ...request }: BuildRequest): string {
  return createHash("sha256")
    .update(wantKey({ type: "build", request }))
    .digest("hex")
    .slice(0, 12);
}

/** A build with the changes of a fix that is being tried. */
export function isTrialBuild(want: Want): boolean {
  return want.type === "build" && want.request.changes !== undefined;
}
