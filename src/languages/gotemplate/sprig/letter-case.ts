import { Unknown } from "../../../model/data.ts";
import { type Functions, fn } from "../functions/define.ts";
import { validText } from "../go/bytes.ts";
import { giveUp } from "../go/marks.ts";
import { spend } from "../limits.ts";

/** Go maps one character to one, so `ß` has no upper case. */
function upper(text: string): string {
  return validText(text).replace(/[a-z]+|[^ -~]/gu, (part) =>
    part.toUpperCase().length === part.length ? part.toUpperCase() : part,
  );
}

function lower(text: string): string {
  return validText(text).replace(/[A-Z]+|[^ -~]/gu, (part) => part.toLowerCase().slice(0, part.length));
}

type WordKind = "connector" | "punctuation" | "capital" | "small" | "number" | "other";

/** Han characters are not letters for this purpose. */
const SMALL = String.raw`(?:(?![\p{Lu}\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L})`;
const CONNECTOR = String.raw`[-_\p{White_Space}]`;
const WORD_PATTERNS: readonly (readonly [WordKind, string])[] = [
  ["connector", `${CONNECTOR}+`],
  ["punctuation", String.raw`\p{P}+`],
  ["capital", String.raw`\p{Lu}${SMALL}+|\p{Lu}+(?!${SMALL})`],
  ["small", `${SMALL}+`],
  ["number", String.raw`\p{N}+`],
  ["other", String.raw`(?:(?!${SMALL})[^\p{Lu}\p{N}\p{P}\p{White_Space}])+`],
];
let wordPattern: RegExp | undefined;

function wordsOf(text: string): { kind: WordKind | undefined; text: string }[] {
  spend(text.length / 8);
  if (validText(text).includes("\ufffd")) giveUp(new Unknown("the text is not UTF-8"));
  wordPattern ??= new RegExp(WORD_PATTERNS.map(([, pattern]) => `(${pattern})`).join("|"), "gu");
  return Array.from(text.matchAll(wordPattern), ([word, ...groups]) => ({
    kind: WORD_PATTERNS[groups.findIndex(Boolean)]?.[0],
    text: word,
  }));
}

/** A number stays with the word before it (`http2_ok`), unless small letters follow it (`http_2xx`). */
function joinWords(text: string, connector: string): string {
  const words = wordsOf(text);
  let afterNumber = false;
  const parts = words.map(({ kind, text: word }, index) => {
    const previous = words[index - 1]?.kind;
    const continues = afterNumber && (kind === "small" || kind === "number");
    const opensGroup = kind === "number" && words[index + 1]?.kind === "small";
    afterNumber = continues || kind === "number";
    if (kind === "connector") return connector.repeat(word.length);
    const attached =
      previous === undefined || previous === "connector" || previous === "punctuation" || kind === "punctuation";
    const joined = attached || continues || (kind === "number" && !opensGroup);
    return (joined ? "" : connector) + (kind === "capital" ? lower(word) : word);
  });
  return parts.join("");
}

/** One connector before each word is dropped, except at the start. A word's leading run of capitals is lowered. */
function pascalCase(text: string): string {
  spend(text.length / 8);
  const parts = validText(text).split(/([-_\p{White_Space}]+)/u);
  const cased = parts.map((part, index) => {
    if (index % 2 === 1) return parts[index - 1] === "" || parts[index + 1] === "" ? part : part.slice(0, -1);
    return part.replace(/^(?:(\p{Lu})(\p{Lu}*)|.)/u, (first, capital?: string, run = "") =>
      capital ? capital + lower(run) : upper(first),
    );
  });
  return cased.join("");
}

export const LETTER_CASE: Functions = {
  swapcase: fn(["string"], (text) =>
    validText(text).replace(/(\p{Ll}+)|[\p{Lu}\p{Lt}]+/gu, (run, small) => (small ? upper(run) : lower(run))),
  ),
  camelcase: fn(["string"], pascalCase),
  snakecase: fn(["string"], (text) => joinWords(text, "_")),
  kebabcase: fn(["string"], (text) => joinWords(text, "-")),
  upper: fn(["string"], upper),
  lower: fn(["string"], lower),
  title: fn(["string"], (text) =>
    validText(text).replace(/(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})\p{Ll}/gu, upper),
  ),
  untitle: fn(["string"], (text) => validText(text).replace(/(?<=^|\p{White_Space})./gu, lower)),
};
