import type { Span } from "../../model/field-path.ts";

/** Something in a file that kt reads past, and kubectl does not. */
export interface Irregularity {
  /**
   * `no-separator`: an object follows another with no `---`. `dots`: it follows a `...`. `other-text`: a prompt or the
   * like. `bare-list`: objects in a list that is no List. `part-dropped`: a part of the document was not read.
   */
  readonly type: "no-separator" | "dots" | "other-text" | "bare-list" | "part-dropped";
  readonly at: number;
}

const TOP_LEVEL_LINE = /^[^\s#].*/gm;
const KEY = /^([a-z][\w.-]*):(?:\s|$)/;
/** A list's item, a bracket, or a template's directive. */
const NO_PROMPT = /^(?:[-{}\]]|<%|%\{)/;
const IDENTITY = ["apiVersion", "kind", "metadata"];

/** A quick test for a document that parses, and yet may be several. */
export function mayRunTogether(text: string): boolean {
  const starts = /^(?:apiVersion:|\.\.\.)/gm;
  return starts.test(text) && starts.test(text);
}

/**
 * Cuts what `kubectl get -o yaml >> file`, `cat` or a paste from a terminal has made into one document.
 * Undefined unless each part is plainly a whole object or List.
 */
export function cutApart(text: string): { parts: Span[]; irregularities: Irregularity[] } | undefined {
  // A line that ends in CR alone hides a --- from kubectl, which has its own warning.
  if (/\r(?!\n)/.test(text)) return undefined;
  const parts: Span[] = [];
  const irregularities: Irregularity[] = [];
  let keys = new Set<string>();
  let start = 0;
  let isWhole = true;
  const cut = (end: number, next: number): void => {
    if (keys.size > 0) parts.push({ start, end });
    isWhole &&=
      keys.size === 0
        ? !/^[ \t]*[^\s#]/m.test(text.slice(start, end))
        : keys.has("apiVersion") && keys.has("kind") && (keys.has("metadata") || keys.has("items"));
    keys = new Set();
    start = next;
  };
  for (const { 0: line, index } of text.matchAll(TOP_LEVEL_LINE)) {
    const key = KEY.exec(line)?.[1];
    if (key !== undefined && IDENTITY.includes(key) && keys.has(key)) {
      irregularities.push({ type: "no-separator", at: index });
      cut(index, index);
    } else if (key === undefined && !NO_PROMPT.test(line)) {
      irregularities.push({ type: line.startsWith("...") ? "dots" : "other-text", at: index });
      cut(index, text.indexOf("\n", index) + 1 || text.length);
    }
    if (key !== undefined) keys.add(key);
    if (!isWhole) return undefined;
  }
  cut(text.length, text.length);
  const lastStart = parts.at(-1)?.start ?? 0;
  const harmful = irregularities.filter(({ type, at }) => type !== "dots" || at < lastStart);
  return isWhole && parts.length > 0 && harmful.length > 0 ? { parts, irregularities: harmful } : undefined;
}
