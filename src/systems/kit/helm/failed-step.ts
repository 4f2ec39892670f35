import { Traced } from "../../../languages/gotemplate/go/traced.ts";
import { GoList, GoMap, type GoValue } from "../../../languages/gotemplate/go/values.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { ValueSource } from "../../../languages/helm/value-sources.ts";
import { nodeAt } from "../../../languages/helm/value-tree.ts";
import { formatPath } from "../../../model/field-path.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { type Written, writtenIn } from "../../../model/object-source.ts";
import type { Fault } from "../../world.ts";
import type { ChartRelease } from "./chart-release.ts";
import {
  escapeProposals,
  foreignActions,
  misspeltValue,
  repairProposal,
  repairsOf,
  retypeProposals,
  setProposals,
  wrongDotPassed,
} from "./failed-step-fixes.ts";
import type { NamedValue } from "./field-origin.ts";
import { deletedDefault } from "./lost-values.ts";
import {
  callLinks,
  lineLabelOf,
  lineLink,
  named,
  valueBehind,
  valueLabelOf,
  valueLink,
  writtenOf,
} from "./provenance.ts";
import {
  explainTemplateFailure,
  hasLostDot,
  isRefusal,
  lacksValue,
  missingName,
  type TemplateFailure,
} from "./template-failure.ts";
import { proposeEdit } from "./value-edit.ts";

/** The fault of a template that stops with an error. `failure` must come from the render with origins. */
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
    ? `the value ${valueLabelOf(named(inValue))}, which tpl runs,`
    : written
      ? lineLabelOf(written)
      : file.name;
  const what = error.stage === "parse" ? "does not parse" : `fails at \`${quoted}\``;
  const value = culprit ?? (inValue && named(inValue));
  const said = [
    `${where.replace(/^the/, "The")} ${what}: ${explainTemplateFailure(failure)}`,
    culprit && `The value is ${valueLabelOf(culprit)}`,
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
      ...(value ? [valueLink(value, { status: isUsers || inValue ? "broken" : "ok" })] : []),
      ...(written
        ? [lineLink(written, { status: "broken", detail: error.stage === "parse" ? "does not parse" : quoted })]
        : []),
      ...callLinks(rendering, frame),
    ],
    fixes: [
      ...(inValue ? escapeProposals(rendering, inValue) : []),
      ...(passedDot ? [proposeEdit("Pass $, the top of the chart", passedDot, true)] : []),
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
    message: `The value ${valueLabelOf(value)} is null or has nothing under it, which deletes the chart's defaults for it, so a template that reads them fails`,
    chain: [valueLink(value, { status: "broken" }), lineLink(reader, { status: "broken", detail: lookup })],
    fixes: [proposeEdit(`Remove ${name}, to keep the defaults`, layer.edit?.({ op: "remove", path }), true)],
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
