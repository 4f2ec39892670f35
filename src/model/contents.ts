import { at, objectAt, stringAt } from "./json.ts";
import { CONFIG_MAP, isKind, type Kind, SECRET } from "./kinds.ts";
import { keysOfOthers, twinOf } from "./pending.ts";
import { annotationsOf, isAsServed, labelsOf, type Resource } from "./resource.ts";
import { standInOf, VARIABLE } from "./unknowns.ts";
import { hidden, isSecret, known, textOf, unknown, type Value } from "./value.ts";

/** What a Secret or ConfigMap holds, or will hold. Values are decoded. */
export interface Contents {
  readonly keys: ReadonlyMap<string, Value>;
  /** Why there may be more keys. A key that is not listed is then unknown, not absent. */
  readonly open?: string | undefined;
  readonly type?: string | undefined;
  readonly labels?: Readonly<Record<string, string>> | undefined;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

export function holdsKeys(kind: Kind): boolean {
  return isKind(kind, SECRET) || isKind(kind, CONFIG_MAP);
}

const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** Decodes as Go does: the standard alphabet, padding required, line breaks skipped. Undefined when it cannot. */
export function decodeBase64(text: string): string | undefined {
  const bytes = Buffer.from(text, "base64");
  // Encoding again is many times quicker than the pattern, and settles nearly every value.
  if (bytes.toString("base64") === text) return bytes.toString();
  const packed = text.replace(/[\r\n]/g, "");
  return packed.length % 4 === 0 && BASE64.test(packed) ? bytes.toString() : undefined;
}

export function encodeBase64(text: string): string {
  return Buffer.from(text).toString("base64");
}

/** The contents of a stored Secret or ConfigMap, as the API server would keep them. */
export function contentsOf(resource: Resource): Contents {
  const secret = isKind(resource, SECRET);
  const twin = twinOf(resource);
  const kept = new Set(twin && keysOfOthers(resource));
  const keys = new Map<string, Value>(twin && [...contentsOf(twin).keys].filter(([key]) => kept.has(key)));
  const [encodedField, plainField] = secret ? ["data", "stringData"] : ["binaryData", "data"];
  for (const field of [encodedField, plainField]) {
    for (const [key, raw] of Object.entries(objectAt(resource.body, field) ?? {})) {
      const written = typeof raw === "object" || raw === undefined ? "" : String(raw);
      const text = field === encodedField ? decodeBase64(written) : written;
      if (text !== undefined) keys.set(key, secret ? hidden(text) : known(text));
      else keys.set(key, unknown(standInOf(resource, written)?.reason ?? "the value is not base64", secret));
    }
  }
  const type = secret ? (stringAt(resource.body, "type") ?? "Opaque") : undefined;
  return withUnknowns({ keys, type, labels: labelsOf(resource), annotations: annotationsOf(resource) }, resource);
}

/** Makes unknown what the object that gives the contents does not know yet. Such a key may turn into any other. */
export function withUnknowns(contents: Contents, giver: Resource): Contents {
  if (isAsServed(giver)) return contents;
  let { open } = contents;
  const keys = new Map(contents.keys);
  for (const [key, value] of contents.keys) {
    open ??= standInOf(giver, key)?.reason;
    const standIn = standInOf(giver, textOf(value) ?? "");
    // In a ConfigMap's value, `${NAME}` is usually a script's own, and stays.
    if (standIn && (standIn !== VARIABLE || isSecret(value))) keys.set(key, unknown(standIn.reason, isSecret(value)));
  }
  return { ...contents, keys, open };
}

/** The field in which a stored Secret or ConfigMap keeps a key. */
export function fieldOfKey(resource: Resource, key: string): readonly [string, string] {
  const field = ["stringData", "data", "binaryData"].find((name) => at(resource.body, name, key) !== undefined);
  return [field ?? "data", key];
}

/** The fields of a Secret or ConfigMap that hold no keys. Whatever else stands at its top is `data`, however spelt. */
export const ENVELOPE_FIELDS: readonly string[] = ["apiVersion", "kind", "metadata", "type", "immutable"];
