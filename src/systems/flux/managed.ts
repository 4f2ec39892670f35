import { stringAt } from "../../model/json.ts";
import type { Kind } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { annotationValue, labelOf, labelValue, type Resource, type Target, targetOf } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { HELM_RELEASE, KUSTOMIZATION } from "./kinds.ts";
import { SOURCE_REF, sourceAt } from "./references.ts";
import { folderOf } from "./repository.ts";

export function managerOf(object: Resource, kind: Kind): Target | undefined {
  const name = labelValue(object, `${kind.group}/name`);
  return name ? targetOf(kind, labelValue(object, `${kind.group}/namespace`), name) : undefined;
}

export function managedByFlux(object: Resource, reader: Reader): string | undefined {
  const release = managerOf(object, HELM_RELEASE);
  if (release) {
    const stored = found(reader.get(release));
    const applier = stored && managerOf(stored, KUSTOMIZATION);
    const place = applier && placeOf(applier, reader);
    return `The next upgrade undoes this: make the lasting edit in the values of ${labelOf(release)}${place ? `, in ${place}` : ""}.`;
  }
  const applier = managerOf(object, KUSTOMIZATION);
  if (!applier || annotationValue(object, `${KUSTOMIZATION.group}/reconcile`) === "disabled") return undefined;
  return `Flux (${labelOf(applier)}) will undo this: make the lasting edit in ${placeOf(applier, reader) ?? "its source"}.`;
}

function placeOf(applier: Target, reader: Reader): string | undefined {
  const kustomization = found(reader.get(applier));
  const source = kustomization && sourceAt(kustomization, SOURCE_REF);
  if (!source) return undefined;
  const url = stringAt(found(reader.get(source))?.body, "spec", "url");
  return `${url ? foreign(url) : labelOf(source)}, under ./${folderOf(kustomization)}`;
}
