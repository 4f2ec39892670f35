import { Traced } from "../../../languages/gotemplate/go/traced.ts";
import { GoList, GoMap, type GoValue } from "../../../languages/gotemplate/go/values.ts";
import { escapeGoAction } from "../../../languages/gotemplate/index.ts";
import { type FileSpan, framesOf } from "../../../languages/gotemplate/set/execution.ts";
import { descendants } from "../../../languages/gotemplate/syntax/nodes.ts";
import { type ChartFailure, type Rendering, sourceFileOf } from "../../../languages/helm/render.ts";
import { ValueSource } from "../../../languages/helm/value-sources.ts";
import { nodeAt } from "../../../languages/helm/value-tree.ts";
import { formatPath } from "../../../model/field-path.ts";
import type { Proposal, TextEdit } from "../../../model/fix.ts";
import type { Json } from "../../../model/json.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { type Written, writtenIn } from "../../../model/object-source.ts";
import type { Repair } from "../../../model/trace.ts";
import type { Fault } from "../../world.ts";
import { actionsIn } from "../templating/actions.ts";
import type { ChartRelease } from "./chart-release.ts";
import type { NamedValue } from "./field-origin.ts";
import { deletedDefault } from "./lost-values.ts";
import { callLinks, lineLink, lineOf, named, valueAt, valueBehind, valueLink, writtenOf } from "./provenance.ts";
import { renameProposal, unreadValues } from "./unread-values.ts";
import { propose, valueEdit } from "./value-edit.ts";

export type TemplateFailure = Extract<ChartFailure, { type: "template" }>;

const HELM_OBJECTS = /[$.](?:Values|Release|Chart|Capabilities|Files|Template)\b|\b(?:include|template|tpl)\b/;

/** Whether the chart stops itself, with `required` or `fail`. */
export function isRefusal({ cause }: TemplateFailure): boolean {
  return cause?.kind === "call" && (cause.call.name === "required" || cause.call.name === "fail");
}

/** Whether it fails because a value is not set. */
export function lacksValue(failure: TemplateFailure): boolean {
  return failure.miss?.map.path?.[0] === "Values" && !hasLostDot(failure);
}

/** `failure` is from the render with origins. */
export function failedStep(release: ChartRelease, failure: TemplateFailure): Fault {
  const { traced: rendering } = release;
  const { error, file, frame } = failure;
  const place = { file, span: error.span };
  const written = writtenOf(rendering, place, frame);
  const passedDot = wrongDotPassed(rendering, failure);
  const isSecret = file.pieces?.some(({ sources }) => sources.some(({ secret }) => secret));
  const expression = file.template.source.slice(error.span.start, error.span.end).split("\n", 1)[0]?.slice(0, 80) ?? "";
  const whole =
    failure.cause?.kind === "no-field"
      ? file.template.source.slice(failure.cause.lookup.start, failure.cause.lookup.end)
      : expression;
  const quoted = isSecret ? conceal(whole) : foreign(whole);
  const inValue = valueBehind(place)?.value;
  const culprit = hasLostDot(failure) ? undefined : culpritOf(rendering, failure);
  const deleted = lacksValue(failure) ? deletedDefault(rendering, missingName(failure)) : undefined;
  if (deleted && written && !isRefusal(failure)) return deletedDefaultFault(deleted, written, quoted);
  const isUsers = culprit !== undefined && !culprit.node.layer.isDefault;
  const where = inValue
    ? `the value ${valueAt(named(inValue))}, which tpl runs,`
    : written
      ? lineOf(written)
      : file.name;
  const what = error.stage === "parse" ? "does not parse" : `fails at \`${quoted}\``;
  const said = [
    `${where.replace(/^the/, "The")} ${what}: ${explanationOf(failure)}`,
    culprit && `The value is ${valueAt(culprit)}`,
    inValue && foreignActions(inValue).length > 0 && "If these braces are meant for another program, escape them",
  ];
  return {
    code: error.stage === "parse" ? "template-syntax" : "template-eval",
    written:
      (passedDot && writtenIn(passedDot.file, passedDot.span)) ||
      (isUsers && culprit.node.layer.locate?.(culprit.node.path)) ||
      written,
    subject: `${failure.name} ${isSecret ? "" : whole}`,
    title: titleOf(failure, isUsers ? culprit : undefined),
    message: said
      .filter(Boolean)
      .join(". ")
      .replace(/([.?])\. /g, "$1 "),
    chain: [
      ...[culprit ?? (inValue && named(inValue)) ?? []]
        .flat()
        .map((value) => valueLink(value, { status: isUsers || inValue ? "broken" : "ok" })),
      ...(written
        ? [lineLink(written, { status: "broken", detail: error.stage === "parse" ? "does not parse" : quoted })]
        : []),
      ...callLinks(rendering, frame),
    ],
    fixes: [
      ...(inValue ? escapeProposals(rendering, inValue) : []),
      ...(passedDot ? [propose("Pass $, the top of the chart", passedDot, true)] : []),
      ...misspeltValue(release, failure),
      ...(isUsers ? retypeProposals(rendering, failure, culprit) : []),
      // A value of the wrong shape is not mended by reading another.
      ...repairsOf(failure)
        .filter(({ title }) => !isUsers || title !== "Start from $")
        .map((repair) => repairProposal(rendering, place, repair)),
      ...setProposals(failure),
    ],
  };
}

function deletedDefaultFault(value: NamedValue, reader: Written, lookup: string): Fault {
  const { layer, path } = value.node;
  const name = formatPath(value.name);
  return {
    code: "template-eval",
    written: layer.locate?.(path) ?? reader,
    subject: `deleted ${name}`,
    title: `${name} is null, which deletes its defaults`,
    message: `The value ${valueAt(value)} is null or has nothing under it, which deletes the chart's defaults for it, so a template that reads them fails`,
    chain: [valueLink(value, { status: "broken" }), lineLink(reader, { status: "broken", detail: lookup })],
    fixes: [propose(`Remove ${name}, to keep the defaults`, layer.edit?.({ op: "remove", path }), true)],
  };
}

function titleOf(failure: TemplateFailure, culprit: NamedValue | undefined): string {
  const { error, cause } = failure;
  if (error.limit) return "a template runs away";
  if (error.stage === "parse") return "a template does not parse";
  if (hasLostDot(failure)) return "the dot is not the chart's top here";
  if (cause?.kind === "no-template") return `no definition of ${foreign(cause.name)}`;
  if (isRefusal(failure)) return "the chart refuses its values";
  if (culprit) return `${formatPath(culprit.name)} has the wrong type`;
  return lacksValue(failure) ? `${formatPath(missingName(failure))} is not set` : "a template fails";
}

function missingName({ miss }: TemplateFailure): (string | number)[] {
  return [...(miss?.map.path?.slice(1) ?? []), miss?.key ?? ""];
}

export function explanationOf(failure: TemplateFailure): string {
  const { error, cause, root } = failure;
  if (cause?.kind === "call" && isRefusal(failure))
    return `The chart says: ${cause.problem}${lacksValue(failure) ? `. \`${formatPath(missingName(failure))}\` is not set` : ""}`;
  if (cause?.kind === "no-template")
    return (error.explanation ?? "").replace("This text defines", "The chart defines").replace(/ If the action.*/, "");
  if (hasLostDot(failure) && !isTop(root))
    return "The dot here is what the caller passed, and not the top of the chart. Pass . or $ to this definition";
  return error.explanation ?? error.message;
}

/** `.Values` and its kin are asked of something that is not the top of the chart. */
function hasLostDot({ cause, miss }: TemplateFailure): boolean {
  const lookup = cause?.kind === "no-field" ? cause.lookup : miss?.lookup;
  const failsAtFirstLink = (cause?.kind === "no-field" && cause.link === 0) || miss?.link === 0;
  return failsAtFirstLink && lookup?.base === undefined && HELM_OBJECTS.test(`.${lookup?.fields[0]?.name}`);
}

/** The outermost call that passes `.` from inside a `range` or a `with`, or passes nothing, as the edit that passes `$`. */
function wrongDotPassed(rendering: Rendering, failure: TemplateFailure): TextEdit | undefined {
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

function isTop(dot: GoValue): boolean {
  return dot instanceof GoMap && dot.listed("Release") !== undefined;
}

/** The value that the failing step could not use. Of several, the user's. */
function culpritOf({ values }: Rendering, failure: TemplateFailure): NamedValue | undefined {
  const { cause } = failure;
  if (!cause || isRefusal(failure)) return undefined;
  const given: readonly GoValue[] = cause.kind === "call" ? cause.values : "given" in cause ? [cause.given] : [];
  const candidates = given.flatMap((value): NamedValue[] => {
    if (value instanceof Traced)
      return value.sources.flatMap((source) => (source instanceof ValueSource ? [named(source)] : []));
    const name = (value instanceof GoMap || value instanceof GoList) && value.path?.slice(1);
    const node = name && name.length > 0 && nodeAt(values, name);
    return name && node ? [{ node, name }] : [];
  });
  return candidates.find(({ node }) => !node.layer.isDefault) ?? candidates[0];
}

function repairsOf(failure: TemplateFailure): readonly Repair[] {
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

function repairProposal(rendering: Rendering, place: FileSpan, { title, span, text }: Repair): Proposal {
  const file = sourceFileOf(rendering, place.file);
  if (file) return propose(title, { file, span, text }, true);
  const behind = valueBehind({ ...place, span });
  const edit =
    behind?.span && valueEdit(rendering, named(behind.value), { op: "splice", path: [], span: behind.span, text });
  return propose(title, edit, true);
}

/** Actions that name nothing of Helm's, such as an alert's `{{ $labels.instance }}`. */
function foreignActions({ leaf: { value } }: ValueSource): ReturnType<typeof actionsIn> {
  return typeof value === "string"
    ? actionsIn(value).filter(({ text }) => !HELM_OBJECTS.test(text) && !/^\{\{-? *[`"]/.test(text))
    : [];
}

function escapeProposals(rendering: Rendering, source: ValueSource): Proposal[] {
  const actions = foreignActions(source);
  if (actions.length === 0 || source.secret) return [];
  const value = actions.reduceRight(
    (text, { span, text: action }) => text.slice(0, span.start) + escapeGoAction(action) + text.slice(span.end),
    String(source.leaf.value),
  );
  const edit = valueEdit(rendering, named(source), { op: "set", path: [], value });
  return [propose("Escape the braces, so that they are passed on as text", edit, true)];
}

/** The user has set it, under a name that is nearly right. */
function misspeltValue(release: ChartRelease, failure: TemplateFailure): Proposal[] {
  const wanted = lacksValue(failure) ? formatPath(missingName(failure)) : undefined;
  const unread = wanted === undefined ? [] : unreadValues(release.traced);
  return unread
    .filter(({ meant }) => formatPath(meant) === wanted)
    .map((each) => ({ ...renameProposal(each), uncovers: true }));
}

function retypeProposals(rendering: Rendering, { cause }: TemplateFailure, culprit: NamedValue): Proposal[] {
  const { node, name } = culprit;
  if (node.type !== "leaf" || typeof node.value === "object" || node.hidden) return [];
  const text = String(node.value);
  const scalar = typeof node.value === "bigint" ? Number(node.value) : node.value;
  const write = (how: string, value: Json): Proposal[] => [
    propose(`Write ${formatPath(name)} ${how}`, valueEdit(rendering, culprit, { op: "set", path: [], value }), true),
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

function setProposals(failure: TemplateFailure): Proposal[] {
  return lacksValue(failure)
    ? [{ title: `Set ${formatPath(missingName(failure))} in your values`, status: "needs-value" }]
    : [];
}
