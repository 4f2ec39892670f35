import type { Kind } from "../../../model/kinds.ts";

/** Whether a status or Event repeats the API server's answer for this object, such as `secret "db" not found`. */
export function saysNotFound(text: string, { kind, name }: { kind: Kind; name: string }): boolean {
  const word = kind.kind.toLowerCase();
  return [word, `${word}s`, `${kind.kind}.${kind.group}`].some((noun) => text.includes(`${noun} "${name}" not found`));
}

/** After "in" or "from" it is a key that is missing: `key "a" in secret "db" not found`. */
const NOT_FOUND =
  /(?<![\w.-]|\b(?:in|from|of) (?:the )?)([A-Za-z][\w.-]{0,200}) \\?["']?(?:([a-z0-9-]{1,63})\/)?([a-z0-9][a-z0-9.-]{0,252})\\?["']?:? (?:is |was )?(?:not found|does not exist)/g;

export interface NotFound {
  /** As the message has it: `Secret`, `secrets` or `Issuer.cert-manager.io`. */
  readonly noun: string;
  readonly namespace: string | undefined;
  readonly name: string;
}

/** Whatever a message calls missing, whether or not it is an object. */
export function notFoundIn(text: string): NotFound[] {
  return [...text.matchAll(NOT_FOUND)].map(([, noun = "", namespace, name = ""]) => ({ noun, namespace, name }));
}
