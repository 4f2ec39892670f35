import type { PlacedChart } from "./subcharts.ts";
import { copyOf, emptyMap, isNull, type ValueMap } from "./value-tree.ts";

/**
 * What a null does. Under either Helm, the user's null deletes a default. A default that is itself null stays a key
 * in Helm 3 and is dropped in Helm 4. `keep` leaves every null for a later pass.
 */
export type NullRule = 3 | 4 | "keep";

/** Adds the defaults of a chart and of its subcharts to the values that it is given, in place. */
export function withDefaults(placed: PlacedChart, values: ValueMap, nulls: NullRule): ValueMap {
  const subchartNames = placed.children.map(({ name }) => name);
  for (const [key, fallback] of copyOf(placed.defaults).entries) {
    const given = values.entries.get(key);
    // A null under a subchart's key is meant for that subchart's own defaults.
    const rule = given && subchartNames.includes(key) ? "keep" : nulls;
    if (rule === 4 && fallback.type === "map") dropNulls(fallback);
    if (!given && !(nulls === 4 && isNull(fallback))) values.entries.set(key, fallback);
    else if (isNull(given) && nulls !== "keep") values.entries.delete(key);
    else if (given?.type === "map" && fallback.type === "map") fillIn(given, fallback, rule);
  }
  for (const child of placed.children) {
    const given = values.entries.get(child.name);
    const own = given?.type === "map" ? given : emptyMap();
    values.entries.set(child.name, own);
    inheritGlobals(own, values);
    withDefaults(child, own, nulls);
  }
  return values;
}

/** Gives `values` whatever it lacks of `fallback`, in place. */
export function fillIn(values: ValueMap, fallback: ValueMap, nulls: NullRule): ValueMap {
  values.open ??= fallback.open;
  for (const [key, node] of fallback.entries) {
    const given = values.entries.get(key);
    if (!given) values.entries.set(key, node);
    else if (isNull(given) && (nulls === 3 || (nulls === 4 && !isNull(node)))) values.entries.delete(key);
    else if (given.type === "map" && node.type === "map") fillIn(given, node, nulls);
  }
  return values;
}

function dropNulls({ entries }: ValueMap): void {
  for (const [key, node] of entries) {
    if (isNull(node)) entries.delete(key);
    else if (node.type === "map") dropNulls(node);
  }
}

/** The parent's globals win, except where one has a map and the other does not. */
function inheritGlobals(child: ValueMap, parent: ValueMap): void {
  const [own = emptyMap(), inherited = emptyMap()] = [child, parent].map(({ entries }) => entries.get("global"));
  if (own.type !== "map" || inherited.type !== "map") return;
  for (const [key, node] of copyOf(inherited).entries) {
    const earlier = own.entries.get(key);
    if (node.type === "map" && earlier?.type === "map") own.entries.set(key, fillIn(node, earlier, "keep"));
    else if (!earlier || (node.type !== "map" && earlier.type !== "map")) own.entries.set(key, node);
  }
  child.entries.set("global", own);
}
