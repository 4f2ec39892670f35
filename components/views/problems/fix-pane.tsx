import type { ReactNode } from "react";
import type { Fix } from "../../../src/model/fix.ts";
import type { Gate } from "../../../src/model/gate.ts";
import { FIX_STATUSES } from "../../../src/tui/status.ts";
import type { Size } from "../../../src/tui/view.ts";
import { caveatOfChange, plainCommand } from "../../../src/tui/views/fixes.ts";
import { Diff, diffRows } from "../../shared/diff.tsx";
import { Clickable } from "../../shared/mouse.tsx";
import { inside, Pane } from "../../shared/pane.tsx";
import { shareRows } from "../../shared/share-rows.ts";
import { Gap, Paragraph, Text, wrapped } from "../../shared/text.tsx";
import { FixHeading } from "../fixes.tsx";

const MOST_ROWS = 60;
const MOST_OTHERS = 3;

interface Shown {
  readonly fixes: readonly Fix[];
  readonly chosen: number;
  readonly gate: Gate;
}

/** How many rows each part would like. */
function wantedRows(
  { fixes, chosen, gate }: Shown,
  width: number,
): Record<"title" | "body" | "caveat" | "others", number> {
  const fix = fixes[chosen];
  const rowsOf = (text: string | undefined, room: number): number => (text ? wrapped(text, room, MOST_ROWS).length : 0);
  return {
    title: rowsOf(fix && gate.text(fix.title), width),
    body: diffRows(fix?.change ?? [], width, MOST_ROWS).length + rowsOf(fix && plainCommand(fix), width),
    caveat: rowsOf(fix && caveatOfChange(fix, gate), width - 2),
    others: Math.min(MOST_OTHERS, Math.max(0, fixes.length - 1)),
  };
}

export function fixHeight(shown: Shown, width: number): number {
  return Object.values(wantedRows(shown, width)).reduce((sum, rows) => sum + rows);
}

/** A fix as the change that it makes. Its command is one key away. */
export function FixPane({ size, selected, ...shown }: Shown & { size: Size; selected: boolean }): ReactNode {
  const { fixes, chosen, gate } = shown;
  const fix = fixes[chosen];
  if (!fix) return null;
  const { width, height } = inside(size);
  const wanted = wantedRows(shown, width);
  const rows = shareRows(height, [
    ["title", 1],
    ["body", Math.min(wanted.body, 2)],
    ["title", Math.min(wanted.title, 2)],
    ["caveat", Math.min(wanted.caveat, 1)],
    ["body", Math.min(wanted.body, 8)],
    ["others", wanted.others],
    ["caveat", wanted.caveat],
    ["title", wanted.title],
    ["body", wanted.body],
  ]);
  const { word, tone } = FIX_STATUSES[fix.status];
  const command = plainCommand(fix);
  const copies = fix.command !== undefined ? "command" : fix.diff !== undefined && "diff";
  const others = [...fixes.entries()].filter(([index]) => index !== chosen).slice(0, rows.others);
  const isRoomy = height > fixHeight(shown, width) + others.length;
  return (
    <Clickable flexShrink={0} onClick={() => ({ key: String(chosen + 1) })}>
      <Pane
        size={size}
        title={
          <Text>
            <Text tone={selected ? "selected" : "bold"}>
              {selected ? "▸" : ""}Fix{fixes.length > 1 ? ` ${chosen + 1} of ${fixes.length}` : ""}
            </Text>{" "}
            · <Text tone={tone}>{word}</Text>
          </Text>
        }
        corner={copies && width > 56 && <Text tone="dim">{`c copies the ${copies} · ${chosen + 1} shows it`}</Text>}
        more={{ below: fixHeight(shown, width) > height }}
      >
        <Paragraph rows={wrapped(gate.text(fix.title), width, rows.title)} tone="bold" />
        <Diff rows={diffRows(fix.change ?? [], width, rows.body)} />
        {command && <Paragraph rows={wrapped(command, width, rows.body)} tone="accent" />}
        <Paragraph
          rows={wrapped(caveatOfChange(fix, gate), width - 2, rows.caveat)}
          lead={<Text tone="warning">! </Text>}
        />
        {isRoomy && <Gap />}
        {others.map(([index, other]) => (
          <Clickable key={index} onClick={() => ({ key: String(index + 1) })}>
            <Text wrap={isRoomy ? "wrap" : "truncate"}>
              <FixHeading fix={other} index={index} gate={gate} />
            </Text>
          </Clickable>
        ))}
      </Pane>
    </Clickable>
  );
}
