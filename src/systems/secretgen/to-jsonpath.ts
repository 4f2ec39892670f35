import { type JsonPathOptions, renderJsonPath } from "../../languages/jsonpath/index.ts";
import type { Data } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import type { Trace } from "../../model/trace.ts";

interface Translation {
  readonly text: string;
  /** For each offset in `text`, and its end, the offset in the user's own text. */
  readonly origins: readonly number[];
}

/** Turns each `$(` and its matching `)` into braces. Quotes protect nothing, and there is no escape. */
export function translate(source: string): Translation {
  const characters = source.split("");
  const open: number[] = [];
  for (let index = 0; index < source.length; index++) {
    if (source[index] === "(") open.push(index);
    const start = source[index] === ")" ? open.pop() : undefined;
    if (start !== undefined && source[start - 1] === "$") {
      characters[start - 1] = "{";
      characters[start] = "";
      characters[index] = "}";
    }
  }
  const origins = characters.flatMap((character, index) => (character === "" ? [] : [index]));
  return { text: characters.join(""), origins: [...origins, source.length] };
}

/** Evaluates one value of a SecretTemplate. Every span points into the text as the user wrote it. */
export function renderValue(source: string, inputs: Data, options: JsonPathOptions = {}): Trace {
  const { text, origins } = translate(source);
  const back = ({ start, end }: Span): Span => ({ start: origins[start] ?? 0, end: origins[end] ?? source.length });
  const { steps, reads, output, error } = renderJsonPath(text, inputs, options);
  return {
    steps: steps.map((step) => {
      const span = back(step.span);
      return { ...step, span, expression: source.slice(span.start, span.end) };
    }),
    reads: reads?.map((read) => ({ ...read, span: back(read.span) })),
    output,
    error: error && {
      ...error,
      span: back(error.span),
      repairs: error.repairs?.map((repair) => ({ ...repair, span: back(repair.span) })),
    },
  };
}
