import { renderGoTemplate } from "../../../../src/languages/gotemplate/index.ts";
import { Shaped } from "../../../../src/model/data.ts";
import { resolveMarks, unmarked } from "../../../../src/model/marks.ts";
import { HIDDEN_TEXT, maskedText } from "../../../../src/model/value.ts";

export const STRICT = { missingKey: "error" };

export function stringMap(entries, shape = {}) {
  return new Shaped(entries, { goType: "map[string]string", ...shape });
}

/** The output as it may be shown, or the real text of the error. */
export function outcome(text, data = {}, options = {}) {
  const { output, error } = renderGoTemplate(text, data, { name: "t", ...options });
  return error ? unmarked(error.message) : maskedText(output);
}

export function shown(marked) {
  return resolveMarks(marked ?? "", () => HIDDEN_TEXT, String);
}

/** Everything in a trace that may reach a user who has not asked to see secrets. */
export function visibleText({ steps, output, error, reads, noValues }) {
  const value = (each) => each && [maskedText(each), each.reason];
  const advice = (each) => [shown(each.message), shown(each.explanation), each.repairs, each.missing];
  return JSON.stringify([
    steps.map((step) => [step.expression, value(step.value), value(step.wrote), shown(step.note), shown(step.error)]),
    value(output),
    error && advice(error),
    reads,
    noValues.map(advice),
  ]);
}
