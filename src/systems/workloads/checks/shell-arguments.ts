import { containerLabel } from "../../../containers/pod-spec.ts";
import type { Edit } from "../../../model/fix.ts";
import { shellQuote } from "../../../model/shell-quote.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { givenTo } from "../last-error/given-text.ts";
import { faultAt } from "../last-error/grounding.ts";

/** `[sh, -c, python3, app.py]` runs `python3` alone, which then ends at once or prints its usage. */
export function checkShellArguments(evidence: ContainerEvidence): CheckResult[] {
  const { workload, view, crash } = evidence;
  if (!crash || (crash.failure.exit?.code !== 0 && !/^usage:/im.test(crash.text ?? ""))) return [];
  const [shell, flag, script, ...lost] = givenTo(evidence).filter(({ kind }) => kind === "argument");
  if (!/(?:^|\/)(?:ba|da|a|z)?sh$/.test(shell?.text ?? "") || !/^-[a-z]*c$/.test(flag?.text ?? "")) return [];
  if (!script || lost.length === 0 || !/^\w[\w./-]*$|^\/[\w./-]+$/.test(script.text)) return [];
  const words = [script, ...lost];
  const edits: Edit[] = [
    { resource: workload, op: "set", path: script.field, value: words.map(({ text }) => shellQuote(text)).join(" ") },
    ...lost.toReversed().map(({ field }) => ({ resource: workload, op: "remove", path: field }) as const),
  ];
  const fault: Fault = {
    ...faultAt(evidence, { given: script }, "is the whole script"),
    title: "sh -c runs only its first word",
    message: `A shell takes one entry after -c as its script, so ${containerLabel(view.container)} runs ${script.name} without the entries that follow it.`,
    fixes: words.every(({ isEditable }) => isEditable) ? [{ title: "Join the words into one entry", edits }] : [],
    observed: true,
  };
  return [{ fault, explains: "run", isFallback: true }];
}
