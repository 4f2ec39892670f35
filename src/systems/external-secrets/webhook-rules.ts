import type { FieldPath } from "../../model/field-path.ts";
import type { Edit } from "../../model/fix.ts";
import { at, itemsAt, type JsonObject, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { conditionOf, type Resource } from "../../model/resource.ts";
import { knownStringAt } from "../../model/unknowns.ts";
import { isBefore } from "../kit/controllers/version.ts";
import { targetWrittenBy } from "../kit/kinds/producers.ts";
import type { Fault, Reader, World } from "../world.ts";
import { storeOfEntry } from "./store-reference.ts";
import { creationPolicyOf } from "./target.ts";
import { dialectOf } from "./template-dialect.ts";
import { TEMPLATE } from "./template-sources.ts";

const DELETION_POLICY = ["spec", "target", "deletionPolicy"];

/** The entries of `data` and `dataFrom` that read from a store. */
export function storeEntries({ body }: Resource): FieldPath[] {
  const entries = [...itemsAt(body, "spec", "dataFrom"), ...itemsAt(body, "spec", "data")];
  return entries.filter(({ item }) => !at(item, "sourceRef", "generatorRef")).map(({ path }) => path);
}

function rejection(field: FieldPath, message: string, title: string): Fault {
  return {
    code: "field-invalid",
    field,
    subject: message,
    title,
    message: `External Secrets rejects this: ${message}`,
  };
}

/** An entry of `dataFrom` takes exactly one source. Two in one entry mostly come from a lost dash. */
function sourceFault(resource: Resource, entry: JsonObject, path: FieldPath): Fault | undefined {
  const isGenerated = Boolean(at(entry, "sourceRef", "generatorRef"));
  const [, ...others] = Object.keys(entry).filter((member) =>
    member === "sourceRef" ? isGenerated : ["extract", "find"].includes(member) && entry[member],
  );
  if (entry.sourceRef && !isGenerated && !at(entry, "sourceRef", "storeRef")) {
    const message = "generatorRef or storeRef must be set when using sourceRef in dataFrom";
    return rejection([...path, "sourceRef"], message, "a sourceRef is empty");
  }
  // Any other member is a misplaced field, or the `key` of v1alpha1.
  if (Object.keys(entry).every((member) => member === "rewrite" || !entry[member]))
    return rejection(path, "either extract, find, or sourceRef must be set to dataFrom", "an entry fetches nothing");
  if (!others[0]) return undefined;
  const next = ["spec", "dataFrom", Number(path.at(-1)) + 1];
  const edits = others.toReversed().flatMap((member): Edit[] => [
    { resource, op: "insert", path: next, value: { [member]: entry[member] ?? null } },
    { resource, op: "remove", path: [...path, member] },
  ]);
  const message = "extract, find, or generatorRef cannot be set at the same time";
  return {
    ...rejection([...path, others[0]], message, "one entry has two sources"),
    fixes: [{ title: `Give ${others.join(" and ")} an entry of its own`, edits }],
  };
}

/** Older controllers accept these templates, so one of unknown version draws only a warning. */
function templateFault(secret: Resource, reader: Reader): Fault | undefined {
  const forbidden = forbiddenInTemplate(secret);
  if (!forbidden || conditionOf(secret, "Ready")?.status === "True") return undefined;
  const { version } = dialectOf(reader);
  if (isBefore(version, "2.4.1")) return undefined;
  const fault = rejection(forbidden.field, forbidden.message, "its template is not allowed");
  const message = `Recent versions of External Secrets reject this: ${forbidden.message}`;
  return version ? fault : { ...fault, severity: "warning", message };
}

/** A template may not mint a token for the cluster, nor write to a part that a Secret does not have. */
function forbiddenInTemplate(secret: Resource): { field: FieldPath; message: string } | undefined {
  const type = stringAt(secret.body, ...TEMPLATE, "type");
  const targets = itemsAt(secret.body, ...TEMPLATE, "templateFrom").map(({ path }) => {
    const field = [...path, "target"];
    return { field, part: knownStringAt(secret, ...field)?.toLowerCase() || "data" };
  });
  const mayNameAccount =
    at(secret.body, ...TEMPLATE, "metadata", "annotations", "kubernetes.io/service-account.name") !== undefined ||
    targets.some(({ part }) => part === "annotations");
  if (type === "bootstrap.kubernetes.io/token" || (type === "kubernetes.io/service-account-token" && mayNameAccount))
    return { field: [...TEMPLATE, "type"], message: `a template of type ${type} may not make a token for the cluster` };
  const stray = targets.find(({ part }) => !["data", "annotations", "labels"].includes(part));
  return stray && isKind(targetWrittenBy(secret), SECRET)
    ? { field: stray.field, message: "the target of templateFrom must be Data, Annotations or Labels" }
    : undefined;
}

/** What the webhook rejects. */
export function checkSpec(secret: Resource, world: World): void {
  for (const fault of specFaults(secret, world)) if (fault) world.report(fault);
}

function* specFaults(secret: Resource, reader: Reader): Generator<Fault | undefined> {
  const data = itemsAt(secret.body, "spec", "data");
  if (data.length + itemsAt(secret.body, "spec", "dataFrom").length === 0)
    yield rejection(["spec"], "either data or dataFrom should be specified", "it fetches nothing");
  if (storeEntries(secret).some((entry) => !storeOfEntry(secret, entry))) {
    const message = "it names no store in secretStoreRef or sourceRef.storeRef";
    yield rejection(["spec", "secretStoreRef"], message, "it names no store");
  }
  for (const { item, path } of itemsAt(secret.body, "spec", "dataFrom")) yield sourceFault(secret, item, path);
  yield templateFault(secret, reader);
  const deletion = stringAt(secret.body, ...DELETION_POLICY) ?? "Retain";
  const creation = creationPolicyOf(secret);
  const deletesOthers = deletion === "Delete" && ["Merge", "CreateOrMerge", "None"].includes(creation);
  if (deletesOthers || (deletion === "Merge" && creation === "None")) {
    const message = `deletionPolicy=${deletion} must not be used with creationPolicy=${creation}`;
    yield rejection(DELETION_POLICY, message, "its policies contradict each other");
  }
  const seen = new Set<string>();
  for (const { item, path } of deletion === "Retain" ? data : []) {
    const key = stringAt(item, "secretKey") ?? "";
    if (key && seen.has(key))
      yield rejection([...path, "secretKey"], `duplicate secretKey found: ${key}`, "a secretKey is used twice");
    seen.add(key);
  }
}
