import { existsSync } from "node:fs";
import type { DoctorOptions } from "../diagnosis/doctor.ts";
import type { Scope } from "../model/diagnosis.ts";
import type { Choice } from "../model/focus.ts";
import type { Json } from "../model/json.ts";
import { UserError } from "../model/user-error.ts";
import type { Flags } from "./flags.ts";

const KIND = /^[A-Za-z][\w.-]*$/;

/** The objects that a command line names: `deploy/web secret/db`, `deploy web api`, `deploy,sts` or none, as in kubectl. */
export function choicesIn(words: readonly string[], selector: Json | undefined): Choice[] {
  const [first, ...names] = words;
  if (first === undefined) return selector ? [{ selector }] : [];
  if (selector && (names.length > 0 || first.includes("/")))
    throw new UserError("-l chooses the objects, so give no name with it; a kind alone may go with it");
  if (words.some((word) => word.includes("/"))) return words.map(named);
  const kinds = first.split(",");
  if (!kinds.every((kind) => KIND.test(kind)) || (names.length === 0 && !selector && existsSync(first)))
    throw notAnObject(first);
  return kinds.flatMap((kind): Choice[] =>
    names.length > 0 ? names.map((name) => ({ kind, name })) : [{ kind, selector }],
  );
}

function named(word: string): Choice {
  const [kind = "", name, more] = word.split("/");
  if (!KIND.test(kind) || !name || more !== undefined) throw notAnObject(word);
  return { kind, name };
}

function notAnObject(word: string): UserError {
  return new UserError(`"${word}" is not KIND/NAME; write deploy/web for an object, or -f ${word} for files`);
}

export function doctorOptions(objects: readonly string[], flags: Flags): DoctorOptions & { scope: Scope } {
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  const choices = choicesIn(objects, flags.selector);
  return {
    scope: { namespace, focus: choices.length > 0 ? choices : undefined },
    ignore: flags.ignore,
    showSecrets: flags.showSecrets,
  };
}
