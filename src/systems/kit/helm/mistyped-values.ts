import type { Decision } from "../../../languages/gotemplate/set/execution.ts";
import { descendants } from "../../../languages/gotemplate/syntax/nodes.ts";
import { withDefaults } from "../../../languages/helm/defaults.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { identityOf, valuesIn } from "../../../languages/helm/value-sources.ts";
import { emptyMap, nodeAt, type ValueLeaf, type ValueNode } from "../../../languages/helm/value-tree.ts";
import { valueRanges } from "../../../languages/yaml/locate.ts";
import { type FieldPath, formatPath, samePath } from "../../../model/field-path.ts";
import type { Fault } from "../../world.ts";
import type { ChartRelease } from "./chart-release.ts";
import { lineLabelOf, lineLink, valueLabelOf, valueLink, writtenOf } from "./provenance.ts";
import { proposeEdit, valueEdit } from "./value-edit.ts";

interface NamedLeaf {
  readonly node: ValueLeaf;
  readonly name: FieldPath;
}

const LOGIC: ReadonlySet<string> = new Set(["and", "or", "not"]);

/** The user's values whose type changes their meaning, with no error from Helm or the API server. */
export function mistypedValues(release: ChartRelease): Fault[] {
  const leaves = release.request.layers.length > 0 ? usersLeaves(release.rendering.values, []) : [];
  return leaves.flatMap((leaf) => quotedFalse(release, leaf) ?? shortenedVersion(release, leaf) ?? []);
}

function usersLeaves(node: ValueNode, name: FieldPath): NamedLeaf[] {
  if (node.type === "leaf") return node.layer.isDefault || node.hidden ? [] : [{ node, name }];
  const entries = node.type === "map" ? [...node.entries] : [...node.items.entries()];
  return entries.flatMap(([step, item]) => usersLeaves(item, [...name, step]));
}

function isPrinted({ objects }: Rendering, node: ValueLeaf): boolean {
  return objects.some(({ document }) =>
    valuesIn(document.text.pieces).some(({ leaf }) => identityOf(leaf) === identityOf(node)),
  );
}

/** `if .Values.x` tests the value itself, and `if eq .Values.x "false"` does not. */
function testsTruthOf({ block, reads }: Decision, name: FieldPath): boolean {
  return (
    reads.some(({ path }) => samePath(path, ["Values", ...name])) &&
    descendants([block.pipeline]).every((each) => each.type !== "identifier" || LOGIC.has(each.name))
  );
}

/** `enabled: "false"` turns a block on. Where the string is also printed, the quotes may be there to get it past the `if`. */
function quotedFalse(release: ChartRelease, value: NamedLeaf): Fault | undefined {
  const { node, name } = value;
  if (typeof node.value !== "string" || node.value.toLowerCase() !== "false") return undefined;
  const fallback = nodeAt(withDefaults(release.rendering.placed, emptyMap(), "keep"), name);
  if (fallback?.type !== "leaf" || typeof fallback.value !== "boolean") return undefined;
  const { traced } = release;
  const decision = traced.runs.flatMap(({ trace }) => trace.decisions).find((each) => testsTruthOf(each, name));
  const condition = decision && writtenOf(traced, { file: decision.file, span: decision.block });
  if (!condition || isPrinted(traced, node)) return undefined;
  const edit = valueEdit(traced, value, { op: "set", path: [], value: false });
  return {
    code: "template-output",
    severity: "warning",
    written: node.layer.locate?.(node.path) ?? condition,
    subject: `quoted ${formatPath(name)}`,
    title: `${formatPath(name)} is a string, which counts as true`,
    message: `The value ${valueLabelOf(value)} is the string "${node.value}". The condition at ${lineLabelOf(condition)} takes every string for true, unless it is empty`,
    chain: [valueLink(value, { status: "broken" }), lineLink(condition, { detail: "the string counts as true" })],
    fixes: [proposeEdit(`Write ${formatPath(name)} as false, without quotes`, edit, true)],
  };
}

/** `tag: 1.10` is the number 1.1. */
function shortenedVersion(release: ChartRelease, value: NamedLeaf): Fault | undefined {
  const { node, name } = value;
  if (typeof node.value !== "number" || !/(?:tag|version)$/i.test(String(name.at(-1)))) return undefined;
  const written = node.layer.locate?.(node.path);
  const [range] = written ? valueRanges(written.document, written.field) : [];
  const text = range && written?.document.file.text.slice(range.start, range.end);
  if (!text || !/^\d+\.\d*0$/.test(text) || !isPrinted(release.traced, node)) return undefined;
  const edit = valueEdit(release.rendering, value, { op: "set", path: [], value: text });
  return {
    code: "template-output",
    severity: "warning",
    written,
    subject: `shortened ${formatPath(name)}`,
    title: `the version ${text} is printed as ${node.value}`,
    message: `The value ${valueLabelOf(value)} is written ${text}, which YAML reads as a number, so the chart prints ${node.value}`,
    chain: [valueLink(value, { status: "broken" })],
    fixes: [proposeEdit(`Write ${formatPath(name)} in quotes`, edit)],
  };
}
