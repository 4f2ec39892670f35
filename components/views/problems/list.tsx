import { Box } from "ink";
import { memo, type ReactNode } from "react";
import stringWidth from "string-width";
import { formatPath } from "../../../src/model/field-path.ts";
import { qualifiedName } from "../../../src/model/resource.ts";
import { headlineOf, type Problem, selectedIndex, statusOf, UNCHECKED_GROUP } from "../../../src/tui/problem-list.ts";
import type { Context, Size } from "../../../src/tui/view.ts";
import { selectAt, shownProblems } from "../../../src/tui/views/problems/problems.ts";
import { isUnready, pagedFor, readinessText } from "../../../src/tui/workloads.ts";
import { ListPane } from "../../shared/list.tsx";
import { inside } from "../../shared/pane.tsx";
import { Mark, Pointer } from "../../shared/status.tsx";
import { Cell, Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";

/** From this width a problem takes one row. */
const ONE_ROW = 70;

/** Problems of one workload may have one title, and then only the field tells them apart. */
function titleOf(problems: readonly Problem[], index: number): string {
  const problem = problems[index];
  if (!problem) return "";
  const { title, field } = problem.finding;
  const isTwin = (other: Problem | undefined): boolean =>
    other?.group === problem.group && other.finding.title === title;
  const hasTwin = field && (isTwin(problems[index - 1]) || isTwin(problems[index + 1]));
  return problem.gate.text(hasTwin ? `${title} (${formatPath(field.slice(-1))})` : headlineOf(problem.finding));
}

function titleRows(title: string, hasSiblings: boolean, width: number): string[] {
  return wrapped(title, width - (hasSiblings ? 5 : 3), 2);
}

interface RowProps {
  readonly problem: Problem;
  readonly title: string;
  /** The problem above is the same workload's. */
  readonly follows: boolean;
  /** The workload has more problems, so each has a mark of its own. */
  readonly hasSiblings: boolean;
  readonly selected: boolean;
  readonly active: boolean;
  readonly width: number;
  /** The width of the longest workload's name and kind, so that short ones leave the titles more room. */
  readonly longest: number;
}

/** The workload first, since that is what someone was paged for. Where room is short its kind gives way, then its namespace. */
const Row = memo(({ problem, title, follows, hasSiblings, selected, active, width, longest }: RowProps) => {
  const { finding, gate, resolved, faded, group } = problem;
  const status = faded ? { ...statusOf(problem), tone: "dim" as const } : statusOf(problem);
  const paged = pagedFor(finding);
  const readiness = !resolved && finding.severity !== "info" && isUnready(paged) ? readinessText(paged) : "";
  const remark = readiness || status.word;
  const others = (finding.impact.workloads?.length ?? 0) - 1;
  const room = width >= ONE_ROW ? Math.min(longest, Math.floor(width * 0.44)) : width - remark.length - 4;
  const names = [qualifiedName(paged), paged.name].map((name) => gate.text(name) + (others > 0 ? ` +${others}` : ""));
  const name = group === UNCHECKED_GROUP ? group : (names.find((each) => stringWidth(each) <= room) ?? names[1] ?? "");
  const kind = group === UNCHECKED_GROUP ? "" : gate.text(paged.kind);
  const tone = selected && active ? "selected" : resolved ? "dim" : undefined;
  const lead = (
    <>
      <Pointer selected={selected} />
      <Mark status={status} />
    </>
  );
  const workload = (
    <Line>
      <Text tone={tone ?? (follows ? "dim" : "bold")}>{name}</Text>
      {stringWidth(`${name} ${kind}`) <= room && <Text tone="dim"> {kind}</Text>}
    </Line>
  );
  if (width >= ONE_ROW) {
    return (
      <Box gap={1}>
        <Box width={room + 3} flexShrink={0}>
          <Cell>{lead}</Cell>
          {workload}
        </Box>
        <Box flexGrow={1}>
          <Line tone={tone}>{title}</Line>
        </Box>
        <Cell tone={status.tone}>{remark}</Cell>
      </Box>
    );
  }
  const titleLead = (
    <>
      <Pointer selected={selected && follows} />
      {"  "}
      {hasSiblings && <Mark status={status} />}
    </>
  );
  return (
    <>
      {!follows && (
        <Box>
          <Cell>{lead}</Cell>
          <Box flexGrow={1} marginRight={1}>
            {workload}
          </Box>
          <Cell tone={status.tone}>{remark}</Cell>
        </Box>
      )}
      <Paragraph rows={titleRows(title, hasSiblings, width)} tone={tone} lead={titleLead} />
    </>
  );
});

export function ProblemRows({ context, size, active }: { context: Context; size: Size; active: boolean }): ReactNode {
  const list = shownProblems(context);
  const { problems } = list;
  const { width } = inside(size);
  const cursor = selectedIndex(list);
  const follows = (index: number): boolean => problems[index - 1]?.group === problems[index]?.group;
  const hasSiblings = (index: number): boolean => follows(index) || follows(index + 1);
  const longest = problems.reduce(
    (most, { group, finding }) => Math.max(most, group.length + ((finding.impact.workloads?.length ?? 0) > 1 ? 4 : 0)),
    0,
  );
  return (
    <ListPane
      size={size}
      title={<Text tone="bold">Problems</Text>}
      corner={<Text tone="dim">{`${cursor + 1} of ${problems.length}`}</Text>}
      items={problems}
      cursor={cursor}
      rowsOf={(_, index) =>
        width >= ONE_ROW
          ? 1
          : titleRows(titleOf(problems, index), hasSiblings(index), width).length + (follows(index) ? 0 : 1)
      }
      onPick={(index) => selectAt(list, index)}
    >
      {(problem, selected, index) => (
        <Row
          problem={problem}
          title={titleOf(problems, index)}
          follows={follows(index)}
          hasSiblings={hasSiblings(index)}
          selected={selected}
          active={active}
          width={width}
          longest={longest}
        />
      )}
    </ListPane>
  );
}
