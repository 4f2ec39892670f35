import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import { type Finding, isRootCause } from "../model/finding.ts";
import { labelOf } from "../model/resource.ts";
import { counted, listed } from "../model/wording.ts";
import { painter } from "./style.ts";
import { effectsIndex, impactText, linkLine, summaryLine } from "./text.ts";

/** A word that a ticket could take for markup, a link, a mention or an emoji. */
const MARKUP = /[\\`*_[\]<>&~|$#@]|:\S+:|:\/\/|^www\./;
/** What would open a list or a rule at the start of a line. */
const LIST_MARKER = /^(?:[-+=]+|\d+[.)])$/;
const MOST_NAMED = 20;
/** GitHub refuses a longer comment. It counts characters, which are never more than bytes. */
const LONGEST_COMMENT = 65_536;
/** Room for the line that says what was cut. */
const CUT_NOTE = 400;
/** The part of a comment that its longest lists of healed and unchecked things may take. */
const LONGEST_LIST = 8_000;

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
export function findingAsMarkdown(
  finding: Finding,
  diagnosis: Diagnosis,
  effects: readonly Finding[] = effectsIndex(diagnosis.findings)(finding),
): string {
  const { gate } = diagnosis;
  const impact = impactText(finding.impact, diagnosis);
  const { location, field, affected } = finding;
  const say = (marked: string): string => inline(gate.text(marked));
  const quote = (marked: string): string => code(gate.text(marked).replace(/\s+/g, " "));
  const facts = [
    `Finding: ${finding.severity}, ${code(finding.code)}`,
    field?.length && `Field: ${quote(formatPath(field))}`,
    location && `File: ${quote(`${location.file}:${location.line}:${location.column}`)}`,
    impact && `Impact: ${impact}`,
    affected.length > 0 && `Also in: ${say(listed(affected.map(labelOf), MOST_NAMED))}`,
    ...effects.slice(0, MOST_NAMED).map((effect) => `Leads to: ${say(labelOf(effect.resource))}: ${say(effect.title)}`),
    effects.length > MOST_NAMED && `Leads to: ${effects.length - MOST_NAMED} more`,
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

export interface Run {
  /** What was read. */
  readonly label: string;
  readonly time: Date;
  /** Opens the same view in a terminal. Already free of secret values. */
  readonly command: string;
}

/** The whole report, for a pull request or a ticket. What does not fit in a comment is left out whole, and counted. */
export function markdownReport(diagnosis: Diagnosis, { label, time, command }: Run): string {
  const { findings, healed = [], summary, gate } = diagnosis;
  const say = (marked: string): string => inline(gate.text(marked));
  const roots = findings.filter(isRootCause);
  const causes = roots.filter(({ severity }) => severity !== "info");
  const notes = roots.filter(({ severity }) => severity === "info");
  const head = [
    `## kt doctor: ${summaryLine(summary)}`,
    `Read ${code(gate.text(label).replace(/\s+/g, " ").slice(0, LONGEST_LIST))} on ${time.toISOString().slice(0, 16).replace("T", " at ")} UTC.`,
  ];
  const tail = [
    ...section("Healed", healed, ({ resource, title }) => `${say(labelOf(resource))}: ${say(title)}`),
    ...section("Not checked", notes, ({ message }) => say(message)),
    ...(command.length < LONGEST_LIST ? ["To open this in a terminal:", fenced("sh", command)] : []),
  ];
  const effectsOf = effectsIndex(findings);
  const room = LONGEST_COMMENT - CUT_NOTE - Buffer.byteLength([...head, ...tail].join("\n\n"));
  const shown = fitting(causes, room, (finding) => {
    const whole = findingAsMarkdown(finding, diagnosis, effectsOf(finding));
    if (Buffer.byteLength(whole) <= room / 2) return whole.trimEnd();
    const message = "It is cut: its details are too long for a comment.";
    return findingAsMarkdown({ ...finding, message, chain: [], fixes: [] }, diagnosis, []).trimEnd();
  });
  const left = causes.length - shown.length;
  const cut = `**This report is cut to fit a comment, and leaves out ${counted(left, "more cause")}.** The command below shows all.`;
  return `${[...head, ...shown, ...(left > 0 ? [cut] : []), ...tail].join("\n\n")}\n`;
}

function section<T>(title: string, items: readonly T[], lineOf: (item: T) => string): string[] {
  if (items.length === 0) return [];
  const lines = fitting(items, LONGEST_LIST, (item) => `- ${lineOf(item)}`);
  const left = items.length - lines.length;
  return [`### ${title}`, [...lines, ...(left > 0 ? [`- ${left} more, cut to fit a comment`] : [])].join("\n")];
}

/** The texts of as many of the first items as fit in so many bytes, with a blank line after each. */
function fitting<T>(items: readonly T[], bytes: number, textOf: (item: T) => string): string[] {
  const texts: string[] = [];
  let room = bytes;
  for (const item of items) {
    const text = textOf(item);
    room -= Buffer.byteLength(text) + 2;
    if (room < 0) break;
    texts.push(text);
  }
  return texts;
}
