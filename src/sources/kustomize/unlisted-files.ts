import { dirname, join, resolve } from "node:path";
import type { Notice } from "../../model/finding.ts";
import { type Resource, toResource } from "../../model/resource.ts";
import type { Unlisted } from "../../model/wants.ts";
import { counted, listed } from "../../model/wording.ts";
import type { ScannedFile } from "../files/builds.ts";
import { documentsOf, firstManifestOf } from "../files/documents.ts";
import { fileNotice } from "../files/notices.ts";
import { isToolSettings } from "../files/objects.ts";
import { type FileStore, isText, isWithin, type TextFile } from "../files/store.ts";
import { childrenOf } from "../files/walk.ts";
import type { Plan } from "./plan.ts";

/** A controller's own objects are often applied by hand, to start everything else. */
const STARTS_A_CONTROLLER = /^(?:argoproj\.io|fluxcd\.controlplane\.io)$/;

const NAMED_AS_MODEL = /example|sample|template|dummy|patch/i;
const COMMENTED_ENTRY = /^[ \t]*#[# \t]*-[ \t]+([\w./-]+)[ \t]*(?:#.*)?$/gm;
const LARGEST_LEFTOVER = 256 * 1024;

/** The files of objects that lie beside a kustomization, and that no kustomization names. */
export function leftoversAmong(
  files: readonly ScannedFile[],
  homes: ReadonlySet<string>,
  named: ReadonlySet<string>,
): ScannedFile[] {
  return files.filter(({ path, real, file }) => {
    if (named.has(real) || !homes.has(dirname(path)) || !file.text.includes("apiVersion")) return false;
    return !objectsIn(file).some(({ served, group }) => served || STARTS_A_CONTROLLER.test(group));
  });
}

/**
 * The folders that a kustomization lists only in a comment, as in `# - ./web` or `# - ./web/ks.yaml`, and from which no
 * kustomization outside them reads. `inputs` gives the files that each kustomization's folder reads.
 */
export function commentedOutFolders(
  kustomizations: Iterable<ScannedFile>,
  inputs: ReadonlyMap<string, readonly string[]>,
): string[] {
  const folders = [...kustomizations].flatMap(({ path, file }) =>
    [...file.text.matchAll(COMMENTED_ENTRY)]
      .map(([, entry = ""]) => resolve(dirname(path), /\.ya?ml$/.test(entry) ? dirname(entry) : entry))
      .filter((folder) => !isWithin(folder, path)),
  );
  return [...new Set(folders)].filter((folder) => {
    const isInside = (path: string): boolean => isWithin(folder, path);
    return ![...inputs].some(([home, read]) => !isInside(home) && read.some(isInside));
  });
}

/** The objects in the files beside a build's kustomizations that it does not read. */
export function unlistedBeside({ layers, inputs }: Plan, store: FileStore): Unlisted[] {
  return [...layers.values()].flatMap(({ folder, file, fields }) => {
    const kustomization = firstManifestOf(file)?.document;
    if (!kustomization) return [];
    const names = childrenOf(folder)?.filter((child) => child.isFile() && /\.ya?ml$/.test(child.name)) ?? [];
    return names.flatMap(({ name }) => {
      const entry =
        inputs.has(join(folder, name)) || NAMED_AS_MODEL.test(name) ? undefined : store.entry(join(folder, name));
      const text = entry && entry.size < LARGEST_LEFTOVER ? store.read(entry) : undefined;
      return text && isText(text) ? objectsIn(text).map((object) => ({ object, list: kustomization, fields })) : [];
    });
  });
}

function objectsIn(file: TextFile): Resource[] {
  return documentsOf(file).manifests.flatMap(({ value, document }) =>
    isToolSettings(value) ? [] : (toResource(value, { type: "file", document }) ?? []),
  );
}

export function leftoversNotice(leftovers: readonly ScannedFile[]): Notice | undefined {
  const paths = leftovers.map(({ file }) => file.path);
  const message = `Not read: ${counted(paths.length, "file")} (${listed(paths, 3)}) beside or below a kustomization that does not list ${paths.length === 1 ? "it" : "them"}. Name a file with -f to read it`;
  return paths[0] === undefined ? undefined : fileNotice(paths[0], "info", "leftovers", message);
}
