import { parseJson } from "./json.ts";

export type FieldPath = readonly (string | number)[];

/** Half-open UTF-16 offsets into a string. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const PLAIN_KEY = /^[^\s.[\]"\\]+$/;
const STEP = /\.?([^\s.[\]"\\]+)|\.?\[(\d+)\]|\.?\[("(?:[^"\\]|\\.)*")\]/y;

/** `spec.list[0].a["key.with.dots"]` */
export function formatPath(path: FieldPath): string {
  const steps = path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    if (!PLAIN_KEY.test(step)) return `[${JSON.stringify(step)}]`;
    return index === 0 ? step : `.${step}`;
  });
  return steps.join("");
}

/** The inverse of formatPath; undefined when the text is no path. */
export function parsePath(text: string): FieldPath | undefined {
  const path: (string | number)[] = [];
  STEP.lastIndex = 0;
  while (STEP.lastIndex < text.length) {
    const [, plain, index, quoted] = STEP.exec(text) ?? [];
    if (plain !== undefined) path.push(plain);
    else if (index !== undefined) path.push(Number(index));
    else {
      const key = parseJson(quoted ?? "");
      if (typeof key !== "string") return undefined;
      path.push(key);
    }
  }
  return path.length > 0 ? path : undefined;
}

export function startsWithPath(path: FieldPath, prefix: FieldPath): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => step === path[index]);
}

export function samePath(a: FieldPath, b: FieldPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}

export function spliceText(text: string, span: Span, replacement: string): string {
  return text.slice(0, span.start) + replacement + text.slice(span.end);
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

export function spanOfMatch({ 0: text, index }: RegExpExecArray): Span {
  return { start: index, end: index + text.length };
}

/** A path as a JSON patch writes it: `/metadata/labels/a~1b`. */
export function jsonPointer(path: FieldPath): string {
  return path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}

/** The path of the outermost list that a path leads into. Without one, the path itself. */
export function pathBeforeList(path: FieldPath): FieldPath {
  const index = path.findIndex((step) => typeof step === "number");
  return index < 0 ? path : path.slice(0, index);
}
