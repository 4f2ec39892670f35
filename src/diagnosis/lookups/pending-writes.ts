import type { Contents } from "../../model/contents.ts";
import { textOf } from "../../model/value.ts";

/** What a producer wrote before its manifest changed, and what it will write. */
export interface Rewrite {
  readonly former: Contents;
  readonly coming: Contents | undefined;
}

/**
 * A live object's contents once its producer has acted on a changed manifest. Only the difference between the two
 * predictions counts, so a key that neither foresees stays as it is.
 */
export function rewritten(now: Contents, { former, coming }: Rewrite): Contents {
  const keys = new Map(now.keys);
  const dropped = former.open === undefined ? former.keys : now.keys;
  if (coming?.open === undefined) for (const key of [...dropped.keys()]) if (!coming?.keys.has(key)) keys.delete(key);
  for (const [key, value] of coming?.keys ?? [])
    if (textOf(former.keys.get(key)) !== textOf(value)) keys.set(key, value);
  return { ...now, keys, open: now.open ?? (former.open === undefined ? coming?.open : undefined) };
}
