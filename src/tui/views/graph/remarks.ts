import { type Graph, type Link, objectIdOf } from "../../../model/graph.ts";
import { outerEdges } from "../../../model/graph-neighbourhood.ts";
import {
  type KeyReader,
  keyNameOf,
  olderPhrase,
  rotationNotes,
  UPTAKES,
  useOf,
  useSummary,
} from "../../../model/graph-readers.ts";
import { counted, listed } from "../../../model/wording.ts";
import type { Tone } from "../../status.ts";

// What the graph says of a node beyond its status. All of it is marked text.

export interface Remark {
  readonly text: string;
  readonly tone: Tone;
}

const keysOf = (graph: Graph, id: string): Link[] => graph.parts(id).filter(({ kind }) => kind === "key");
const isBehind = ({ olderPods }: KeyReader): boolean => olderPods.length > 0;

/** A few words beside a key: how many read it. */
export function readerCount(graph: Graph, key: Link): Remark | undefined {
  const readership = graph.readership(objectIdOf(key));
  if (!readership) return undefined;
  const { readers } = useOf(readership, keyNameOf(key));
  const isWhole = readership.unread.length === 0;
  if (readers.length === 0) return { text: isWhole ? "no reader" : "readers not read", tone: "dim" };
  const count = `${readers.length}${isWhole ? "" : "+"} ${readers.length === 1 && isWhole ? "reader" : "readers"}`;
  const { length: behind } = readers.filter(isBehind);
  return behind > 0 ? { text: `${count}, ${behind} older`, tone: "warning" } : { text: count, tone: "dim" };
}

/** A few words beside each variable or file that takes in the centre's keys: how a change reaches it. By its id. */
export function uptakesOf(graph: Graph, centre: Link | undefined): Map<string, Remark> {
  const readership = centre && graph.readership(objectIdOf(centre));
  const remarks = new Map<string, Remark>();
  if (!centre || !readership) return remarks;
  for (const key of keysOf(graph, objectIdOf(centre))) {
    for (const reader of useOf(readership, keyNameOf(key)).readers) {
      const olderValue = reader.older === "yes" ? "older value" : "older value?";
      for (const { through, uptake, heldSince = [] } of reader.readings) {
        const [part] = through;
        const older = isBehind(reader) && heldSince.length > 0 ? olderValue : undefined;
        if (part && uptake !== "controller" && !remarks.has(part.id))
          remarks.set(part.id, { text: older ?? UPTAKES[uptake], tone: older ? "warning" : "dim" });
      }
    }
  }
  return remarks;
}

function readerLine(reader: KeyReader): Remark {
  const { through: [part] = [], why = "" } = reader.readings[0] ?? {};
  const words = [UPTAKES[reader.uptake], olderPhrase(reader) ?? []].flat().join(", ");
  return {
    text: `${reader.reader.label}: ${words} (${part ? `${part.label}: ` : ""}${why})`,
    tone: isBehind(reader) ? "warning" : "plain",
  };
}

export const plain = (text: string): Remark => ({ text, tone: "plain" });
const warning = (text: string): Remark => ({ text, tone: "warning" });
const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** Sentences for the pane under the graph, the most telling first. */
export function aboutNode(graph: Graph, link: Link): Remark[] {
  const id = objectIdOf(link);
  const readership = graph.readership(id);
  if (readership && link.kind === "key") {
    const use = useOf(readership, keyNameOf(link));
    const notes = rotationNotes(readership, [use]);
    return [
      { text: sentence(useSummary(readership, use)), tone: "bold" },
      ...notes.slice(0, readership.unread.length).map(warning),
      ...use.readers.map(readerLine),
      ...notes.slice(readership.unread.length).map(plain),
    ];
  }
  if (readership) {
    const names = keysOf(graph, id).map(keyNameOf);
    const uses = names.map((name) => useOf(readership, name));
    const keysWhere = (what: string, test: (readers: readonly KeyReader[]) => boolean): string[] => {
      const chosen = names.filter((_, index) => test(uses[index]?.readers ?? []));
      return chosen.length > 0 ? [`${what}: ${listed(chosen, 6)}.`] : [];
    };
    const { unread, within, readings } = readership;
    const isUnused = (readers: readonly KeyReader[]): boolean =>
      unread.length === 0 && readings.length > 0 && readers.length === 0;
    const notes = rotationNotes(readership, uses);
    return [
      { text: sentence(useSummary(readership, useOf(readership, undefined))), tone: "bold" },
      ...notes.slice(0, unread.length).map(warning),
      ...keysWhere("Changed after some readers started", (readers) => readers.some(isBehind)).map(warning),
      ...keysWhere(`Nothing ${within ? `${within} ` : ""}reads`, isUnused).map(plain),
      ...notes.slice(unread.length).map(plain),
    ];
  }
  const sources = graph.edges(link.id, "upstream").flatMap(({ from }) => (from.kind === "key" ? from : []));
  return link.parent !== undefined && sources.length > 0
    ? sources.flatMap((key) => aboutSource(graph, key, link))
    : [plain(reach(graph, id))];
}

function aboutSource(graph: Graph, key: Link, part: Link): Remark[] {
  const holder = objectIdOf(key);
  const readership = graph.readership(holder);
  if (!readership) return [];
  const use = useOf(readership, keyNameOf(key));
  const own = use.readers.find(({ reader }) => reader.id === objectIdOf(part));
  const reading = own?.readings.find(({ through }) => through[0]?.id === part.id);
  const older = own && reading?.heldSince?.length ? olderPhrase(own) : undefined;
  return [
    plain(`From ${key.label} of ${graph.nodes.get(holder)?.label}. ${sentence(useSummary(readership, use))}`),
    ...(older ? [warning(sentence(older))] : []),
    ...(reading ? [plain(sentence(`${UPTAKES[reading.uptake]}: ${reading.why}`))] : []),
  ];
}

function reach(graph: Graph, id: string): string {
  const needs = new Set(outerEdges(graph, id, "upstream").map(({ from }) => objectIdOf(from))).size;
  const feeds = new Set(outerEdges(graph, id, "downstream").map(({ to }) => objectIdOf(to))).size;
  const clauses = [
    ...(needs > 0 ? [`needs ${counted(needs, "object")}`] : []),
    ...(feeds > 0 ? [`feeds ${counted(feeds, "object")}`] : []),
  ];
  return clauses.length > 0 ? `It ${clauses.join(" and ")}.` : "No reference leads to it or from it.";
}
