import { isCredentialName } from "../../model/credentials.ts";
import type { Span } from "../../model/field-path.ts";

const ACTION = /\{\{[\s\S]*?(?:\}\}|$)/g;
const KEY = /^[ -]*([^\s:#"']*|"[^"]*"|'[^']*'):(?: +|$)/;

/**
 * The secret ranges of a file that is YAML only once it is rendered: the template's own text, and the strings in its
 * actions, wherever they give a Secret's data or stand under a credential's name. It goes by indents, line by line.
 */
export function secretsInTemplate(text: string): Span[] {
  const outline = text.replace(ACTION, (action) => action.replace(/[^\n]/g, "\0"));
  const ranges: Span[] = [];
  const isSecret = /^ *kind: *["']?Secret\b/m.test(outline);
  let [start, secretBelow, isCredentialEntry] = [0, Number.POSITIVE_INFINITY, false];
  let keyIndent: number | undefined;
  for (const line of outline.split("\n")) {
    const indent = line.search(/[^ -]|$/);
    const { 0: head = "", 1: key = "" } = KEY.exec(line.trimEnd()) ?? [];
    const hasText = /[^\s\0]/.test(line);
    if (hasText && indent <= secretBelow) [secretBelow, keyIndent] = [Number.POSITIVE_INFINITY, undefined];
    const isInside = secretBelow !== Number.POSITIVE_INFINITY;
    if (isInside && hasText) keyIndent ??= indent;
    const isOwn = isCredentialName(key) || (key === "value" && isCredentialEntry);
    // Only the keys of the data themselves are names. Deeper down, all is content.
    if (isInside || isOwn)
      ranges.push(
        ...literalsIn(text, outline, {
          start: start + (!isInside || indent === keyIndent ? head.length : 0),
          end: start + line.length,
        }),
      );
    const opensData = isSecret && (key === "data" || key === "stringData");
    if (!isInside && opensData)
      ranges.push(...literalsIn(text, outline, { start: start + head.length, end: start + line.length }));
    if (!isInside && (opensData || (isOwn && /^[|>]/.test(line.slice(head.length))))) secretBelow = indent;
    if (key === "name") isCredentialEntry = isCredentialName(line.slice(head.length).replace(/["'\r]/g, ""));
    start += line.length + 1;
  }
  return ranges;
}

function literalsIn(text: string, outline: string, { start, end }: Span): Span[] {
  const own = [...outline.slice(start, end).matchAll(/[^\s\0"'|>-][^\0\r]*/g)];
  const quoted = [
    ...text.slice(start, end).matchAll(/(?:\b(include|template|printf|required|fail) +)?("(?:[^"\\]|\\.)+"|`[^`]+`)/g),
  ].filter(({ 1: call, index }) => call === undefined && outline[start + index] === "\0");
  return [...own, ...quoted].map(({ 0: match, index }) => ({
    start: start + index,
    end: start + index + match.length,
  }));
}
