import { groupBy } from "../model/multimap.ts";
import type { GraphReport, NodeReport } from "./graph-json.ts";
import { STATUS_SYMBOL } from "./style.ts";

/**
 * Inside quotes Mermaid still reads HTML, Markdown, icons (`fa:`), formulas, `%%` and the word `direction`. So only
 * letters, digits and harmless punctuation stay as they are, and the rest become its numeric entities.
 */
const SYNTAX = /[^\p{L}\p{N} .,/=?✓✗·_-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|(?<=direction) |(?<=www)\./gu;

function quoted(...lines: (string | undefined)[]): string {
  const escaped = lines.flatMap((text) =>
    text ? text.replace(/\s+/g, " ").replace(SYNTAX, (character) => `#${character.codePointAt(0)};`) : [],
  );
  return `"${escaped.join("<br>")}"`;
}

/** A flowchart in which an object with keys, or with parts that matter, is a group of them. */
export function graphAsMermaid({ nodes, edges }: GraphReport): string {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const objectOf = (id: string): string => byId.get(id)?.parent ?? id;
  const outer = edges.filter(({ from, to }) => objectOf(from) !== objectOf(to));
  const attached = new Set(outer.flatMap(({ from, to }) => [from, to]));
  const partsOf = groupBy(
    nodes.filter(
      ({ id, kind, status, parent }) =>
        parent === undefined || kind === "key" || status === "broken" || attached.has(id),
    ),
    ({ parent }) => parent,
  );
  const uptakes = new Map(
    nodes.flatMap(({ id, readers = [] }) =>
      readers.flatMap(({ summary, uptake, through }) =>
        through
          .filter((part) => part.uptake === uptake && uptake !== "controller")
          .map((part) => [`${id}\n${part.id}`, summary] as const),
      ),
    ),
  );

  const title = ({ status, label }: NodeReport): string => `${STATUS_SYMBOL[status]} ${label}`;
  const shape = (node: NodeReport): string =>
    `${names.get(node.id)}[${quoted(title(node), node.detail, node.summary)}]`;
  const objectLines = (object: NodeReport): string[] => {
    const name = names.get(object.id);
    const aside = [object.detail, object.summary, ...(object.notes ?? [])].filter(Boolean);
    const parts = partsOf.get(object.id) ?? [];
    if (parts.length === 0) return [`${name}[${quoted(title(object), ...aside)}]`];
    const inside = [...parts.map(shape), ...(aside.length > 0 ? [`${name}notes>${quoted(...aside)}]`] : [])];
    return [`subgraph ${name}[${quoted(title(object))}]`, ...inside.map((line) => `  ${line}`), "end"];
  };
  const edgeLine = ({ from, to, status }: GraphReport["edges"][number]): string => {
    const words = uptakes.get(`${from}\n${to}`);
    return `${names.get(from)} ${status === "broken" ? "-.-x" : "-->"}${words ? `|${quoted(words)}|` : ""} ${names.get(to)}`;
  };
  const lines = [...(partsOf.get(undefined) ?? []).flatMap(objectLines), ...outer.map(edgeLine)];
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join("")}`;
}
