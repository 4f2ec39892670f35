import { setImmediate as letRequestLeave } from "node:timers/promises";
import {
  at,
  isList,
  isObject,
  type Json,
  type JsonObject,
  listAt,
  numberAt,
  objectAt,
  parseJson,
  stringAt,
} from "../../model/json.ts";
import { CONFIG_MAP, isKind, isWorkload, type Kind, SECRET } from "../../model/kinds.ts";
import type { Origin } from "../../model/origin.ts";
import { type Resource, toResource } from "../../model/resource.ts";
import { ApiError, failureOf, PassedOver } from "./api-error.ts";
import type { Client } from "./client.ts";
import type { Endpoint } from "./discovery.ts";
import { acceptOf, collectionPath, objectPath, type Query } from "./query.ts";

const CLUSTER: Origin = { type: "cluster" };
const PAGE_SIZE = 500;
/** Each of these may hold a megabyte. */
const DATA_PAGE_SIZE = 250;
const RESTARTS_OF_EXPIRED_LIST = 2;

/** Quotes inside a JSON string are escaped, so these two match only real members. */
const MANAGED_FIELDS = /,"managedFields":\[[^"\]]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"\]]*)*\]/g;
const LEADING_TOKEN = /^\{"kind":"\w+","apiVersion":"[^"]+","metadata":\{"resourceVersion":"\d+","continue":"([\w-]+)"/;

interface Page {
  readonly objects: readonly Resource[];
  readonly resourceVersion: string | undefined;
  /** The token for the next page. */
  readonly next: string | undefined;
  /** The least number of objects on later pages. */
  readonly remaining: number;
}

/** The first few objects of a list, if they come quickly. */
export async function readSample(
  client: Client,
  query: Query,
  limit: number,
  signal: AbortSignal,
): Promise<readonly Resource[]> {
  return parsePage(query.endpoint, await client.text(collectionPath(query, { limit }), signal, { brief: true }))
    .objects;
}

/** Hands over each page, and resolves to the ids of the whole list and the version to watch from. */
export async function readList(
  client: Client,
  query: Query,
  onPage: (objects: readonly Resource[], total: number) => void,
  signal: AbortSignal,
): Promise<{ ids: Set<string>; resourceVersion: string | undefined }> {
  for (let restarts = 0; ; restarts++) {
    const ids = new Set<string>();
    let resourceVersion: string | undefined;
    try {
      for await (const page of pagesOf(client, query, signal)) {
        const { mostObjects = Number.POSITIVE_INFINITY } = query;
        if (ids.size + page.objects.length + page.remaining > mostObjects) throw new PassedOver(mostObjects);
        for (const { id } of page.objects) ids.add(id);
        resourceVersion = page.resourceVersion;
        onPage(page.objects, ids.size);
      }
      return { ids, resourceVersion };
    } catch (thrown) {
      if (failureOf(thrown).status !== 410 || restarts === RESTARTS_OF_EXPIRED_LIST) throw thrown;
    }
  }
}

/** Where a page begins with the token for the next, the server prepares that one while this one is parsed. */
async function* pagesOf(client: Client, query: Query, signal: AbortSignal): AsyncGenerator<Page> {
  const limit = holdsData(query.endpoint) ? DATA_PAGE_SIZE : Math.min(PAGE_SIZE, query.mostObjects ?? PAGE_SIZE);
  const ask = (token: string | undefined): Promise<string> =>
    client.text(collectionPath(query, { limit, continue: token }), signal, { accept: acceptOf(query, "list") });
  let token: string | undefined;
  let coming: Promise<string> | undefined;
  do {
    const text = await (coming ?? ask(token));
    const leadingToken = query.mostObjects === undefined ? LEADING_TOKEN.exec(text)?.[1] : undefined;
    coming = leadingToken === undefined ? undefined : ask(leadingToken);
    coming?.catch(() => {}); // It is awaited above, unless this page is the one that fails.
    await letRequestLeave();
    const page = parsePage(query.endpoint, text);
    if (page.next !== undefined && page.next === token) throw new ApiError("lasting", "the server repeats a page");
    token = page.next;
    yield page;
  } while (token !== undefined);
}

function parsePage(endpoint: Endpoint, text: string): Page {
  // They are half of a pod's text, and cutting them out costs a fraction of parsing them.
  const list = parseJson(isWorkload(endpoint) ? text.replace(MANAGED_FIELDS, "") : text);
  const items = at(list, "items");
  // Anything else, taken for an empty list, would make every object look absent.
  if (!isList(items) && items !== null) throw new ApiError("lasting", "the server's reply is no list");
  const next = stringAt(list, "metadata", "continue") || undefined;
  return {
    objects: listAt(items).flatMap((item) => adopt(endpoint, item) ?? []),
    resourceVersion: stringAt(list, "metadata", "resourceVersion"),
    next,
    remaining: numberAt(list, "metadata", "remainingItemCount") ?? Number(next !== undefined),
  };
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
  const kept = holdsData(endpoint) ? { ...metadata, ...writesOf(managedFields) } : metadata;
  const type = { apiVersion: endpoint.apiVersion, kind: endpoint.kind };
  if (item.kind !== "PartialObjectMetadata") return toResource({ ...type, ...item, metadata: kept }, CLUSTER);
  const object = toResource({ ...type, metadata: kept }, CLUSTER);
  return object && { ...object, isMetadataOnly: true };
}

/** Nothing else tells when a key of a Secret or ConfigMap was last written. */
function writesOf(managedFields: Json | undefined): JsonObject {
  const writes = listAt(managedFields).flatMap((entry) => {
    const time = stringAt(entry, "time");
    return time ? { time, fieldsV1: objectAt(entry, "fieldsV1") ?? {} } : [];
  });
  return writes.length > 0 ? { managedFields: writes } : {};
}

function holdsData(kind: Kind): boolean {
  return isKind(kind, SECRET) || isKind(kind, CONFIG_MAP);
}

export function versionOf(object: Resource | undefined): string | undefined {
  return stringAt(object?.body, "metadata", "resourceVersion");
}
