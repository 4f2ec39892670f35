import { Box } from "ink";
import { Fragment, memo, type ReactNode } from "react";
import stringWidth from "string-width";
import { choicesOf, choiceText } from "../src/model/focus.ts";
import { counted, listed } from "../src/model/wording.ts";
import type { SessionState } from "../src/sources/session-state.ts";
import { NO_DIAGNOSIS } from "../src/tui/no-diagnosis.ts";
import { isSettled } from "../src/tui/problem-list.ts";
import type { Tone } from "../src/tui/status.ts";
import { Cell, Line, Text, wrapped } from "./shared/text.tsx";

type Fact = readonly [text: string, tone: Tone];

const PHASES: Record<SessionState["phase"], Fact | undefined> = {
  loading: ["reading…", "warning"],
  ready: undefined,
  watching: ["watching", "ok"],
  stale: ["stale", "warning"],
  failed: ["failed", "error"],
};

function countsOf(session: SessionState): Fact[] {
  if (!session.diagnosis) return [];
  const { errors, warnings, unverified, ignored, unchanged, healed = 0 } = session.diagnosis.summary;
  const fresh = unchanged === undefined ? "" : "new ";
  const settled = isSettled(session);
  const soFar = session.phase === "loading" ? " so far" : "";
  const facts: [boolean, ...Fact][] = [
    [errors > 0, counted(errors, `${fresh}problem`) + soFar, "error"],
    [errors === 0 && !settled, "health unknown", "warning"],
    [errors + warnings === 0 && settled, `no ${fresh}problems`, "ok"],
    [warnings > 0, counted(warnings, "warning"), "warning"],
    [healed > 0, `${healed} healed`, "ok"],
    [Boolean(unchanged), `${unchanged} unchanged`, "dim"],
    [unverified > 0, `${unverified} unchecked`, "accent"],
    [ignored > 0, `${ignored} ignored`, "dim"],
  ];
  return facts.filter(([holds]) => holds).map(([, ...fact]) => fact);
}

function Facts({ facts }: { readonly facts: readonly Fact[] }): ReactNode {
  return facts.map(([text, tone], index) => (
    <Fragment key={`${tone} ${text}`}>
      {index > 0 && <Text tone="dim"> · </Text>}
      <Text tone={tone}>{text}</Text>
    </Fragment>
  ));
}

/** The counts and the phase are never cut. The scope gives way first, then the program's name, then the label. */
export const Header = memo(({ session, width }: { readonly session: SessionState; readonly width: number }) => {
  const { namespace } = session.scope;
  const [phase, counts] = [PHASES[session.phase], countsOf(session)];
  const narrowed = [namespace, listed(choicesOf(session.scope).map(choiceText), 2)].flatMap((text): Fact[] =>
    text ? [[text, "plain"]] : [],
  );
  const place: Fact[] = [[session.label, "accent"], ...narrowed];
  const spare = [...place, ...counts, ...(phase ? [phase] : [])].reduce(
    (room, [text]) => room - stringWidth(text) - 3,
    width - "kt doctor  ".length,
  );
  if (narrowed.length === 0 && spare >= " · all namespaces".length) place.push(["all namespaces", "plain"]);
  return (
    <Box paddingX={1} flexShrink={0}>
      {spare >= 0 && <Cell tone="bold">{"kt doctor  "}</Cell>}
      <Line>
        <Facts facts={place} />
      </Line>
      {phase && (
        <Cell>
          <Text tone="dim"> · </Text>
          <Facts facts={[phase]} />
        </Cell>
      )}
      <Box flexGrow={1} minWidth={2} />
      <Cell>
        <Facts facts={counts} />
      </Cell>
    </Box>
  );
});

/** Under the header: what is being read, or why the view is stale. */
export function bannerOf({ phase, detail, diagnosis }: SessionState, width: number): { rows: string[]; tone: Tone } {
  const text = (diagnosis ?? NO_DIAGNOSIS).gate.text(detail ?? "");
  if (phase === "stale")
    return { rows: wrapped(`! ${diagnosis ? "Stale" : "Nothing was read"}: ${text}`, width, 2), tone: "warning" };
  return { rows: phase === "loading" && text ? [`Reading ${text}`] : [], tone: "dim" };
}
