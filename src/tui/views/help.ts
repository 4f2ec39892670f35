import { type Scroll, scrollKeys, unscrolled } from "../keys/movement.ts";
import type { View, ViewType } from "../view.ts";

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

export function keysLabel({ keys, label }: Described): string {
  return label ?? keys.map((key) => ARROWS[key] ?? key).join(" ");
}

export interface HelpState {
  readonly groups: readonly KeyGroup[];
  readonly scroll: Scroll;
}

export const helpView: ViewType<HelpState> = { name: "Help", bindings: scrollKeys() };

export function openHelp(groups: readonly KeyGroup[]): View {
  return { type: helpView, state: { groups, scroll: unscrolled() } };
}
