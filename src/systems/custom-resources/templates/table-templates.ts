// The templates that the table states.
import { formatPath, spliceText } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { lineAt } from "../../../model/lines.ts";
import { found } from "../../../model/lookup.ts";
import type { Resource } from "../../../model/resource.ts";
import type { InputSet, TemplateField } from "../../../model/template-field.ts";
import type { TraceError } from "../../../model/trace.ts";
import { isOwnedByWorkload } from "../../kit/pods/workload.ts";
import { proposeRepairs, proposeReplacing } from "../../kit/templating/actions.ts";
import { yamlOutputFault } from "../../kit/templating/yaml-output.ts";
import type { Fault, Reader, World } from "../../world.ts";
import { rowsOf } from "../table/index.ts";
import { fieldsAt, passesTest } from "../table/path-patterns.ts";
import type { TemplateRule } from "../table/rules.ts";
import type { Evaluation, RunInputs, TemplateSite } from "./engine.ts";
import { isRewritten, sitesBelow } from "./sites.ts";

export interface StatedTemplate {
  readonly rule: TemplateRule;
  readonly site: TemplateSite;
  readonly evaluation: Evaluation;
}

export function statedTemplates(object: Resource, reader: Reader): StatedTemplate[] {
  return rowsOf(object)
    .flatMap(({ templates = [] }) => templates)
    .filter(({ when }) => passesTest(object.body, when) !== false && !isOwnedByWorkload(object))
    .flatMap((rule) => {
      const holder = rule.keptIn ? found(reader.get(rule.keptIn(object))) : object;
      if (!holder) return [];
      const sites = fieldsAt(holder.body, rule.at).flatMap((field) => sitesBelow(holder, field));
      return sites.flatMap((site) => {
        const evaluation = isRewritten(site) ? undefined : rule.engine(site, reader);
        return evaluation ? [{ rule, site, evaluation }] : [];
      });
    });
}

export function checkStatedTemplates(object: Resource, world: World): void {
  for (const stated of statedTemplates(object, world)) checkTemplate(stated, world);
}

function checkTemplate({ rule, site, evaluation }: StatedTemplate, world: World): void {
  const { language, inputSets, functions, output } = evaluation;
  const failingWith = (fails: (inputs: RunInputs) => boolean): Fault["explains"] =>
    inputSets.flatMap((inputs) => (inputs.runsFor && fails(inputs) ? [{ on: inputs.runsFor }] : []));
  const rendered = world.template({
    ...site,
    language,
    inputSets,
    ...(functions && { functions }),
    onError(error, inputSet, { template }): Partial<Fault> | false {
      const failsAlike = (inputs: RunInputs): boolean =>
        !inputs.succeeds && inputs.run(site.text, false).error?.span.start === error.span.start;
      if (error.limit || !inputSets.some(failsAlike)) return false;
      const isForOne = error.stage === "exec" && inputSets.some(({ runsFor }) => runsFor && runsFor !== site.resource);
      const failure = error.stage === "parse" ? "does not parse" : `fails${isForOne ? ` for ${inputSet.label}` : ""}`;
      const explanation = error.explanation ? ` ${error.explanation.replace(/(?<![.?])$/, ".")}` : "";
      const further = [...fromRoot(error, template, inputSet), ...(evaluation.proposals?.(error) ?? [])];
      const repairs = proposeRepairs(template, error.repairs);
      return {
        severity: rule.severity,
        message: `${formatPath(site.field)} ${failure}${lineOf(error, site)}.${explanation} ${rule.effect}. The engine says: ${error.message}`,
        explains: failingWith(failsAlike),
        ...(further.length > 0 && { fixes: [...repairs, ...further].map((fix) => ({ ...fix, uncovers: true })) }),
      };
    },
  });
  const traces = rendered.traces.map((trace, index) => (inputSets[index]?.succeeds ? { steps: [] } : trace));
  const fault = output && yamlOutputFault({ template: rendered.template, traces }, output);
  if (fault)
    world.report({ ...fault, explains: failingWith((inputs) => inputs === inputSets[fault.stepper?.inputSet ?? 0]) });
}

function lineOf({ span }: TraceError, { text }: TemplateSite): string {
  return text.trimEnd().includes("\n") ? `, at line ${lineAt(text, span.start)}` : "";
}

/** Inside `range` and `with` the dot is no longer the template's input, while `$` still is. */
function fromRoot(error: TraceError, template: TemplateField, inputSet: InputSet): Proposal[] {
  const { text } = template;
  const { start, end } = error.span;
  if (error.stage !== "exec" || text[start] !== "." || error.repairs?.some((repair) => repair.text.startsWith("$")))
    return [];
  const replacement = { span: { start, end: start + 1 }, text: end - start === 1 ? "$" : "$." };
  const next = inputSet.run(spliceText(text, replacement.span, replacement.text), false).error;
  const isPassed = !next || next.span.start > end;
  return isPassed
    ? proposeReplacing("Start from $, since the dot is something else in this block", template, [replacement])
    : [];
}
