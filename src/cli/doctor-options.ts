import type { DoctorOptions } from "../diagnosis/doctor.ts";
import type { Scope } from "../model/diagnosis.ts";
import { UserError } from "../model/user-error.ts";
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
  const [, kind, name] = /^([^/]+)\/([^/]+)$/.exec(object) ?? [];
  if (!kind || !name)
    throw new UserError(`"${object}" is not KIND/NAME; write deploy/web for an object, or -f ${object} for files`);
  return { kind, name };
}
