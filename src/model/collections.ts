/** The value under a key. It is made and kept when it is first asked for. */
export function getOrAdd<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => NoInfer<V>,
): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make();
    map.set(key, value);
  }
  return value;
}

/** Does the work at the first call, and gives the same result from then on. */
export function once<T>(work: () => T): () => T {
  let done: { readonly result: T } | undefined;
  return () => {
    done ??= { result: work() };
    return done.result;
  };
}

/** One item for each key: the last, in the place of the first. */
export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => unknown): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/** The starts, and all that they lead to, nearest first. */
export function reachable<T>(starts: Iterable<T>, next: (item: T) => Iterable<T>): Set<T> {
  const reached = new Set(starts);
  for (const item of reached) for (const other of next(item)) reached.add(other);
  return reached;
}

/** The items in groups whose members lead to each other. */
export function connectedGroups<T>(items: readonly T[], neighbours: (item: T) => Iterable<T>): T[][] {
  const placed = new Set<T>();
  return items.flatMap((first) => {
    const group = placed.has(first) ? [] : [...reachable([first], neighbours)];
    for (const member of group) placed.add(member);
    return group.length > 0 ? [group] : [];
  });
}

/** A binary search: how many items pass the test, in a list where all that pass come first. */
export function countWhile<T>(sorted: readonly T[], test: (item: T) => boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (test(sorted[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** An order that is the same in every locale. */
export function byCodePoint(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Each item after all that it leads to, but for the step that closes a cycle. */
export function postOrder<T>(starts: readonly T[], next: (item: T) => readonly T[]): T[] {
  const finished: T[] = [];
  const met = new Set<T>();
  const stack = starts.toReversed().map((item) => ({ item, isFinished: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { item, isFinished } = top;
    if (isFinished) finished.push(item);
    if (met.has(item)) continue;
    met.add(item);
    stack.push({ item, isFinished: true });
    for (const other of next(item).toReversed()) stack.push({ item: other, isFinished: false });
  }
  return finished;
}

/** The item of a list of one. Undefined when there is none, or a choice. */
export function only<T>(items: Iterable<T>): T | undefined {
  const [item, ...others] = items;
  return others.length === 0 ? item : undefined;
}

/** Works out each key's result once, even when that is undefined. */
export function memoized<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key) as V;
  };
}
