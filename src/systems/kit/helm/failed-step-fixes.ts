import { escapeGoAction } from "../../../languages/gotemplate/index.ts";
import { type FileSpan, framesOf } from "../../../languages/gotemplate/set/execution.ts";
import { descendants } from "../../../languages/gotemplate/syntax/nodes.ts";
import { type Rendering, sourceFileOf } from "../../../languages/helm/render.ts";
import type { ValueSource } from "../../../languages/helm/value-sources.ts";
import { formatPath, spliceText } from "../../../model/field-path.ts";
import type { Proposal, TextEdit } from "../../../model/fix.ts";
import type { Json } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { Repair } from "../../../model/trace.ts";
import { type Action, actionsIn } from "../templating/actions.ts";
import type { ChartRelease } from "./chart-release.ts";
import type { NamedValue } from "./field-origin.ts";
import { named, valueBehind } from "./provenance.ts";
import { HELM_OBJECTS, hasLostDot, isTop, lacksValue, missingName, type TemplateFailure } from "./template-failure.ts";
import { renameProposal, unreadValues } from "./unread-values.ts";
import { proposeEdit, valueEdit } from "./value-edit.ts";

/** The outermost call that passes `.` from inside a `range` or a `with`, or passes nothing, as the edit that passes `$`. */
export function wrongDotPassed(rendering: Rendering, failure: TemplateFailure): TextEdit | undefined {
  const edits = (hasLostDot(failure) && !isTop(failure.root) ? framesOf(failure.frame) : []).flatMap(
    ({ file: template, span }) => {
      const file = sourceFileOf(rendering, template);
      const { body, definitions } = template.template;
      const call = template.template.source.slice(span.start, span.end);
      const argument = /(?<=["`)\w]) +(\.)(?= *-?\}\}$|$)|(?<=["`]) *(?=-?\}\}$)/.exec(call);
      const [dot = "", index = -1] = [argument?.[1], argument?.index];
      const isInside = descendants([...body, ...[...definitions.values()].flat()]).some(
        (node) =>
          (node.type === "range" || node.type === "with") && node.end <= span.start && span.start < node.blockEnd,
      );
      if (!file || index < 0 || (dot !== "" && !isInside)) return [];
      const start = span.start + index;
      return [{ file, span: { start, end: dot ? span.start + call.indexOf(".", index) + 1 : start }, text: " $" }];
    },
  );
  return edits[0];
}

export function repairsOf(failure: TemplateFailure): readonly Repair[] {
  const { error, cause, file } = failure;
  const repairs = (error.repairs ?? []).filter(
    ({ title }) => !title.startsWith("Escape") || !HELM_OBJECTS.test(actionOf(failure)),
  );
  const others = repairs.filter(({ title }) => title !== "Allow it to be absent");
  const { end } = error.span;
  if (/^(?:include "[^"]*"|tpl \S+)$/.test(file.template.source.slice(error.span.start, end)))
    return [{ title: "Pass $, the top of the chart", span: { start: end, end }, text: " $" }];
  if (cause?.kind === "no-template") return [...renamedDefinition(failure), ...others];
  if (cause?.kind !== "no-field" || others.length === repairs.length || hasLostDot(failure)) return others;
  // Charts write it with parentheses: `(.Values.a).b` gives nothing where `a` is not set.
  const { lookup, link } = cause;
  const base = file.template.source.slice(lookup.start, lookup.fields[link]?.start);
  const text = lookup.fields.slice(link).reduce((inner, { name }) => `(${inner}).${name}`, base);
  return [...others, { title: "Allow it to be absent", span: { start: lookup.start, end: lookup.end }, text }];
}

function actionOf({ file: { template }, error: { span } }: TemplateFailure): string {
  const action = template.actions.find(({ start, end }) => start <= span.start && span.start < end);
  return action ? template.source.slice(action.start, action.end) : "";
}

function renamedDefinition({ error, cause, file }: TemplateFailure): Repair[] {
  const [, meant] = /Did you mean .?("[^"]+")/.exec(error.explanation ?? "") ?? [];
  const written = cause?.kind === "no-template" ? JSON.stringify(cause.name) : "";
  const start = file.template.source.indexOf(written, error.span.start);
  if (!meant || start < 0 || start > error.span.end) return [];
  return [{ title: `Use ${foreign(meant)}`, span: { start, end: start + written.length }, text: meant }];
}

export function repairProposal(rendering: Rendering, place: FileSpan, { title, span, text }: Repair): Proposal {
  const file = sourceFileOf(rendering, place.file);
  if (file) return proposeEdit(title, { file, span, text }, true);
  const behind = valueBehind({ ...place, span });
  const edit =
    behind?.span && valueEdit(rendering, named(behind.value), { op: "splice", path: [], span: behind.span, text });
  return proposeEdit(title, edit, true);
}

/** Actions that name nothing of Helm's, such as an alert's `{{ $labels.instance }}`. */
export function foreignActions({ leaf: { value } }: ValueSource): Action[] {
  return typeof value === "string"
    ? actionsIn(value).filter(({ text }) => !HELM_OBJECTS.test(text) && !/^\{\{-? *[`"]/.test(text))
    : [];
}

export function escapeProposals(rendering: Rendering, source: ValueSource): Proposal[] {
  const actions = foreignActions(source);
  if (actions.length === 0 || source.secret) return [];
  const value = actions.reduceRight(
    (text, { span, text: action }) => spliceText(text, span, escapeGoAction(action)),
    String(source.leaf.value),
  );
  const edit = valueEdit(rendering, named(source), { op: "set", path: [], value });
  return [proposeEdit("Escape the braces, so that they are passed on as text", edit, true)];
}

/** The user has set it, under a name that is nearly right. */
export function misspeltValue(release: ChartRelease, failure: TemplateFailure): Proposal[] {
  const wanted = lacksValue(failure) ? formatPath(missingName(failure)) : undefined;
  const unread = wanted === undefined ? [] : unreadValues(release.traced);
  return unread
    .filter(({ meant }) => formatPath(meant) === wanted)
    .map((each) => ({ ...renameProposal(each), uncovers: true }));
}

export function retypeProposals(rendering: Rendering, { cause }: TemplateFailure, culprit: NamedValue): Proposal[] {
  const { node, name } = culprit;
  if (node.type !== "leaf" || typeof node.value === "object" || node.hidden) return [];
  const text = String(node.value);
  const scalar = typeof node.value === "bigint" ? Number(node.value) : node.value;
  const write = (how: string, value: Json): Proposal[] => [
    proposeEdit(
      `Write ${formatPath(name)} ${how}`,
      valueEdit(rendering, culprit, { op: "set", path: [], value }),
      true,
    ),
  ];
  if (cause?.kind === "not-a-range") return write("as a list", [scalar]);
  if (cause?.kind === "no-field") {
    const key = cause.lookup.fields[cause.link]?.name ?? "";
    return write(`as a map with the key ${key}`, { [key]: scalar });
  }
  if (typeof node.value !== "string") return write(node.layer.asString ?? "in quotes", text);
  return /^(?:true|false|\d+)$/.test(text)
    ? write("without quotes", JSON.parse(text.replace(/^0+(?=\d)/, "")) as Json)
    : [];
}

export function setProposals(failure: TemplateFailure): Proposal[] {
  return lacksValue(failure)
    ? [{ title: `Set ${formatPath(missingName(failure))} in your values`, status: "needs-value" }]
    : [];
}
