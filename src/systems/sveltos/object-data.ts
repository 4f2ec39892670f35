import {
  type Data,
  type DataMap,
  entriesOf,
  Hidden,
  isDataList,
  Shaped,
  Unknown,
  withIntegers,
} from "../../model/data.ts";
import type { Json } from "../../model/json.ts";
import { isAsServed, LAST_APPLIED, type Resource } from "../../model/resource.ts";

export const NIL_MAP: Data = new Shaped({}, { goType: "map[string]interface {}", nil: true });

const FROM_SERVER = "the API server or a controller fills it in";

/** A Secret's values, and their copy in its last-applied annotation, stay base64 and are marked. */
export function withSecretsHidden(object: DataMap): DataMap {
  if (object.kind !== "Secret") return object;
  const hidden = ["data", "stringData"].flatMap((field) => (object[field] ? [[field, new Hidden(object[field])]] : []));
  const metadata = entriesOf(object.metadata) ?? {};
  const annotations = entriesOf(metadata.annotations);
  const copy = annotations?.[LAST_APPLIED];
  const marked = copy
    ? { metadata: { ...metadata, annotations: { ...annotations, [LAST_APPLIED]: new Hidden(copy) } } }
    : {};
  return { ...object, ...Object.fromEntries(hidden), ...marked };
}

/** A management cluster's object as a template sees it. One that was never applied has yet to get some of its fields. */
export function objectData(resource: Resource): DataMap {
  const { body } = resource;
  const object = withSecretsHidden(entriesOf(withIntegers(body)) ?? {});
  if (isAsServed(resource)) return object;
  const open = (data: Data | undefined): Data => new Shaped(entriesOf(data) ?? {}, { open: FROM_SERVER });
  const served = ["uid", "resourceVersion", "creationTimestamp", "generation", "namespace"].map((key) => [
    key,
    new Unknown(FROM_SERVER),
  ]);
  const metadata = { ...Object.fromEntries(served), ...entriesOf(object.metadata) };
  const live = body.kind === "Secret" || body.kind === "ConfigMap" || object.status !== undefined;
  return { ...object, metadata, ...(!live && { spec: open(object.spec), status: new Unknown(FROM_SERVER) }) };
}

/** Data without its marks, and what they said. */
export function unmarkedData(data: Data): { json: Json; secret: boolean; unknown: string | undefined } {
  let secret = false;
  let unknown: string | undefined;
  const strip = (part: Data | undefined): Json => {
    if (part instanceof Hidden || (part instanceof Unknown && part.secret)) secret = true;
    if (part instanceof Unknown) unknown = part.reason;
    if (part instanceof Shaped) unknown ??= part.shape.open;
    if (part instanceof Hidden) return strip(part.value);
    if (isDataList(part)) return part.map(strip);
    const entries = entriesOf(part);
    if (entries)
      return Object.fromEntries(
        Object.entries(entries).flatMap(([key, item]) => (item === undefined ? [] : [[key, strip(item)]])),
      );
    return typeof part === "bigint" ? Number(part) : typeof part === "object" || part === undefined ? null : part;
  };
  const json = strip(data);
  return { json, secret, unknown };
}

/** The value at a dotted path. Undefined when it is absent. */
export function fieldAt(data: Data | undefined, path: string): Data | undefined {
  return path.split(".").reduce<Data | undefined>((parent, key) => {
    if (parent instanceof Unknown) return parent;
    const entries = entriesOf(parent) ?? {};
    if (Object.hasOwn(entries, key)) return entries[key];
    const open = parent instanceof Shaped ? parent.shape.open : undefined;
    return open === undefined
      ? undefined
      : new Unknown(open, parent instanceof Shaped && parent.shape.openIsSecret === true);
  }, data);
}

/** A copy with the field set, or removed when the value is undefined. */
export function withField(
  data: Data | undefined,
  [key, ...rest]: readonly string[],
  value: Data | undefined,
): Data | undefined {
  if (key === undefined) return value;
  if (data instanceof Unknown) return data;
  const { [key]: old, ...others } = entriesOf(data) ?? {};
  if (old === undefined && value === undefined) return data;
  const child = withField(old, rest, value);
  const entries = child === undefined ? others : { ...others, [key]: child };
  return data instanceof Shaped && !data.shape.nil ? new Shaped(entries, data.shape) : entries;
}
