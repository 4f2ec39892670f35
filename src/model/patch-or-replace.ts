import type { FieldPath } from "./field-path.ts";
import { immutableAmong } from "./immutable-fields.ts";
import { kindKey } from "./kinds.ts";
import { labelOf, type Resource, type Target } from "./resource.ts";
import { shellQuote } from "./shell-quote.ts";

export type KubectlPatch = {
  readonly type: "merge" | "json";
  /** The fields that it changes. */
  readonly fields: readonly FieldPath[];
} & ({ readonly text: string } | { /** A shell command that prints the patch. */ readonly printedBy: string });

/** `deployment/web`, quoted for a shell. */
export function kubectlName(target: Target): string {
  return shellQuote(`${(target.group === "apps" ? target.kind : kindKey(target)).toLowerCase()}/${target.name}`);
}

/**
 * The command that patches a live object. Where the server would refuse that, it patches a copy and replaces the object
 * with it; the object passes through a pipe, so its values are never printed. Where that is unsafe, there is no command.
 */
export function patchOrReplace(
  kubectl: string,
  object: Resource | Target,
  patch: KubectlPatch,
): { readonly command?: string; readonly caveat?: string } {
  const name = kubectlName(object);
  const rule = "body" in object ? immutableAmong(object, patch.fields) : undefined;
  const flags = (descriptor: string): string =>
    `--type=${patch.type} ${"text" in patch ? `-p ${shellQuote(patch.text)}` : `--patch-file=${descriptor}`}`;
  if (!rule) {
    const command = `${kubectl} patch ${name} ${flags("/dev/stdin")}`;
    return { command: "text" in patch ? command : `${patch.printedBy} | ${command}` };
  }

  const refusal = `What this changes in ${labelOf(object)} is immutable`;
  if (rule.irreplaceable) return { caveat: `${refusal}, and ${rule.irreplaceable}` };
  const patchCopy = (how: string): string => `${kubectl} patch --local -f - ${how} -o json`;
  const command = [
    `${kubectl} get ${name} -o json`,
    patchCopy(flags("/dev/fd/3")),
    ...(rule.reset ? [patchCopy(`--type=merge -p ${shellQuote(JSON.stringify(rule.reset))}`)] : []),
    `${kubectl} replace --force${rule.keepsPods ? " --cascade=orphan" : ""} -f -`,
  ].join(" | ");
  return {
    command: "text" in patch ? command : `${patch.printedBy} | { ${command}; } 3<&0`,
    caveat: `${refusal}, so the command deletes it and creates it again${rule.effect ? `. ${rule.effect}` : ""}`,
  };
}
