import type { Severity } from "../model/codes.ts";
import type { Fix } from "../model/fix.ts";
import type { Gate } from "../model/gate.ts";
import type { Link, LinkStatus } from "../model/graph.ts";

/** What a text means to the reader. The components choose how each looks. */
export type Tone =
  | "plain"
  | "dim"
  | "bold"
  | "error"
  | "warning"
  | "ok"
  | "accent"
  | "selected"
  /** The part of a text that a step or a search points at. */
  | "marked"
  | "markedError";

/** A status is a symbol and a word, never colour alone. */
export interface Status {
  readonly symbol: string;
  readonly word: string;
  readonly tone: Tone;
}

export const SEVERITIES: Record<Severity, Status> = {
  error: { symbol: "✗", word: "error", tone: "error" },
  warning: { symbol: "!", word: "warning", tone: "warning" },
  info: { symbol: "?", word: "unchecked", tone: "accent" },
};

/** How a problem left the diagnosis. */
export interface End extends Status {
  readonly meaning: string;
}

export const RESOLVED: End = {
  symbol: "✓",
  word: "resolved",
  tone: "ok",
  meaning: "Resolved: the latest reading no longer shows this problem.",
};
export const RESTARTED: End = {
  symbol: "·",
  word: "up again",
  tone: "warning",
  meaning: "Up again: it crashed within the last minute, so it is too early to call this resolved.",
};
export const GONE: End = {
  symbol: "-",
  word: "gone",
  tone: "dim",
  meaning: "Gone: its object is no longer read. It was deleted or renamed, or its file does not parse.",
};

export const LINK_STATUSES: Record<LinkStatus, Status> = {
  ok: { symbol: "✓", word: "sound", tone: "ok" },
  broken: { symbol: "✗", word: "broken", tone: "error" },
  effect: { symbol: "·", word: "affected", tone: "warning" },
  unknown: { symbol: "?", word: "unknown", tone: "accent" },
};

export const FIX_STATUSES: Record<Fix["status"], Omit<Status, "symbol"> & { readonly meaning: string }> = {
  simulated: {
    word: "simulated",
    tone: "ok",
    meaning: "Tried on a copy of what was read. kt itself changes nothing.",
  },
  "needs-value": {
    word: "needs a value",
    tone: "warning",
    meaning: "Replace the placeholder with your own value before you use it.",
  },
  advice: {
    word: "advice",
    tone: "accent",
    meaning: "Not tried: its effect cannot be worked out from what was read.",
  },
};

/** A link's detail, which for a broken or unknown one is at least its status. */
export function detailOf({ status, detail }: Link, gate: Gate): string {
  if (detail) return gate.text(detail);
  return status === "broken" || status === "unknown" ? LINK_STATUSES[status].word : "";
}
