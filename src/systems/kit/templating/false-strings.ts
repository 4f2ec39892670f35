import { formatPath } from "../../../model/field-path.ts";
import { foreign } from "../../../model/marks.ts";
import type { Fault, Rendered } from "../../world.ts";
import { actionsIn, proposeReplacing } from "./actions.ts";
import { dataAt, pathsRead } from "./misprinted-values.ts";
import { forInputSets } from "./rendered-text.ts";

const PLAIN_CONDITION = /^(?:else\s+)?if\s+(\$?(?:\.\w+)+)$/;

/** Finds an `if` on the string "false", which is true. */
export function falseStringFaults({ template, traces }: Pick<Rendered, "template" | "traces">): Fault[] {
  if (template.secret) return [];
  const actions = actionsIn(template.text);
  return actions.flatMap((action): Fault[] => {
    const lookup = PLAIN_CONDITION.exec(action.body)?.[1];
    if (!lookup) return [];
    // `{{ if .a }}a: {{ .a }}{{ end }}` asks whether there is a value, and passes "false" on.
    if (actions.some(({ body }) => body.includes(lookup) && !PLAIN_CONDITION.test(body))) return [];
    const failing = traces.flatMap((trace, index) => {
      const path = pathsRead(trace, [action]).get(action);
      return path && dataAt(template.inputSets[index]?.data, path) === "false" ? [index] : [];
    });
    const [inputSet] = failing;
    if (inputSet === undefined) return [];
    const text = action.text.replace(lookup, () => `eq (toString ${lookup}) "true"`);
    return [
      {
        code: "template-eval",
        severity: "warning",
        resource: template.resource,
        field: template.field,
        span: action.span,
        subject: `if ${lookup}`,
        title: 'the string "false" counts as true',
        message: `${foreign(action.text)} in ${formatPath(template.field)} is true${forInputSets(template, failing)}: the value is the string "false", and only an empty string is false`,
        stepper: { template, inputSet },
        fixes: proposeReplacing('Compare it with "true"', template, [{ span: action.span, text }]),
      },
    ];
  });
}
