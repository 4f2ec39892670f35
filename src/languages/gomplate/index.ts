import { foreign } from "../../model/marks.ts";
import { known, mapValue, unknown, type Value } from "../../model/value.ts";
import { verdictOf } from "../erb/branches.ts";
import { type FileTrace, LONGEST_TEMPLATE, Rendering, type Surroundings, TOO_LONG } from "../erb/rendering.ts";

const PATH = String.raw`(?:"([^"\\\n]*)"|\x60([^\x60]*)\x60)`;
const READ = new RegExp(String.raw`\bfile\.Read\s+${PATH}`, "g");
const EXISTS = new RegExp(String.raw`^(not\s+)?\(?\s*file\.Exists\s+${PATH}\s*\)?$`);
const FILTERS: ReadonlyMap<string, (text: string) => string> = new Map([
  ["strings.TrimSpace", (text) => text.trim()],
  ["data.ToJSON", (text) => JSON.stringify(text)],
  ["toJSON", (text) => JSON.stringify(text)],
]);
const NOT_FOLLOWED: Value = unknown("an action that is not followed", true);

/**
 * Finds the files that a gomplate template reads by `file.Read "path"`, under its `file.Exists` guards.
 * Gomplate has hundreds of functions, so every other action is unknown and none is an error.
 */
export function renderGomplate(
  text: string,
  surroundings: Surroundings,
  [left, right]: readonly [string, string],
): FileTrace {
  if (text.length > LONGEST_TEMPLATE) return TOO_LONG;
  const rendering = new Rendering(text, surroundings);
  let position = 0;
  for (let open = text.indexOf(left); open >= 0; open = text.indexOf(left, position)) {
    const close = text.indexOf(right, open + left.length);
    if (close < 0) break;
    const trimsLeft = /^-\s/.test(text.slice(open + left.length, open + left.length + 2));
    const trimsRight = /\s-$/.test(text.slice(close - 2, close));
    rendering.writeText(position, trimsLeft ? position + text.slice(position, open).trimEnd().length : open);
    position = close + right.length;
    const output = runAction(rendering, open + left.length + Number(trimsLeft), close - Number(trimsRight));
    if (output) rendering.write({ start: open, end: position }, output);
    while (trimsRight && /\s/.test(text[position] ?? "")) position++;
  }
  rendering.writeText(position, text.length);
  return rendering.finish();
}

function runAction(rendering: Rendering, start: number, end: number): Value | undefined {
  const { branches } = rendering;
  const code = rendering.text.slice(start, end);
  const [lead = "", otherwise, keyword] = /^\s*(else\b\s*)?(?:(if|with|range|define|block|end)\b)?/.exec(code) ?? [];
  const rest = code.slice(lead.length).trim();
  const condition = (): boolean | undefined => {
    const [, negation, quoted, raw] = (keyword === "if" && EXISTS.exec(rest)) || [];
    const path = quoted ?? raw;
    const exists = path === undefined ? undefined : rendering.exists(known(path));
    const holds = exists === undefined ? undefined : exists !== (negation !== undefined);
    if (branches.reach !== "no") rendering.step({ start, end }, { note: verdictOf(holds) });
    return holds;
  };
  if (rest.startsWith("/*")) return undefined;
  if (otherwise) branches.next(keyword ? condition : () => true);
  else if (keyword === "end") branches.close();
  else {
    const value = branches.reach === "no" ? undefined : readFiles(rendering, code, start);
    if (keyword) branches.open(condition());
    else if (!/^\$\w*\s*:?=/.test(rest)) return value;
  }
  return undefined;
}

function readFiles(rendering: Rendering, code: string, start: number): Value {
  // `and` and `or` may not get as far as the read.
  rendering.branches.open(/\b(?:and|or)\s/.test(code) ? undefined : true);
  let result = NOT_FOLLOWED;
  for (const { 0: whole, 1: quoted, 2: raw, index } of code.matchAll(READ)) {
    const span = { start: start + index, end: start + index + whole.length };
    const content = rendering.read(known(quoted ?? raw ?? ""), "file.Read", span, (path, isFolder) => {
      const why = isFolder
        ? `read ${foreign(path)}: is a directory`
        : `open ${foreign(path)}: no such file or directory`;
      return `template: ${rendering.surroundings.name}:${rendering.lineAt(span.start)}: error calling Read: ${why}`;
    });
    rendering.step(span, { value: content });
    if (code.slice(0, index).trim() !== "") continue;
    const [between, ...filters] = code.slice(index + whole.length).split("|");
    result = filters.reduce(
      (value, name) => {
        const filter = FILTERS.get(name.trim());
        return filter ? mapValue(value, filter) : NOT_FOLLOWED;
      },
      between?.trim() ? NOT_FOLLOWED : content,
    );
  }
  rendering.branches.close();
  return result;
}
