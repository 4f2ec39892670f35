// Some controllers read a key as a YAML document, and then evaluate each string in it as a template of its own.
import { sourceOffset, treeOf } from "../../../languages/yaml/navigate.ts";
import type { ScalarNode, YamlNode } from "../../../languages/yaml/nodes.ts";
import { parseYaml } from "../../../languages/yaml/parse.ts";
import { keyOfPair } from "../../../languages/yaml/values.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import { conceal } from "../../../model/marks.ts";
import type { InputSet } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";
import { joinValues, known, unknown } from "../../../model/value.ts";
import { type Engine, movedTrace } from "./engine.ts";

interface Leaf {
  readonly path: FieldPath;
  readonly node: ScalarNode;
}

/** The engine, run on each string of the document that `isTemplate` accepts. Spans count in the whole document. */
export function inYaml(engine: Engine, isTemplate: (path: FieldPath) => boolean = () => true): Engine {
  return (site, reader) => {
    const evaluation = engine(site, reader);
    if (!evaluation) return undefined;
    const inputSets = evaluation.inputSets.map((inputs) => ({
      ...inputs,
      run(text: string, record: boolean): Trace {
        const root = treeOf(text);
        if (!root) return notYaml(text, site.secret);
        const leaves = leavesOf(root, []).filter(({ path, node }) => node.value.includes("{{") && isTemplate(path));
        return runLeaves(leaves, inputs, record);
      },
    }));
    return { ...evaluation, inputSets };
  };
}

function leavesOf(node: YamlNode, path: FieldPath): Leaf[] {
  if (node.type === "scalar") return [{ path, node }];
  if (node.type === "list") return node.items.flatMap((item, index) => leavesOf(item, [...path, index]));
  return node.type === "map" ? node.pairs.flatMap((pair) => leavesOf(pair.value, [...path, keyOfPair(pair)])) : [];
}

function runLeaves(leaves: readonly Leaf[], inputs: InputSet, record: boolean): Trace {
  const traces = leaves.map(({ node }) =>
    movedTrace(inputs.run(node.value, record), ({ start, end }) => ({
      start: sourceOffset(node, start, "start"),
      end: sourceOffset(node, end, "end"),
    })),
  );
  const failing = traces.findIndex(({ error }) => error);
  const steps = (failing < 0 ? traces : traces.slice(0, failing + 1)).flatMap((trace) => trace.steps);
  const error = traces[failing]?.error;
  if (error) return { steps, error };
  const lines = leaves.flatMap(({ path }, index) => [
    known(`${formatPath(path)}: `),
    traces[index]?.output ?? unknown("it is not rendered"),
    known("\n"),
  ]);
  return { steps, output: joinValues(lines) };
}

function notYaml(text: string, secret: boolean): Trace {
  const parsed = parseYaml(text);
  if ("value" in parsed || parsed.error.limit) return { steps: [], output: unknown("it is not read as YAML") };
  const { message, span, line } = parsed.error;
  const explanation = `It is read as YAML first, and that breaks at line ${line}. A value that starts with {{ needs quotes.`;
  return { steps: [], error: { stage: "parse", message: secret ? conceal(message) : message, span, explanation } };
}
