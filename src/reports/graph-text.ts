import { postOrder } from "../model/collections.ts";
import { groupBy } from "../model/multimap.ts";
import { listed } from "../model/wording.ts";
import type { GraphReport, NodeReport, ReaderReport } from "./graph-json.ts";
import { painter, STATUS_SYMBOL, type Tone } from "./style.ts";

const TONE: Record<NodeReport["status"], Tone> = { ok: "green", broken: "red", effect: "yellow", unknown: "cyan" };

/**
 * A paragraph for each object: what flows into it, what is wrong with it, its pods, and the readers of its keys.
 * `only` is the id of the one object to print.
 */
export function graphAsText({ nodes, edges }: GraphReport, colour: boolean, only?: string): string {
  const paint = painter(colour);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const partsOf = groupBy(nodes, ({ parent }) => parent);
  const objectOf = (node: NodeReport): NodeReport => byId.get(node.parent ?? node.id) ?? node;
  const inflows = groupBy(
    edges.flatMap((edge) => {
      const [from, to] = [byId.get(edge.from), byId.get(edge.to)];
      return from && to && objectOf(from) !== objectOf(to) ? { from, to, status: edge.status } : [];
    }),
    ({ to }) => objectOf(to),
  );
  const line = (depth: number, ...words: (string | undefined)[]): string =>
    "  ".repeat(depth) +
    words
      .filter(Boolean)
      .join("  ")
      .replace(/\s*\n\s*/g, " ");
  const marked = (status: NodeReport["status"], text: string): string =>
    `${paint(TONE[status], STATUS_SYMBOL[status])} ${text}`;
  const named = ({ status, label }: NodeReport): string => marked(status, label);

  const readerLines = ({ id, summary, through, olderPods }: ReaderReport, depth: number): string[] => [
    line(depth, `→ ${byId.get(id)?.label ?? id}`, paint("bold", summary)),
    ...new Set(through.map((part) => line(depth + 2, part.id === id ? part.why : `${part.label}: ${part.why}`))),
    ...(olderPods.length > 0 ? [line(depth + 2, `started before the last write: ${listed(olderPods, 3)}`)] : []),
  ];
  const useLines = (node: NodeReport, depth: number): string[] =>
    (node.readers ?? []).flatMap((reader) => readerLines(reader, depth));

  const lastWrite = ({ lastWritten }: NodeReport): string | undefined =>
    lastWritten && paint("dim", `last written ${lastWritten}`);
  const paragraph = (object: NodeReport): string[] => {
    const parts = partsOf.get(object.id) ?? [];
    const own = inflows.get(object) ?? [];
    const pods = groupBy(
      parts.filter(({ kind }) => kind === "pod"),
      ({ status, detail }) => `${status} ${detail}`,
    );
    const faults = parts.filter(
      ({ kind, status, detail }) =>
        kind !== "key" && kind !== "pod" && (status === "broken" || (status !== "ok" && detail)),
    );
    return [
      line(0, paint("bold", named(object)), object.detail, object.summary),
      ...new Set(
        own.map(({ from, to, status }) => {
          const source = from.parent === undefined ? from.label : `${from.label} of ${objectOf(from).label}`;
          return line(1, marked(status, `${to === object ? "" : `${to.label} `}← ${source}`));
        }),
      ),
      ...new Set(faults.map((part) => line(1, named(part), part.detail))),
      ...[...pods.values()].flatMap(([first, ...others]) =>
        first
          ? line(1, others.length > 0 ? marked(first.status, `${others.length + 1} pods`) : named(first), first.detail)
          : [],
      ),
      ...useLines(object, 1),
      ...parts
        .filter(({ kind }) => kind === "key")
        .flatMap((key) => [line(1, named(key), key.detail, key.summary, lastWrite(key)), ...useLines(key, 2)]),
      ...(object.notes ?? []).map((note) => line(1, note)),
    ];
  };
  const sourcesOf = (object: NodeReport): NodeReport[] => (inflows.get(object) ?? []).map(({ from }) => objectOf(from));
  return postOrder(partsOf.get(undefined) ?? [], sourcesOf)
    .filter(({ id }) => (only ?? id) === id)
    .map((object) => `${paragraph(object).join("\n")}\n`)
    .join("\n");
}
