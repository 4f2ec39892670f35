import { only } from "../../model/collections.ts";
import type { Finding } from "../../model/finding.ts";
import { type Fix, NEEDS_JQ } from "../../model/fix.ts";
import type { Gate } from "../../model/gate.ts";
import { cycled, type Scroll, scrollKeys, unscrolled } from "../keys/movement.ts";
import type { Context, Copy, KeyResult, View, ViewType } from "../view.ts";

export interface FixesState {
  /** The findings that these fixes cure. A tried edit may have none. */
  readonly findings: readonly Finding[];
  readonly fixes: readonly Fix[];
  readonly chosen: number;
  readonly scroll: Scroll;
}

/** What goes to the clipboard. Undefined for advice that is only words. */
function copyOf(fix: Fix, gate: Gate): Copy | undefined {
  const text = fix.command ?? fix.diff;
  const what = fix.command === undefined ? "the diff (git apply takes it)" : "the command";
  return text === undefined ? undefined : { text, what, fix: gate.text(fix.title) };
}

export function copied(fix: Fix | undefined, { gate }: Context): KeyResult {
  const copy = fix && copyOf(fix, gate);
  return copy ? { effect: { type: "copy", ...copy } } : { notice: "This fix has no command or diff to copy." };
}

/** A command as a person would type it. A patch is no such thing: its change is shown in its place. */
export function plainCommand({ command, change }: Fix): string | undefined {
  return change?.length || / patch |\bjq\b/.test(command ?? "") ? undefined : command?.trimEnd();
}

/** The caveat, without what only concerns the command. */
export function caveatOfChange({ caveat = "" }: Fix, gate: Gate): string {
  return gate.text(caveat.replace(new RegExp(`${NEEDS_JQ}\\.? ?`), "")).trim();
}

export const fixesView: ViewType<FixesState> = {
  name: "Fix",
  bindings: [
    {
      keys: ["c"],
      help: "Copy this command or diff",
      hint: ({ fixes, chosen }, { gate }) => {
        const fix = fixes[chosen];
        return fix && copyOf(fix, gate) ? ["c", "copy"] : undefined;
      },
      rank: 1,
      run: ({ fixes, chosen }, context) => copied(fixes[chosen], context),
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous fix",
      when: ({ fixes }) => fixes.length > 1,
      hint: () => ["tab", "next fix"],
      run: (state, _, key) => ({
        state: { ...state, chosen: cycled(state.chosen, state.fixes.length, key), scroll: unscrolled() },
      }),
    },
    {
      keys: [..."123456789"],
      label: "1 to 9",
      help: "That fix, of those listed here",
      run: (state, _, key) =>
        state.fixes[Number(key) - 1]
          ? { state: { ...state, chosen: Number(key) - 1, scroll: unscrolled() } }
          : { notice: `There is no fix ${key}.` },
    },
    ...scrollKeys<FixesState>(),
  ],
  subject: ({ findings, chosen }) => {
    const finding = only(findings);
    return { finding, fix: chosen, resource: findings[0]?.object, field: finding?.field };
  },
};

export function openFixes(findings: readonly Finding[], fixes: readonly Fix[], chosen = 0): View {
  return { type: fixesView, state: { findings, fixes, chosen, scroll: unscrolled() } };
}

/** Puts a fix on the screen in full, and then in the clipboard. */
export function showAndCopy(
  findings: readonly Finding[],
  fixes: readonly Fix[],
  chosen: number,
  context: Context,
): KeyResult {
  return { open: openFixes(findings, fixes, chosen), ...copied(fixes[chosen], context) };
}
