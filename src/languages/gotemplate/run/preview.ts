import { Unknown } from "../../../model/data.ts";
import { hidden, joinValues, known, maskedText, unknown, type Value, whollySecret } from "../../../model/value.ts";
import { compareText } from "../go/bytes.ts";
import { bare, isSecret, observe } from "../go/marks.ts";
import { formatValue } from "../go/printf.ts";
import { formatScalar, PLAIN } from "../go/printf-scalars.ts";
import { type Piece, Traced } from "../go/traced.ts";
import { GoList, GoMap, GoStruct, type GoValue } from "../go/values.ts";
import { withStepLimit } from "../limits.ts";

const MOST_ITEMS = 100;
const DEEPEST = 8;
const LONGEST_ITEM = 2000;

/** A value for a step: as `%v` prints it, cut short if large, with a mark on each part that needs one. */
export function preview(value: GoValue): Value {
  if (value === undefined || value === null) return known("<no value>");
  // A budget of its own, so that recording never changes where a run ends.
  return withStepLimit(() => describe(value, 0, { itemsLeft: MOST_ITEMS }));
}

function describe(marked: GoValue, depth: number, room: { itemsLeft: number }): Value {
  if (marked instanceof Traced) return valueOfPieces(marked.pieces);
  const value = bare(marked);
  if (value instanceof Unknown) return unknown(value.reason, isSecret(marked));
  const group = (opening: string, entries: readonly (readonly [string, GoValue])[], more: boolean): Value => {
    const parts = [known(opening)];
    for (const [index, [prefix, item]] of entries.entries()) {
      const full = room.itemsLeft-- <= 0 || depth >= DEEPEST;
      parts.push(known((index > 0 ? " " : "") + (full ? "…" : prefix)));
      if (full) break;
      parts.push(describe(item, depth + 1, room));
    }
    if (more) parts.push(known(entries.length > 0 ? " …" : "…"));
    return joinValues([...parts, known(opening === "{" ? "}" : "]")]);
  };
  const entriesOf = (map: GoMap, keys: readonly string[]): [string, GoValue][] =>
    keys.slice(0, MOST_ITEMS + 1).map((key) => [`${key}:`, map.listed(key)]);
  let shown: Value;
  if (value instanceof GoList) {
    const items = value.items.slice(0, MOST_ITEMS + 1).map((item) => ["", item] as const);
    shown = group("[", items, false);
  } else if (value instanceof GoMap) {
    shown = group(
      "map[",
      entriesOf(
        value,
        value
          .listedKeys()
          .slice(0, MOST_ITEMS + 1)
          .sort(compareText),
      ),
      value.open !== undefined,
    );
  } else if (value instanceof GoStruct) {
    const { fields, behaviour } = value;
    const text = fields.nil ? "<nil>" : behaviour.text;
    shown = text === undefined ? group("{", entriesOf(fields, fields.listedKeys()), false) : known(text);
  } else {
    const text = formatScalar(value, PLAIN) ?? "<nil>";
    shown = known(depth > 0 && text.length > LONGEST_ITEM ? `${text.slice(0, LONGEST_ITEM)}…` : text);
  }
  return isSecret(marked) ? whollySecret(shown) : shown;
}

/** Each piece is secret or unknown by itself. */
export function valueOfPieces(pieces: readonly Piece[]): Value {
  return joinValues(
    pieces.map(({ text, sources, gap }) => {
      const secret = sources.some((source) => source.secret);
      const reason = gap?.reason ?? sources.find(({ madeUp }) => madeUp)?.madeUp;
      if (reason !== undefined) return unknown(reason, secret || gap?.secret);
      return secret ? hidden(text) : known(text);
    }),
  );
}

/** The whole value as an action prints it. A list or map with secret parts keeps its preview as the mask. */
export function textOf(value: GoValue): Value {
  const printed = observe(() => formatValue(value));
  if (printed.unknown) return unknown(printed.unknown.reason, printed.secret);
  if (value instanceof Traced) return valueOfPieces(value.pieces);
  if (!printed.secret && ![...(printed.sources ?? [])].some(({ secret }) => secret)) return known(printed.result);
  return isSecret(value)
    ? hidden(printed.result)
    : { state: "hidden", text: printed.result, masked: maskedText(preview(value)) };
}

export function labelOf(marked: GoValue): string | undefined {
  const value = bare(marked);
  return value instanceof GoStruct ? value.fields.label : value instanceof GoMap ? value.label : undefined;
}
