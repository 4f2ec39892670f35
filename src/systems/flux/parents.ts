import { itemsAt, stringAt } from "../../model/json.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { BOOTSTRAP, KUSTOMIZATION } from "./kinds.ts";
import { folderOf, pathIn, repositoryOf, withAncestors } from "./repository.ts";

/** It is read as it stands in a file, without whatever a parent would add. */
function isRaw(kustomization: Resource): boolean {
  const isDumped = stringAt(kustomization.body, "metadata", "uid") !== undefined;
  return !kustomization.yieldedBy && !isDumped && documentOf(kustomization.origin) !== undefined;
}

interface Family {
  /** Kustomizations by their repository and `spec.path`. */
  readonly byFolder: ReadonlyMap<string, readonly Resource[]>;
  /** Those that patch other Kustomizations. */
  readonly patchers: readonly Resource[];
}

function familyOf(outer: Reader): Family {
  return outer.memo("flux family", (reader) => {
    const { items } = reader.select(KUSTOMIZATION);
    const byFolder = new Map<string, Resource[]>();
    for (const item of items) {
      const place = `${repositoryOf(item, reader)}\n${folderOf(item)}`;
      byFolder.set(place, [...(byFolder.get(place) ?? []), item]);
    }
    const patchesChildren = ({ body }: Resource): boolean =>
      itemsAt(body, "spec", "patches").some(({ item }) => stringAt(item, "target", "kind") === KUSTOMIZATION.kind);
    return { byFolder, patchers: items.filter(patchesChildren) };
  });
}

/** Whether a raw Kustomization lies in a folder that another one applies. That one's build then stands for it. */
export function isLeftToParent(child: Resource, repository: string, reader: Reader): boolean {
  if (!isRaw(child)) return false;
  const holds = (parent: Resource, other: Resource): boolean =>
    withAncestors(pathIn(repository, other, reader) ?? "").slice(0, -1).includes(folderOf(parent));
  const { byFolder } = familyOf(reader);
  const above = withAncestors(pathIn(repository, child, reader) ?? "").slice(0, -1);
  return above
    .flatMap((folder) => byFolder.get(`${repository}\n${folder}`) ?? [])
    .some((parent) => parent.key !== child.key && !parent.yieldedBy?.key.startsWith(child.key) && (parent.name === BOOTSTRAP || !holds(child, parent)));
}

/** Whether a parent that we could not follow may add `postBuild` or `decryption` to it. */
export function mayBePatched(kustomization: Resource, reader: Reader): boolean {
  if (!isRaw(kustomization) || reader.coverage !== "partial") return false;
  if (kustomization.namespace === undefined) return true;
  const isOutside = (other: Resource | undefined): boolean => other === undefined || (other.key !== kustomization.key && isOutside(other.yieldedBy));
  return familyOf(reader).patchers.some(isOutside);
}
