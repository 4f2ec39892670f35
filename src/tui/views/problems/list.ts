import { formatPath } from "../../../model/field-path.ts";
import type { Impact } from "../../../model/finding.ts";
import { age, counted } from "../../../model/wording.ts";
import { aroundItem, type Excerpt, type Size } from "../../frame.ts";
import { type Problem, selectedIndex, statusOf, UNCHECKED_GROUP } from "../../problem-list.ts";
import { pointer, symbolOf } from "../../status.ts";
import {
  clip,
  type Line,
  lineWidth,
  type Segment,
  selectedRow,
  spaces,
  spread,
  styled,
  wrap,
} from "../../text/line.ts";
import { textWidth } from "../../text/width.ts";
import type { Context } from "../../view.ts";

/** "3 pods down, 52m" */
export function impactText({ pods, objects, since }: Impact, now: number): string {
  const started = Date.parse(since ?? "");
  const harm = pods > 0 ? `${counted(pods, "pod")} down` : objects > 0 ? `blocks ${objects}` : "";
  return [harm, Number.isNaN(started) ? "" : age(now - started)].filter(Boolean).join(", ");
}

function membersFrom(problems: readonly Problem[], first: number): Problem[] {
  let end = first + 1;
  while (end < problems.length && problems[end]?.group === problems[first]?.group) end++;
  return problems.slice(first, end);
}

/** Problems of one object may have one title, and then only the field tells them apart. */
function distinction(problems: readonly Problem[], index: number): Segment {
  const [before, problem, after] = [problems[index - 1], problems[index], problems[index + 1]];
  const isTwin = (other: Problem | undefined): boolean =>
    other?.group === problem?.group && other?.finding.title === problem?.finding.title;
  const field = isTwin(before) || isTwin(after) ? problem?.finding.field : undefined;
  return styled(field && problem ? problem.gate.text(` (${formatPath(field.slice(-1))})`) : "", "dim");
}

/** The longest remark that fits. The object's name matters more than any of them. */
function remarkOn(members: readonly Problem[], worst: Problem, now: number, room: number): Line {
  const { word, style } = statusOf(worst);
  const { severity, impact } = worst.finding;
  const open = members.filter(({ resolved }) => !resolved).length;
  const failing = !worst.resolved && severity === "error";
  const harm = [impactText(impact, now), counted(impact.pods, "pod down", "pods down")];
  const remarks = [
    ...(failing && impact.pods > 0 ? harm : []),
    ...(failing && open > 1 ? [counted(open, "problem")] : []),
    word,
  ];
  const remark = remarks.find(({ length }) => length <= room);
  return remark && worst.group !== UNCHECKED_GROUP ? [styled(remark, style)] : [];
}

/** The namespace gives way first, since the other pane has it too. */
function nameOf({ finding, group }: Problem, { gate }: Context, room: number): Line {
  if (group === UNCHECKED_GROUP) return [styled(group, "bold")];
  const { kind, namespace, name } = finding.resource;
  const lead = styled(`${gate.text(kind)} `);
  const own = styled(gate.text(name), "bold");
  const whole = [lead, styled(namespace ? `${gate.text(namespace)}/` : "", "dim"), own];
  return lineWidth(whole) <= room ? whole : clip([lead, own], room);
}

/** A heading for each object, and a row for each of its problems. A wide list puts a lone problem on its heading. */
export function listExcerpt(context: Context, { width, height }: Size, active: boolean): Excerpt {
  const { problems } = context.problems;
  const oneRow = width >= 70;
  return aroundItem(problems, selectedIndex(context.problems), height, (problem, selected, index) => {
    const marked = (line: Line): Line => [
      pointer(selected),
      ...(selected && active ? selectedRow(line, width - 1) : line),
    ];
    const first = problems[index - 1]?.group !== problem.group;
    const members = first ? membersFrom(problems, index) : [];
    const title = styled(problem.gate.text(problem.finding.title), problem.resolved ? "dim" : "plain");
    const worst = members.find(({ resolved }) => !resolved) ?? problem;
    const { kind, name } = worst.finding.resource;
    const needed = textWidth(`${kind} ${name}`) + (members.length === 1 && oneRow ? lineWidth([title]) + 2 : 0);
    const remark = remarkOn(members, worst, context.now, width - 5 - needed);
    const room = width - 3 - (remark.length > 0 ? lineWidth(remark) + 2 : 0);

    if (members.length === 1 && oneRow) {
      const name = nameOf(problem, context, Math.max(room - lineWidth([title]) - 2, Math.floor(room * 0.6)));
      return [marked(spread([symbolOf(statusOf(problem)), ...name, spaces(2), title], remark, width - 1))];
    }
    const lead = [spaces(2), ...(members.length === 1 ? [] : [symbolOf(statusOf(problem))])];
    const rows = wrap([title, distinction(problems, index)], width - 1, { first: lead, most: oneRow ? 1 : 3 }).map(
      (row, at) => (at === 0 ? marked(row) : [spaces(1), ...marked(row).slice(1)]),
    );
    if (!first) return rows;
    const heading = [
      spaces(1),
      ...spread([symbolOf(statusOf(worst)), ...nameOf(worst, context, room)], remark, width - 1),
    ];
    return [heading, ...rows];
  });
}
