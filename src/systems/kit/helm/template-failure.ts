import { GoMap, type GoValue } from "../../../languages/gotemplate/go/values.ts";
import type { ChartFailure } from "../../../languages/helm/render.ts";
import { formatPath } from "../../../model/field-path.ts";

export type TemplateFailure = Extract<ChartFailure, { type: "template" }>;

export const HELM_OBJECTS = /[$.](?:Values|Release|Chart|Capabilities|Files|Template)\b|\b(?:include|template|tpl)\b/;

/** Whether the chart stops itself, with `required` or `fail`. */
export function isRefusal({ cause }: TemplateFailure): boolean {
  return cause?.kind === "call" && (cause.call.name === "required" || cause.call.name === "fail");
}

/** Whether it fails because a value is not set. */
export function lacksValue(failure: TemplateFailure): boolean {
  return failure.miss?.map.path?.[0] === "Values" && !hasLostDot(failure);
}

export function missingName({ miss }: TemplateFailure): (string | number)[] {
  return [...(miss?.map.path?.slice(1) ?? []), miss?.key ?? ""];
}

export function explainTemplateFailure(failure: TemplateFailure): string {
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
export function hasLostDot({ cause, miss }: TemplateFailure): boolean {
  const lookup = cause?.kind === "no-field" ? cause.lookup : miss?.lookup;
  const failsAtFirstLink = (cause?.kind === "no-field" && cause.link === 0) || miss?.link === 0;
  return failsAtFirstLink && lookup?.base === undefined && HELM_OBJECTS.test(`.${lookup?.fields[0]?.name}`);
}

export function isTop(dot: GoValue): boolean {
  return dot instanceof GoMap && dot.listed("Release") !== undefined;
}
