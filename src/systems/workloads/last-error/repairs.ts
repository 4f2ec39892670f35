import { choicesIn, flagsIn, quotedIn, suggestionIn, WORDS } from "../../../containers/anchors.ts";
import type { Proposal } from "../../../model/fix.ts";
import { foreign } from "../../../model/marks.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { type GivenPlace, isScript, lineAround } from "./given-text.ts";
import { type LastError, placeLabel, replaceIn, rewrite } from "./grounding.ts";

const UNKNOWN_NAME =
  /unknown|unrecogni[sz]ed|unsupported|illegal option|bad (?:directive|option)|not (?:defined|found in type|allowed)|no such (?:option|flag)|invalid (?:option|flag)/i;
/** In `set -euo pipefail` and in `set -e -o pipefail`. */
const PIPEFAIL = /(?: -o|(?<=\w)o) pipefail/;
const PLACEHOLDER = /\$[{(]?(\w+)[})]?/g;
const LACKS_MARK = /(?:not terminated by|missing|expect(?:ed|ing)) ["'`]([;:,)\]}])["'`]/i;

/** The fixes that the error's own words give for a place. */
export function repairsAt(error: LastError, place: GivenPlace): Proposal[] {
  const { given, span } = place;
  if (given.isSecret) return [];
  const said = error.lines.map(({ text }) => text).join("\n");
  const chosen = nearChoice(place, said);
  if (chosen) return chosen;
  if (!span) return [];
  const label = placeLabel(place);
  const line = lineAround(given.text, span.start);
  const text = given.text.slice(line.start, line.end);
  const word = given.text.slice(span.start, span.end);

  const meant = suggestionIn(said);
  if (meant && didYouMean(word, [meant])) {
    const dashes = meant.startsWith("-") ? "" : (/^-*/.exec(word)?.[0] ?? "");
    return replaceIn(given, span, dashes + meant, `Write ${foreign(dashes + meant)} in ${label}`);
  }
  const mark = LACKS_MARK.exec(said)?.[1];
  if (mark && given.kind === "file" && !/[;:,{}]\s*$/.test(text) && quotedIn(said).includes(word)) {
    const end = line.start + text.replace(/\s+#.*|\s+$/, "").length;
    return replaceIn(given, { start: end, end }, mark, `End ${label} with "${mark}"`);
  }
  const placeholder =
    given.kind === "file" ? [...text.matchAll(PLACEHOLDER)].find(([, name]) => name === word) : undefined;
  const value = error.given.find(({ kind, name, isSecret }) => kind === "variable" && name === word && !isSecret)?.text;
  if (placeholder && value && !isScript(given)) {
    const start = line.start + placeholder.index;
    const title = `Write the value of ${word} into ${label}, since nothing fills a mounted file in`;
    return replaceIn(given, { start, end: start + placeholder[0].length }, value, title);
  }
  const end = { start: given.text.length, end: given.text.length };
  const closer = /end of (?:file|input)/i.test(said) ? /[})\]]/.exec(mark ?? "")?.[0] : undefined;
  if (closer) return replaceIn(given, end, `${closer}\n`, `Add the closing "${closer}"`);
  if (/missing (?:LF|newline)|no newline/i.test(said) && !given.text.endsWith("\n"))
    return replaceIn(given, end, "\n", "End the last line with a line feed");
  const pipefail = said.includes("pipefail") ? PIPEFAIL.exec(text) : null;
  if (pipefail && text.trim() !== "set -o pipefail") {
    const start = line.start + pipefail.index;
    const title = "Do without pipefail, which this shell lacks";
    return replaceIn(given, { start, end: start + pipefail[0].length }, "", title);
  }
  if (given.kind === "argument" && !isScript(given)) return argumentRepairs(error, place, UNKNOWN_NAME.test(said));
  // Only a line that stands by itself can go: one that opens a block would take its meaning from those below.
  const isFirstWord = text.trimStart().startsWith(word) || isScript(given);
  if (!UNKNOWN_NAME.test(said) || !isFirstWord || /[{:[\\]\s*$/.test(text) || !given.text.trim().includes("\n"))
    return [];
  const whole = line.start === 0 ? { start: 0, end: line.end + 1 } : { start: line.start - 1, end: line.end };
  const removal = replaceIn(given, whole, "", `Remove ${label}`, "What the line was meant to set is then lost");
  return [...removal, ...rewrite(place, `Correct ${label}`)];
}

/** Corrects a typo for one of the values that the error lists: in the word that it quotes, or else in a setting's value. */
function nearChoice(place: GivenPlace, said: string): Proposal[] | undefined {
  const { given, span } = place;
  const choices = choicesIn(said);
  if (choices.length === 0 || (!span && given.kind === "file")) return undefined;
  const line = lineAround(given.text, span?.start ?? 0);
  const words = [...given.text.slice(line.start, line.end).replace(/\s#.*/, "").matchAll(WORDS)];
  const refused = quotedIn(said).filter((word) => !choices.includes(word));
  const wrong = words.findLast(([word]) => refused.includes(word)) ?? (words.length <= 2 ? words.at(-1) : undefined);
  if (!wrong || choices.includes(wrong[0])) return undefined;
  // A longer word may mean the opposite, as `insecure` does.
  const meant = didYouMean(
    wrong[0],
    choices.filter(({ length }) => Math.abs(length - wrong[0].length) <= 1),
  );
  if (!meant) return undefined;
  const start = line.start + wrong.index;
  return replaceIn(
    given,
    { start, end: start + wrong[0].length },
    meant,
    `Write ${foreign(meant)} in ${placeLabel(place)}`,
  );
}

function argumentRepairs({ log, workload, view }: LastError, { given }: GivenPlace, isUnknown: boolean): Proposal[] {
  const [, flag, separator, value = ""] = /^(--?[\w.-]+)([= ]?)(.*)$/.exec(given.text) ?? [];
  if (!flag || !given.isEditable) return [];
  const index = Number(given.field.at(-1));
  const sibling = (offset: number): (string | number)[] => [...given.field.slice(0, -1), index + offset];
  if (separator === " ") {
    const edits = [
      { resource: workload, op: "set", path: given.field, value: flag },
      { resource: workload, op: "insert", path: sibling(1), value: value.trim() },
    ] as const;
    return [{ title: `Make ${flag} and its value two entries of ${given.field.at(-2)}`, edits }];
  }
  if (!isUnknown) return [];
  // A program that refuses a flag often prints those that it has.
  const meant = didYouMean(flag, new Set(flagsIn(log.slice(-65_536)).filter((other) => `-${other}` !== flag)));
  if (meant)
    return replaceIn(given, { start: 0, end: flag.length }, meant, `Write ${foreign(meant)} in place of ${flag}`);
  const next = view.args.find(({ field }) => field.join() === sibling(1).join());
  const paths = [...(!separator && next && !next.text.startsWith("-") ? [next.field] : []), given.field];
  const edits = paths.map((path) => ({ resource: workload, op: "remove", path }) as const);
  return [{ title: `Remove ${flag}`, edits, caveat: "What the flag was meant to set is then lost" }];
}
