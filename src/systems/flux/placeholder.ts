import { VARIABLE } from "../../model/unknowns.ts";

/** Whether text still holds a `${VAR}`, so that what it will say is not known yet. */
export function hasPlaceholder(text: string): boolean {
  return VARIABLE.pattern.test(text);
}

/** Whether some values of its variables would turn `pattern` into `text`. */
export function mayBecome(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split(VARIABLE.pattern);
  const last = middle.pop();
  if (last === undefined) return pattern === text;
  let position = text.startsWith(first) ? first.length : -1;
  for (const part of middle) {
    const found = position < 0 ? -1 : text.indexOf(part, position);
    position = found < 0 ? -1 : found + part.length;
  }
  return position >= 0 && text.slice(position).endsWith(last);
}
