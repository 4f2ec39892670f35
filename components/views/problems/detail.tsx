import { Box } from "ink";
import { type ReactNode, useMemo } from "react";
import { formatPath } from "../../../src/model/field-path.ts";
import type { Finding } from "../../../src/model/finding.ts";
import type { Gate } from "../../../src/model/gate.ts";
import { labelOf } from "../../../src/model/resource.ts";
import { age, counted, listed } from "../../../src/model/wording.ts";
import { type FaultyText, faultyText } from "../../../src/reports/source-excerpt.ts";
import { type Problem, statusOf } from "../../../src/tui/problem-list.ts";
import { RESOLVED } from "../../../src/tui/status.ts";
import type { Size } from "../../../src/tui/view.ts";
import { earlierLog, stopsOf } from "../../../src/tui/views/problems/stops.ts";
import { inside, Pane } from "../../shared/pane.tsx";
import { shareRows } from "../../shared/share-rows.ts";
import { type Excerpt, excerptOf, Source } from "../../shared/source.tsx";
import { Mark } from "../../shared/status.tsx";
import { Gap, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";
import { Chain, chainWidthOf, detailRows } from "./chain.tsx";
import { EarlierLog, Evidence, evidenceHeight } from "./evidence.tsx";
import { FixPane, fixHeight } from "./fix-pane.tsx";

/** From this width the evidence stands beside the chain, and below it under. */
const SIDE_BY_SIDE = 130;

interface Props {
  readonly problem: Problem;
  /** Counts the causes, the evidence and the fixes. It is undefined while the list has the keys. */
  readonly cursor: number | undefined;
  readonly now: number;
  readonly size: Size;
}

/** "no replica ready, 52m", or for several workloads "3 pods down, 52m". */
function harmOf({ impact: { pods, outage, objects, since } }: Finding, now: number): string {
  const started = Date.parse(since ?? "");
  const harm = pods > 0 ? `${counted(pods, "pod")} down` : objects > 0 ? `blocks ${counted(objects, "object")}` : "";
  return [outage ?? harm, Number.isNaN(started) ? "" : age(now - started)].filter(Boolean).join(", ");
}

function placeOf({ location, field, resource, affected, impact: { workloads = [] } }: Finding): string {
  const place = [
    location ? `${location.file}:${location.line}:${location.column}` : labelOf(resource),
    field && formatPath(field),
  ];
  const others = new Set([...affected, ...(workloads.length > 1 ? workloads : [])].map(labelOf));
  return place.filter(Boolean).join(" · ") + (others.size > 0 ? `\nAffects ${listed([...others])}` : "");
}

/** A live field's one line gets its name, since a bare word with carets under it says little. */
function namedText(finding: Finding, gate: Gate): FaultyText | undefined {
  const faulty = faultyText(finding, gate);
  const name = finding.field?.at(-1);
  if (!faulty || faulty.firstLine || faulty.text.includes("\n") || typeof name !== "string") return faulty;
  const lead = `${gate.text(name)}: `;
  return {
    text: lead + faulty.text,
    span: { start: faulty.span.start + lead.length, end: faulty.span.end + lead.length },
  };
}

function Heading({ problem }: { readonly problem: Problem }): ReactNode {
  return (
    <>
      <Mark status={statusOf(problem)} />
      <Text tone="bold">{problem.gate.text(problem.finding.title)}</Text>
    </>
  );
}

function EndedDetail({ problem, size }: Props): ReactNode {
  const { symbol, word, tone, meaning } = problem.end ?? RESOLVED;
  const { width, height } = inside(size);
  return (
    <Pane size={size} title={<Heading problem={problem} />} corner={<Text tone={tone}>{word}</Text>}>
      <Paragraph rows={wrapped(`${symbol} ${meaning}`, width)} tone={tone === "ok" ? tone : "warning"} />
      <Gap />
      <Paragraph rows={wrapped(`It was: ${problem.gate.text(problem.finding.message)}`, width, height)} tone="dim" />
    </Pane>
  );
}

/** The message, the chain and the fix always share the room, however small it is. */
function OpenDetail({ problem, cursor, now, size }: Props): ReactNode {
  const { finding, gate } = problem;
  const { fixes } = finding;
  const { message, causes, evidence } = stopsOf(finding, gate);
  const { width, height } = inside(size);
  const faulty = useMemo(() => namedText(finding, gate), [finding, gate]);
  const sourceIn = (rows: number): Excerpt | undefined =>
    faulty && excerptOf({ ...faulty, tone: "markedError" }, { width, height: rows });
  const place = gate.text(placeOf(finding));
  const beside = width >= SIDE_BY_SIDE && evidence.length > 0;
  const chainWidth = beside ? Math.min(chainWidthOf(causes, gate) + 2, Math.floor(width * 0.58)) : width;
  const evidenceWidth = beside ? width - chainWidth - 1 : width;
  const onFix = (cursor ?? -1) - causes.length - evidence.length;
  const fix = { fixes, chosen: Math.max(0, onFix), gate };

  const seen = evidenceHeight(evidence, gate, evidenceWidth);
  const wanted = {
    message: wrapped(message, width, height).length,
    place: wrapped(place, width, 4).length,
    source: sourceIn(4)?.rows.length ?? 0,
    chain: Math.max(causes.length + detailRows(causes, gate, chainWidth).flat().length, beside ? seen : 0),
    evidence: beside ? 0 : seen,
    fix: fixes.length > 0 ? fixHeight(fix, width) + 2 : 0,
    gaps: 3,
  };
  const upTo = (part: keyof typeof wanted, most = Number.POSITIVE_INFINITY) =>
    [part, Math.min(wanted[part], most)] as const;
  const focus =
    onFix >= 0
      ? upTo("fix", height - 4)
      : (cursor ?? 0) >= causes.length
        ? upTo("evidence", 4)
        : upTo("chain", height - 8);
  const rows = shareRows(height, [
    upTo("message", 2),
    upTo("chain", 1),
    upTo("fix", 5),
    ...(cursor === undefined ? [] : [focus]),
    upTo("chain", 3),
    upTo("message", 4),
    upTo("evidence", 1),
    upTo("place", 1),
    upTo("source", 2),
    upTo("fix", 7),
    upTo("chain", causes.length),
    upTo("message"),
    upTo("evidence"),
    upTo("fix", 11),
    upTo("source"),
    upTo("gaps"),
    upTo("place"),
    upTo("chain"),
    upTo("fix"),
  ]);
  // A line is no use without its carets.
  if (rows.source === 1) [rows.source, rows.chain] = [0, rows.chain + 1];
  const source = rows.source > 0 ? sourceIn(rows.source) : undefined;
  // The fix stands right under what it mends, and takes the rows that are left.
  const needed = Object.values({ ...rows, fix: 2 }).reduce((sum, part) => sum + part);
  const log = fixes.length === 0 && size.height - needed > 3 ? earlierLog(finding, gate) : [];
  const below = { ...size, height: rows.fix + log.length > 0 ? Math.max(rows.fix, size.height - needed) : 0 };
  const { word, tone } = statusOf(problem);
  const facts = [width >= 90 && finding.code, harmOf(finding, now)].filter(Boolean);
  const isCut =
    rows.message < wanted.message ||
    rows.chain < causes.length ||
    rows.evidence < Math.min(wanted.evidence, evidence.length);
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Pane
        size={{ ...size, height: size.height - below.height }}
        title={<Heading problem={problem} />}
        corner={
          <Text tone="dim">
            <Text tone={tone}>{word}</Text>
            {width > 56 ? facts.map((fact) => ` · ${fact}`).join("") : ""}
          </Text>
        }
        more={{ below: isCut }}
      >
        <Paragraph rows={wrapped(message, width, rows.message)} />
        {rows.gaps > 2 && <Gap />}
        {rows.place === 1 ? (
          <Line tone="dim" wrap="truncate-middle">
            {place.split("\n", 1)}
          </Line>
        ) : (
          <Paragraph rows={wrapped(place, width, rows.place)} tone="dim" />
        )}
        {source && <Source excerpt={source} />}
        {rows.gaps > 0 && <Gap />}
        <Box flexDirection={beside ? "row" : "column"} gap={beside || rows.gaps > 1 ? 1 : 0}>
          <Box flexDirection="column" width={chainWidth}>
            <Chain links={causes} gate={gate} size={{ width: chainWidth, height: rows.chain }} cursor={cursor} />
          </Box>
          <Box flexDirection="column" width={evidenceWidth}>
            <Evidence
              links={evidence}
              gate={gate}
              size={{ width: evidenceWidth, height: beside ? rows.chain : rows.evidence }}
              first={causes.length}
              cursor={cursor}
            />
          </Box>
        </Box>
      </Pane>
      <FixPane {...fix} size={below} selected={onFix >= 0} />
      {log.length > 0 && <EarlierLog lines={log} size={below} />}
    </Box>
  );
}

export function Detail(props: Props): ReactNode {
  return props.problem.resolved ? <EndedDetail {...props} /> : <OpenDetail {...props} />;
}
