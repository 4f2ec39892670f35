import type { GoTrace, NoValue } from "../../../languages/gotemplate/index.ts";
import { type Data, entriesOf, isDataList } from "../../../model/data.ts";
import { type FieldPath, formatPath, type Span } from "../../../model/field-path.ts";
import { foreign } from "../../../model/marks.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault, Rendered } from "../../world.ts";
import {
  type Action,
  actionsIn,
  isForOtherEngine,
  proposePassingThrough,
  proposeRepairs,
  proposeReplacing,
} from "./actions.ts";
import { forInputSets } from "./rendered-text.ts";

const PLAIN_LOOKUP = /^\$?(?:\.\w+)+$/;

/** An action that runs without an error and prints what nobody wanted. */
interface Misprint {
  readonly fault: Fault;
  readonly inputSets: readonly number[];
}

type Wording = Pick<Fault, "code" | "title" | "fixes"> & { readonly prints: string; readonly because: string };

/** Finds `<no value>`, and maps, lists and large numbers printed in Go's own notation. */
export function misprintsIn({ template, traces }: Pick<Rendered, "template" | "traces">): Misprint[] {
  const actions = actionsIn(template.text).filter((action) => !isCommentedOut(action, template.text));
  const lookups = actions.filter(({ body }) => PLAIN_LOOKUP.test(body));
  const damaged = new Map<Action, { wording: Wording; inputSets: number[] }>();
  for (const [index, trace] of traces.entries()) {
    const note = (action: Action, explain: () => Wording): void => {
      const entry = damaged.get(action) ?? { wording: explain(), inputSets: [] };
      if (entry.inputSets.at(-1) !== index) entry.inputSets.push(index);
      damaged.set(action, entry);
    };
    if (!trace.output) continue;
    for (const noValue of (trace as Partial<GoTrace>).noValues ?? []) {
      const action = actions.find(({ span }) => holds(span, noValue.span));
      if (action) note(action, () => explainNoValue(action, template, noValue));
    }
    if (trace.output.state !== "unknown" && !/\[|e\+\d/.test(trace.output.text)) continue;
    const paths = pathsRead(trace, lookups);
    for (const [action, path] of paths) {
      const data = dataAt(template.inputSets[index]?.data, path);
      if (misprints(data)) note(action, () => explainMisprint(action, template, data, path));
    }
  }
  return [...damaged].map(([action, { wording, inputSets }]) => {
    const { prints, because, ...rest } = wording;
    const shown = template.secret ? "An action" : foreign(action.text);
    const fault = {
      ...rest,
      resource: template.resource,
      field: template.field,
      span: action.span,
      subject: /\.[\w.]+/.exec(action.body)?.[0] ?? "output",
      message: `${shown} in ${formatPath(template.field)} prints ${prints}${forInputSets(template, inputSets)}: ${because}`,
      stepper: { template, inputSet: inputSets[0] ?? 0 },
    };
    return { fault, inputSets };
  });
}

export function isCommentedOut({ span }: { span: Span }, text: string): boolean {
  return /^\s*#/.test(text.slice(text.lastIndexOf("\n", span.start) + 1, span.start));
}

function holds(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.start < outer.end;
}

/** The deepest path that each action read. */
export function pathsRead({ reads = [] }: Trace, actions: readonly Action[]): Map<Action, FieldPath> {
  const paths = new Map<Action, FieldPath>();
  for (const read of reads) {
    const action = actions.find(({ span }) => holds(span, read.span));
    if (action) paths.set(action, read.path);
  }
  return paths;
}

export function dataAt(root: Data | undefined, path: FieldPath): Data | undefined {
  return path.reduce<Data | undefined>(
    (data, step) => (isDataList(data) ? data[Number(step)] : entriesOf(data)?.[step]),
    root,
  );
}

/** YAML reads `[a]` as the list that it is, so only a longer one is spoilt. */
function misprints(data: Data | undefined): boolean {
  if (typeof data === "number") return Number.isInteger(data) && Math.abs(data) >= 1e6;
  return isDataList(data) ? data.length > 1 : entriesOf(data) !== undefined;
}

function explainMisprint(action: Action, template: TemplateField, data: Data | undefined, path: FieldPath): Wording {
  const code = "template-output";
  const appending = (title: string, suffix: string): Wording["fixes"] => {
    const text = action.text.replace(action.body, () => action.body + suffix);
    return proposeReplacing(title, template, [{ span: action.span, text }]);
  };
  if (typeof data === "number") {
    const fixes = appending("Print it as a whole number", " | int64");
    return {
      code,
      title: "a number prints as 1e+06",
      prints: "an exponent",
      because: "the number is a float64",
      fixes,
    };
  }
  const keys = Object.keys(entriesOf(data) ?? {});
  const own = keys.find((key) => key === path.at(-1));
  const fixes = own ? appending(`Use ${action.body}.${own}`, `.${own}`) : appending("Print it as JSON", " | toJson");
  if (isDataList(data))
    return { code, title: "a list prints as [a b]", prints: "[a b]", because: "it is a list", fixes };
  return { code, title: "a map prints as map[…]", prints: "map[…]", because: `it is a map of ${listed(keys)}`, fixes };
}

function explainNoValue(action: Action, template: TemplateField, { explanation, repairs }: NoValue): Wording {
  const wording = { code: "template-eval", title: "a lookup prints <no value>", prints: "<no value>" } as const;
  if (isForOtherEngine(action, template.text))
    return {
      ...wording,
      because: "it is meant for another engine, but runs here",
      fixes: proposePassingThrough(template),
    };
  return {
    ...wording,
    because: explanation,
    fixes: proposeRepairs(template, repairs),
  };
}
