// The kinds that only the general reader checks. There may be hundreds, so they are listed last and watched sparingly.
import { isBulkKind, isCustomGroup, type Kind, kindKey } from "../../model/kinds.ts";
import { LISTED_KINDS, SYSTEMS } from "../../systems/index.ts";
import type { Discovery, Endpoint } from "./discovery.ts";

const MOST_OBJECTS = 10_000;
const MOST_BULK_OBJECTS = 50;

/** A reference cannot be called missing until the producers are in, so those are among the first too. */
const FIRST = new Set(
  SYSTEMS.flatMap(({ kinds, producers = [], describesUnlistedKinds }) =>
    describesUnlistedKinds ? producers : kinds,
  ).map(kindKey),
);
const LISTED = new Set(LISTED_KINDS.map(kindKey));

export function isOtherKind(kind: Kind): boolean {
  return !FIRST.has(kindKey(kind)) && (LISTED.has(kindKey(kind)) || isCustomGroup(kind.group));
}

/** What cannot be watched, such as metrics, is computed on request and is no object that a controller looks after. */
export async function otherEndpoints(
  discovery: Discovery,
  namespace: string | undefined,
  signal: AbortSignal,
): Promise<Endpoint[]> {
  return (await discovery.endpoints(signal)).filter(
    (endpoint) => isOtherKind(endpoint) && endpoint.isStored && (endpoint.namespaced || namespace === undefined),
  );
}

/** A list of more objects than this is passed over. Undefined for a kind that a system knows. */
export function mostObjectsOf(kind: Kind): number | undefined {
  if (LISTED.has(kindKey(kind)) || !isCustomGroup(kind.group)) return undefined;
  return isBulkKind(kind) ? MOST_BULK_OBJECTS : MOST_OBJECTS;
}
