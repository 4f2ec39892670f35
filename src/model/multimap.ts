export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

/** Sets by key, where most hold one member: a Set for each would double the memory of a large cluster's indexes. */
export class CompactMultimap<K, V extends string | object> {
  private readonly entries: Map<K, V | Set<V>> = new Map();

  add(key: K, value: V): void {
    const members = this.entries.get(key);
    if (members instanceof Set) members.add(value);
    else this.entries.set(key, members === undefined ? value : new Set([members, value]));
  }

  delete(key: K, value: V): void {
    const members = this.entries.get(key);
    const isLast = members instanceof Set ? members.delete(value) && members.size === 0 : members === value;
    if (isLast) this.entries.delete(key);
  }

  has(key: K): boolean {
    return this.entries.has(key);
  }

  get(key: K): V[] {
    const members = this.entries.get(key);
    if (members === undefined) return [];
    return members instanceof Set ? [...members] : [members];
  }
}
