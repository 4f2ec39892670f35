import type { Data } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import { quoteGo } from "../go/quote.ts";
import type { Template } from "../syntax/parse.ts";
import { type Advice, advise, repair } from "./advice.ts";
import { isFieldName, keysIn, lookupText } from "./rewrite.ts";

const LOOKUP = /(\$\w*)?((?:\.\w[\w/]*(?:-+\w[\w/]*)*|\.?\[(?:\d+|"[^"\n]*"|'[^'\n]*')\])+)/g;
const LINK = /\.([\w/-]+)|\[(\d+)\]|\[["'](.*?)["']\]/g;
const REACH = 300;

/** For a lookup that Go's field syntax cannot spell: `.my-key`, `.a.io/name`, `.list[0]`, `.list.0`. */
export function adviseOnOddKey(template: Template, fault: Span, data: Data | undefined): Advice | undefined {
  const offset = Math.max(0, fault.start - REACH);
  const candidates = [...template.source.slice(offset, fault.end + REACH).matchAll(LOOKUP)];
  const match = candidates.find(
    ({ index, 0: text }) => offset + index < fault.end && fault.end <= offset + index + text.length,
  );
  if (!match) return undefined;
  const { index, 0: whole, 1: base = "", 2: chain = "" } = match;
  const span = { start: offset + index, end: offset + index + whole.length };
  const links = [...chain.matchAll(LINK)].map(([, word, position, quoted]) => word ?? quoted ?? Number(position));
  const words = links.map(String);
  const keys = chain.includes("[") ? links : (keysIn(data, words) ?? guessKeys(words));
  const odd = keys.find((key) => typeof key === "number" || !isFieldName(key));
  if (odd === undefined && !chain.includes("[")) return undefined;
  const explanation =
    typeof odd === "string" && !chain.includes("[")
      ? `A field name holds only letters, digits and _, so the key ${template.dialect.quote(quoteGo(odd))} has to be read with index.`
      : "Go templates have no [0] or .0. An item is read with index.";
  const usable = !/[\w)]/.test(template.source.charAt(span.start - 1));
  return advise(explanation, usable && repair("Read it with index", span, lookupText(template, span, base, keys)));
}

/** A slash ends a key that starts with a domain name, such as `app.example.com/name`. */
function guessKeys(words: readonly string[]): (string | number)[] {
  const slash = words.findIndex((word) => word.includes("/"));
  if (slash < 0) return words.map((word) => (/^\d+$/.test(word) ? Number(word) : word));
  const map = words.findLastIndex((word, index) => index < slash && /^(?:labels|annotations)$/i.test(word));
  const first = map < 0 ? Math.max(0, slash - 1) : map + 1;
  return [...words.slice(0, first), words.slice(first).join(".")];
}
