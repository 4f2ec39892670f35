import { wordsOf } from "../../../containers/anchors.ts";
import { only } from "../../../model/collections.ts";
import type { Span } from "../../../model/field-path.ts";
import { type Given, type GivenPlace, lineNumberOf } from "./given-text.ts";

const SETTING = /^([ \t-]{0,200})["']?([A-Za-z][\w.-]{0,80})["']?[ \t]{0,40}[:=][ \t]{0,40}/;
const NAMING_WORDS = ["name", "id"];

/** A line that starts with a key. */
interface Setting {
  readonly line: number;
  readonly indent: number;
  readonly startsItem: boolean;
  readonly words: readonly string[];
  /** Empty where the key opens a block. */
  readonly value: Span;
}

/**
 * The setting that an error spells out in words, as "scrape timeout" does `scrape_timeout`. In "scrape timeout is too
 * long for job "web"", the quoted word only says which block is meant, so the setting is looked for in that block.
 * Keys of one word are passed over, since any sentence may hold them.
 */
export function speltSetting(message: string, given: Given, quoted: GivenPlace | undefined): GivenPlace | undefined {
  const settings = settingsOf(given.text);
  const quotedLine = quoted && lineNumberOf(quoted);
  const name = settings.find(({ line }) => line === quotedLine);
  if (quoted && !(name && isName(name))) return undefined;
  const said = ` ${wordsOf(message).join(" ")} `;
  const spelt = (name ? blockOf(name, settings) : settings)
    .filter((each) => each.words.length > 1 && each.value.end > each.value.start && !isName(each))
    .map(({ words, value }) => ({ value, position: said.indexOf(` ${words.join(" ")} `) }))
    .filter(({ position }) => position >= 0)
    .sort((a, b) => a.position - b.position);
  // The key that the error names first is the one that it is about.
  const first = only(spelt.filter(({ position }) => position === spelt[0]?.position));
  return first && { given, span: first.value };
}

function isName({ words }: Setting): boolean {
  return NAMING_WORDS.includes(words.at(-1) ?? "");
}

function settingsOf(text: string): Setting[] {
  let offset = 0;
  return text.split("\n").flatMap((line, index) => {
    const start = offset;
    offset += line.length + 1;
    const [head, lead = "", key = ""] = SETTING.exec(line) ?? [];
    if (!head) return [];
    const value = { start: start + head.length, end: start + Math.max(head.length, line.trimEnd().length) };
    return [{ line: index + 1, indent: lead.length, startsItem: lead.includes("-"), words: wordsOf(key), value }];
  });
}

/** The settings of the map or list item that has this one, with those below them. */
function blockOf(member: Setting, settings: readonly Setting[]): Setting[] {
  const isEdge = ({ indent, startsItem }: Setting): boolean =>
    indent < member.indent || (indent === member.indent && startsItem);
  const start = settings.findLastIndex((each) => each.line <= member.line && isEdge(each));
  const end = settings.findIndex((each) => each.line > member.line && isEdge(each));
  return settings.slice(Math.max(0, start), end < 0 ? undefined : end).filter(({ indent }) => indent >= member.indent);
}
