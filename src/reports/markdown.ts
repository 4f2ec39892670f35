import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import type { Finding } from "../model/finding.ts";
import { printable } from "../model/gate.ts";
import { labelOf } from "../model/resource.ts";
import { painter } from "./style.ts";
import { effectsIndex, impactText, linkLine } from "./text.ts";

/** The fence is longer than any run of backquotes inside. */
function fenced(language: string, text: string): string {
  const fence = "`".repeat(Math.max(3, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A whole finding, for a ticket. */
export function findingAsMarkdown(finding: Finding, { findings, gate }: Diagnosis): string {
  const { location, field, affected } = finding;
  const effects = effectsIndex(findings)(finding);
  const facts = [
    `Finding: ${finding.severity}, \`${finding.code}\``,
    field && `Field: \`${formatPath(field)}\``,
    location && `File: \`${location.file}:${location.line}:${location.column}\``,
    impactText(finding.impact) && `Impact: ${impactText(finding.impact)}`,
    affected.length > 0 && `Also in: ${affected.map(labelOf).join(", ")}`,
    ...effects.map((effect) => `Leads to: ${labelOf(effect.resource)}: ${effect.title}`),
  ];
  const fixes = finding.fixes.flatMap(({ title, status, command, diff, caveat }, index) => [
    `**Fix ${index + 1} (${status}):** ${gate.text(title)}`,
    command && fenced("sh", command),
    diff && fenced("diff", printable(diff)),
    caveat && gate.text(caveat),
  ]);
  const parts = [
    `### ${gate.text(labelOf(finding.resource))}: ${gate.text(finding.title)}`,
    gate.text(finding.message),
    facts.flatMap((fact) => (fact ? [`- ${gate.text(fact)}`] : [])).join("\n"),
    finding.chain.length > 0 &&
      fenced("", finding.chain.map((link) => linkLine(link, gate, painter(false))).join("\n")),
    ...fixes,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
