import type { Kind } from "../../../model/kinds.ts";

/** Whether a status or Event repeats the API server's answer for this object, such as `secret "db" not found`. */
export function saysNotFound(text: string, { kind, name }: { kind: Kind; name: string }): boolean {
  const word = kind.kind.toLowerCase();
  return [word, `${word}s`, `${kind.kind}.${kind.group}`].some((noun) => text.includes(`${noun} "${name}" not found`));
}
