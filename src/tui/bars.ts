import { printable } from "../model/gate.ts";
import { counted } from "../model/wording.ts";
import type { SessionState } from "../sources/session-state.ts";
import type { Hint } from "./keys/key-map.ts";
import { NO_DIAGNOSIS } from "./no-diagnosis.ts";
import { isSettled } from "./problem-list.ts";
import type { Screen } from "./screen.ts";
import { clip, type Line, lineWidth, paragraph, type Segment, spaces, spread, styled } from "./text/line.ts";

const PHASES: Record<SessionState["phase"], Segment | undefined> = {
  loading: styled("reading…", "warning"),
  ready: undefined,
  watching: styled("watching", "ok"),
  stale: styled("stale", "warning"),
  failed: styled("failed", "error"),
};

function joined(parts: readonly (Segment | false | undefined)[]): Line {
  return parts.filter((part) => !!part).flatMap((part, index) => (index > 0 ? [styled(" · ", "dim"), part] : [part]));
}

/** What is being read, or why the view is stale. */
function detailOf({ detail = "", diagnosis = NO_DIAGNOSIS }: SessionState): string {
  return diagnosis.gate.text(detail);
}

function counts(session: SessionState): Line {
  if (!session.diagnosis) return [];
  const { errors, warnings, unverified, ignored } = session.diagnosis.summary;
  const settled = isSettled(session);
  const clean = settled ? styled("no problems", "ok") : styled("health unknown", "warning");
  const soFar = session.phase === "loading" ? " so far" : "";
  return joined([
    errors > 0 ? styled(counted(errors, "problem") + soFar, "error") : (warnings === 0 || !settled) && clean,
    warnings > 0 && styled(counted(warnings, "warning"), "warning"),
    unverified > 0 && styled(`${unverified} unchecked`, "accent"),
    ignored > 0 && styled(`${ignored} ignored`, "dim"),
  ]);
}

/** The counts and the phase are never cut. The scope gives way first, then the program's name, then the label. */
function header(session: SessionState, width: number): Line {
  const { namespace, focus } = session.scope;
  const right = [...counts(session), spaces(1)];
  const phase = PHASES[session.phase];
  const room = width - lineWidth(right) - 3 - (phase ? lineWidth([phase]) + 3 : 0);
  const label = styled(printable(session.label), "accent");
  const object = focus && `${focus.kind}/${focus.name}`;
  const narrowed = [namespace, object].filter(Boolean).map((text) => styled(printable(text ?? "")));
  const name = styled("kt doctor  ", "bold");
  const place = joined([label, ...narrowed]);
  const choices = [
    [name, ...joined([label, ...narrowed, narrowed.length === 0 && styled("all namespaces")])],
    [name, ...place],
  ];
  const left = choices.find((line) => lineWidth(line) <= room) ?? clip(place, room);
  return spread([spaces(1), ...left, ...(phase ? [styled(" · ", "dim"), phase] : [])], right, width);
}

/** The rows above and below the view, all but the hint line. */
export function statusBars({ session, notice, size: { width } }: Screen): { above: Line[]; below: Line[] } {
  const above = [header(session, width)];
  const options = { first: [spaces(1)], most: 2 };
  if (session.phase === "stale")
    above.push(
      ...paragraph(
        `! ${session.diagnosis ? "Stale" : "Nothing was read"}: ${detailOf(session)}`,
        "warning",
        width,
        options,
      ),
    );
  if (session.phase === "loading" && session.detail) above.push([styled(` Reading ${detailOf(session)}`, "dim")]);
  return { above, below: notice ? paragraph(notice.text, notice.good ? "ok" : "warning", width, options) : [] };
}

/** As many hints as fit, in order. */
export function hintLine(hints: readonly Hint[], width: number): Line {
  const drawn = ({ keys, words }: Hint): Line => [styled(` ${keys}`, "accent"), styled(` ${words} `)];
  let room = width - lineWidth(hints.filter(({ essential }) => essential).flatMap(drawn));
  return hints.flatMap((hint) => {
    if (!hint.essential) room -= lineWidth(drawn(hint));
    return hint.essential || room >= 0 ? drawn(hint) : [];
  });
}
