import { posix } from "node:path";
import { buildOf } from "../../model/object-source.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";

/** The stored object whose yields led to this one. */
export function rootOf(resource: Resource): Resource {
  return resource.yieldedBy ? rootOf(resource.yieldedBy) : resource;
}

function folderOf(resource: Resource): string {
  return buildOf(resource)?.path ?? posix.dirname(documentOf(resource.origin)?.file.path ?? "");
}

/** How a person tells one alternative from another: by the folder that was built, or else by the file. */
export function pathOf(resource: Resource): string {
  return buildOf(resource)?.path ?? documentOf(resource.origin)?.file.path ?? "";
}

/** Whether two objects are surely applied together. */
export function areTogether(a: Resource, b: Resource): boolean {
  return a.bundle === b.bundle || (a.origin.type === "file" && b.origin.type === "file" && folderOf(a) === folderOf(b));
}

function closeness(asker: Resource, candidate: Resource): number {
  if (asker.bundle === candidate.bundle) return Number.POSITIVE_INFINITY;
  const ours = folderOf(asker).split("/");
  const theirs = folderOf(candidate).split("/");
  const differsAt = ours.findIndex((part, index) => part !== theirs[index]);
  const shared = differsAt < 0 ? ours.length + Number(theirs.length === ours.length) : differsAt;
  const sameTree = asker.yieldedBy !== undefined && rootOf(asker).id === rootOf(candidate).id;
  return shared + (sameTree ? 1000 : 0);
}

/**
 * Of several objects with one identity, those that the asker may meet in a cluster.
 * `twins` are the other objects with the asker's own identity: what lies beside them belongs to another overlay.
 */
export function nearest<T>(
  items: readonly T[],
  resourceOf: (item: T) => Resource,
  asker: Resource,
  twins: () => readonly Resource[],
): readonly T[] {
  if (items.every((item) => resourceOf(item).bundle === asker.bundle)) return items;
  const rivals = twins();
  const scored = items
    .map((item) => ({ item, score: closeness(asker, resourceOf(item)) }))
    .filter(({ item, score }) => !rivals.some((twin) => closeness(twin, resourceOf(item)) > score));
  const best = Math.max(...scored.map(({ score }) => score));
  return scored.filter(({ score }) => score === best).map(({ item }) => item);
}
