import { findLine } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringAt } from "../../../model/json.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { proposeSplice } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { containerLink, insideLink } from "../links.ts";

const ANY_REFERENCE = /(?<!\$)\$(?:\(([A-Z][A-Z0-9_]*)\)|\{([A-Z][A-Z0-9_]*)\}|([A-Z][A-Z0-9_]+))/g;
const COMPLAINT = /error|fatal|fail|invalid|cannot|could not|unable|unknown|no such|not found|exception|panic/i;

/** A `$(NAME)` in `env` that stays literal text, because the name comes later or never. */
export function checkUnexpandedReferences(evidence: ContainerEvidence): CheckResult[] {
  const { workload, view, crash, isRunning } = evidence;
  const { container, environment } = view;
  return environment.unexpanded.flatMap(({ name, span, variable, field }): CheckResult[] => {
    const literal = `$(${name})`;
    const later = name === variable ? undefined : environment.variables.get(name);
    const isName = /^[A-Z][A-Z0-9_]*$/.test(name);
    const others = [...environment.variables.keys()].filter((other) => other !== variable);
    const meant = later || !isName ? undefined : didYouMean(name, others);
    const line = findLine(crash?.text ?? "", (text) => text.includes(literal));
    // Other text in this form is meant for a shell, or for the program.
    if (!later && (!isName || (line === undefined && (isRunning || !(meant || name === variable))))) return [];
    const valueField = [...field, "value"];
    const fixes: Proposal[] = [];
    if (later)
      fixes.push({
        title: `Move ${variable} below ${name}`,
        edits: [{ resource: workload, op: "move", path: field, to: lastNeeded(evidence, variable) }],
      });
    if (meant) fixes.push(proposeSplice(`Use $(${meant})`, workload, valueField, span, `$(${meant})`));
    const why = later
      ? `${name} is declared further down, and only earlier variables are expanded`
      : `the pod spec sets no ${name} before it, and the image's variables are not expanded`;
    const explains = line !== undefined || (later !== undefined && crash !== undefined && crash.text === undefined);
    const fault: Fault = {
      code: later ? "field-invalid" : "key-missing",
      severity: explains || (later && !isRunning) ? "error" : "warning",
      field: valueField,
      span,
      subject: `${variable} ${name}`,
      mergeKey: `${variable} ${name}`,
      title: `${literal} is not expanded`,
      message: `${literal} stays as literal text in variable ${variable} of ${containerLabel(container)}: ${why}.`,
      chain: [
        insideLink(workload, container, "variable", variable, {
          status: "broken",
          detail: `holds the text ${literal}`,
          field: valueField,
        }),
        containerLink(workload, container, { status: "effect" }),
      ],
      fixes,
    };
    return [{ fault, explains: explains ? "run" : undefined, line }];
  });
}

/** A reference that the log shows as literal text: `$(NAME)` in an argument, or `${NAME}` where no shell reads it. */
export function checkLoggedReferences({ workload, view, crash }: ContainerEvidence): CheckResult[] {
  const { container, environment, args, run } = view;
  const log = crash?.text;
  if (!log) return [];
  const results: CheckResult[] = [];
  const literals = container.env.map(({ field, body }) => ({
    field: [...field, "value"],
    text: stringAt(body, "value") ?? "",
    isArgument: false,
  }));
  const words = run?.scripts.length ? [] : args.map((argument) => ({ ...argument, isArgument: true }));
  for (const { field, text, isArgument } of [...literals, ...words]) {
    for (const { 0: literal, 1: inParentheses, 2: inBraces, 3: bare, index } of text.matchAll(ANY_REFERENCE)) {
      const name = inParentheses ?? inBraces ?? bare ?? "";
      const isSet = environment.variables.has(name);
      if (inParentheses ? isSet || !isArgument || environment.open : !isSet) continue;
      const line = findLine(log, (said) => said.includes(literal) && COMPLAINT.test(said));
      if (line === undefined) continue;
      const meant = isSet ? name : didYouMean(name, environment.variables.keys());
      const span = { start: index, end: index + literal.length };
      const why = isSet ? `the kubelet expands only the form $(${name})` : `the pod spec sets no ${name}`;
      const fault: Fault = {
        code: isSet ? "field-invalid" : "key-missing",
        field,
        span,
        subject: name,
        title: `${literal} is not expanded`,
        message: `${literal} reaches ${containerLabel(container)} as literal text, as its log shows: ${why}.`,
        chain: [containerLink(workload, container, { status: "broken", detail: `gets the text ${literal}`, field })],
        fixes: meant ? [proposeSplice(`Use $(${meant})`, workload, field, span, `$(${meant})`)] : [],
      };
      results.push({ fault, explains: "run", line });
    }
  }
  return results;
}

/** The entry of the last variable that this one refers to in vain. */
function lastNeeded({ view: { environment } }: ContainerEvidence, variable: string): FieldPath {
  const fields = environment.unexpanded.flatMap((each) =>
    each.variable === variable ? [environment.variables.get(each.name)?.field ?? []] : [],
  );
  return fields.reduce((last, field) => (Number(field.at(-1)) > Number(last.at(-1) ?? -1) ? field : last), []);
}
