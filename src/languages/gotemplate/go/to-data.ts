import { type Data, type DataMap, Hidden, Shaped, Unknown } from "../../../model/data.ts";
import { descend } from "../limits.ts";
import { bare, entriesOf, fieldsOf, isSecret, reveal } from "./marks.ts";
import { ANY_MAP, Complex, GoList, GoMap, GoStruct, type GoValue, Int, type Plain } from "./values.ts";

/** The value with every mark taken off, which marks the result of the call instead. */
export function toPlainData(marked: GoValue, depth = 0): Data {
  const value = reveal(marked);
  const inner = (item: GoValue): Data => toPlainData(item, descend(depth));
  if (value instanceof GoList) return value.items.map(inner);
  if (value instanceof GoMap) return toMap(entriesOf(value), inner);
  return value instanceof GoStruct ? toMap(fieldsOf(value), inner) : scalarOf(value);
}

/** The value with its marks and types still inside. */
export function toMarkedData(marked: GoValue, depth = 0): Data {
  const value = bare(marked);
  if (value instanceof Unknown) return new Unknown(value.reason, value.secret);
  const inner = (item: GoValue): Data => toMarkedData(item, descend(depth));
  if (!(value instanceof GoList || value instanceof GoMap || value instanceof GoStruct))
    return isSecret(marked) ? new Hidden(scalarOf(value)) : scalarOf(value);
  // Data has no way to hide keys, so a secret list or map marks the whole result.
  reveal(marked);
  if (value instanceof GoList) return value.items.map(inner);
  const map = value instanceof GoStruct ? value.fields : value;
  const entries = toMap(
    map.listedKeys().map((key) => [key, map.listed(key)]),
    inner,
  );
  const { open, nil, label } = map;
  if (value.type === ANY_MAP && !open && !nil && label === undefined) return entries;
  return new Shaped(entries, { goType: value.type, open: open?.reason, openIsSecret: open?.secret, nil, label });
}

function toMap(entries: readonly (readonly [string, GoValue])[], convert: (item: GoValue) => Data): DataMap {
  return Object.fromEntries(entries.map(([key, item]) => [key, convert(item)]));
}

function scalarOf(value: Exclude<Plain, GoList | GoMap | GoStruct>): Data {
  return value instanceof Int ? value.value : value instanceof Complex ? value.real : (value ?? null);
}
