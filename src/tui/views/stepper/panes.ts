import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Gate } from "../../../model/gate.ts";
import { labelOf } from "../../../model/resource.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { beside, inside, isWide, type Pane, pane, type Row, type Size, scrolled } from "../../frame.ts";
import { clip, type Line, lineWidth, styled } from "../../text/line.ts";
import { valueLines } from "../value.ts";
import { inputExcerpt } from "./inputs.ts";
import { outputAfter, overlaps, type Run } from "./run.ts";
import { type Pointed, sourceExcerpt } from "./source-lines.ts";

/** What differs between stepping through a field and editing it. */
interface Workbench {
  readonly run: Run;
  readonly step: number;
  readonly source: Pointed;
  readonly corner: Line;
  /** The pane under the source. */
  middle(room: Size): Pane;
}

/** The object gives way before the field does, and the field loses its start before its end. */
function titleOf({ resource, field }: TemplateField, gate: Gate, width: number): Line {
  const object = styled(gate.text(labelOf(resource)), "bold");
  let path = gate.text(formatPath(field));
  for (let cut = 1; cut < field.length && lineWidth([object, styled(path)]) + 3 > width; cut++)
    path = `…${gate.text(formatPath(field.slice(cut)))}`;
  return [...clip([object], Math.max(16, width - path.length - 3)), styled(` · ${path}`)];
}

function pathReadBy({ steps, trace }: Run, step: number): FieldPath {
  const { span, error } = steps[step] ?? {};
  if (error !== undefined && trace.error?.missing) return trace.error.missing.path;
  return (span && trace.reads?.find((read) => overlaps(read.span, span))?.path) ?? [];
}

function inputPane({ run, step }: Workbench, gate: Gate, size: Size): Row[] {
  const data = run.template.inputSets[run.inputSet]?.data ?? null;
  const excerpt = inputExcerpt(data, pathReadBy(run, step), gate, inside(size).height);
  return pane(size, { title: [styled("Input")], ...excerpt });
}

function outputPane({ run, step }: Workbench, gate: Gate, size: Size): Row[] {
  const { width, height } = inside(size);
  const output = outputAfter(run, step);
  const lines = output ? valueLines(output, gate, width) : [[styled("nothing yet", "dim")]];
  const whole = run.trace.output !== undefined && step >= run.steps.length - 1;
  return pane(size, { title: [styled(whole ? "Output" : "Output so far")], ...scrolled(lines, lines.length, height) });
}

/** The source takes what it needs, up to half of the room. */
function mainPanes(bench: Workbench, gate: Gate, size: Size): Row[] {
  const { width } = inside(size);
  const label = bench.source.label ? [[styled(`${bench.source.label}:`, "warning")]] : [];
  const excerpt = sourceExcerpt(bench.source, width, Math.max(2, Math.floor(size.height / 2) - 2 - label.length));
  const lines = [...label, ...excerpt.lines];
  const title = titleOf(bench.run.template, gate, width - lineWidth(bench.corner) - 3);
  const source = pane({ ...size, height: lines.length + 2 }, { title, corner: bench.corner, ...excerpt, lines });
  const rest = { ...size, height: size.height - source.length };
  return [...source, ...pane(rest, bench.middle(inside(rest)))];
}

export function drawWorkbench(bench: Workbench, gate: Gate, size: Size): Row[] {
  const { template, inputSet, steps, trace } = bench.run;
  const reads = Boolean(template.inputSets[inputSet]?.data);
  // A template that fails at once keeps its output pane, so that the layout holds still when an edit mends it.
  const writes = steps.some(({ wrote }) => wrote) || (template.language !== "shell" && (reads || trace.output));
  const sides = [...(reads ? [inputPane] : []), ...(writes ? [outputPane] : [])];
  if (sides.length === 0 || size.height < 18) return mainPanes(bench, gate, size);
  const share = (total: number, index: number): number => Math.floor((total + sides.length - 1 - index) / sides.length);
  if (isWide(size)) {
    const width = Math.floor(size.width * 0.36);
    const column = sides.flatMap((side, index) => side(bench, gate, { width, height: share(size.height, index) }));
    return beside(mainPanes(bench, gate, { ...size, width: size.width - width }), column);
  }
  const height = Math.max(5, Math.floor(size.height / 4));
  const strip = sides
    .map((side, index) => side(bench, gate, { width: share(size.width, index), height }))
    .reduce(beside);
  return [...mainPanes(bench, gate, { ...size, height: size.height - height }), ...strip];
}
