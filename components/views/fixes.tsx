import { type ReactNode, useMemo } from "react";
import type { ChangeLine, Fix } from "../../src/model/fix.ts";
import type { Gate } from "../../src/model/gate.ts";
import { labelOf } from "../../src/model/resource.ts";
import { endOf } from "../../src/tui/problem-list.ts";
import { type End, FIX_STATUSES, type Tone } from "../../src/tui/status.ts";
import type { Size, ViewProps } from "../../src/tui/view.ts";
import type { FixesState } from "../../src/tui/views/fixes.ts";
import { DiffRow, diffRows } from "../shared/diff.tsx";
import { inside } from "../shared/pane.tsx";
import { ScrollPane } from "../shared/scroll.tsx";
import { Ended } from "../shared/status.tsx";
import { Line, Text, wrapped } from "../shared/text.tsx";

type FixRow = { readonly text: string; readonly tone: Tone } | { readonly change: ChangeLine } | { readonly end: End };

/** "Fix 1 (simulated): Use the key password" */
export function FixHeading({ fix, index, gate }: { fix: Fix; index: number; gate: Gate }): ReactNode {
  const { word, tone } = FIX_STATUSES[fix.status];
  return (
    <>
      <Text tone="bold">Fix {index + 1}</Text>
      <Text tone={tone}> ({word})</Text>
      <Text>: {gate.text(fix.title)}</Text>
    </>
  );
}

function fixRows(fixes: readonly Fix[], chosen: number, gate: Gate, { width, height }: Size): FixRow[] {
  const fix = fixes[chosen];
  if (!fix) return [];
  const say = (text: string, tone: Tone): FixRow[] => wrapped(text, width).map((row) => ({ text: row, tone }));
  const headingOf = ({ status, title }: Fix, index: number): string =>
    `Fix ${index + 1} (${FIX_STATUSES[status].word}): ${gate.text(title)}`;
  const others = fixes.flatMap((other, index) => (index === chosen ? [] : say(headingOf(other, index), "plain")));
  const copied = fix.command ?? fix.diff;
  const caption = fix.command === undefined ? "The diff that c copies, for git apply" : "The command that c copies";
  const heading = [...say(headingOf(fix, chosen), "bold"), ...say(FIX_STATUSES[fix.status].meaning, "dim")];
  const changed = diffRows(fix.change ?? [], width).map((change) => ({ change }));
  const caveat = fix.caveat ? say(`! ${gate.text(fix.caveat)}`, "plain") : [];
  const command = copied === undefined ? [] : [...say(caption, "dim"), ...say(copied.trimEnd(), "accent")];
  // The key that opens this view promises the command, so a long change may not push it out of sight.
  const isInSight = heading.length + changed.length + caveat.length + 5 <= height;
  const blocks = [
    heading,
    ...(isInSight ? [changed, caveat, command] : [caveat, command, changed]),
    others.length > 0 ? [...say("Other ways: press the number", "dim"), ...others] : [],
  ];
  return blocks
    .filter((block) => block.length > 0)
    .flatMap((block, index) => (index > 0 ? [...say("", "plain"), ...block] : block));
}

/** One fix in full: the change that it makes, and the command or diff that makes it. */
export function Fixes({ state, context: { gate, size, problems } }: ViewProps<FixesState>): ReactNode {
  const { findings, fixes, chosen, scroll } = state;
  const { width, height } = inside(size);
  const rows = useMemo(() => fixRows(fixes, chosen, gate, { width, height }), [fixes, chosen, gate, width, height]);
  const ends = findings.map((finding) => endOf(problems, finding));
  const [finding] = findings;
  return (
    <ScrollPane
      size={size}
      title={
        <Text tone="bold">{finding ? gate.text(`Fix for ${labelOf(finding.resource)}`) : "Your edit, as a fix"}</Text>
      }
      corner={fixes.length > 1 && `fix ${chosen + 1} of ${fixes.length}`}
      scroll={scroll}
      rows={ends[0] && ends.every(Boolean) ? [{ end: ends[0] }, ...rows] : rows}
    >
      {(row) => {
        if ("end" in row) return <Ended end={row.end} />;
        return "change" in row ? <DiffRow row={row.change} /> : <Line tone={row.tone}>{row.text || " "}</Line>;
      }}
    </ScrollPane>
  );
}
