import { distinctBy } from "../../model/collections.ts";
import { type Contents, holdsKeys } from "../../model/contents.ts";
import { formatPath } from "../../model/field-path.ts";
import { itemsAt, objectAt, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import type { Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { listed } from "../../model/wording.ts";
import { targetWrittenBy } from "../kit/kinds/producers.ts";
import { isValidKey, KEY_RULE, unmetByType } from "../kit/secrets/secret-rules.ts";
import type { World } from "../world.ts";
import { inputOf } from "./fetched-keys.ts";
import { checkOwnership } from "./ownership.ts";
import { PredictionNotes } from "./prediction-notes.ts";
import { causeInEvents, reportEventAlone, reportFailure } from "./status.ts";
import { storeOfEntry, useStore } from "./store-reference.ts";
import { creationPolicyOf, predict } from "./target.ts";
import { TEMPLATE } from "./template-sources.ts";
import { checkSpec, storeEntries } from "./webhook-rules.ts";

export function describeExternalSecret(secret: Resource, world: World): void {
  checkSpec(secret, world);
  const references = storeEntries(secret).flatMap((entry) => storeOfEntry(secret, entry) ?? []);
  for (const reference of distinctBy(references, ({ path }) => formatPath(path))) useStore(secret, reference, world);
  const notes = new PredictionNotes();
  const contents = predict(secret, world, notes);
  notes.tell(world);
  if (holdsKeys(targetWrittenBy(secret))) checkKeyNames(secret, contents, world);
  checkType(secret, contents, world);
  checkOwnership(secret, world);
  checkRemoteKeys(secret, notes, world);
  reportFailure(secret, world);
  reportEventAlone(secret, world);
}

function checkKeyNames(secret: Resource, { keys }: Contents, world: World): void {
  const { body } = secret;
  const templated = Object.keys(objectAt(body, ...TEMPLATE, "data") ?? {}).map(
    (key) => [key, [...TEMPLATE, "data", key]] as const,
  );
  const fetched = itemsAt(body, "spec", "data").map(
    ({ item, path }) => [stringAt(item, "secretKey") ?? "", [...path, "secretKey"]] as const,
  );
  for (const [key, field] of [...templated, ...fetched]) {
    if (!keys.has(key) || isValidKey(key) || !isKnown(secret, key)) continue;
    const why = key.includes("{{") ? "keys are not templates, except in templateFrom with KeysAndValues" : KEY_RULE;
    world.report({
      code: "field-invalid",
      field,
      subject: key,
      title: "a key's name is not allowed",
      message: `The API server refuses the key ${JSON.stringify(key)}: ${why}`,
      fixes: [{ title: "Rename the key" }],
    });
  }
}

/** The API server refuses a typed Secret that lacks its keys. */
function checkType(secret: Resource, { type, keys, open }: Contents, world: World): void {
  if (open !== undefined || !["Owner", "Orphan"].includes(creationPolicyOf(secret))) return;
  const lacking = unmetByType(type, keys);
  if (lacking.length === 0) return;
  world.report({
    code: "template-output",
    field: [...TEMPLATE, "type"],
    subject: lacking.join(" "),
    title: "the Secret lacks a key of its type",
    message: `A Secret of type ${type} must have ${listed(lacking)}, or the API server refuses it; this one gets ${listed([...keys.keys()]) || "no keys"}`,
    fixes: [{ title: `Write ${listed(lacking)} in the template, or drop the type` }],
  });
}

/** Only the controller knows whether the store holds a key that a template reads, and it says so in an Event. */
function checkRemoteKeys(secret: Resource, notes: PredictionNotes, world: World): void {
  const input = inputOf(secret, world, new PredictionNotes());
  if (input.open === undefined) return;
  const event = causeInEvents(secret, world) ?? "";
  const name = /map has no entry for key \\?"([^"\\]+)/.exec(event)?.[1];
  for (const { template, key, trace } of notes.runs) {
    const unseen = trace.reads?.filter(({ path }) => path.length > 0 && !input.keys.has(String(path[0]))) ?? [];
    if (unseen.length > 0) world.unverified("a template reads keys that only the store or generator knows");
    const read = unseen.find(({ path }) => path[0] === name);
    if (!read || !name || (key !== undefined && !event.includes(`at key ${key}:`))) continue;
    const resource = template.resource ?? secret;
    world.report({
      code: "template-eval",
      resource,
      field: template.field,
      span: read.span,
      subject: name,
      title: `the store has no key ${foreign(name)}`,
      message: `${formatPath(template.field)} reads ${foreign(name)}, and the controller's Event says that no such key was fetched`,
      fixes: [{ title: `Add ${foreign(name)} to the remote secret, or correct the name in the template` }],
      stepper: { template: { ...template, resource }, inputSet: 0 },
      observed: true,
    });
  }
}
