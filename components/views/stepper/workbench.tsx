import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import { formatPath } from "../../../src/model/field-path.ts";
import type { Gate } from "../../../src/model/gate.ts";
import { labelOf } from "../../../src/model/resource.ts";
import type { TemplateField } from "../../../src/model/template-field.ts";
import type { Tone } from "../../../src/tui/status.ts";
import type { Context, Size } from "../../../src/tui/view.ts";
import { scopeAt } from "../../../src/tui/views/stepper/calls.ts";
import { inputRows, rowReadBy } from "../../../src/tui/views/stepper/inputs.ts";
import { outputAfter, type Run } from "../../../src/tui/views/stepper/run.ts";
import { fullValue, gateFor } from "../../../src/tui/views/value.ts";
import { ListPane } from "../../shared/list.tsx";
import { inside, isWide, Pane } from "../../shared/pane.tsx";
import { excerptOf, type Pointed, Source } from "../../shared/source.tsx";
import { Pointer } from "../../shared/status.tsx";
import { Line, Paragraph, Text, wrapped } from "../../shared/text.tsx";

interface SideProps {
  readonly run: Run;
  readonly step: number;
  readonly gate: Gate;
  readonly size: Size;
}

function InputPane({ run, step, gate, size }: SideProps): ReactNode {
  const rows = inputRows(run.template.inputSets[run.inputSet]?.data ?? null, gate);
  const read = rowReadBy(rows, run, step);
  return (
    <ListPane size={size} title="Input" items={rows} cursor={read ?? 0}>
      {({ indent, label, text }, selected) => (
        <Line>
          <Pointer selected={selected && read !== undefined} />
          {" ".repeat(indent)}
          <Text tone="accent">{label}</Text>
          {text}
        </Line>
      )}
    </ListPane>
  );
}

/** The dot, and the open calls with the innermost first. */
function CallsPane({ run, step, gate, size }: SideProps): ReactNode {
  const { width, height } = inside(size);
  const { frames, dot } = scopeAt(run, step, gate);
  const dotRows = dot === undefined ? [] : wrapped(dot, width - 5, Math.max(1, height - frames.length));
  return (
    <Pane size={size} title="Dot and calls" more={{ below: dotRows.length + frames.length > height }}>
      <Paragraph rows={dotRows} tone="accent" lead={<Text tone="dim">. is </Text>} />
      {frames.map(({ name, place }, depth) => (
        <Line key={depth}>
          {name && `${name} `}
          <Text tone="dim">{place.replace(/.*\//, "")}</Text>
        </Line>
      ))}
    </Pane>
  );
}

function OutputPane({ run, step, gate, size }: SideProps): ReactNode {
  const { width, height } = inside(size);
  const output = outputAfter(run, step);
  const text = output ? fullValue(output, gate) : "";
  const tail = text.slice(-4 * width * (height + 1));
  const rows = wrapped(tail, width);
  const whole = run.trace.output !== undefined && step >= run.steps.length - 1;
  return (
    <Pane size={size} title={whole ? "Output" : "Output so far"} more={{ above: rows.length > height }}>
      {output ? <Paragraph rows={rows.slice(-height)} /> : <Line tone="dim">nothing yet</Line>}
    </Pane>
  );
}

/** The object gives way before the field does, and the field loses its start before its end. */
function Title({ template, gate, width }: { template: TemplateField; gate: Gate; width: number }): ReactNode {
  const { resource, field } = template;
  const whole = gate.text(labelOf(resource));
  const paths = field.map((_, cut) => (cut > 0 ? "…" : "") + gate.text(formatPath(field.slice(cut))));
  const fitting = (object: string): string | undefined => paths.find((path) => stringWidth(object + path) + 3 <= width);
  const object = fitting(whole) ? whole : gate.text(resource.name);
  const path = fitting(object) ?? paths.at(-1);
  return (
    <>
      <Text tone="bold">{object}</Text>
      <Text>{path ? ` · ${path}` : ""}</Text>
    </>
  );
}

/** What differs between stepping through a field and editing it. */
interface Props {
  readonly run: Run;
  readonly step: number;
  readonly context: Context;
  readonly source: Pointed;
  /** What the source is, when it is not the field itself. */
  readonly label?: string | undefined;
  readonly corner: { readonly text: string; readonly tone: Tone };
  /** Leaves out the panes at the side. */
  readonly isAlone?: boolean;
  /** The pane under the source. */
  readonly children: (size: Size) => ReactNode;
}

/** The text that a step runs over, with the step marked. */
export function sourceOfStep(run: Run, step: number, { gate, revealed }: Context): Pick<Props, "source" | "label"> {
  const { span = { start: 0, end: 0 }, source, error } = run.steps[step] ?? {};
  const secret = run.template.secret === true || source?.secret === true;
  const text = gateFor(gate, revealed && secret).wholeSource({ ...(source ?? run.template), secret });
  const label = source?.label ?? run.template.file?.path;
  return {
    source: { text, span, tone: error === undefined ? "marked" : "markedError" },
    label: label && gate.text(label),
  };
}

/** The source, a pane under it, and the input and output: beside them where there is room, else below. */
export function Workbench({ run, step, context, source, label, corner, isAlone, children }: Props): ReactNode {
  const { gate, size } = context;
  const { template, inputSet, steps, trace } = run;
  const reads = template.file ? CallsPane : template.inputSets[inputSet]?.data ? InputPane : undefined;
  // A template that fails at once keeps its output pane, so that the layout holds still when an edit mends it.
  const writes = steps.some(({ wrote }) => wrote) || (template.language !== "shell" && (reads || trace.output));
  const sides = size.height < 18 || isAlone ? [] : [...(reads ? [reads] : []), ...(writes ? [OutputPane] : [])];
  const wide = isWide(size);
  const aside =
    sides.length === 0 ? 0 : wide ? Math.floor(size.width * 0.36) : Math.max(5, Math.floor(size.height / 4));
  const main = wide ? { ...size, width: size.width - aside } : { ...size, height: size.height - aside };
  const share = (total: number, index: number): number => Math.floor((total + sides.length - 1 - index) / sides.length);

  const { width } = inside(main);
  const labelRows = label ? 1 : 0;
  const excerpt = excerptOf(source, { width, height: Math.max(2, Math.floor(main.height / 2) - 2 - labelRows) });
  const height = excerpt.rows.length + labelRows + 2;
  return (
    <Box flexDirection={wide ? "row" : "column"}>
      <Box flexDirection="column" flexShrink={0}>
        <Pane
          size={{ ...main, height }}
          title={<Title template={template} gate={gate} width={width - corner.text.length - 3} />}
          corner={<Text tone={corner.tone}>{corner.text}</Text>}
          more={excerpt}
        >
          {label && <Line tone="warning">{label}:</Line>}
          <Source excerpt={excerpt} />
        </Pane>
        {children({ ...main, height: main.height - height })}
      </Box>
      <Box flexDirection={wide ? "column" : "row"} flexShrink={0}>
        {sides.map((Side, index) => (
          <Side
            key={Side.name}
            run={run}
            step={step}
            gate={gate}
            size={
              wide
                ? { width: aside, height: share(size.height, index) }
                : { width: share(size.width, index), height: aside }
            }
          />
        ))}
      </Box>
    </Box>
  );
}
