import type { DoctorOptions } from "../diagnosis/doctor.ts";
import type { Scope } from "../model/diagnosis.ts";
import { answersTo } from "../model/kinds.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { KNOWN_KINDS } from "../systems/index.ts";
import type { Flags } from "./flags.ts";

export function doctorOptions(object: string | undefined, flags: Flags): DoctorOptions & { scope: Scope } {
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  return {
    scope: { namespace, focus: object === undefined ? undefined : focusOn(object) },
    ignore: flags.ignore,
    showSecrets: flags.showSecrets,
  };
}

function focusOn(object: string): Scope["focus"] {
  const [, typed, name] = /^([^/]+)\/([^/]+)$/.exec(object) ?? [];
  if (!typed || !name)
    throw new UserError(`"${object}" is not KIND/NAME; write deploy/web for an object, or -f ${object} for files`);
  const kinds = KNOWN_KINDS.filter((kind) => answersTo(kind, typed));
  if (kinds.length > 0) return { kinds, name };
  const meant = didYouMean(
    typed,
    KNOWN_KINDS.map(({ kind }) => kind),
  );
  throw new UserError(
    `kt knows no kind "${typed}"; ${meant ? `did you mean ${meant}?` : "docs/systems.md lists those that it reads"}`,
  );
}
