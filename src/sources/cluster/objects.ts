import { isList, isObject, type Json, type JsonObject, listAt, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, isKind, type Kind, SECRET } from "../../model/kinds.ts";
import type { Origin } from "../../model/origin.ts";
import { type Resource, toResource } from "../../model/resource.ts";
import { ApiError, failureOf } from "./api-error.ts";
import type { Client, ReadOptions } from "./client.ts";
import type { Endpoint } from "./discovery.ts";
import { collectionPath, objectPath, type Query } from "./query.ts";

const CLUSTER: Origin = { type: "cluster" };
const PAGE_SIZE = 500;
/** Each of these may hold a megabyte. */
const DATA_PAGE_SIZE = 250;
const RESTARTS_OF_EXPIRED_LIST = 2;

export interface Page {
  readonly objects: readonly Resource[];
  readonly resourceVersion: string | undefined;
  /** The token for the next page. */
  readonly next: string | undefined;
}

export async function readPage(
  client: Client,
  query: Query,
  paging: { limit: number; continue?: string | undefined },
  signal: AbortSignal,
  options?: ReadOptions,
): Promise<Page> {
  const list = await client.json(collectionPath(query, paging), signal, options);
  // Anything else, taken for an empty list, would make every object look absent.
  if (!isList(list.items) && list.items !== null) throw new ApiError("lasting", "the server's reply is no list");
  return {
    objects: listAt(list, "items").flatMap((item) => adopt(query.endpoint, item) ?? []),
    resourceVersion: stringAt(list, "metadata", "resourceVersion"),
    next: stringAt(list, "metadata", "continue") || undefined,
  };
}

/** Hands over each page, and resolves to the ids of the whole list and the version to watch from. */
export async function readList(
  client: Client,
  query: Query,
  onPage: (objects: readonly Resource[], total: number) => void,
  signal: AbortSignal,
): Promise<{ ids: Set<string>; resourceVersion: string | undefined }> {
  const limit = holdsData(query.endpoint) ? DATA_PAGE_SIZE : PAGE_SIZE;
  const ids = new Set<string>();
  let next: string | undefined;
  for (let restarts = 0; ; ) {
    try {
      const page = await readPage(client, query, { limit, continue: next }, signal);
      for (const { id } of page.objects) ids.add(id);
      onPage(page.objects, ids.size);
      if (!page.next) return { ids, resourceVersion: page.resourceVersion };
      if (page.next === next) throw new ApiError("lasting", "the server repeats a page");
      next = page.next;
    } catch (thrown) {
      if (failureOf(thrown).status !== 410 || restarts++ === RESTARTS_OF_EXPIRED_LIST) throw thrown;
      next = undefined;
      ids.clear();
    }
  }
}

/** Undefined when the server says that there is no such object. */
export async function readObject(
  client: Client,
  { endpoint, namespace, name }: Query & { name: string },
  signal: AbortSignal,
): Promise<Resource | undefined> {
  try {
    const object = adopt(endpoint, await client.json(objectPath(endpoint, namespace, name), signal));
    if (!object) throw new ApiError("lasting", "the server's reply is no object");
    return object;
  } catch (thrown) {
    if (failureOf(thrown).provesAbsence) return undefined;
    throw thrown;
  }
}

/** An item of a list lacks its type, and its `managedFields` are much of its size. */
export function adopt(endpoint: Endpoint, item: Json | undefined): Resource | undefined {
  if (!isObject(item)) return undefined;
  const { managedFields, ...metadata } = objectAt(item, "metadata") ?? {};
  const kept = holdsData(endpoint) ? { ...metadata, ...lastChange(managedFields) } : metadata;
  return toResource({ apiVersion: endpoint.apiVersion, kind: endpoint.kind, ...item, metadata: kept }, CLUSTER);
}

/** Nothing else tells when a Secret or ConfigMap was last written. */
function lastChange(managedFields: Json | undefined): JsonObject {
  const times = listAt(managedFields).flatMap((entry) => stringAt(entry, "time") ?? []);
  return times.length > 0 ? { managedFields: [{ time: times.sort().at(-1) }] } : {};
}

function holdsData(kind: Kind): boolean {
  return isKind(kind, SECRET) || isKind(kind, CONFIG_MAP);
}

export function versionOf(object: Resource | undefined): string | undefined {
  return stringAt(object?.body, "metadata", "resourceVersion");
}
