import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import { labelOf } from "../model/resource.ts";
import { painter } from "./style.ts";
import { effectsIndex, impactText, linkLine } from "./text.ts";

/** A word that a ticket could take for markup, a link, a mention or an emoji. */
const MARKUP = /[\\`*_[\]<>&~|$#@]|:\S+:|:\/\/|^www\./;
/** What would open a list or a rule at the start of a line. */
const LIST_MARKER = /^(?:[-+=]+|\d+[.)])$/;

/** More backquotes than any run of them in the text. */
function backquotes(text: string, fewest: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}

/** Byte for byte: a diff's last blank line and its carriage returns are part of it. */
function fenced(language: string, text: string): string {
  const fence = backquotes(text, 3);
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

function code(text: string): string {
  const padding = text.includes("`") ? " " : "";
  return backquotes(text, 1) + padding + text + padding + backquotes(text, 1);
}

/** One line that shows as it is written. A backslash would not stop a mention or a link, but a code span does. */
function inline(text: string): string {
  const words = text.trim().split(/\s+/);
  return words
    .map((word, index) => (MARKUP.test(word) || (index === 0 && LIST_MARKER.test(word)) ? code(word) : word))
    .join(" ");
}

/** Lines after the first are quoted output, whose layout matters. */
function paragraph(text: string): string {
  const [first = "", ...rest] = text.trim().split("\n");
  return rest.length > 0 ? `${inline(first)}\n\n${fenced("", rest.join("\n"))}` : inline(first);
}

/** A whole finding, for a ticket. */
export function findingAsMarkdown(finding: Finding, diagnosis: Diagnosis): string {
  const { findings, gate } = diagnosis;
  const impact = impactText(finding.impact, diagnosis);
  const { location, field, affected } = finding;
  const effects = effectsIndex(findings)(finding);
  const say = (marked: string): string => inline(gate.text(marked));
  const quote = (marked: string): string => code(gate.text(marked).replace(/\s+/g, " "));
  const facts = [
    `Finding: ${finding.severity}, ${code(finding.code)}`,
    field?.length && `Field: ${quote(formatPath(field))}`,
    location && `File: ${quote(`${location.file}:${location.line}:${location.column}`)}`,
    impact && `Impact: ${impact}`,
    affected.length > 0 && `Also in: ${say(affected.map(labelOf).join(", "))}`,
    ...effects.map((effect) => `Leads to: ${say(labelOf(effect.resource))}: ${say(effect.title)}`),
  ];
  const fixes = finding.fixes.flatMap(({ title, status, command, diff, caveat }, index) => [
    `**Fix ${index + 1} (${status}):** ${say(title)}`,
    command && fenced("sh", command),
    diff && fenced("diff", diff),
    caveat && paragraph(gate.text(caveat)),
  ]);
  const parts = [
    `### ${say(labelOf(finding.resource))}: ${say(finding.title)}`,
    paragraph(gate.text(finding.message)),
    facts.flatMap((fact) => (fact ? [`- ${fact}`] : [])).join("\n"),
    finding.chain.length > 0 &&
      fenced("", finding.chain.map((link) => linkLine(link, gate, painter(false))).join("\n")),
    ...fixes,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
