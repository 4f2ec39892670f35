import { type Contents, decodeBase64 } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { standInOf } from "../../model/unknowns.ts";
import { hidden, textOf, type Value } from "../../model/value.ts";
import type { Reader } from "../world.ts";
import { generatedKeys } from "./generators.ts";
import type { PredictionNotes } from "./prediction-notes.ts";
import { REMOTE_KEYS, REMOTE_VALUE, RemoteReference } from "./remote.ts";
import { rewritten } from "./rewrite.ts";

/** What an ExternalSecret fetches: each `dataFrom` entry in order, then each `data` entry. The later one wins. */
export function inputOf(secret: Resource, reader: Reader, notes: PredictionNotes): Contents {
  const keys = new Map<string, Value>();
  let open: string | undefined;
  for (const { path } of itemsAt(secret.body, "spec", "dataFrom")) {
    const entry = rewritten(secret, path, fetchMany(secret, path, reader, notes), notes);
    if (entry.open) for (const key of keys.keys()) keys.set(key, REMOTE_VALUE);
    const strategy = stringAt(secret.body, ...path, "extract", "decodingStrategy");
    for (const [key, value] of entry.keys) keys.set(key, decoded(value, strategy));
    open ??= entry.open;
  }
  for (const { item, path } of itemsAt(secret.body, "spec", "data")) {
    const key = stringAt(item, "secretKey");
    const value = new RemoteReference(secret, [...path, "remoteRef"], reader, notes).value();
    if (key && value) keys.set(key, decoded(value, stringAt(item, "remoteRef", "decodingStrategy")));
    open ??= standInOf(secret, key ?? "")?.reason;
  }
  return { keys, open };
}

function fetchMany(secret: Resource, entry: FieldPath, reader: Reader, notes: PredictionNotes): Contents {
  const generator = [...entry, "sourceRef", "generatorRef"];
  if (at(secret.body, ...generator)) return generatedKeys(secret, generator, reader, notes);
  const extract = [...entry, "extract"];
  return at(secret.body, ...extract) ? new RemoteReference(secret, extract, reader, notes).map() : REMOTE_KEYS;
}

export function decoded(value: Value, strategy: string | undefined): Value {
  if (!strategy || strategy === "None") return value;
  const encoded = textOf(value);
  const text = strategy === "Base64" && encoded !== undefined ? decodeBase64(encoded) : undefined;
  return text === undefined ? REMOTE_VALUE : hidden(text);
}

/** The `secretKey` of the entry whose remote key or property has this name. */
export function localNameOf({ body }: Resource, remote: string): string | undefined {
  const entry = itemsAt(body, "spec", "data").find(({ item }) =>
    ["key", "property"].some((member) => stringAt(item, "remoteRef", member) === remote),
  );
  return stringAt(entry?.item, "secretKey");
}
