import { reachable } from "../model/collections.ts";
import type { Diagnosis, Summary } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import type { Finding, Impact } from "../model/finding.ts";
import type { Fix } from "../model/fix.ts";
import { type Gate, printable } from "../model/gate.ts";
import type { Link } from "../model/graph.ts";
import { append } from "../model/multimap.ts";
import { labelOf } from "../model/resource.ts";
import { age, counted, listed } from "../model/wording.ts";
import { sourceExcerpt } from "./source-excerpt.ts";
import { indented, type Paint, painter, STATUS_SYMBOL } from "./style.ts";

const SEVERITY_TONE = { error: "red", warning: "yellow", info: "cyan" } as const;
const STATUS_TONE = { ok: "green", broken: "red", effect: "dim", unknown: "yellow" } as const;
const MOST_EFFECTS = 8;

/** A compiler's report: each root cause with its line, its chain, what it causes and its fixes. */
export function textReport(diagnosis: Diagnosis, colour: boolean): string {
  const paint = painter(colour);
  const { findings, gate } = diagnosis;
  const effects = effectsIndex(findings);
  const roots = findings.filter(({ causedBy, severity }) => causedBy.length === 0 && severity !== "info");
  const notes = findings.filter(({ causedBy, severity }) => causedBy.length === 0 && severity === "info");
  const blocks = roots.map((finding) => block(finding, effects(finding), diagnosis, paint));
  const healedLines = (diagnosis.healed ?? []).map(
    ({ code, resource, title }) =>
      `${paint("green", `heals[${code}]`)}: ${gate.text(labelOf(resource))}: ${gate.text(title)}`,
  );
  const noteLines = notes.map(
    ({ code, message }) =>
      `${paint("cyan", code === "unverified" ? "unchecked" : `info[${code}]`)}: ${gate.text(message)}`,
  );
  return `${[...blocks, healedLines.join("\n"), noteLines.join("\n"), summaryLine(diagnosis.summary)].filter(Boolean).join("\n\n")}\n`;
}

/** One finding as the report prints it, without colours. */
export function findingAsText(finding: Finding, diagnosis: Diagnosis): string {
  return block(finding, effectsIndex(diagnosis.findings)(finding), diagnosis, painter(false));
}

/** Gives all that a finding causes, directly or not. */
export function effectsIndex(findings: readonly Finding[]): (finding: Finding) => Finding[] {
  const direct = new Map<string, Finding[]>();
  for (const effect of findings) for (const id of effect.causedBy) append(direct, id, effect);
  const effectsOf = ({ id }: Finding): Finding[] => direct.get(id) ?? [];
  return (finding) => [...reachable(effectsOf(finding), effectsOf)];
}

export function impactText({ pods, outage, since }: Impact, { dumpTime }: Diagnosis): string {
  const lasted = since === undefined ? 0 : (dumpTime() ?? Date.now()) - Date.parse(since);
  const parts = [
    pods > 0 ? `${counted(pods, "pod")} down` : "",
    outage,
    lasted > 0 ? `failing for ${age(lasted)}` : "",
  ];
  return parts.filter(Boolean).join(", ");
}

function block(finding: Finding, effects: readonly Finding[], diagnosis: Diagnosis, paint: Paint): string {
  const { gate } = diagnosis;
  const { severity, code, location, field, affected } = finding;
  const place = [
    location && `${location.file}:${location.line}:${location.column}`,
    finding.resource.kind === "File" && location ? undefined : labelOf(finding.resource),
    field && formatPath(field),
    impactText(finding.impact, diagnosis),
  ];
  const caused = effects
    .slice(0, MOST_EFFECTS)
    .map((effect) => `  leads to: ${gate.text(labelOf(effect.resource))}: ${gate.text(effect.title)}`);
  return [
    `${paint(SEVERITY_TONE[severity], `${severity}[${code}]`)}: ${paint("bold", indented(gate.text(finding.message), "  ").trimStart())}`,
    `  --> ${gate.text(place.filter(Boolean).join(" · "))}`,
    ...sourceExcerpt(finding, diagnosis, paint),
    ...(finding.chain.length > 1 ? finding.chain.map((link) => `  ${linkLine(link, gate, paint)}`) : []),
    ...(affected.length > 0 ? [`  also in: ${gate.text(listed(affected.map(labelOf)))}`] : []),
    ...caused,
    ...(effects.length > MOST_EFFECTS ? [`  leads to: ${effects.length - MOST_EFFECTS} more`] : []),
    ...finding.fixes.flatMap((fix) => fixLines(fix, gate, paint)),
  ].join("\n");
}

export function linkLine({ status, label, detail }: Link, gate: Gate, paint: Paint): string {
  const said = detail ? `  ${paint("dim", indented(gate.text(detail), "      ").trimStart())}` : "";
  return `${paint(STATUS_TONE[status], STATUS_SYMBOL[status])} ${gate.text(label)}${said}`;
}

function fixLines({ title, status, command, diff, caveat }: Fix, gate: Gate, paint: Paint): string[] {
  return [
    `  ${paint("green", `fix (${status})`)}: ${gate.text(title)}`,
    // Indenting would change a quoted line break, so only a command's first lines are.
    ...(command ? [command.replace(/^(?=kubectl |helm |printf |sed )/gm, "    ")] : []),
    ...(diff ? [indented(printable(diff), "    ")] : []),
    ...(caveat ? [indented(paint("dim", gate.text(caveat)), "    ")] : []),
  ];
}

export function summaryLine({ objects, errors, warnings, unverified, ignored, unchanged, healed }: Summary): string {
  const fresh = unchanged === undefined ? "" : "new ";
  const parts = [
    errors > 0 || warnings > 0
      ? counted(errors, `${fresh}error`)
      : `no ${fresh}problems${unverified > 0 ? " in what could be checked" : ""}`,
    warnings > 0 && counted(warnings, `${fresh}warning`),
    healed && `${healed} healed`,
    unchanged && `${unchanged} unchanged`,
    unverified > 0 && `${unverified} unchecked`,
    ignored > 0 && `${ignored} ignored`,
    `${counted(objects, "object")} read`,
  ];
  return parts.filter(Boolean).join(" · ");
}
