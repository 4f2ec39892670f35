import type { Decision } from "../../languages/gotemplate/set/execution.ts";
import { type Rendering, renderChart, sourceFileOf, type TemplateRun } from "../../languages/helm/render.ts";
import { ValueSource } from "../../languages/helm/value-sources.ts";
import { nodeAt } from "../../languages/helm/value-tree.ts";
import { distinctBy } from "../../model/collections.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { listed } from "../../model/wording.ts";
import { type ChartSource, chartSourceOf } from "../kit/helm/chart-source.ts";
import { type FieldOrigin, type NamedValue, originOf } from "../kit/helm/field-origin.ts";
import { lineLabelOf, lineLink, named, valueLabelOf, valueLink, writtenOf } from "../kit/helm/provenance.ts";
import { proposeEdit, valueEdit } from "../kit/helm/value-edit.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader } from "../world.ts";

/** Each try renders one template. */
const MOST_TRIES = 8;

/** What keeps a chart from giving an object or a key, and the values that decide it. */
interface Omission {
  readonly clause: string;
  readonly links: ReturnType<typeof lineLink>[];
  readonly values: readonly NamedValue[];
}

/** Explains a missing object or key by the `if`, or the subchart's condition, that left it out of the asker's chart. */
export function explainLeftOut(miss: Miss, reader: Reader): MissExplanation | undefined {
  const { need, asker, certain, holder, similar, elsewhere = [] } = miss;
  const source = chartSourceOf(need.writtenIn ?? asker);
  if (!source) return undefined;
  const { rendering, circumstances } = source.release;
  if (!holder && (rendering.missing.length > 0 || rendering.unknown.length > 0))
    return { unknownBecause: "a part of its chart that could not be rendered may give it" };
  if (!holder && circumstances.isFound && elsewhere.length > 0)
    return { unknownBecause: "the namespace of its chart is not known" };
  const omission = skippedBlock(source, miss) ?? switchedOffSubchart(source, miss);
  const reference = originOf(source, need.at.field, need.at.span);
  // `existingSecret: db` both names the object and turns the chart's own off. That is as it should be.
  const isNamedByUser =
    !holder && reference?.values.some(({ leaf }) => leaf.value === need.target.name && !leaf.layer.isDefault);
  if (!omission || !reference || isNamedByUser) return undefined;

  const isThere = (name: string): boolean =>
    found(holder ? undefined : reader.get({ ...need.target, name })) !== undefined;
  const substitute = omission.values.find(({ node, name }) => {
    if (holder || node.type !== "leaf" || typeof node.value !== "string" || node.value === "") return false;
    return isThere(node.value) || /^existing/i.test(String(name.at(-1)));
  });
  const decided = omission.values.length > 0 ? `, going by ${listed(omission.values.map(valueLabelOf), 3)}` : "";
  const explanation = `${omission.clause}${decided}`;
  if (!certain && !substitute) return similar ? undefined : { unknownBecause: explanation.replace(/^The/, "the") };
  return {
    explanation,
    chain: [...omission.values.slice(0, 3).map((value) => valueLink(value)), ...omission.links],
    fixes: [
      ...(substitute ? useValue(reference, substitute) : []),
      ...omission.values.flatMap((value) => turnOver(reference.rendering, value)),
    ],
  };
}

function gives({ objects }: Rendering, { need: { target, key }, holder }: Miss): boolean {
  return objects.some(({ body }) => {
    const hasKey = !holder || ["data", "stringData"].some((field) => at(body, field, key ?? "") !== undefined);
    return body.kind === target.kind && stringAt(body, "metadata", "name") === target.name && hasKey;
  });
}

function skippedBlock({ release }: ChartSource, miss: Miss): Omission | undefined {
  const { target, key = "" } = miss.need;
  const kindLine = new RegExp(`^kind: *["']?${target.kind.replace(/\W/g, "")}["']?\\s*$`, "m");
  const mayGive = (text: string): boolean => (miss.holder ? text.includes(key) : kindLine.test(text));
  if (![...release.rendering.files.values()].some(({ text }) => kindLine.test(text))) return undefined;
  const { traced, request } = release;
  const skippedText = ({ file, block, truth }: Decision): string => {
    const skipped = truth ? block.otherwise : block.body;
    const last = skipped.at(-1);
    return last ? file.template.source.slice(skipped[0]?.start, "blockEnd" in last ? last.blockEnd : last.end) : "";
  };
  const suspects = traced.runs.flatMap((run) =>
    run.trace.decisions
      .filter((decision) => mayGive(skippedText(decision)))
      .map((decision): [TemplateRun, Decision] => [run, decision]),
  );
  const [, decision] =
    suspects
      .filter(([, each], index) => suspects.findIndex(([, other]) => other.block === each.block) === index)
      .slice(0, MOST_TRIES)
      .find(([{ name }, { block }]) =>
        gives(renderChart({ ...request, skipSchema: true }, { only: name, flip: block }), miss),
      ) ?? [];
  const written = decision && writtenOf(traced, { file: decision.file, span: decision.block });
  if (!decision || !written) return undefined;
  const condition = foreign(
    decision.file.template.source.slice(decision.block.pipeline.start, decision.block.pipeline.end).trim(),
  );
  return {
    clause: `The chart leaves it out: \`${decision.block.type} ${condition}\` at ${lineLabelOf(written)} is ${decision.truth}`,
    links: [lineLink(written, { detail: `${decision.block.type} ${condition} is ${decision.truth}` })],
    values: valuesBehind(traced, decision),
  };
}

/** The values that a condition reads, the user's first. */
function valuesBehind({ values }: Rendering, { reads, sources }: Decision): NamedValue[] {
  const read = reads.flatMap(({ path: [top, ...name] }) => {
    const node = top === "Values" ? nodeAt(values, name) : undefined;
    return node && node.type !== "map" ? [{ node, name }] : [];
  });
  const all = [...read, ...sources.flatMap((source) => (source instanceof ValueSource ? [named(source)] : []))];
  const distinct = distinctBy(all, ({ node }) => node);
  return distinct.sort((a, b) => Number(a.node.layer.isDefault ?? false) - Number(b.node.layer.isDefault ?? false));
}

function switchedOffSubchart({ release }: ChartSource, miss: Miss): Omission | undefined {
  if (miss.holder) return undefined;
  const [dependency, node] =
    [...release.rendering.placed.off].slice(0, MOST_TRIES).find(([, { path }]) => {
      const layer = { label: "a trial", assignments: [{ path, value: true }] };
      return gives(release.with({ layer }).rendering, miss);
    }) ?? [];
  if (!dependency || !node) return undefined;
  return {
    clause: `The subchart ${dependency.alias ?? dependency.name} would give it, but is off`,
    links: [],
    values: [{ node, name: node.path }],
  };
}

/** Has the reference prefer the object that the user has named. */
function useValue({ rendering, statement, object }: FieldOrigin, { name }: NamedValue): Proposal[] {
  const file = statement && sourceFileOf(rendering, statement.file);
  if (!file || statement.statement.type !== "action") return [];
  const prefix = rendering.runs.find((run) => run.name === object.document.name)?.prefix ?? [];
  const { commands } = statement.statement.pipeline;
  const quoting = /^s?quote$/.test(file.text.slice(commands.at(-1)?.start, commands.at(-1)?.end)) ? 1 : 0;
  const span = { start: commands[0]?.start ?? 0, end: commands.at(-1 - quoting)?.end ?? 0 };
  const old = file.text.slice(span.start, span.end);
  const top = statement.parent ? "$" : "";
  const text = `${top}.Values.${name.slice(prefix.length).join(".")} | default ${old.includes(" ") ? `(${old})` : old}`;
  return [proposeEdit(`Use ${formatPath(name)} where it is set`, { file, span, text })];
}

function turnOver(rendering: Rendering, value: NamedValue): Proposal[] {
  const { node, name } = value;
  if (node.type !== "leaf" || typeof node.value !== "boolean") return [];
  const edit = valueEdit(rendering, value, { op: "set", path: [], value: !node.value });
  return [proposeEdit(`Set ${formatPath(name)} to ${!node.value}`, edit)];
}
