// Engines that put a declared parameter in the place of each tag, as Tekton and Argo Workflows do.
import { Unknown } from "../../../model/data.ts";
import { type FieldPath, formatPath, type Span, spanOfMatch } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { itemsAt, stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Step, Trace, TraceError } from "../../../model/trace.ts";
import { joinValues, known, unknown } from "../../../model/value.ts";
import { listed } from "../../../model/wording.ts";
import { appendItem } from "../../kit/fixes/proposals.ts";
import type { Engine, TemplateSite } from "./engine.ts";

export interface ParameterDialect {
  readonly language: string;
  /** With the flags `dg`. Its first group that matches is the name. */
  readonly tag: RegExp;
  /** The lists of `{ name }` that declare parameters for this field, the most fitting first. None: any name may do. */
  declaredIn(site: TemplateSite): readonly FieldPath[];
  /** The controller's own words for a tag that it cannot resolve. */
  complaint(tag: string): string;
}

const AT_RUN_TIME = "each run sets it";

export function parameterEngine(dialect: ParameterDialect): Engine {
  return (site) => {
    const lists = site.text.search(dialect.tag) < 0 ? [] : dialect.declaredIn(site);
    const [home] = lists;
    if (!home) return undefined;
    const { resource } = site;
    const names = lists.flatMap((list) =>
      itemsAt(resource.body, ...list).flatMap(({ item }) => stringAt(item, "name") ?? []),
    );
    const data = Object.fromEntries(names.map((name) => [name, new Unknown(AT_RUN_TIME)]));
    const run = (text: string, record: boolean): Trace => substitute(text, names, home, dialect, record);
    const proposals = ({ missing }: TraceError): Proposal[] => {
      if (!missing) return [];
      const edits = [appendItem(resource, home, { name: missing.name })];
      const caveat = "It has no default, so whatever runs this must pass it";
      return [{ title: `Declare ${missing.name} in ${formatPath(home)}`, edits, caveat, uncovers: true }];
    };
    return { language: dialect.language, inputSets: [{ label: "its parameters", data, run }], proposals };
  };
}

function substitute(
  text: string,
  names: readonly string[],
  home: FieldPath,
  dialect: ParameterDialect,
  record: boolean,
): Trace {
  const steps: Step[] = [];
  const stepAt = (span: Span): Pick<Step, "span" | "expression"> => ({
    span,
    expression: text.slice(span.start, span.end),
  });
  let position = 0;
  const copyTo = (end: number): void => {
    if (position < end)
      steps.push({ ...stepAt({ start: position, end }), wrote: known(text.slice(position, end)), note: "text" });
  };
  for (const match of text.matchAll(dialect.tag)) {
    const [start = 0, end = 0] = match.indices?.slice(1).find(Boolean) ?? [];
    const name = text.slice(start, end);
    const span = spanOfMatch(match);
    copyTo(span.start);
    position = span.end;
    if (names.includes(name)) {
      steps.push({ ...stepAt(span), value: unknown(AT_RUN_TIME), wrote: unknown(AT_RUN_TIME) });
      continue;
    }
    const meant = didYouMean(name, names);
    const error: TraceError = {
      stage: "exec",
      message: dialect.complaint(foreign(match[0])),
      span,
      explanation: `${foreign(name)} is not declared in ${formatPath(home)}, which has ${listed(names) || "none"}`,
      missing: { path: [], name, available: names },
      repairs: meant === undefined ? [] : [{ title: `Use ${meant}`, span: { start, end }, text: meant }],
    };
    return { steps: record ? [...steps, { ...stepAt(span), error: error.message }] : [], error };
  }
  copyTo(text.length);
  return { steps: record ? steps : [], output: joinValues(steps.flatMap(({ wrote }) => wrote ?? [])) };
}
