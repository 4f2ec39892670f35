import { byCodePoint, countWhile } from "./collections.ts";

/** How many names on each side of a name count as near it. */
const REACH = 50;

const backwards = (name: string): string => [...name].reverse().join("");

/**
 * Narrows the search for a misspelt name, so that its cost does not grow with the number of names. A slip leaves the
 * start or the end of a name intact, so the name that was meant sorts close to it, read forwards or backwards.
 */
export function nearbyNames<T extends { readonly name: string }>(items: readonly T[]): (name: string) => readonly T[] {
  if (items.length <= 4 * REACH) return () => items;
  const orders = [(name: string): string => name, backwards].map((spell) => ({
    spell,
    sorted: items.map((item) => ({ item, key: spell(item.name) })).sort((a, b) => byCodePoint(a.key, b.key)),
  }));
  return (name) =>
    orders.flatMap(({ spell, sorted }) => {
      const key = spell(name);
      const place = countWhile(sorted, (each) => each.key < key);
      return sorted.slice(Math.max(0, place - REACH), place + REACH).map(({ item }) => item);
    });
}
