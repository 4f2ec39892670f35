import type { Place } from "../world.ts";

export const DEFAULT_SECRET = "argocd-secret";

export interface SecretReference {
  readonly name: string;
  readonly key: string;
  readonly at: Place;
  readonly keyAt: Place;
}

const REFERENCE = /^\$(?:([a-z0-9][-a-z0-9.]*):)?([-\w.]+)$/;

/** `$key`, in argocd-secret, or `$name:key`. `offset` is where the text starts in its field, if it can be edited there. */
export function parseSecretReference(
  text: string,
  { field }: Place,
  offset: number | undefined,
): SecretReference | undefined {
  const [, name, key] = REFERENCE.exec(text) ?? [];
  if (key === undefined) return undefined;
  const fixed: Place = { field, spell: () => undefined };
  if (offset === undefined) return { name: name ?? DEFAULT_SECRET, key, at: fixed, keyAt: fixed };
  const end = offset + text.length;
  return {
    name: name ?? DEFAULT_SECRET,
    key,
    at: name
      ? { field, span: { start: offset + 1, end: offset + 1 + name.length } }
      : { ...fixed, span: { start: offset, end } },
    keyAt: { field, span: { start: end - key.length, end } },
  };
}
