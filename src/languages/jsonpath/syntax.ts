import type { Span } from "../../model/field-path.ts";
import { RunFailure, type TraceError } from "../../model/trace.ts";

/** A template is plain text and `{actions}`. An action is a list of operations, each fed by the one before. */
export type Part =
  | { readonly type: "text"; readonly span: Span; readonly text: string }
  | { readonly type: "action"; readonly span: Span; readonly operations: readonly Operation[] };

export type Operation = { readonly span: Span } & (
  | { readonly type: "field"; readonly name: string; readonly nameSpan: Span }
  | { readonly type: "wildcard" | "descend" }
  | { readonly type: "word"; readonly word: string }
  | { readonly type: "string"; readonly text: string }
  | { readonly type: "constant"; readonly value: bigint | number | boolean }
  | ({ readonly type: "slice" } & Slice)
  | { readonly type: "union"; readonly members: readonly (readonly Operation[])[] }
  | ({ readonly type: "filter" } & Filter)
);

export interface Slice {
  readonly from: number;
  /** `single` is a plain index. */
  readonly to: number | "single" | "end";
  readonly stride: number;
}

export interface Filter {
  readonly left: readonly Operation[];
  /** Absent in a test for existence. */
  readonly comparison?: { readonly operator: string; readonly right: readonly Operation[] };
}

export const LIMITS = { characters: 1 << 20, depth: 100, steps: 200_000, output: 4 << 20 } as const;

export function overLimit(stage: TraceError["stage"], span: Span, name: keyof typeof LIMITS): RunFailure {
  const limit = `${name} (at most ${LIMITS[name]})`;
  return new RunFailure({ stage, span, limit, message: `stopped at the limit on ${limit}` });
}

/** A map key as it must be written after a dot. */
export function escapeKey(key: string): string {
  return key.replace(/[\s.,[\]$@{}]/g, "\\$&");
}
