import type { Finding } from "../../../model/finding.ts";
import type { Gate } from "../../../model/gate.ts";
import type { Link } from "../../../model/graph.ts";
import { placeOrTop } from "../../keys/movement.ts";
import { memoLast } from "../../memo.ts";

const LOG_TAIL = 4;

/** What the cursor can rest on in a problem's detail, in this order. */
export interface Stops {
  /** The message, which is no stop. It has passed the gate, and says nothing that the evidence says. */
  readonly message: string;
  /** The chain from the cause to the symptom. */
  readonly causes: readonly Link[];
  /** Log lines, events and changes: what shows the fault, and is no part of it. */
  readonly evidence: readonly Link[];
  readonly count: number;
}

/** A note on a pod is something that was seen. Other notes are steps, such as a kustomization's prefix. */
function isEvidence({ kind, resource }: Link): boolean {
  return kind === "log" || (kind === "note" && resource?.kind === "Pod");
}

/** With no line that tells and no fix that was tried, the end of the log is the best lead. */
function logTail({ chain, fixes, panels }: Finding, gate: Gate): Link[] {
  const log = panels.find((panel) => panel.type === "log");
  if (!log || fixes.some(({ status }) => status !== "advice") || chain.some(({ kind }) => kind === "log")) return [];
  const lines = gate.foreign(log.text).trimEnd().split("\n").slice(-LOG_TAIL);
  return lines.map((detail, index) => ({ id: `log ${index}`, kind: "log", label: "log", detail, status: "effect" }));
}

/** A report's message must stand alone, so it may end in a log line or a change. Here those stand beside the chain. */
function withoutEvidence(message: string, evidence: readonly string[]): string {
  const whole = message.replace(/\.$/, "");
  const quoted = evidence.find((text) => text !== "" && (whole.endsWith(text) || message.endsWith(text)));
  const before = quoted ? message.slice(0, message.lastIndexOf(quoted)) : "";
  const [, rest] = /^(.*\.) (?:[\w ]{1,24}: )?$/s.exec(before) ?? [];
  return rest ? withoutEvidence(rest, evidence) : message;
}

/** "Secret shop/db, Deployment shop/web" reads "Secret shop/db, Deployment web". */
function withoutRepeatedNamespaces(links: readonly Link[]): Link[] {
  let current: string | undefined;
  return links.map((link) => {
    const isObject = link.kind === "object" || link.kind === "pod";
    const [, kind, namespace, name] = (isObject && /^(\w+) ([^\s/]+)\/(.+)$/.exec(link.label)) || [];
    if (namespace !== undefined && namespace === current) return { ...link, label: `${kind} ${name}` };
    current = namespace ?? current;
    return link;
  });
}

export const stopsOf = memoLast((finding: Finding, gate: Gate): Stops => {
  const causes = withoutRepeatedNamespaces(finding.chain.filter((link) => !isEvidence(link)));
  // The program's own words come first, since there may be room for one line only.
  const seen = [...finding.chain.filter(isEvidence), ...logTail(finding, gate)].sort(
    (a, b) => Number(b.kind === "log") - Number(a.kind === "log"),
  );
  const byText = new Map(seen.map((link) => [gate.text(link.detail ?? link.label).trim(), link]));
  // The pane's corner gives the same time as an age.
  const whole = gate.text(finding.message);
  const undated = finding.impact.since ? whole.replace(/ since \d{4}-[\d-]+T[\d:]+Z/, "") : whole;
  const message = withoutEvidence(undated, [...byText.keys()]);
  const evidence = [...byText].filter(([text]) => !message.includes(text)).map(([, link]) => link);
  return { message, causes, evidence, count: causes.length + evidence.length + finding.fixes.length };
});

/** What a failing program wrote before the first line that stands as evidence. It has passed the gate. */
export const earlierLog = memoLast((finding: Finding, gate: Gate): string[] => {
  const quoted = stopsOf(finding, gate).evidence.find(({ kind }) => kind === "log");
  const start = gate
    .text(quoted?.detail ?? "")
    .trim()
    .slice(0, 40);
  for (const panel of start ? finding.panels : []) {
    const lines = panel.type === "log" ? gate.foreign(panel.text).split("\n") : [];
    const place = lines.findLastIndex((line) => line.includes(start));
    if (place >= 0) return lines.slice(0, place).filter((line) => line.trim() !== "");
  }
  return [];
});

export function firstFault(causes: readonly Link[]): number {
  return placeOrTop(causes, ({ status }) => status === "broken");
}
