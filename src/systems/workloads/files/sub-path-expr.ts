import { expand, referencesIn } from "../../../containers/environment.ts";
import { containerLabel, escapeOf, type Mount } from "../../../containers/pod-spec.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { textOf } from "../../../model/value.ts";
import { proposeSplice } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";

/** The kubelet refuses a `subPathExpr` whose variable is unset or empty, or whose value leaves the volume. */
export function checkSubPathExpr(evidence: ContainerEvidence): CheckResult[] {
  const mounts = evidence.view.container.mounts.filter(({ body }) => body.subPathExpr);
  return mounts.flatMap((mount) => faultsOf(evidence, mount)).map((fault) => ({ fault, explains: "configure" }));
}

function faultsOf({ workload, view: { environment, container }, isRunning }: ContainerEvidence, mount: Mount): Fault[] {
  const expression = stringAt(mount.body, "subPathExpr") ?? "";
  const field = [...mount.field, "subPathExpr"];
  const common = { severity: isRunning ? "warning" : "error", field } as const;
  const { value, literal } = expand(expression, environment);
  const missing = referencesIn(expression).flatMap(({ name, span }): Fault[] => {
    const isUnset = !environment.open && literal.some((reference) => reference.name === name);
    if (!isUnset && textOf(environment.variables.get(name)?.value) !== "") return [];
    const meant = isUnset ? didYouMean(name, environment.variables.keys()) : undefined;
    const fix: Proposal = meant
      ? proposeSplice(`Use $(${meant})`, workload, field, span, `$(${meant})`)
      : { title: `Give ${name} a value`, status: "needs-value" };
    return [
      {
        ...common,
        code: isUnset ? "key-missing" : "value-invalid",
        span,
        subject: name,
        title: `subPathExpr needs ${name}`,
        message: `The mount at ${mount.path} uses $(${name}), which ${containerLabel(container)} ${isUnset ? "does not set" : "sets to an empty value"}. The kubelet refuses it with "missing value for ${name}".`,
        fixes: [fix],
      },
    ];
  });
  const problem = value.state === "known" && !escapeOf(expression) ? escapeOf(value.text) : undefined;
  if (missing.length > 0 || !problem) return missing;
  const message = `The mount at ${mount.path} in ${containerLabel(container)} has subPathExpr ${expression}, whose value ${problem}. The kubelet takes only a path inside the volume.`;
  return [{ ...common, code: "value-invalid", subject: mount.path, title: `subPathExpr ${problem}`, message }];
}
