import { posix } from "node:path";
import { hasPlaceholder } from "../../languages/envsubst/placeholder.ts";
import { stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource, Target } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { BOOTSTRAP, KUSTOMIZATION } from "./kinds.ts";
import { SOURCE_REF, sourceAt } from "./references.ts";

/** The checkout that `-f` scans. */
export const SCANNED = ".";

/** `spec.path` from the source's root, with no dot or slash at either end. The root itself is "". */
export function folderOf(kustomization: Resource): string {
  return posix.join("/", stringAt(kustomization.body, "spec", "path") ?? "").replace(/^\/|\/$/g, "");
}

/** A path and each folder above it, up to the root. */
export function withAncestors(path: string): string[] {
  const parts = path === "" ? [] : path.split("/");
  return ["", ...parts.map((_, index) => parts.slice(0, index + 1).join("/"))];
}

/** Every folder of a repository; undefined when it cannot be read. */
export function foldersOf(repository: string, outer: Reader): ReadonlySet<string> | undefined {
  return outer.memo(`flux folders ${repository}`, (reader) => {
    const files = found(reader.tree(repository));
    return files && new Set(files.flatMap((file) => withAncestors(file).slice(0, -1)));
  });
}

/** The repository that holds a Kustomization's files, if it can be read: by `--repo`, or because it is being scanned. */
export function repositoryOf(kustomization: Resource, reader: Reader): string | undefined {
  const reference = sourceAt(kustomization, SOURCE_REF);
  if (!reference) return undefined;
  const url = stringAt(found(reader.get(reference))?.body, "spec", "url");
  if (url && foldersOf(url, reader)) return url;
  return scannedSources(reader).has(nameOf(reference)) ? SCANNED : undefined;
}

// Without its namespace, which a file may leave to its parent.
const nameOf = ({ kind, name }: Target): string => `${kind}/${name}`;

/**
 * A source stands for the scanned checkout when the paths that are taken from it are there. One short path such as
 * `deploy` may be a coincidence, so that is enough only for the bootstrap source.
 */
export function scannedSources(outer: Reader): ReadonlySet<string> {
  return outer.memo("flux scanned sources", (reader) => {
    const folders = reader.coverage === "cluster" ? undefined : foldersOf(SCANNED, reader);
    if (!folders) return new Set<string>();
    const paths = new Map<string, Set<string>>();
    for (const kustomization of reader.select(KUSTOMIZATION).items) {
      const reference = sourceAt(kustomization, SOURCE_REF);
      const path = folderOf(kustomization);
      if (!reference || path === "" || hasPlaceholder(path)) continue;
      paths.set(nameOf(reference), (paths.get(nameOf(reference)) ?? new Set<string>()).add(path));
    }
    const fits = ([source, all]: [string, Set<string>]): boolean => {
      const there = [...all].filter((path) => folders.has(path));
      const isTelling = there.length > 1 || there.some((path) => path.includes("/") || source.endsWith(`/${BOOTSTRAP}`));
      return isTelling && there.length * 2 >= all.size;
    };
    return new Set([...paths].filter(fits).map(([source]) => source));
  });
}

/** Where an object's file lies in a repository. Its own path counts from the current folder, which may be elsewhere. */
export function pathIn(repository: string, object: Resource, outer: Reader): string | undefined {
  const own = documentOf(object.origin)?.file.path.replace(/^(\.\.\/)+/, "");
  if (own === undefined) return undefined;
  const byEnding = outer.memo(`flux endings ${repository}`, (reader) => {
    const files = found(reader.tree(repository)) ?? [];
    const endings = files.flatMap((file) => endingsOf(file).map((ending): [string, string] => [ending, file]));
    return new Map([...endings, ...files.map((file): [string, string] => [file, file])]);
  });
  return endingsOf(own).find((ending) => byEnding.get(ending) === ending) ?? byEnding.get(own);
}

/** Longest first. */
function endingsOf(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(index).join("/"));
}
