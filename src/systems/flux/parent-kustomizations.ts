import { itemsAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { documentOf } from "../../model/origin.ts";
import { isAsServed, type Resource } from "../../model/resource.ts";
import { buildTraceOf } from "../kit/kustomize/kustomized.ts";
import { SCANNED, withAncestors } from "../kit/repositories/folders.ts";
import type { Reader } from "../world.ts";
import { BOOTSTRAP, KUSTOMIZATION } from "./kinds.ts";
import { type Checkout, checkoutOf, pathInRepository } from "./repository.ts";

/** Whether it is read as it stands in a file, without whatever a parent would add. */
function isRaw(kustomization: Resource): boolean {
  return !kustomization.yieldedBy && !isAsServed(kustomization) && documentOf(kustomization.origin) !== undefined;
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
    const byFolder = groupBy(items, (item) => placeOf(checkoutOf(item, reader)));
    const patchesChildren = ({ body }: Resource): boolean =>
      itemsAt(body, "spec", "patches").some(({ item }) => stringAt(item, "target", "kind") === KUSTOMIZATION.kind);
    return { byFolder, patchers: items.filter(patchesChildren) };
  });
}

const placeOf = (checkout: Checkout | undefined): string => `${checkout?.repository}\n${checkout?.folder}`;

/** The folders whose build may give an object: those above its file, and those of the kustomizations that include it. */
function placesAbove(object: Resource, repository: string, reader: Reader): string[] {
  const files = [documentOf(object.origin)?.file ?? [], buildTraceOf(object)?.kustomizations ?? []].flat();
  const folders = files.flatMap((file) => withAncestors(pathInRepository(repository, file, reader) ?? "").slice(0, -1));
  return [...new Set(folders)].map((folder) => placeOf({ repository, folder }));
}

/** Whether a raw Kustomization lies in a folder that another one applies. That one's build then stands for it. */
export function isLeftToParent(child: Resource, checkout: Checkout, reader: Reader): boolean {
  if (!isRaw(child)) return false;
  const { byFolder } = familyOf(reader);
  const isAbove = (parent: Resource): boolean =>
    parent.key !== child.key &&
    !descendsFrom(parent, child) &&
    (parent.name === BOOTSTRAP || !placesAbove(parent, checkout.repository, reader).includes(placeOf(checkout)));
  return placesAbove(child, checkout.repository, reader).some((place) => byFolder.get(place)?.some(isAbove));
}

function descendsFrom({ yieldedBy }: Resource, ancestor: Resource): boolean {
  return yieldedBy !== undefined && (yieldedBy.key === ancestor.key || descendsFrom(yieldedBy, ancestor));
}

/** Whether the scan left out the folders in which the checkout keeps its clusters' first Kustomizations. */
function hasUnreadRoots(outer: Reader): boolean {
  const isRootFile = (path = ""): boolean => /(?:^|\/)(?:clusters|flux)\/.*\.ya?ml$|gotk-sync\.yaml$/.test(path);
  return outer.memo("flux unread roots", (reader) => {
    const files = reader.select(KUSTOMIZATION).items.flatMap(({ origin }) => documentOf(origin)?.file ?? []);
    const tree = reader.coverage.readsFiles ? (found(reader.tree(SCANNED)) ?? []) : [];
    return (
      tree.some((path) => isRootFile(path)) &&
      !files.some((file) => isRootFile(pathInRepository(SCANNED, file, reader)))
    );
  });
}

/** Whether a parent that we could not follow may add `postBuild` or `decryption` to it. */
export function mayBePatched(kustomization: Resource, reader: Reader): boolean {
  if (!isRaw(kustomization) || reader.coverage.isFinal(kustomization)) return false;
  if (kustomization.namespace === undefined || hasUnreadRoots(reader)) return true;
  return familyOf(reader).patchers.some(
    (other) => other.key !== kustomization.key && !descendsFrom(other, kustomization),
  );
}
