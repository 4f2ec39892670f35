import { decodeBase64, encodeBase64 } from "../../model/contents.ts";
import { type Data, type DataMap, dataOf, entriesOf, Hidden, Shaped, Unknown } from "../../model/data.ts";
import { isList, isObject, type Json, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { isKind, SECRET, SERVICE } from "../../model/kinds.ts";
import { isAsServed, LAST_APPLIED, labelOf, type Resource } from "../../model/resource.ts";
import { mapValue, textOf } from "../../model/value.ts";
import { dataFrom } from "../kit/templating/json-data.ts";
import type { Holder } from "../world.ts";

export const SERVER_FILLED = "a template reads a field that the API server fills in";

const FILLED_METADATA = ["uid", "resourceVersion", "creationTimestamp", "generation", "namespace", "ownerReferences"];
const FILLED_SERVICE = [
  "clusterIP",
  "clusterIPs",
  "type",
  "sessionAffinity",
  "ipFamilies",
  "ipFamilyPolicy",
  "internalTrafficPolicy",
  "externalTrafficPolicy",
  "healthCheckNodePort",
];
const FILLED_PORT = ["protocol", "targetPort", "nodePort"];

/** An object as the API would return it. What a manifest leaves to the server is unknown. */
export function objectData(object: Resource): Data {
  const { body } = object;
  const label = labelOf(object);
  if (isAsServed(object)) return new Shaped({ ...mapOf(body), metadata: metadataOf(body, true) }, { label });
  // Any kind may have defaults, except that those of a Service, the commonest input, are known.
  const open = isKind(object, SERVICE) ? undefined : SERVER_FILLED;
  const entries = {
    ...mapOf(body, open),
    metadata: metadataOf(body, false),
    status: dataFrom(body.status ?? {}, SERVER_FILLED),
  };
  if (open) return new Shaped(entries, { label, open });
  const spec = objectAt(body, "spec");
  const ports = isList(spec?.ports) ? { ports: spec.ports.map((port) => filled(FILLED_PORT, mapOf(port))) } : {};
  return new Shaped({ ...entries, spec: filled(FILLED_SERVICE, { ...mapOf(spec), ...ports }) }, { label });
}

/** A Secret or ConfigMap, stored or predicted. A Secret's values stay in base64, and it never has `stringData`. */
export function holderData(holder: Holder): Data {
  const { target, stored, producers, open } = holder;
  const secret = isKind(target, SECRET);
  const { name, namespace, kind } = target;
  const body: JsonObject = stored?.body ?? {
    metadata: { name, namespace, labels: holder.labels, annotations: holder.annotations },
  };
  const binary = objectAt(body, "binaryData") ?? {};
  const values = [...holder.keys]
    .filter(([key]) => secret || !Object.hasOwn(binary, key))
    .map(([key, value]): [string, Data] => {
      // Bytes that are no text do not survive decoding, so the stored form is used where there is one.
      const raw = stringAt(body, "data", key);
      const kept = secret && raw !== undefined && value.state !== "unknown" && decodeBase64(raw) === textOf(value);
      return [
        key,
        kept ? new Hidden(raw.replace(/[\r\n]/g, "")) : dataOf(secret ? mapValue(value, encodeBase64) : value),
      ];
    });
  const data = new Shaped(Object.fromEntries(values), { open, openIsSecret: secret });
  const writers = producers.map((producer) => `${producer.kind} ${producer.name}`).join(" and ");
  const entries = {
    ...(values.length > 0 || open ? { data } : {}),
    ...(secret ? { type: holder.type ?? new Unknown(SERVER_FILLED) } : {}),
    ...mapOf({ binaryData: secret ? undefined : body.binaryData, immutable: body.immutable, apiVersion: "v1", kind }),
    metadata: metadataOf(body, stored !== undefined && isAsServed(stored), secret),
  };
  return new Shaped(entries, { label: labelOf(target) + (writers && `, written by ${writers}`) });
}

function metadataOf(body: JsonObject, isServed: boolean, secret = false): Data {
  const open = isServed ? undefined : SERVER_FILLED;
  const metadata = { ...mapOf(body.metadata) };
  for (const name of ["labels", "annotations"]) {
    const map = objectAt(body, "metadata", name);
    if (!map && !open) continue;
    const entries = { ...mapOf(map) };
    // On a Secret, these annotations hold copies of its values.
    for (const copy of [LAST_APPLIED, "kapp.k14s.io/original"])
      if (secret && Object.hasOwn(entries, copy)) entries[copy] = new Hidden(entries[copy] ?? null);
    metadata[name] = new Shaped(entries, { open });
  }
  return open ? filled(FILLED_METADATA, metadata) : metadata;
}

function filled(names: readonly string[], entries: DataMap): DataMap {
  return { ...Object.fromEntries(names.map((name) => [name, new Unknown(SERVER_FILLED)])), ...entries };
}

function mapOf(json: Json | undefined, open?: string): DataMap {
  return (isObject(json) && entriesOf(dataFrom(json, open))) || {};
}
