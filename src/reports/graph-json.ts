import { getOrAdd } from "../model/collections.ts";
import type { Gate } from "../model/gate.ts";
import { type Graph, type Link, type LinkKind, type LinkStatus, objectIdOf } from "../model/graph.ts";
import { neighbourhoodOf } from "../model/graph-neighbourhood.ts";
import {
  type KeyReader,
  keyNameOf,
  type Older,
  olderPhrase,
  type Readership,
  rotationNotes,
  UPTAKES,
  type Uptake,
  useOf,
  useSummary,
} from "../model/graph-readers.ts";
import { type ResourceName, splitKey } from "../model/resource.ts";
import { reportResource } from "./json.ts";

export interface NodeReport {
  readonly id: string;
  readonly label: string;
  readonly status: LinkStatus;
  readonly resource?: ResourceName | undefined;
  readonly kind: LinkKind;
  readonly parent?: string | undefined;
  readonly detail?: string | undefined;
  /** On a key, and on a Secret or ConfigMap whose keys are not known. */
  readonly readers?: readonly ReaderReport[] | undefined;
  readonly summary?: string | undefined;
  readonly lastWritten?: string | undefined;
  /** On a Secret or ConfigMap: why it may have more readers. */
  readonly unread?: readonly string[] | undefined;
  readonly notes?: readonly string[] | undefined;
}

export interface ReaderReport {
  readonly id: string;
  readonly uptake: Uptake;
  readonly older: Older;
  readonly olderPods: readonly string[];
  readonly summary: string;
  /** The variables, files and fields that take the value in. */
  readonly through: readonly {
    readonly id: string;
    readonly label: string;
    readonly uptake: Uptake;
    readonly why: string;
  }[];
}

/** What `kt graph` prints as JSON. Its text and Mermaid are made from this, so the three agree. */
export interface GraphReport {
  readonly schemaVersion: 1;
  readonly nodes: readonly NodeReport[];
  readonly edges: readonly { readonly from: string; readonly to: string; readonly status: LinkStatus }[];
}

/** The nodes around the centres, with every reader of the keys among them. Centres that are keys leave out their siblings. */
function nodesAround(graph: Graph, centres: readonly Link[]): Link[] {
  const chosen = new Set(centres.map(({ id }) => id));
  const narrowed = new Set(centres.flatMap(({ kind, parent }) => (kind === "key" ? [parent] : [])));
  const objects = new Set(neighbourhoodOf(graph, () => centres).objects);
  for (const id of [...objects].filter((each) => !narrowed.has(each)))
    for (const { reader } of graph.readership(id)?.readings ?? []) objects.add(objectIdOf(reader));
  return [...objects].flatMap((id) => [
    ...[graph.nodes.get(id) ?? []].flat(),
    ...graph.parts(id).filter((part) => !narrowed.has(id) || chosen.has(part.id)),
  ]);
}

/** A Secret or ConfigMap that is missing, or is yet to be written, has a name all the same. */
function unstoredHolder(graph: Graph, { id, parent }: Link): ResourceName | undefined {
  return parent === undefined && graph.readership(id) ? { apiVersion: "v1", ...splitKey(id) } : undefined;
}

/** Ids are made of gated text, like labels. Two that hiding has made alike are numbered. */
function gatedIds(gate: Gate): (link: Link) => string {
  const ids = new Map<string, string>();
  const counts = new Map<string, number>();
  return ({ id, parent, kind, label }) =>
    getOrAdd(ids, id, () => {
      const name = gate.text(parent === undefined || kind === "pod" ? id : `${parent}#${label}`);
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      return count === 1 ? name : `${name} (${count})`;
    });
}

export function graphReport(graph: Graph, centres: readonly Link[], gate: Gate): GraphReport {
  const links = nodesAround(graph, centres);
  const idOf = gatedIds(gate);
  const shown = new Set(links.map(({ id }) => id));

  const readerReport = (reader: KeyReader): ReaderReport => ({
    id: idOf(reader.reader),
    uptake: reader.uptake,
    older: reader.older,
    olderPods: reader.olderPods.map((pod) => gate.text(pod)),
    summary: [UPTAKES[reader.uptake], olderPhrase(reader) ?? []].flat().join("; "),
    through: reader.readings.map(({ through: [part = reader.reader], uptake, why }) => ({
      id: idOf(part),
      label: gate.text(part.label),
      uptake,
      why,
    })),
  });
  const useReport = (readership: Readership, key: string | undefined): Partial<NodeReport> => {
    const use = useOf(readership, key);
    const lastWritten = use.lastWrite && gate.foreign(use.lastWrite.time);
    return { readers: use.readers.map(readerReport), summary: gate.text(useSummary(readership, use)), lastWritten };
  };
  const answers = (link: Link): Partial<NodeReport> => {
    const readership =
      link.kind === "key" || link.parent === undefined ? graph.readership(objectIdOf(link)) : undefined;
    if (!readership) return {};
    if (link.kind === "key") return useReport(readership, keyNameOf(link));
    const keys = graph.parts(link.id).filter(({ kind, id }) => kind === "key" && shown.has(id));
    const uses = keys.map((key) => useOf(readership, keyNameOf(key)));
    const takesUnknownKeys = keys.length === 0 || readership.readings.some(({ key }) => key === undefined);
    return {
      ...(takesUnknownKeys && useReport(readership, undefined)),
      unread: readership.unread.map((reason) => gate.text(reason)),
      notes: rotationNotes(readership, uses).map((note) => gate.text(note)),
    };
  };
  const nodeReport = (link: Link): NodeReport => {
    const { label, status, kind, parent, detail, resource } = link;
    const object = resource?.key === link.id ? resource : unstoredHolder(graph, link);
    return {
      id: idOf(link),
      label: gate.text(label),
      status,
      resource: object && reportResource(object, gate),
      kind,
      parent: parent && gate.text(parent),
      detail: detail && gate.text(detail),
      ...answers(link),
    };
  };
  return {
    schemaVersion: 1,
    nodes: links.map(nodeReport),
    edges: links
      .flatMap(({ id }) => graph.edges(id, "downstream"))
      .filter(({ to }) => shown.has(to.id))
      .map(({ from, to, status }) => ({ from: idOf(from), to: idOf(to), status })),
  };
}
