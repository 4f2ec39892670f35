import type { FieldPath } from "../../../model/field-path.ts";
import { at, isObject, itemsAt, type Json, type JsonObject, objectAt, stringAt } from "../../../model/json.ts";
import { append } from "../../../model/multimap.ts";
import type { Resource } from "../../../model/resource.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { APPLICATION, APPLICATION_SET } from "../../kit/kinds/argo-cd.ts";
import { foldersOf, fromRoot, holdsMost, SCANNED } from "../../kit/repositories/folders.ts";
import { isCertain } from "../../kit/templating/rendered-text.ts";
import type { Reader } from "../../world.ts";

/** An Application written by hand, or as an ApplicationSet generates it. */
export interface Application {
  /** A generated one's strings may hold ‹unknown›. */
  readonly body: Json | undefined;
  /** The Application itself, or its ApplicationSet. */
  readonly writtenIn: Resource;
}

/** `spec.source`, or one of `spec.sources`. */
export interface ApplicationSource {
  /** In the Application's body. */
  readonly place: FieldPath;
  readonly spec: JsonObject;
  /** Undefined for a chart repository, and for a Git repository that is not at hand. */
  readonly checkout: SourceCheckout | undefined;
}

export interface SourceCheckout {
  /** What to pass to `file`, `tree` and `build`. */
  readonly repository: string;
  /** The source follows the main branch, which a checkout is taken to show. A pinned revision may have other files. */
  readonly isCurrent: boolean;
}

const MAIN_BRANCH = /^(?:refs\/heads\/)?(?:HEAD|main|master|)$/;

export function sourcePlaces(body: Json | undefined): FieldPath[] {
  const sources = itemsAt(body, "spec", "sources").map(({ path }) => path);
  return sources.length > 0 ? sources : [["spec", "source"]];
}

/** The field of `writtenIn` that gives a place of the Application. */
export function fieldOf({ body, writtenIn }: Application, place: FieldPath): FieldPath {
  return body === writtenIn.body ? place : ["spec", "template", ...place];
}

/** A checkout may lag behind the revision that Argo CD has rendered. */
export function hasRendered({ body }: Resource): boolean {
  return /^(?:Synced|OutOfSync)$/.test(stringAt(body, "status", "sync", "status") ?? "");
}

/** An absent field is empty. Undefined when its text is not known yet. */
export function knownText({ body, writtenIn }: Application, ...place: FieldPath): string | undefined {
  const text = stringAt(body, ...place) ?? "";
  return isCertain(text) && isKnown(writtenIn, text) ? text : undefined;
}

export function sourcesOf(application: Application, reader: Reader): ApplicationSource[] {
  return sourcePlaces(application.body).flatMap((place) => {
    const spec = objectAt(application.body, ...place);
    if (!spec) return [];
    const url = spec.chart ? undefined : knownText(application, ...place, "repoURL");
    const repository = url ? repositoryOf(url, reader) : undefined;
    const isCurrent = MAIN_BRANCH.test(String(spec.targetRevision ?? ""));
    return [{ place, spec, checkout: repository === undefined ? undefined : { repository, isCurrent } }];
  });
}

/** Argo CD drops a block that holds only zero values, so `directory: {recurse: false}` chooses nothing. */
export function isSet(value: Json | undefined): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(isSet) : Boolean(value);
}

/** By `--repo` or a remote of the scanned checkout; else that checkout, if it has the paths that are read from the URL. */
function repositoryOf(url: string, reader: Reader): string | undefined {
  if (foldersOf(url, reader)) return url;
  const folders = reader.coverage.readsFiles ? foldersOf(SCANNED, reader) : undefined;
  if (!folders) return undefined;
  const paths = [...new Set(pathsByUrl(reader).get(url))];
  return holdsMost(paths, (path) => folders.has(path), false) ? SCANNED : undefined;
}

/** The folders that the Applications in view read from each repository, as far as no template decides them. */
function pathsByUrl(outer: Reader): ReadonlyMap<string, readonly string[]> {
  return outer.memo("argocd paths by repository", (reader) => {
    const paths = new Map<string, string[]>();
    const bodies = [
      ...reader.select(APPLICATION).items.map(({ body }) => body),
      ...reader.select(APPLICATION_SET).items.map(({ body }) => at(body, "spec", "template")),
    ];
    for (const source of bodies.flatMap((body) => sourcePlaces(body).map((place) => at(body, ...place)))) {
      const [url, path] = [stringAt(source, "repoURL"), fromRoot(stringAt(source, "path") ?? "")];
      if (isObject(source) && url && path && !path.includes("{")) append(paths, url, path);
    }
    return paths;
  });
}
