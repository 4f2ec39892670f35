import { samePath } from "../../model/field-path.ts";
import { at } from "../../model/json.ts";
import type { TemplateField } from "../../model/template-field.ts";
import { falseStringFaults } from "../kit/templating/false-strings.ts";
import { misprintsIn } from "../kit/templating/misprinted-values.ts";
import { renderedText } from "../kit/templating/rendered-text.ts";
import { HELM_VALUES, yamlOutputFault } from "../kit/templating/yaml-output.ts";
import type { Rendered } from "../world.ts";
import { decidesIdentity, holdsHelmValues, isDecoration } from "./application-fields.ts";
import type { TemplatedField } from "./field-table.ts";
import { amendGoError, tooEarlyFault } from "./go-errors.ts";
import { type Leftover, leftoversOf, reportLeftovers } from "./leftover-tags.ts";
import { PATCH, PATCH_FIELD } from "./patch.ts";
import type { Reconcile } from "./reconcile.ts";
import { reportUnclosedTags } from "./unclosed-tags.ts";

/** Declares every templated field, reports what goes wrong in it, loudly or not, and keeps its outputs. */
export function evaluateFields(run: Reconcile): Map<TemplatedField, TemplateField> {
  const templates = new Map<TemplatedField, TemplateField>();
  const leftovers: Leftover[] = [];
  let usesOwnTags = false;
  for (const entry of run.fields.all()) {
    const rendered = declare(run, entry);
    const spoilt = new Set<number>();
    templates.set(entry, rendered.template);
    for (const trace of rendered.traces) entry.outputs.push(renderedText(trace));
    if (run.engine.go) {
      for (const { fault, inputSets } of misprintsIn(rendered)) {
        const set = entry.sets[inputSets[0] ?? 0];
        const severity = isDecoration(entry.place) ? "warning" : "error";
        const blocks = decidesIdentity(entry.place) || entry.place === undefined;
        run.report({ ...fault, severity, blocks, ...(set && tooEarlyFault(run, rendered.template, set)) });
        for (const index of inputSets) spoilt.add(index);
      }
      for (const fault of falseStringFaults(rendered)) run.report(fault);
    } else {
      usesOwnTags ||= rendered.traces[0]?.reads?.some(({ found }) => found) ?? false;
      if (reportUnclosedTags(run, entry, rendered.template)) continue;
      for (const leftover of leftoversOf(entry, rendered)) {
        leftovers.push(leftover);
        for (const index of leftover.inputSets) spoilt.add(index);
      }
    }
    entry.spoil(spoilt);
    checkYaml(run, entry, {
      ...rendered,
      traces: rendered.traces.map((trace, index) => (spoilt.has(index) ? { steps: [] } : trace)),
    });
  }
  reportLeftovers(run, leftovers, usesOwnTags);
  return templates;
}

function declare(run: Reconcile, entry: TemplatedField): Rendered {
  const { language, functions, go } = run.engine;
  return run.world.template({
    field: entry.field,
    text: entry.text,
    language,
    ...(functions && { functions }),
    readOnly: entry.part === "key",
    inputSets: entry.sets.map((set) => run.fields.inputSet(set)),
    onError: (error, _, { template, inputSet }) => {
      const set = entry.sets[inputSet];
      if (!go || !set) return error.limit ? undefined : false;
      return tooEarlyFault(run, template, set) ?? amendGoError(run, template, set, error);
    },
  });
}

function checkYaml(run: Reconcile, entry: TemplatedField, rendered: Rendered): void {
  if (samePath(entry.field, PATCH_FIELD)) {
    const fault = yamlOutputFault(rendered, PATCH);
    if (fault) run.report(fault);
  } else if (holdsHelmValues(entry.place) && !at(run.appSet.body, ...entry.field.slice(0, -1), "valuesObject")) {
    const fault = yamlOutputFault(rendered, HELM_VALUES);
    // The Application is written all the same; Helm fails on it later.
    if (fault) run.report({ ...fault, blocks: false });
  }
}
