import { formatPath } from "../../../model/field-path.ts";
import type { Finding } from "../../../model/finding.ts";
import type { Gate } from "../../../model/gate.ts";
import { labelOf } from "../../../model/resource.ts";
import { listed } from "../../../model/wording.ts";
import { aroundItem, type Excerpt, type Size } from "../../frame.ts";
import type { Problem } from "../../problem-list.ts";
import { LINK_STATUSES, linkText, pointer, symbolOf } from "../../status.ts";
import { type Line, paragraph, spaces, styled, wrap } from "../../text/line.ts";
import { fixBody, fixCaveat, fixHeading, fixPreview } from "../fix-lines.ts";

const LOG_LINES = 6;

function indent(lines: readonly Line[]): Line[] {
  return lines.map((line) => [spaces(1), ...line]);
}

function placeLines({ location, field, resource, affected }: Finding, gate: Gate, width: number, most = 3): Line[] {
  const file = location && `${location.file}:${location.line}:${location.column}`;
  const place = [file ?? (field && labelOf(resource)), field && formatPath(field)].filter(Boolean).join(" · ");
  const others = affected.length > 0 ? `Also in ${listed(affected.map(labelOf))}` : "";
  return [place, others].flatMap((text) => (text ? paragraph(gate.text(text), "dim", width, { most }) : []));
}

/** The chain is a staircase, which gets steeper to leave room for its words. */
function linkLines(
  { chain }: Finding,
  index: number,
  gate: Gate,
  width: number,
  selected: boolean,
  most?: number,
): Line[] {
  const link = chain[index];
  if (!link) return [];
  const deepest = Math.floor(width / 4);
  const tread = 2 * chain.length <= deepest ? "└─" : "└";
  const connector = index === 0 ? "" : " ".repeat(Math.min(deepest, tread.length * (index - 1))) + tread;
  const rail = `${" ".repeat(connector.length)}${index === chain.length - 1 ? " " : "│"} `;
  return wrap(linkText(link, gate, selected), width + 1, {
    first: [pointer(selected), styled(connector, "dim"), symbolOf(LINK_STATUSES[link.status])],
    rest: [spaces(1), styled(rail, "dim")],
    most,
  });
}

function fixLines({ fixes }: Finding, index: number, gate: Gate, width: number, selected: boolean): Line[] {
  const fix = fixes[index];
  if (!fix) return [];
  const heading = wrap(fixHeading(fix, index, gate, selected), width + 1, {
    first: [pointer(selected)],
    rest: [spaces(4)],
  });
  return [[], ...heading, ...indent([...fixBody(fix, width), ...fixCaveat(fix, gate, width)])];
}

/** With no fix to show, the end of the log is the best lead. */
function logLines({ fixes, panels, chain }: Finding, gate: Gate): Line[] {
  const log = panels.find((panel) => panel.type === "log");
  if (fixes.some(({ status }) => status !== "advice") || !log?.text.trim() || chain.some(({ kind }) => kind === "log"))
    return [];
  const lines = gate.foreign(log.text).trimEnd().split("\n").slice(-LOG_LINES);
  return [
    [],
    ...indent([[styled(gate.text(log.title), "bold")], ...lines.map((line) => [styled(`  ${line}`, "dim")])]),
  ];
}

/** The message, and then one item for each link and each fix. */
function wholeItems({ finding, gate }: Problem, width: number, cursor: number | undefined): Line[][] {
  const head = [...paragraph(gate.text(finding.message), "plain", width), ...placeLines(finding, gate, width)];
  return [
    [...indent(head), ...(finding.chain.length > 0 ? [[]] : [])],
    ...finding.chain.map((_, index) => linkLines(finding, index, gate, width, index === cursor)),
    ...finding.fixes.map((_, index) => fixLines(finding, index, gate, width, finding.chain.length + index === cursor)),
    logLines(finding, gate),
  ];
}

/** The chain in a few rows: the first broken link, the links next to it, and the symptom. */
function shortChain({ finding, gate }: Problem, width: number, height: number): Line[] {
  const { chain } = finding;
  const fault = Math.max(
    0,
    chain.findIndex(({ status }) => status === "broken"),
  );
  const rows = chain.map((_, index) => linkLines(finding, index, gate, width, false, 1));
  if (chain.length <= height) {
    let spare = height - chain.length;
    for (const index of new Set([fault, ...chain.keys()])) {
      rows[index] = linkLines(finding, index, gate, width, false, 1 + spare);
      spare -= (rows[index]?.length ?? 1) - 1;
    }
    return rows.flat();
  }
  if (height < 3) return rows.slice(fault, fault + height).flat();
  const from = Math.max(0, Math.min(fault - (height > 3 ? 1 : 0), fault + 1, chain.length - height + 1));
  const start = fault < height - 2 ? 0 : from;
  const gap = [spaces(1), styled(`⋮ ${chain.length - height + 1} more links: → shows them`, "dim")];
  if (start + height - 1 >= chain.length) return [gap, ...rows.slice(1 - height).flat()];
  return [...rows.slice(start, start + height - 2).flat(), gap, ...(rows.at(-1) ?? [])];
}

/** The cause, its chain and the first fix always share the pane, however small it is. */
function digest(problem: Problem, { width, height }: Size): Line[] {
  const { finding, gate } = problem;
  const [fix, ...otherFixes] = finding.fixes;
  const message = paragraph(gate.text(finding.message), "plain", width, { most: Math.max(2, Math.floor(height / 3)) });
  const heading = fix ? wrap(fixHeading(fix, 0, gate), width, { rest: [spaces(3)], most: 2 }) : [];
  const others = otherFixes.slice(0, 2).map((other, index) => fixHeading(other, index + 1, gate));
  let spare = height - message.length - heading.length - others.length;
  const take = (lines: readonly Line[]): readonly Line[] => {
    const taken = lines.slice(0, Math.max(0, spare));
    spare -= taken.length;
    return taken;
  };

  const least = fix ? fixPreview(fix, width, fix.command === undefined ? 2 : 1).length : 0;
  const links = Math.max(0, Math.min(finding.chain.length, spare - least));
  spare -= links + least;
  const caveat = take(fix ? fixCaveat(fix, gate, width, Math.min(2, Math.max(1, spare))) : []);
  const [gapAbove, gapBelow] = [take(links > 0 ? [[]] : []), take(fix ? [[]] : [])];
  const chain = shortChain(problem, width, links + Math.max(0, Math.floor(spare * 0.6)));
  spare -= chain.length - links;
  const place = take(placeLines(finding, gate, width, 1).slice(0, 1));
  const body = fix ? fixPreview(fix, width, least + Math.max(0, spare)) : [];
  spare -= body.length - least;
  const below = indent([...gapBelow, ...heading, ...body, ...caveat, ...others]);
  return [...indent([...message, ...place, ...gapAbove]), ...chain, ...below, ...take(logLines(finding, gate))];
}

/** `cursor` counts the links and then the fixes; it is undefined while the list has the keys. */
export function detailExcerpt(problem: Problem, cursor: number | undefined, room: Size): Excerpt {
  const width = room.width - 1;
  if (problem.resolved) {
    const was = paragraph(`It was: ${problem.gate.text(problem.finding.message)}`, "dim", width);
    const now = problem.vanished
      ? paragraph(
          "Its object is no longer read: it was deleted or renamed, or its file does not parse.",
          "warning",
          width,
        )
      : [[styled("✓ Resolved: the latest reading no longer shows this problem.", "ok")]];
    return { lines: indent([...now, [], ...was]) };
  }
  const items = wholeItems(problem, width, cursor);
  if (cursor !== undefined) return aroundItem(items, cursor + 1, room.height, (lines) => lines);
  const lines = items.flat();
  return lines.length <= room.height ? { lines } : { lines: digest(problem, { ...room, width }), moreBelow: true };
}

/** All of it, for a pane that scrolls. */
export function detailLines(problem: Problem, width: number): Line[] {
  return wholeItems(problem, width - 1, undefined).flat();
}
