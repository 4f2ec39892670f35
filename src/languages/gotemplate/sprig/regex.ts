import type { RE2JS } from "re2js";
import { messageOf } from "../../../model/user-error.ts";
import { type Functions, fn } from "../functions/define.ts";
import { FunctionError, orDefault, orElse } from "../go/failure.ts";
import { re2 } from "../go/lazy.ts";
import { sprintf } from "../go/printf.ts";
import { stringList } from "../go/values.ts";
import { joinWithinLimit, LimitError, spend, spendOnText } from "../limits.ts";
import { mustName } from "./must.ts";

const LONGEST_PATTERN = 10_000;
const LARGEST_PROGRAM = 500_000;
/** RE2 refuses more, also where repeats are nested. */
const MOST_REPEATS = 1000;
const MOST_CACHED = 200;
/** Matching costs a step for this many characters times instructions. */
const WORK_PER_STEP = 200;

interface Match {
  readonly start: number;
  readonly end: number;
  /** By number; the whole match is the first. */
  readonly groups: readonly string[];
}

const compiled: Map<string, RE2JS> = new Map();

function compile(pattern: string): RE2JS {
  if (pattern.length > LONGEST_PATTERN) throw new LimitError(`${LONGEST_PATTERN} characters in a regular expression`);
  const repeats = [...pattern.matchAll(/(\d+),?\}/g)].reduce((product, [, count]) => product * (Number(count) || 1), 1);
  if (pattern.length * Math.min(repeats, MOST_REPEATS) > LARGEST_PROGRAM)
    throw new LimitError(`${LARGEST_PROGRAM} characters in a regular expression with its repeats written out`);
  spend(10 + pattern.length / 4);
  const stray = pattern.search(/[\udc80-\udcff]/u);
  if (stray >= 0) throw new FunctionError(`error parsing regexp: invalid UTF-8: \`${pattern.slice(stray)}\``);
  const cached = compiled.get(pattern);
  if (cached) return cached;
  if (compiled.size >= MOST_CACHED) compiled.clear();
  try {
    const expression = re2().RE2JS.compile(pattern);
    compiled.set(pattern, expression);
    return expression;
  } catch (thrown) {
    throw new FunctionError(messageOf(thrown));
  }
}

/** The plain forms panic, which puts more words before the error. */
function compileOrPanic(pattern: string): RE2JS {
  return orElse(
    () => compile(pattern),
    ({ message }) => {
      throw new FunctionError(sprintf("regexp: Compile(%#q): %s", [pattern, message]));
    },
  );
}

/** As in Go, an empty match directly after another match is dropped. A negative `most` means all. */
function matchesOf(expression: RE2JS, text: string, most: number): Match[] {
  const size = expression.programSize();
  spend(size / 4 + (text.length * size) / WORK_PER_STEP);
  const matcher = expression.matcher(text);
  const matches: Match[] = [];
  for (let from = 0; from <= text.length && matches.length !== most && matcher.find(from); ) {
    // A search may read far past the match that it returns.
    spend(2 + (text.length - from) / WORK_PER_STEP);
    const [start, end] = [matcher.start(), matcher.end()];
    const groups = Array.from({ length: expression.groupCount() + 1 }, (_, group) => matcher.group(group) ?? "");
    if (end > start || start !== matches.at(-1)?.end) matches.push({ start, end, groups });
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
  return matches;
}

function between(text: string, matches: readonly Match[]): string[] {
  return [...matches, undefined].map((match, index) => text.slice(matches[index - 1]?.end ?? 0, match?.start));
}

function replaceAll(expression: RE2JS, text: string, replacement: string): string {
  const matches = matchesOf(expression, text, -1);
  const names: Record<string, number | undefined> = expression.namedGroups();
  const expand = ({ groups }: Match): string => {
    spend(replacement.length / 16);
    return replacement.replace(
      /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
      (_, plain?: string, braced?: string) => {
        const name = plain ?? braced;
        const part =
          name === undefined ? "$" : (groups[/^(?:0|[1-9]\d*)$/.test(name) ? Number(name) : (names[name] ?? -1)] ?? "");
        spendOnText(part.length);
        return part;
      },
    );
  };
  return joinWithinLimit(
    between(text, matches).flatMap((gap, index) => [gap, matches[index] ? expand(matches[index]) : ""]),
  );
}

function split(expression: RE2JS, text: string, most: number): string[] | null {
  if (most === 0) return null;
  if (text === "") return expression.pattern() === "" ? [] : [""];
  const cuts = matchesOf(expression, text, most).filter(({ end }) => end > 0);
  const used = most > 0 ? cuts.slice(0, most - 1) : cuts;
  const parts = between(text, used);
  return used.at(-1)?.start === text.length ? parts.slice(0, -1) : parts;
}

function searchers(prepare: (pattern: string) => RE2JS): Functions {
  const texts = (pattern: string, text: string, most: number): string[] =>
    matchesOf(prepare(pattern), text, most).map(({ start, end }) => text.slice(start, end));
  return {
    regexFind: fn(["string", "string"], (pattern, text) => texts(pattern, text, 1)[0] ?? ""),
    regexFindAll: fn(["string", "string", "int"], (pattern, text, most) => {
      const found = texts(pattern, text, most);
      return stringList(found.length > 0 ? found : null);
    }),
    regexReplaceAll: fn(["string", "string", "string"], (pattern, text, replacement) =>
      replaceAll(prepare(pattern), text, replacement),
    ),
    regexReplaceAllLiteral: fn(["string", "string", "string"], (pattern, text, replacement) =>
      joinWithinLimit(between(text, matchesOf(prepare(pattern), text, -1)), replacement),
    ),
    regexSplit: fn(["string", "string", "int"], (pattern, text, most) =>
      stringList(split(prepare(pattern), text, most)),
    ),
  };
}

function isMatch(pattern: string, text: string): boolean {
  return matchesOf(compile(pattern), text, 1).length > 0;
}

export const REGEX: Functions = {
  ...searchers(compileOrPanic),
  ...Object.fromEntries(Object.entries(searchers(compile)).map(([name, each]) => [mustName(name), each])),
  regexMatch: fn(["string", "string"], (pattern, text) => orDefault(() => isMatch(pattern, text), false)),
  mustRegexMatch: fn(["string", "string"], isMatch),
  regexQuoteMeta: fn(["string"], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
};
