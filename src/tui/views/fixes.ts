import type { Finding } from "../../model/finding.ts";
import type { Fix } from "../../model/fix.ts";
import { labelOf } from "../../model/resource.ts";
import { inside, pane, type Row, scrolled } from "../frame.ts";
import { cycled } from "../keys/movement.ts";
import { endOf } from "../problem-list.ts";
import { endLine, FIX_STATUSES } from "../status.ts";
import { type Line, paragraph, spaces, styled, wrap } from "../text/line.ts";
import type { Context, KeyResult, View, ViewType } from "../view.ts";
import { copyOf, fixBody, fixCaveat, fixHeading } from "./fix-lines.ts";
import { scrollKeys } from "./text.ts";

interface FixesState {
  /** The findings that these fixes cure. A tried edit may have none. */
  readonly findings: readonly Finding[];
  readonly fixes: readonly Fix[];
  readonly chosen: number;
  readonly scroll: number;
}

function linesOf({ findings, fixes, chosen }: FixesState, { gate, size, problems }: Context): Line[] {
  const { width } = inside(size);
  const fix = fixes[chosen];
  if (!fix) return [];
  const ends = findings.map((finding) => endOf(problems, finding));
  const others = fixes.flatMap((other, index) =>
    index === chosen ? [] : wrap(fixHeading(other, index, gate), width, { rest: [spaces(3)] }),
  );
  const blocks = [
    ends[0] && ends.every(Boolean) ? [endLine(ends[0])] : [],
    [
      ...wrap(fixHeading(fix, chosen, gate), width, { rest: [spaces(3)] }),
      ...paragraph(FIX_STATUSES[fix.status].meaning, "dim", width, { first: [spaces(3)] }),
    ],
    fixBody(fix, width),
    fixCaveat(fix, gate, width),
    others.length > 0 ? [[styled("Other ways: press the number", "dim")], ...others] : [],
  ];
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? [[], ...block] : block));
}

function copied(fix: Fix | undefined, { gate }: Context): KeyResult {
  const copy = fix && copyOf(fix, gate);
  return copy ? { effect: { type: "copy", ...copy } } : { notice: "This fix has no command or diff to copy." };
}

export const fixesView: ViewType<FixesState> = {
  name: "Fix",
  bindings: [
    {
      keys: ["c", "enter"],
      help: "Copy this command or diff",
      hint: ({ fixes, chosen }, { gate }) => {
        const fix = fixes[chosen];
        return fix && copyOf(fix, gate) ? ["c", "copy"] : undefined;
      },
      run: ({ fixes, chosen }, context) => copied(fixes[chosen], context),
    },
    {
      keys: ["tab", "shift-tab"],
      help: "The next or the previous fix",
      when: ({ fixes }) => fixes.length > 1,
      hint: () => ["tab", "next fix"],
      run: (state, _, key) => ({
        state: { ...state, chosen: cycled(state.chosen, state.fixes.length, key), scroll: 0 },
      }),
    },
    {
      keys: [..."123456789"],
      label: "1 to 9",
      help: "That fix, of those listed here",
      run: (state, _, key) =>
        state.fixes[Number(key) - 1]
          ? { state: { ...state, chosen: Number(key) - 1, scroll: 0 } }
          : { notice: `There is no fix ${key}.` },
    },
    ...scrollKeys(linesOf),
  ],
  subject: ({ findings, chosen }) => {
    const finding = findings.length === 1 ? findings[0] : undefined;
    return { finding, fix: chosen, resource: findings[0]?.object, field: finding?.field };
  },
  draw(state, context): Row[] {
    const [finding] = state.findings;
    const about = finding ? context.gate.text(`Fix for ${labelOf(finding.resource)}`) : "Your edit, as a fix";
    return pane(context.size, {
      title: [styled(about, "bold")],
      corner: state.fixes.length > 1 ? [styled(`fix ${state.chosen + 1} of ${state.fixes.length}`)] : [],
      ...scrolled(linesOf(state, context), state.scroll, inside(context.size).height),
    });
  },
};

export function openFixes(findings: readonly Finding[], fixes: readonly Fix[], chosen = 0): View {
  return { type: fixesView, state: { findings, fixes, chosen, scroll: 0 } };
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
