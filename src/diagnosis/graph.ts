import { contentsOf, fieldOfKey, holdsKeys } from "../model/contents.ts";
import type { Finding } from "../model/finding.ts";
import {
  type Direction,
  type Edge,
  type Graph,
  keyLink,
  type Link,
  type LinkExtras,
  type LinkStatus,
  objectLink,
} from "../model/graph.ts";
import { EVENT, isKind } from "../model/kinds.ts";
import { keyOf, labelOf, type Resource, targetOf } from "../model/resource.ts";
import type { Holder } from "../systems/world.ts";
import type { Analysis } from "./analysis.ts";
import { emptyOnBug } from "./catch-bugs.ts";
import type { Description, ResolvedNeed } from "./description.ts";

const SEVERITY_OF_STATUS = { ok: 0, unknown: 1, effect: 2, broken: 3 } as const;
const EXPECTED: LinkExtras = { detail: "will be written" };
const IN_DOUBT: LinkExtras = { status: "unknown", detail: "may not be written: its producer has a problem" };

class GraphBuilder implements Graph {
  readonly nodes: Map<string, Link> = new Map();
  /** From a node's id to its neighbours' ids, each with the status of the edge. */
  private readonly adjacent: Record<Direction, Map<string, Map<string, LinkStatus>>> = {
    upstream: new Map(),
    downstream: new Map(),
  };

  edges(id: string, direction: Direction): Edge[] {
    return [...(this.adjacent[direction].get(id) ?? [])].flatMap(([other, status]) => {
      const [from, to] = (direction === "upstream" ? [other, id] : [id, other]).map((end) => this.nodes.get(end));
      return from && to ? { from, to, status } : [];
    });
  }

  /** A node keeps its worst status, and the object that it was first seen with. */
  add(link: Link): void {
    const old = this.nodes.get(link.id);
    if (!old) this.nodes.set(link.id, link);
    else if (SEVERITY_OF_STATUS[link.status] > SEVERITY_OF_STATUS[old.status]) {
      this.nodes.set(link.id, {
        ...link,
        ...(old.resource && old.resource !== link.resource ? { resource: old.resource, field: old.field } : {}),
      });
    }
  }

  /** An edge has the status that its source has on this path, so one reader's fault does not mark another's edge. */
  connect(path: readonly Link[]): void {
    for (const [index, link] of path.entries()) {
      this.add(link);
      const previous = path[index - 1];
      if (!previous || previous.id === link.id) continue;
      this.join("downstream", previous.id, link.id, previous.status);
      this.join("upstream", link.id, previous.id, previous.status);
    }
  }

  private join(direction: Direction, id: string, other: string, status: LinkStatus): void {
    const neighbours = this.adjacent[direction].get(id) ?? new Map<string, LinkStatus>();
    if (SEVERITY_OF_STATUS[status] >= SEVERITY_OF_STATUS[neighbours.get(other) ?? "ok"]) neighbours.set(other, status);
    this.adjacent[direction].set(id, neighbours);
  }
}

export function buildGraph(analysis: Analysis, findings: readonly Finding[]): Graph {
  const graph = new GraphBuilder();
  const descriptions = [...analysis.descriptions.values()].flatMap((description) => description ?? []);
  const needed = new Set(descriptions.flatMap(({ edges }) => edges.map(({ need }) => keyOf(need.target))));
  const failing = new Set(findings.filter(({ severity }) => severity === "error").map(({ object }) => object?.id));
  for (const object of analysis.store.all()) {
    if (isKind(object, EVENT)) continue;
    addObject(graph, object);
    addProducts(graph, object, analysis, needed, failing.has(object.id) ? IN_DOUBT : EXPECTED);
  }
  for (const description of descriptions) addDescription(graph, description);
  for (const { chain, severity, object, title, causedBy } of findings) {
    if (severity === "info") continue;
    const isNew = chain.map(({ id }) => !graph.nodes.has(id));
    for (const [index, link] of chain.entries()) {
      const previous = chain[index - 1];
      if (previous && (isNew[index] || isNew[index - 1])) graph.connect([previous, link]);
      else graph.add(link);
    }
    if (object) graph.add(objectLink(object, { status: causedBy.length === 0 ? "broken" : "effect", detail: title }));
  }
  // A finding tells one object's chain. The others that it speaks for are just as broken.
  const affected = new Set(findings.flatMap((finding) => finding.affected.map(labelOf)));
  for (const { fault, describer, wait } of descriptions.flatMap(({ claims }) => claims)) {
    if (wait || !affected.has(labelOf(describer))) continue;
    for (const link of fault.chain ?? []) if (graph.nodes.has(link.id)) graph.add(link);
  }
  return graph;
}

function addObject(graph: GraphBuilder, object: Resource): void {
  const link = objectLink(object);
  graph.connect(object.yieldedBy ? [objectLink(object.yieldedBy), link] : [link]);
  if (holdsKeys(object)) {
    for (const key of contentsOf(object).keys.keys())
      graph.connect([link, keyLink(object, key, { resource: object, field: fieldOfKey(object, key) })]);
  }
}

/** What an object writes. `unwritten` marks those of them that do not exist. */
function addProducts(
  graph: GraphBuilder,
  object: Resource,
  analysis: Analysis,
  needed: ReadonlySet<string>,
  unwritten: LinkExtras,
): void {
  for (const {
    provision: { kind, namespace, name, mode },
  } of analysis.provisions.of(object.id)) {
    if (typeof name !== "string" || typeof namespace === "symbol") continue;
    const target = targetOf(kind, namespace, name);
    const holder = emptyOnBug(() => [analysis.readerFor(object).holder(target)])[0];
    if (holder?.state !== "present" || !holder.value.producers.includes(object)) continue;
    const { stored, open, keys } = holder.value;
    // A chart lists every Secret that it might generate, and makes only some of them.
    if (!stored && mode === "once" && open && !needed.has(keyOf(target))) continue;
    const written = stored ? objectLink(stored) : objectLink(target, unwritten);
    graph.connect([objectLink(object), written]);
    if (!stored) for (const key of keys.keys()) graph.connect([written, keyLink(target, key, unwritten)]);
  }
}

function addDescription(graph: GraphBuilder, { object, edges, drawings }: Description): void {
  const wholes: [holder: Holder, user: Link][] = [];
  for (const edge of edges) {
    const via = emptyOnBug(() => edge.need.via?.() ?? []);
    const { holder } = edge.resolution;
    if (holder && edge.need.key === undefined) wholes.push([holder, via[0] ?? objectLink(object)]);
    graph.connect([...neededLinks(edge), ...via, objectLink(object)]);
    const target = objectLink(edge.resolution.object ?? edge.need.target);
    for (const producer of holder?.producers ?? []) graph.connect([objectLink(producer), target]);
  }
  for (const path of drawings.flatMap((draw) => emptyOnBug(draw))) graph.connect(path);
  for (const [holder, user] of wholes) addEveryKey(graph, holder, user);
}

/** Whoever takes a Secret or ConfigMap and names none of its keys, as `envFrom` does, depends on them all. */
function addEveryKey(graph: GraphBuilder, { target, keys }: Holder, user: Link): void {
  if (graph.edges(user.id, "upstream").some(({ from }) => from.kind === "key" && from.parent === keyOf(target))) return;
  for (const key of keys.keys()) graph.connect([objectLink(target), keyLink(target, key), user]);
}

function neededLinks({ need: { target, key, optional }, resolution: { state, object, holder } }: ResolvedNeed): Link[] {
  const absent = optional
    ? ({ status: "unknown", detail: "optional, and absent" } as const)
    : ({ status: "broken", detail: "does not exist" } as const);
  const extras =
    state === "present" ? {} : state === "absent" ? absent : ({ status: "unknown", detail: "not checked" } as const);
  if (!object && !holder) return [objectLink(target, extras)];
  return key === undefined
    ? [objectLink(object ?? target)]
    : [objectLink(object ?? target), keyLink(target, key, extras)];
}
