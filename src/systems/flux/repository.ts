import { stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import type { SourceFile } from "../../model/origin.ts";
import type { Resource, Target } from "../../model/resource.ts";
import { foldersOf, fromRoot, holdsMost, SCANNED } from "../kit/repositories/folders.ts";
import type { Reader } from "../world.ts";
import { copiedFrom } from "./artifacts.ts";
import { BOOTSTRAP, KUSTOMIZATION } from "./kinds.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { SOURCE_REF, sourceAt } from "./references.ts";

const DEEPEST_ROOT = 2;

/** `spec.path` from the source's root, with no dot or slash at either end. The root itself is "". */
export function folderOf(kustomization: Resource): string {
  return fromRoot(stringAt(kustomization.body, "spec", "path") ?? "");
}

/** Where a Kustomization's files can be read. */
export interface Checkout {
  readonly repository: string;
  /** From the repository's root. */
  readonly folder: string;
}

/** Where the files of a Kustomization's source are: in a folder that `--repo` names, or in the one that is scanned. */
export function checkoutOf(kustomization: Resource, reader: Reader): Checkout | undefined {
  const reference = sourceAt(kustomization, SOURCE_REF);
  return reference && knownCheckoutOf(reference, folderOf(kustomization), reader);
}

function knownCheckoutOf(reference: Target, folder: string, reader: Reader): Checkout | undefined {
  const url = stringAt(found(reader.get(reference))?.body, "spec", "url");
  if (url && foldersOf(url, reader)) return { repository: url, folder };
  const root = scannedSources(reader).get(nameOf(reference));
  return root === undefined ? undefined : { repository: SCANNED, folder: below(root, folder) };
}

/** Where a chart at a path of a source can be read. The scanned checkout stands for a source whose chart it has. */
export function chartCheckoutOf(reference: Target, path: string, reader: Reader): Checkout | undefined {
  const known = knownCheckoutOf(reference, path, reader);
  if (known) return known;
  const files = (reader.coverage.readsFiles && found(reader.tree(SCANNED))) || [];
  const isThere = holdsMost([path], () => files.includes(below(path, "Chart.yaml")), reference.name === BOOTSTRAP);
  return isThere ? { repository: SCANNED, folder: path } : undefined;
}

// Without its namespace, which a file may leave to its parent.
const nameOf = ({ kind, name }: Target): string => `${kind}/${name}`;
const below = (root: string, path: string): string => [root, path].filter(Boolean).join("/");

/** The sources that the scanned checkout stands for, each with the folder that is its root. */
export function scannedSources(outer: Reader): ReadonlyMap<string, string> {
  return outer.memo("flux scanned sources", (reader) => {
    const roots = new Map<string, string>();
    const folders = reader.coverage.readsFiles ? foldersOf(SCANNED, reader) : undefined;
    if (!folders) return roots;
    const uses = reader.select(KUSTOMIZATION).items.flatMap((kustomization) => {
      const source = sourceAt(kustomization, SOURCE_REF);
      const path = folderOf(kustomization);
      return source && path !== "" && !hasPlaceholder(path) ? [{ source, path }] : [];
    });
    const shallow = [...folders].filter(
      (folder) => folder.split("/").length <= DEEPEST_ROOT && !folder.startsWith("."),
    );
    for (const [name, same] of groupBy(uses, ({ source }) => nameOf(source))) {
      const source = same[0]?.source;
      const paths = [...new Set(same.map(({ path }) => path))];
      const copied = source && copiedFrom(source, reader);
      // Only Git gives a repository from its top. Other artifacts are often packed from a folder.
      const candidates =
        source?.kind === "GitRepository"
          ? [""]
          : shallow.filter((root) => !copied || `/${root}`.endsWith(`/${copied}`));
      const isOurs = source?.name === BOOTSTRAP || copied !== undefined;
      const fitting = candidates.filter((root) => holdsMost(paths, (path) => folders.has(below(root, path)), isOurs));
      if (fitting[0] === "" || fitting.length === 1) roots.set(name, fitting[0] ?? "");
    }
    return roots;
  });
}

/** Where a file lies in a repository. Its own path counts from the current folder, which may be elsewhere. */
export function pathInRepository(repository: string, file: SourceFile, outer: Reader): string | undefined {
  const own = file.path.replace(/^(\.\.\/)+/, "");
  const byEnding = outer.memo(`flux endings ${repository}`, (reader) => {
    const files = found(reader.tree(repository)) ?? [];
    const endings = files.flatMap((path) => endingsOf(path).map((ending): [string, string] => [ending, path]));
    return new Map([...endings, ...files.map((path): [string, string] => [path, path])]);
  });
  return endingsOf(own).find((ending) => byEnding.get(ending) === ending) ?? byEnding.get(own);
}

/** The endings of a path, longest first. */
function endingsOf(path: string): string[] {
  return path.split("/").map((_, index, parts) => parts.slice(index).join("/"));
}
