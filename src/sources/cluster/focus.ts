import type { Kind } from "../../model/kinds.ts";
import { keyOf, type Resource, targetOf } from "../../model/resource.ts";
import { failureOf } from "./api-error.ts";
import type { Mirror } from "./mirror.ts";
import { readList } from "./objects.ts";
import { isPathSegment } from "./query.ts";
import { objectWant } from "./snapshot-writer.ts";

export interface Located {
  readonly objects: readonly Resource[];
  /** Listing all namespaces is forbidden, so only the context's own was searched. */
  readonly narrowed: boolean;
  /** Why there may be more. */
  readonly unread: string | undefined;
}

/** Reads the objects that `KIND/NAME` names, and nothing else. */
export async function locate(
  mirror: Mirror,
  { kinds, name }: { kinds: readonly Kind[]; name: string },
  namespaces: { chosen: string | undefined; ofContext: string },
  signal: AbortSignal,
): Promise<Located> {
  let narrowed = false;
  let unread: string | undefined;

  const namespacesOf = async (kind: Kind): Promise<(string | undefined)[]> => {
    const served = await mirror.discovery.find(kind, signal);
    if (served.state !== "present" || !served.value.namespaced || !isPathSegment(name)) return [undefined];
    if (namespaces.chosen !== undefined) return [namespaces.chosen];
    const found: (string | undefined)[] = [];
    const onPage = (objects: readonly Resource[]): number => found.push(...objects.map(({ namespace }) => namespace));
    try {
      await readList(mirror.client, { endpoint: served.value, name }, onPage, signal);
      return found;
    } catch (thrown) {
      const { status, message } = failureOf(thrown);
      if (status === 403) narrowed = true;
      else unread = message;
      return status === 403 ? [namespaces.ofContext] : [];
    }
  };

  const objects: Resource[] = [];
  await Promise.all(
    kinds.map(async (kind) => {
      for (const namespace of new Set(await namespacesOf(kind))) {
        const want = objectWant(targetOf(kind, namespace, name));
        await mirror.read(want, signal);
        const answer = mirror.store.snapshot.answerTo(want);
        const object = mirror.store.stored(keyOf(want.target));
        if (object) objects.push(object);
        else if (answer?.state === "unknown") unread = answer.reason;
      }
    }),
  );
  return { objects, narrowed, unread };
}
