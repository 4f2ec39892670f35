import type { Kind } from "../../../model/kinds.ts";
import type { Reader, Selection } from "../../world.ts";

/** The objects of several kinds, as one selection. */
export function selectAll(reader: Reader, kinds: readonly Kind[], where?: Parameters<Reader["select"]>[1]): Selection {
  const selections = kinds.map((kind) => reader.select(kind, where));
  const incomplete = selections.find((selection) => selection.incomplete)?.incomplete;
  return { items: selections.flatMap(({ items }) => items), incomplete };
}
