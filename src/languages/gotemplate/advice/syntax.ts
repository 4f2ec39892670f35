import type { Data } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import { lineAt } from "../../../model/lines.ts";
import { unmarked } from "../../../model/marks.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { quoteGo } from "../go/quote.ts";
import type { Template } from "../syntax/parse.ts";
import type { SyntaxFault } from "../syntax/tokens.ts";
import { type Advice, advise, insertion, passThrough, repair } from "./advice.ts";
import { adviseOnOddKey } from "./odd-key.ts";
import { adviseOnUnclosed } from "./unclosed.ts";

interface Scene {
  readonly template: Template;
  readonly span: Span;
  /** The text of the span. */
  readonly written: string;
  readonly data: Data | undefined;
}

type Rule = (scene: Scene) => Advice | undefined;

/** The first rule that matches Go's message, and has something to say, is used. A string is a whole explanation. */
const RULES: readonly (readonly [RegExp, string | Rule])[] = [
  [/^unexpected EOF/, unendedBlock],
  [
    /^unexpected \{\{end/,
    ({ span }) => advise("This end closes nothing: no if, with or range is open here.", repair("Remove it", span, "")),
  ],
  [/^unexpected \{\{else/, "This else belongs to nothing: no if, with or range is open here."],
  [/^expected end; found/, "A block has only one else. Write else if for a further condition."],
  [/^unexpected <(?:if|with)> in input/, "else if can only follow if, and else with only with."],
  [/outside \{\{range/, "break and continue work only inside a range."],
  [/^unclosed comment|^comment ends/, "A comment must end with */ directly before the closing delimiter."],
  [
    /^unexpected "\\\\"/,
    respelling("Quotes inside an action take no backslash.", "Remove the backslashes", /\\(?=")/g, ""),
  ],
  [
    /U\+201[89CD]/,
    respelling("These are typographic quotes. Go needs straight ones.", "Use straight quotes", /[‘’“”]/g, '"'),
  ],
  [
    /U\+00A0/,
    respelling("This is a no-break space, which Go does not read as a space.", "Use plain spaces", /\u00a0/g, " "),
  ],
  [/^malformed character|^invalid syntax/, badLiteral],
  [/./, ({ template, span }) => adviseOnUnclosed(template, span)],
  [/^(?:bad character|bad number|illegal number|unexpected "-)/, trimMarker],
  [
    /^(?:bad character|bad number|unexpected "(?:\.\d|\[))/,
    ({ template, span, data }) => adviseOnOddKey(template, span, data),
  ],
  [/^unexpected "\/" in command/, spacedComment],
  [/^undefined variable/, undefinedVariable],
  [/^unclosed left paren/, ({ span }) => advise("A ( has no ).", insertion("Close the parenthesis", span.start, ")"))],
  [/^unexpected right paren/, ({ span }) => advise("This ) has no (.", repair("Remove it", span, ""))],
  [/^unterminated/, "A string has no closing quote. One in double quotes must end on its own line."],
  [/^missing value for/, "A value or a condition is missing here."],
  [/^non executable command/, "Only a function can follow a |. For a fallback, write | default VALUE."],
  [/^unexpected "[(,]"/, "A function's arguments follow it with spaces between, and no commas or parentheses: f a b."],
  [
    /^unexpected "[=!<>&|*/%?]"|^illegal number syntax: "[+-]"|^bad character U\+00(?:3[C-E]|2[16AB])/,
    "Go templates have no operators. Put a function first: eq a b, ne a b, and a b, add a b, print a b.",
  ],
  [/^template: multiple definition/, "Two definitions have this name. Rename or remove one."],
];

export function adviseOnSyntax(template: Template, { detail, span }: SyntaxFault, data: Data | undefined): Advice {
  const scene = { template, span, data, written: template.source.slice(span.start, span.end) };
  for (const [pattern, rule] of RULES) {
    if (!pattern.test(unmarked(detail))) continue;
    const advice = typeof rule === "string" ? advise(rule) : rule(scene);
    if (advice) return advice;
  }
  const explanation = "This is not Go template syntax. If the braces are meant for another program, escape them.";
  return advise(explanation, passThrough(template, span));
}

/** Its repair replaces a character from the fault to the end of its action. */
function respelling(explanation: string, title: string, wrong: RegExp, right: string): Rule {
  return ({ template: { source, dialect }, span: { start } }) => {
    const end = source.indexOf(dialect.right, start);
    return advise(
      explanation,
      end >= 0 && repair(title, { start, end }, source.slice(start, end).replace(wrong, right)),
    );
  };
}

function unendedBlock({ template: { source, dialect }, span }: Scene): Advice {
  const end = `${dialect.left} end ${dialect.right}`;
  const explanation = `The block that opens on line ${lineAt(source, span.start)} has no ${end}.`;
  return advise(explanation, insertion("End the block after the last line", source.trimEnd().length, end));
}

function badLiteral({ span, written }: Scene): Advice {
  const body = written.slice(1, -1);
  if (written.startsWith("'"))
    return advise(
      "Single quotes hold one character. A string takes double quotes.",
      repair("Use double quotes", span, quoteGo(body)),
    );
  const explanation =
    "The string has a backslash that starts no escape that Go knows. Between backquotes, a backslash is itself.";
  return advise(
    explanation,
    !/[`"]/.test(body) && repair("Use backquotes", span, `\`${body.replaceAll("\\\\", "\\")}\``),
  );
}

function trimMarker({ template: { source, dialect }, span }: Scene): Advice | undefined {
  const opens = source[span.start] === "-" && source.endsWith(dialect.left, span.start);
  const closes = source.startsWith(`-${dialect.right}`, span.end - 1);
  const explanation = "A dash trims white space only when a space separates it from the rest of the action.";
  return opens || closes
    ? advise(explanation, insertion("Add the space", opens ? span.start + 1 : span.end - 1, " "))
    : undefined;
}

function spacedComment({ template: { source, dialect }, span }: Scene): Advice | undefined {
  const end = source.startsWith("/*", span.start) ? source.indexOf("*/", span.start) : -1;
  const close = end < 0 ? -1 : source.indexOf(dialect.right, end);
  if (close < 0) return undefined;
  const inside = { start: source.lastIndexOf(dialect.left, span.start) + dialect.left.length, end: close };
  return advise(
    "A comment must touch its delimiters.",
    repair("Remove the spaces", inside, source.slice(span.start, end + 2)),
  );
}

function undefinedVariable({ template, span, written }: Scene): Advice {
  const near = didYouMean(written, template.variables);
  const { quote } = template.dialect;
  const explanation = `No variable ${quote(written)} is declared here. One declared inside a block ends with that block.`;
  if (near) return advise(`${explanation} Did you mean ${quote(near)}?`, repair(`Use ${near}`, span, near));
  return advise(`${explanation} If the action is meant for another program, escape it.`, passThrough(template, span));
}
