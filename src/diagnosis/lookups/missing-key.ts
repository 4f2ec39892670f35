import { fieldOfKey } from "../../model/contents.ts";
import type { Proposal } from "../../model/fix.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { at } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { patchOrReplace } from "../../model/patch-or-replace.ts";
import { keyOf, labelOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { listed, sentences } from "../../model/wording.ts";
import type { Fault, Need } from "../../systems/world.ts";
import type { DescribingWorld } from "../describe.ts";
import type { Prediction } from "./holder.ts";
import { downstreamLinks, placeOf, respell } from "./need-links.ts";
import type { Explanation } from "./resolve.ts";

/** Without a holder, we may not read the object, and only a status tells us that the key is missing. */
export function missingKeyFault(
  world: DescribingWorld,
  need: Need,
  key: string,
  holder?: Prediction,
  explanation?: Explanation,
): Fault {
  const { target } = need;
  const keys = [...(holder?.keys.keys() ?? [])];
  const advice = holder?.writes
    .map(({ producer, provision }) => provision.explainKey?.(key, world.as(producer)))
    .find(Boolean);
  const meant = advice?.meant ?? (advice ? undefined : guessKey(world, need, key, keys));
  const has = keys.length === 0 ? "it has no keys" : `it has ${listed(meant ? [...new Set([meant, ...keys])] : keys)}`;
  const knowsKeys = holder !== undefined && holder.open === undefined;
  const place = need.keyAt ?? need.at;
  return {
    code: "key-missing",
    severity: need.severity,
    ...placeOf(need, place),
    subject: `${target.kind} ${target.name} ${key}`,
    mergeKey: `${keyOf(target)} ${key}`,
    causeKey: `${(holder?.stored ?? holder?.producers[0])?.id ?? keyOf(target)} ${target.name} ${key}`,
    title: `${target.name} has no key ${key}`,
    message: sentences(
      `${target.kind} ${target.name} has no key ${key}${knowsKeys ? `; ${has}` : ""}`,
      advice?.explanation,
      explanation?.explanation,
      need.note,
    ),
    chain: [
      ...(explanation?.chain ?? []),
      ...(holder?.writes ?? []).map(({ producer, provision }) =>
        objectLink(producer, { detail: "writes it", field: provision.field }),
      ),
      objectLink(
        holder?.stored ?? target,
        knowsKeys ? { detail: has.replace("it ", "") } : { status: "unknown", detail: "could not be read" },
      ),
      keyLink(target, key, {
        status: "broken",
        detail: "does not exist",
        resource: need.writtenIn ?? world.asker,
        field: place.field,
      }),
      ...downstreamLinks(world.asker, need, place),
    ],
    fixes: [
      ...(explanation?.fixes ?? []),
      ...(need.fixes?.("key", holder) ?? []),
      ...(meant === undefined ? [] : useOtherKey(world, need, key, meant, holder)),
      ...(advice?.fixes ?? []),
      ...(advice ? [] : [addKey(world, need, key, holder)]),
    ],
    stepper: need.stepper ?? explanation?.stepper,
    causes: explanation?.causes,
  };
}

/** An object's only key is a fair guess where the author never chose the name that is asked for. */
function guessKey(world: DescribingWorld, need: Need, key: string, keys: readonly string[]): string | undefined {
  const wasChosen =
    need.keyAt !== undefined && at((need.writtenIn ?? world.asker).body, ...need.keyAt.field) !== undefined;
  return didYouMean(key, keys) ?? (keys.length === 1 && !wasChosen ? keys[0] : undefined);
}

function useOtherKey(
  world: DescribingWorld,
  need: Need,
  key: string,
  meant: string,
  holder: Prediction | undefined,
): Proposal[] {
  const edit = need.keyAt && respell(need.writtenIn ?? world.asker, need.keyAt, meant, need.target.namespace);
  if (edit) return [{ title: `Use the key ${meant}`, edits: [edit] }];
  const stored = holder?.stored;
  if (!stored || holder.producers.length > 0) return [];
  const path = fieldOfKey(stored, meant);
  return [
    { title: `Rename the key ${meant} to ${key}`, edits: [{ resource: stored, op: "move", path, to: [path[0], key] }] },
  ];
}

function addKey(world: DescribingWorld, { target }: Need, key: string, holder: Prediction | undefined): Proposal {
  const [producer] = holder?.producers ?? [];
  if (producer) return { title: `Have ${labelOf(producer)} write the key ${key}` };
  const field = isKind(target, SECRET) ? "stringData" : "data";
  const { command, caveat } = patchOrReplace(world.kubectl(target.namespace), holder?.stored ?? target, {
    type: "merge",
    fields: [[field, key]],
    text: JSON.stringify({ [field]: { [key]: "<VALUE>" } }),
  });
  return {
    title: `Add the key ${key} to ${target.kind} ${target.name}`,
    status: "needs-value",
    command,
    caveat: sentences("Replace <VALUE> first", caveat),
  };
}
