import type { Severity } from "../model/codes.ts";
import type { Fix } from "../model/fix.ts";
import type { Gate } from "../model/gate.ts";
import type { Link, LinkStatus } from "../model/graph.ts";
import { type Line, type Segment, type Style, styled } from "./text/line.ts";

/** A status is a symbol and a word, never colour alone. */
export interface Status {
  readonly symbol: string;
  readonly word: string;
  readonly style: Style;
}

export const SEVERITIES: Record<Severity, Status> = {
  error: { symbol: "✗", word: "error", style: "error" },
  warning: { symbol: "!", word: "warning", style: "warning" },
  info: { symbol: "?", word: "unchecked", style: "accent" },
};

export const RESOLVED: Status = { symbol: "✓", word: "resolved", style: "ok" };
export const GONE: Status = { symbol: "-", word: "gone", style: "dim" };

export const LINK_STATUSES: Record<LinkStatus, Status> = {
  ok: { symbol: "✓", word: "sound", style: "ok" },
  broken: { symbol: "✗", word: "broken", style: "error" },
  effect: { symbol: "·", word: "affected", style: "warning" },
  unknown: { symbol: "?", word: "unknown", style: "accent" },
};

export const FIX_STATUSES: Record<Fix["status"], Omit<Status, "symbol"> & { readonly meaning: string }> = {
  simulated: {
    word: "simulated",
    style: "ok",
    meaning: "Tried on a copy of what was read. kt itself changes nothing.",
  },
  "needs-value": {
    word: "needs a value",
    style: "warning",
    meaning: "Replace the placeholder with your own value before you use it.",
  },
  advice: {
    word: "advice",
    style: "accent",
    meaning: "Not tried: its effect cannot be worked out from what was read.",
  },
};

/** Says how a problem ended, in a view that was opened while it lasted. */
export function endLine(end: Status): Line {
  return [
    symbolOf(end),
    styled(end === GONE ? "Gone: its object is no longer read." : "Resolved: no fix is needed now.", end.style),
  ];
}

export function symbolOf({ symbol, style }: Status): Segment {
  return styled(`${symbol} `, style);
}

/** The mark before the selected row. */
export function pointer(selected: boolean): Segment {
  return styled(selected ? "▸" : " ", "accent");
}

/** A link's label and detail, without its symbol. */
export function linkText(link: Link, gate: Gate, selected = false): Line {
  const broken = link.status === "broken";
  const word = broken || link.status === "unknown" ? LINK_STATUSES[link.status].word : "";
  const detail = link.detail ? gate.text(link.detail) : word;
  const label = styled(gate.text(link.label), selected ? "selected" : broken ? "bold" : "plain");
  return detail ? [label, styled("  "), styled(detail, broken ? "error" : "dim")] : [label];
}
