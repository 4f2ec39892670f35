import { only } from "../../../model/collections.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at, listAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { listed } from "../../../model/wording.ts";
import { fromRoot, isUnlisted, similarPath } from "../../kit/repositories/folders.ts";
import type { Reader } from "../../world.ts";
import type { ApplicationFault } from "../application-faults.ts";
import { absentPathFault } from "./absent-path.ts";
import { type Application, type ApplicationSource, knownText, type SourceCheckout } from "./application-source.ts";

/** An entry of `helm.valueFiles`. */
export interface ValueFile {
  readonly place: FieldPath;
  /** Undefined when it is remote, a pattern, not known yet, or in a repository that is not at hand. */
  readonly file: { readonly checkout: SourceCheckout; readonly path: string } | undefined;
  /** `$values`, when it starts so and no source has that `ref`. */
  readonly unknownRef?: string;
}

/** A path counts from the chart's folder; after `$ref` or a slash, from the root of a repository. */
export function valueFilesOf(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
): ValueFile[] {
  const folder = knownText(application, ...source.place, "path");
  return listAt(source.spec, "helm", "valueFiles").map((_, index): ValueFile => {
    const place = [...source.place, "helm", "valueFiles", index];
    const text = knownText(application, ...place);
    if (!text || /:\/\/|[*?[{]|.\$|^\$ARGOCD_/.test(text)) return { place, file: undefined };
    const [first = "", ...rest] = text.split("/");
    if (first.startsWith("$")) {
      const named = sources.find(({ spec }) => `$${spec.ref}` === first);
      const file = named?.checkout && { checkout: named.checkout, path: fromRoot(...rest) };
      return named ? { place, file } : { place, file, unknownRef: first };
    }
    const { checkout } = source;
    if (!checkout || folder === undefined) return { place, file: undefined };
    return { place, file: { checkout, path: first === "" ? fromRoot(text) : fromRoot(folder, text) } };
  });
}

export function valueFileFaults(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
  reader: Reader,
): ApplicationFault[] {
  const mayLack = at(source.spec, "helm", "ignoreMissingValueFiles") === true;
  return valueFilesOf(application, source, sources).flatMap(({ place, file, unknownRef }) => {
    if (unknownRef) return unknownRefFault(application, place, unknownRef, sources);
    if (!file?.checkout.isCurrent || mayLack) return [];
    const { checkout, path } = file;
    const { repository } = checkout;
    if (reader.file(repository, path).state !== "absent" || isUnlisted(repository, path, reader)) return [];
    const meant = similarPath(path, found(reader.tree(repository)) ?? []);
    return [absentPathFault(application, { place, noun: "values file", checkout, path, meant }, reader)];
  });
}

function unknownRefFault(
  application: Application,
  place: FieldPath,
  unknownRef: string,
  sources: readonly ApplicationSource[],
): ApplicationFault[] {
  // With a single source, Argo CD reads it as one of its build variables.
  if (place[1] !== "sources") return [];
  const refs = sources.map((source) => knownText(application, ...source.place, "ref"));
  if (refs.includes(undefined)) return [];
  const names = refs.flatMap((ref) => ref || []);
  const meant = only(names);
  const { writtenIn: resource } = application;
  const span = { start: 1, end: unknownRef.length };
  return [
    {
      code: "field-invalid",
      place,
      subject: "ref",
      title: "a values file names no source",
      gives: `starts with ${foreign(unknownRef)}`,
      but: `no source has that ref${names.length > 0 ? `; there is ${foreign(listed(names))}` : ""}`,
      fixes: (path) =>
        meant && String(at(resource.body, ...path)).startsWith(unknownRef)
          ? [{ title: `Write $${meant}`, edits: [{ resource, op: "splice", path, span, text: meant }], uncovers: true }]
          : [{ title: `Add the source that holds the file, with ref: ${unknownRef.slice(1)}` }],
    },
  ];
}
