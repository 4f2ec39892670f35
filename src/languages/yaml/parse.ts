import type { Span } from "../../model/field-path.ts";
import type { Json } from "../../model/json.ts";
import { type YamlError, YamlFault } from "./fault.ts";
import { parseTree } from "./syntax.ts";
import { type Surprise, ValueReader } from "./values.ts";

export type { YamlError } from "./fault.ts";

export type ParsedYaml = { readonly value: Json } | { readonly error: YamlError };

/** One document of a stream. Its span, and its error's span and line, count from the start of the stream. */
export type YamlDocument = Span & ParsedYaml;

/** The first document as JSON, as sigs.k8s.io/yaml reads it. An empty text is null. */
export function parseYaml(text: string): ParsedYaml {
  const read = readDocument(text);
  return "error" in read ? read : { value: read.value };
}

/** Every document, split as kubectl splits them. Empty ones are left out, and a broken one costs no other. */
export function parseYamlStream(text: string): YamlDocument[] {
  return [...splitDocuments(text)].flatMap(({ start, end, line }): YamlDocument[] => {
    const parsed = parseYaml(text.slice(start, end));
    if ("value" in parsed) return parsed.value === null ? [] : [{ start, end, value: parsed.value }];
    const { error } = parsed;
    const span = { start: start + error.span.start, end: start + error.span.end };
    return [{ start, end, error: { ...error, span, line: line + error.line - 1 } }];
  });
}

/** Like parseYaml, with what may surprise the author. */
export function readDocument(text: string): { value: Json; surprises: readonly Surprise[] } | { error: YamlError } {
  try {
    const { root, following } = parseTree(text);
    const reader = new ValueReader();
    const value = reader.read(root);
    const isLast = following.type === "..." && !/^[ \t]*[^\s#%]/m.test(text.slice(following.start + "...".length));
    if (!isLast && !["end", "directive"].includes(following.type))
      reader.surprises.push({ type: "rest-ignored", path: [], at: following.start });
    return { value, surprises: reader.surprises };
  } catch (thrown) {
    if (thrown instanceof YamlFault) return { error: thrown.describe(text) };
    throw thrown;
  }
}

/**
 * The stretches between `---` lines, each with its first line's number. A marker with content after it stays with
 * its document.
 */
export function* splitDocuments(text: string): Generator<Span & { line: number }> {
  const bare = /---[ \t]*(?:#.*)?(?:\r?\n|$)/y;
  let start = 0;
  let startLine = 1;
  for (let at = 0, line = 1; at < text.length; line++) {
    const next = text.indexOf("\n", at) + 1 || text.length;
    if (text.startsWith("---", at)) {
      bare.lastIndex = at;
      const alone = bare.test(text);
      if (alone || /[ \t]/.test(text.charAt(at + 3))) {
        if (at > start) yield { start, end: at, line: startLine };
        start = alone ? next : at;
        startLine = alone ? line + 1 : line;
      }
    }
    at = next;
  }
  if (start < text.length) yield { start, end: text.length, line: startLine };
}

/** Undefined when the text does not parse. */
export function yamlValueOf(text: string): Json | undefined {
  const parsed = parseYaml(text);
  return "value" in parsed ? parsed.value : undefined;
}
