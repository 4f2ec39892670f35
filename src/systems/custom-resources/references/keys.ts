import { isCredentialName } from "../../../model/credentials.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import { objectLink } from "../../../model/graph.ts";
import { stringAt } from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import type { SecretField } from "../../../model/object-source.ts";
import { isPlain } from "../../../model/plain-words.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { textOf } from "../../../model/value.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Holder, Need, World } from "../../world.ts";
import { rowsOf } from "../table/index.ts";
import { statedReferences } from "../table/references.ts";
import { unstatedShapes } from "./outside-table.ts";

const TAG = /\{\{|\$[({]/;
const KEY = /^[\w.-]+$/;
const USUAL_KEY = /(?:user(?:name)?|pass(?:word|wd)?|token|secret|key|id|credentials?|crt|pem|json)$/i;

/** Needs the key that a field holds. People write the password itself there, so a doubtful key is never printed. */
export function needKeyAt(object: Resource, need: Need, field: FieldPath, world: World): void {
  const key = stringAt(object.body, ...field) ?? "";
  const holder = found(world.holder(need.target));
  if (key === "" || TAG.test(key) || !isKnown(object, key)) world.need(need);
  else if (!isKind(need.target, SECRET) || !mayBeSecret(key, field, holder))
    world.need({ ...need, key, keyAt: { field } });
  else {
    world.need(need);
    if (holder && holder.open === undefined && !need.optional) reportHiddenKey(object, need, field, holder, world);
  }
}

function looksSecret(key: string, field: FieldPath): boolean {
  return !KEY.test(key) || !isPlain(key) || (isCredentialName(String(field.at(-1))) && !USUAL_KEY.test(key));
}

function mayBeSecret(key: string, field: FieldPath, holder: Holder | undefined): boolean {
  if (holder?.keys.has(key)) return false;
  if (keyWithValue(holder, key) !== undefined) return true;
  return looksSecret(key, field) && !isSlipOfKey(key, holder);
}

/** `pasword` is a slip, while `password2024` only starts like a key. */
function isSlipOfKey(key: string, holder: Holder | undefined): boolean {
  const meant = didYouMean(key, holder?.keys.keys() ?? []);
  return meant !== undefined && Math.abs(meant.length - key.length) <= 1;
}

function keyWithValue(holder: Holder | undefined, text: string): string | undefined {
  return [...(holder?.keys ?? [])].find(([, value]) => textOf(value)?.trim() === text)?.[0];
}

function reportHiddenKey(
  resource: Resource,
  { target, severity }: Need,
  field: FieldPath,
  holder: Holder,
  world: World,
): void {
  const keys = [...holder.keys.keys()];
  const holding = keyWithValue(holder, stringAt(resource.body, ...field) ?? "");
  const meant = holding ?? (keys.length === 1 ? keys[0] : didYouMean(String(field.at(-1)), keys));
  const what =
    holding === undefined ? "something else, hidden here since it may be a password" : `the value of ${holding} itself`;
  world.report({
    code: "key-missing",
    severity,
    field,
    subject: labelOf(target),
    title: holding === undefined ? `${target.name} has no such key` : "a value stands in place of its key",
    message: `${formatPath(field)} must name a key of ${labelOf(target)}, which has ${listed(keys) || "none"}. It holds ${what}`,
    chain: [
      objectLink(holder.stored ?? target, { detail: `has ${listed(keys) || "no keys"}` }),
      objectLink(resource, { status: "broken", detail: "asks for another key", field }),
    ],
    fixes: meant === undefined ? [] : [proposeSetting(`Use the key ${meant}`, resource, field, meant)],
  });
}

/** The key fields whose text may be a password, so that no excerpt or diff shows it. */
export function doubtfulKeys(object: Resource): SecretField[] {
  const guessed = unstatedShapes(object).flatMap(({ kinds, keysAt }) => (kinds.includes(SECRET.kind) ? keysAt : []));
  const stated = rowsOf(object)
    .flatMap((row) => statedReferences(object, row))
    .flatMap(({ input, keyFields }) => (input.kind ? [] : keyFields));
  return [...guessed, ...stated].flatMap((field) => {
    const key = stringAt(object.body, ...field) ?? "";
    return key !== "" && !TAG.test(key) && looksSecret(key, field) ? [{ field, values: [key] }] : [];
  });
}
