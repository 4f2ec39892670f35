import { formatValue } from "../../../languages/gotemplate/go/printf.ts";
import type { FileSpan } from "../../../languages/gotemplate/set/execution.ts";
import { descendants, type Pipeline } from "../../../languages/gotemplate/syntax/nodes.ts";
import { withDefaults } from "../../../languages/helm/defaults.ts";
import { type Rendering, sourceFileOf } from "../../../languages/helm/render.ts";
import { LARGE_NUMBER, type ValueSource, valuesIn } from "../../../languages/helm/value-sources.ts";
import { emptyMap, nodeAt } from "../../../languages/helm/value-tree.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { formatPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { stringLeaves } from "../../../model/json.ts";
import { writtenIn } from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Fault } from "../../world.ts";
import { chartSourceOf } from "./chart-source.ts";
import { originOf } from "./field-origin.ts";
import { lineLink, named, valueLabelOf, valueLink, writtenOf } from "./provenance.ts";
import { proposeEdit, valueEdit } from "./value-edit.ts";

// Values that a template turns into something else, with no error from Helm.

/** `.Values.x | default true` is true for `false` too. */
export function swallowedFalse(rendering: Rendering, value: ValueSource, place: FileSpan): Fault {
  const written = writtenOf(rendering, place);
  return {
    code: "template-output",
    severity: "warning",
    written,
    subject: `default ${formatPath(value.name)}`,
    title: "default turns false into true",
    message: `The value ${valueLabelOf(named(value))} is false, but default takes false for unset, so the template uses true`,
    chain: [
      valueLink(named(value)),
      ...(written ? [lineLink(written, { status: "broken", detail: "default gives true" })] : []),
    ],
    fixes: withoutDefault(rendering, value, place),
  };
}

function withoutDefault(rendering: Rendering, { name }: ValueSource, { file: template, span }: FileSpan): Proposal[] {
  const file = sourceFileOf(rendering, template);
  const { body, definitions } = template.template;
  const pipeline = descendants([...body, ...[...definitions.values()].flat()]).findLast(
    (node): node is Pipeline => node.type === "pipeline" && node.commands.some(({ start }) => start === span.start),
  );
  const index = pipeline?.commands.findIndex(({ start }) => start === span.start) ?? -1;
  const given = index > 0 ? pipeline?.commands[0] : pipeline?.commands[0]?.operands[2];
  if (!file || !pipeline || !given) return [];
  const whole = { start: pipeline.commands[0]?.start ?? span.start, end: span.end };
  const subject = file.text.slice(given.start, index > 0 ? pipeline.commands[index - 1]?.end : given.end);
  const fallback = nodeAt(withDefaults(rendering.placed, emptyMap(), "keep"), name);
  if (fallback?.type === "leaf" && fallback.value === true)
    return [proposeEdit("Drop default: values.yaml already makes it true", { file, span: whole, text: subject })];
  return [
    proposeEdit("Make it true unless it is false", { file, span: whole, text: `ne (${subject} | toString) "false"` }),
  ];
}

/** Numbers from a file are floats, which Go prints with an exponent. Only inside a string does that stay. */
export function largeNumbers(object: Resource): Fault[] {
  const source = chartSourceOf(object);
  const large = valuesIn(source?.rendered.document.text.pieces ?? []).filter(
    ({ leaf: { value } }) =>
      typeof value === "number" && Number.isSafeInteger(value) && Math.abs(value) >= LARGE_NUMBER,
  );
  if (!source || large.length === 0) return [];
  // A file of YAML or JSON inside a string is read back as a number too.
  const leaves = [...stringLeaves(object.body)].filter(({ path }) => !/\.(?:ya?ml|json)$/.test(String(path.at(-1))));
  return leaves.flatMap(({ text, path: field }) =>
    large.flatMap((value): Fault[] => {
      const printed = formatValue(Number(value.leaf.value));
      const start = text.indexOf(printed);
      if (start < 0 && !(object.kind === "Secret" && decodeBase64(text)?.includes(printed))) return [];
      const origin = originOf(source, field, start < 0 ? undefined : { start, end: start + printed.length });
      const piece = origin?.pieces.find((each) =>
        valuesIn([each]).some(({ name }) => formatPath(name) === formatPath(value.name)),
      );
      const action = piece?.trail?.[0];
      if (!origin || !action) return [];
      const file = sourceFileOf(origin.rendering, action.file);
      const lookup = descendants([action.statement]).find(
        (node) => node.type === "lookup" && node.fields.at(-1)?.name === value.name.at(-1),
      );
      const first = action.statement.type === "action" ? action.statement.pipeline.commands[0] : undefined;
      const isAlone = lookup === undefined || (first?.operands.length === 1 && first.operands[0] === lookup);
      const operand = lookup ?? (first?.operands.length === 1 ? first : undefined);
      const old = file && operand && file.text.slice(operand.start, operand.end);
      const inTemplate =
        file?.patchable && operand
          ? { file, span: operand, text: isAlone ? `${old} | int64` : `(int64 ${old})` }
          : undefined;
      const quoted = valueEdit(origin.rendering, named(value), {
        op: "set",
        path: [],
        value: String(value.leaf.value),
      });
      const shown = value.secret || object.kind === "Secret" ? "with an exponent" : `as ${printed}`;
      return [
        {
          code: "template-output",
          severity: "warning",
          resource: object,
          field,
          written: file && writtenIn(file, action.statement),
          subject: `exponent ${formatPath(value.name)}`,
          title: `a large number is printed ${shown}`,
          message: `The value ${valueLabelOf(named(value))} is printed ${shown}, which few programs read as a whole number. Helm reads every number in a values file as a float`,
          chain: [
            valueLink(named(value)),
            ...(file ? [lineLink(writtenIn(file, action.statement), { status: "broken" })] : []),
          ],
          fixes: [
            ...(inTemplate ? [proposeEdit("Print it with int64", inTemplate)] : []),
            proposeEdit(`Write ${formatPath(value.name)} in quotes`, quoted),
          ],
        },
      ];
    }),
  );
}
