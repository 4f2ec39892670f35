import type { Fix } from "../../model/fix.ts";
import type { Gate } from "../../model/gate.ts";
import { FIX_STATUSES } from "../status.ts";
import { type Line, paragraph, type Style, spaces, styled } from "../text/line.ts";
import type { Copy } from "../view.ts";

const INDENT = { first: [spaces(3)] };

/** What goes to the clipboard. Undefined for advice that is only words. */
export function copyOf(fix: Fix, gate: Gate): Copy | undefined {
  const text = fix.command ?? fix.diff;
  const what = fix.command === undefined ? "the diff (git apply takes it)" : "the command";
  return text === undefined ? undefined : { text, what, fix: gate.text(fix.title) };
}

export function fixHeading(fix: Fix, index: number, gate: Gate, selected = false): Line {
  const { word, style } = FIX_STATUSES[fix.status];
  return [
    styled(`Fix ${index + 1}`, selected ? "selected" : "bold"),
    styled(` (${word})`, style),
    styled(`: ${gate.text(fix.title)}`, "bold"),
  ];
}

function styleOfDiffLine(text: string): Style {
  if (/^(?:--- |\+\+\+ |@@|diff )/.test(text)) return "dim";
  if (text.startsWith("-")) return "error";
  return text.startsWith("+") ? "ok" : "plain";
}

/** The whole command or diff. */
export function fixBody({ command, diff }: Fix, width: number): Line[] {
  if (command !== undefined) return paragraph(command.trimEnd(), "accent", width, INDENT);
  const lines = diff?.trimEnd().split("\n") ?? [];
  return lines.flatMap((text) => paragraph(text, styleOfDiffLine(text), width, { ...INDENT, rest: [spaces(5)] }));
}

/** As much of the command, or of the diff's changed lines, as fits. */
export function fixPreview(fix: Fix, width: number, most: number): Line[] {
  const whole = fixBody(fix, width);
  if (whole.length <= most) return whole;
  if (most < 1) return [];
  if (fix.command !== undefined) return paragraph(fix.command, "accent", width, { ...INDENT, most });
  const changed = (fix.diff ?? "").split("\n").filter((text) => ["error", "ok"].includes(styleOfDiffLine(text)));
  const margin = Math.min(...changed.map((text) => text.slice(1).search(/\S|$/)));
  return changed.slice(0, most).map((text, index) => {
    const cut = index === most - 1 && changed.length > most;
    return [
      spaces(3),
      styled(`${text[0]} ${text.slice(1 + margin).trimEnd()}`, styleOfDiffLine(text)),
      styled(cut ? " …" : "", "dim"),
    ];
  });
}

export function fixCaveat({ caveat }: Fix, gate: Gate, width: number, most?: number): Line[] {
  const first = [spaces(3), styled("! ", "warning")];
  return caveat ? paragraph(gate.text(caveat), "plain", width, { first, most }) : [];
}
