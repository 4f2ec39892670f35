import {
  type FunctionSet,
  type Functions,
  type GoTemplateOptions,
  renderGoTemplate,
  unknownFunction,
} from "../../../languages/gotemplate/index.ts";
import { type Data, Shaped, type Unknown } from "../../../model/data.ts";
import type { Trace } from "../../../model/trace.ts";
import { unknown } from "../../../model/value.ts";
import type { YamlReader } from "../../kit/templating/yaml-output.ts";
import { type Evaluation, movedTrace, type RunInputs, type TemplateSite } from "./engine.ts";

export interface GoDialect extends Pick<GoTemplateOptions, "name" | "missingKey" | "delimiters"> {
  readonly functions: FunctionSet;
  /** What the controller puts before and after the text. */
  readonly before?: string;
  readonly after?: string;
  /** `template` may call definitions that the text does not hold. */
  readonly sharesDefinitions?: boolean;
  readonly output?: YamlReader;
}

export interface GoInputs extends Omit<RunInputs, "run"> {
  readonly data: Data;
}

/** Stands in the body of a definition that is kept elsewhere. No template can mean this name. */
const ELSEWHERE = "_definedElsewhere";
const DEFINED_ELSEWHERE = unknownFunction("it is defined in another template");

/** Functions of which only the names are modelled, given as words. */
export function namedFunctions(names: string, secret = false): Functions {
  const notRun = unknownFunction("only its controller can compute it", { secret });
  return Object.fromEntries(Array.from(names.matchAll(/\S+/g), ([name]) => [name, notRun]));
}

/** A Go struct whose members, given as words, are known by name only. */
export function structOf(goType: string, members: string, value: Unknown): Data {
  return new Shaped(Object.fromEntries(members.split(" ").map((name) => [name, value])), { goType });
}

/** Undefined where the text has no action. The inputs are looked up only once it has. */
export function goEvaluation(
  site: TemplateSite,
  dialect: GoDialect,
  inputs: () => readonly GoInputs[],
): Evaluation | undefined {
  if (!site.text.includes(dialect.delimiters?.[0] || "{{")) return undefined;
  return {
    language: "gotemplate",
    functions: () => dialect.functions.names(),
    output: dialect.output,
    inputSets: inputs().map((each) => ({
      ...each,
      run: (text, record) => render(text, each.data, dialect, { record, secret: site.secret }),
    })),
  };
}

function render(text: string, data: Data, dialect: GoDialect, options: GoTemplateOptions): Trace {
  const { name, missingKey, delimiters, after = "" } = dialect;
  const before = (dialect.before ?? "") + (dialect.sharesDefinitions ? standInDefinitions(text, dialect) : "");
  const functions: FunctionSet = {
    get: (called) => (called === ELSEWHERE ? DEFINED_ELSEWHERE : dialect.functions.get(called)),
    names: () => dialect.functions.names(),
  };
  const whole = renderGoTemplate(before + text + after, data, { ...options, name, missingKey, delimiters, functions });
  if (before === "" && after === "") return whole;
  const own = movedTrace(whole, ({ start, end }) =>
    start < before.length || start > before.length + text.length
      ? undefined
      : { start: start - before.length, end: Math.min(end - before.length, text.length) },
  );
  return own.error || own.output ? own : { ...own, output: unknown("a template that is joined to it fails") };
}

function standInDefinitions(text: string, { delimiters }: GoDialect): string {
  const namesAfter = (keyword: RegExp): string[] => [...text.matchAll(keyword)].map(([, name = ""]) => name);
  const defined = new Set(namesAfter(/\b(?:define|block)\s+["`]([^"`\\\n]+)/g));
  const called = new Set(namesAfter(/\btemplate\s+["`]([^"`\\\n]+)/g));
  const action = (body: string): string => `${delimiters?.[0] || "{{"}${body}${delimiters?.[1] || "}}"}`;
  return [...called]
    .filter((name) => !defined.has(name))
    .map((name) => action(`define "${name}"`) + action(ELSEWHERE) + action("end"))
    .join("");
}
