import { Traced } from "../../../languages/gotemplate/go/traced.ts";
import type { GoValue } from "../../../languages/gotemplate/go/values.ts";
import { labelOf, preview, valueOfPieces } from "../../../languages/gotemplate/run/preview.ts";
import { type Frame, framesOf, type TemplateFile } from "../../../languages/gotemplate/set/execution.ts";
import type { StepPlace } from "../../../languages/gotemplate/set/set-run.ts";
import { type Rendering, renderChart, sourceFileOf } from "../../../languages/helm/render.ts";
import { identityOf, ValueSource } from "../../../languages/helm/value-sources.ts";
import { nodeAt } from "../../../languages/helm/value-tree.ts";
import { locateWritten } from "../../../languages/yaml/locate.ts";
import { memoized } from "../../../model/collections.ts";
import { formatPath } from "../../../model/field-path.ts";
import type { Setting, StackFrame, Step, StepSource } from "../../../model/trace.ts";
import { known, type Value } from "../../../model/value.ts";
import type { ChartRelease } from "./chart-release.ts";
import { layerLabelOf, writtenOf } from "./provenance.ts";

const recordings: WeakMap<ChartRelease, { readonly name: string; readonly rendering: Rendering }> = new WeakMap();

/** A render that records the steps of one template. Values that end up in a Secret are hidden from their first step. */
export function recordingOf(release: ChartRelease, name: string): Rendering {
  const last = recordings.get(release);
  if (last?.name === name) return last.rendering;
  const secret = new Set(release.valuesInSecrets.map(identityOf));
  const record = { name, details: (rendering: Rendering) => detailsFor(rendering, name) };
  const rendering = renderChart({ ...release.request, skipSchema: true }, { origins: true, secret, record });
  recordings.set(release, { name, rendering });
  return rendering;
}

/** Undefined for the template that is being stepped through. */
export function stepSourceOf(rendering: Rendering, file: TemplateFile, name: string): StepSource | undefined {
  if (file.name === name && !file.pieces) return undefined;
  const secret = file.pieces !== undefined && valueOfPieces(file.pieces).state !== "known";
  const written = sourceFileOf(rendering, file);
  return { label: written?.path ?? "tpl", text: file.template.source, secret, file: written };
}

function detailsFor(rendering: Rendering, name: string): (step: StepPlace) => Partial<Step> {
  const sourceOf = memoized((file: TemplateFile) => stepSourceOf(rendering, file, name));
  const stackOf = memoized((frame: Frame | undefined): StackFrame[] =>
    framesOf(frame).map((call) => {
      const written = writtenOf(rendering, call, call.caller);
      const { file = "", line = 0 } = written ? locateWritten(written) : {};
      return { name: call.name === "gotpl" ? "tpl" : call.name, file, line };
    }),
  );
  const dotOf = memoized((dot: GoValue): Value => {
    const label = labelOf(dot);
    return label === undefined ? preview(dot) : known(label);
  });
  return (step) => {
    const [source, setting] = [sourceOf(step.file), settingOf(rendering, step)];
    const isTop = labelOf(step.value) !== undefined;
    return {
      stack: stackOf(step.frame),
      dot: dotOf(step.dot),
      ...(isTop && { value: dotOf(step.value) }),
      ...(source && { source }),
      ...(setting && { setting }),
    };
  };
}

function settingOf({ values }: Rendering, { value, read }: StepPlace): Setting | undefined {
  const [source, ...more] = value instanceof Traced ? value.sources : [];
  const isCopy =
    source instanceof ValueSource && more.length === 0 && value instanceof Traced && value.value === source.leaf.value;
  const name = isCopy ? source.name : read?.[0] === "Values" && read.length > 1 ? read.slice(1) : undefined;
  const node = name && nodeAt(values, name);
  // The keys of a map may each come from another layer.
  if (!name || node?.type === "map") return undefined;
  return {
    name: formatPath(name).replace(/\["(.*?)"\]/g, (_, key: string) => `.${key.replaceAll(".", "\\.")}`),
    layer: node && layerLabelOf(node),
  };
}
