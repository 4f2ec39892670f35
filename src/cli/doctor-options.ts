import type { DoctorOptions } from "../diagnosis/doctor.ts";
import type { Scope } from "../model/diagnosis.ts";
import { choicesIn } from "./choices.ts";
import type { Flags } from "./flags.ts";

export function doctorOptions(objects: readonly string[], flags: Flags): DoctorOptions & { scope: Scope } {
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  const choices = choicesIn(objects, flags.selector);
  return {
    scope: { namespace, focus: choices.length > 0 ? choices : undefined },
    ignore: flags.ignore,
    showSecrets: flags.showSecrets,
  };
}
