import { FIX_STATUSES, GONE, LINK_STATUSES, RESOLVED, SEVERITIES, type Status, symbolOf } from "../status.ts";
import { type Line, pad, paragraph, styled } from "../text/line.ts";
import type { View } from "../view.ts";
import { openText } from "./text.ts";

interface Described {
  readonly keys: readonly string[];
  readonly label?: string;
  readonly help: string;
}

export interface KeyGroup {
  readonly name: string;
  readonly bindings: readonly Described[];
}

const ARROWS: Record<string, string> = { up: "↑", down: "↓", left: "←", right: "→", pageup: "pgup", pagedown: "pgdn" };
const KEY_COLUMN = 25;

export function keysLabel({ keys, label }: Described): string {
  return label ?? keys.map((key) => ARROWS[key] ?? key).join(" ");
}

function legend(name: string, statuses: readonly Status[]): Line {
  return [
    ...pad([styled(` ${name}`)], KEY_COLUMN),
    ...statuses.flatMap((status) => [symbolOf(status), styled(`${status.word}  `)]),
  ];
}

export function openHelp(groups: readonly KeyGroup[]): View {
  const { type, state } = openText("Help", (width) => {
    const entry = (keys: string, help: string): Line[] =>
      paragraph(help, "plain", width, { first: pad([styled(` ${keys}`, "accent")], KEY_COLUMN) });
    const sections = groups.map(({ name, bindings }) => [
      [styled(name, "bold")],
      ...bindings.flatMap((binding) => entry(keysLabel(binding), binding.help)),
      [],
    ]);
    const symbols = [
      [styled("Symbols and words", "bold")],
      legend("problems", [...Object.values(SEVERITIES), RESOLVED, GONE]),
      legend("links", Object.values(LINK_STATUSES)),
      ...Object.values(FIX_STATUSES).flatMap(({ word, meaning }) => entry(word, meaning)),
      [],
    ];
    return sections.toSpliced(2, 0, symbols).flat();
  });
  // With a type of its own it opens above another long text, and not in its place.
  const close = { keys: ["?"], help: "Close the help", run: () => ({ close: true }) };
  return { type: { ...type, name: "Help", bindings: [...type.bindings, close] }, state };
}
