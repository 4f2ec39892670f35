import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import type { LastingFix, ValueSetting } from "../kit/helm/trace-release.ts";
import type { Reader } from "../world.ts";

/** A `helm` command for the cluster that was read. */
export function helmCommand(words: readonly string[], namespace: string | undefined, reader: Reader): string {
  const flags = reader
    .kubectl(namespace)
    .replace(/^kubectl/, "")
    .replace(" --context ", " --kube-context ");
  return `helm ${words.map(shellQuote).join(" ")}${flags}`;
}

export function upgradeFix(reader: Reader): LastingFix {
  return ({ title, settings, revision, stored }): Proposal => {
    const release = [revision.name, "<CHART>", "--version", String(stored.metadata.version), "--reuse-values"];
    return {
      title,
      status: "needs-value",
      command: helmCommand(["upgrade", ...release, ...settings.flatMap(flagOf)], revision.secret.namespace, reader),
      caveat:
        "Replace <CHART> first: a release does not record where its chart came from. Make the same change in the values that you keep",
    };
  };
}

function flagOf({ path, value = null }: ValueSetting): string[] {
  return typeof value === "string" && /^[\w./:@-]+$/.test(value)
    ? ["--set-string", `${keyOf(path)}=${value}`]
    : ["--set-json", `${keyOf(path)}=${JSON.stringify(value)}`];
}

function keyOf(path: FieldPath): string {
  return path.map((step) => String(step).replace(/[.,=[\\]/g, "\\$&")).join(".");
}
