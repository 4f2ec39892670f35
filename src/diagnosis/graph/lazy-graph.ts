import { getOrAdd, once } from "../../model/collections.ts";
import { holdsKeys } from "../../model/contents.ts";
import { type FieldPath, startsWithPath } from "../../model/field-path.ts";
import {
  type Direction,
  type Edge,
  type Graph,
  holderIdOf,
  isFaulty,
  type Link,
  objectIdOf,
  objectLink,
} from "../../model/graph.ts";
import type { Readership } from "../../model/graph-readers.ts";
import { implicitContents } from "../../model/implicit-objects.ts";
import { EVENT, isKind, isWorkload, type Kind } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { append, groupBy } from "../../model/multimap.ts";
import { keyOf, ownerOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import type { Holder } from "../../systems/world.ts";
import type { Analysis } from "../analysis.ts";
import { emptyOnBug } from "../catch-bugs.ts";
import { type Description, emptyDescription, type ResolvedNeed } from "../description.ts";
import { ownersOf } from "../findings/problems.ts";
import { workloadOf } from "../scope.ts";
import { EdgeStore } from "./edge-store.ts";
import { mentionsIn } from "./mentions.ts";
import { searchOf } from "./other-readers.ts";
import { objectPaths, type Path, productPaths, readingsOf, supplies } from "./paths.ts";
import type { Step, Verdicts } from "./verdicts.ts";

/** The cluster's own records of other objects, which would stand beside each of them. */
const RECORDS: readonly Kind[] = [
  EVENT,
  { group: "", kind: "Endpoints" },
  { group: "discovery.k8s.io", kind: "EndpointSlice" },
];
const isRecord = (object: Resource): boolean => RECORDS.some((kind) => isKind(object, kind));

/**
 * The graph, drawn one object at a time as questions reach it. At the start it only notes which objects each piece
 * of drawing would touch. Opening an object runs those pieces, after which all of its parts and edges are known.
 */
export class LazyGraph implements Graph {
  private readonly drawn: EdgeStore = new EdgeStore();
  private readonly pending: Map<string, (() => void)[]> = new Map();
  private readonly opened: Set<string> = new Set();
  /** The Secrets and ConfigMaps that something needs or writes, whether or not they exist. */
  private readonly holders: Map<string, Target> = new Map();
  /** By namespace, the objects that can say how they read any Secret or ConfigMap there. */
  private readonly readers: Map<string | undefined, Description[]> = new Map();
  /** By the holder's id, then the reader's. */
  private readonly readings: Map<string, Map<string, Readership["readings"]>> = new Map();
  private readonly readerships: Map<string, Readership> = new Map();
  private readonly unsearched: Map<string | undefined, Resource[]> = new Map();
  private readonly searches: Map<string | undefined, Pick<Readership, "unread" | "within">> = new Map();

  readonly nodes: Graph["nodes"] = {
    get: (id) => {
      this.open(holderIdOf(id));
      return this.judged(id);
    },
    has: (id) => this.nodes.get(id) !== undefined,
    values: () => this.everyNode(),
  };

  constructor(
    private readonly analysis: Analysis,
    private readonly verdicts: Verdicts,
  ) {
    for (const description of analysis.descriptions.values())
      if (description && !isRecord(description.object)) this.noteDescription(description);
    for (const object of analysis.store.all()) {
      this.noteProducts(object);
      if (!holdsKeys(object) && !isRecord(object)) append(this.unsearched, object.namespace, object);
    }
    for (const link of verdicts.links.values()) this.later([objectIdOf(link), link.id], () => this.drawn.addBare(link));
  }

  edges(id: string, direction: Direction): Edge[] {
    const near = this.nodes.get(id);
    return [...this.drawn.neighbours(id, direction)].flatMap(([other, drawn]) => {
      const far = this.judged(other);
      if (!near || !far) return [];
      const [from, to] = direction === "upstream" ? [far, near] : [near, far];
      return { from, to, status: drawn === "ok" && isFaulty(from) && isFaulty(to) ? "effect" : drawn };
    });
  }

  parts(id: string): Link[] {
    this.open(id);
    return (this.drawn.partIds.get(id) ?? []).flatMap((part) => this.judged(part) ?? []);
  }

  objects(): string[] {
    const { store } = this.analysis;
    const ids = new Set([...this.verdicts.faulty, ...this.pending.keys()].filter((id) => id === holderIdOf(id)));
    for (const object of store.all()) {
      const isOwned = workloadOf(object, store) !== object || this.verdicts.links.get(object.key)?.parent !== undefined;
      if (isOwned) ids.delete(object.key);
      else if (!isRecord(object)) ids.add(object.key);
    }
    return [...ids];
  }

  hasFault(id: string): boolean {
    return this.verdicts.faulty.has(id);
  }

  incident(id?: string): string[] {
    const { incidents } = this.verdicts;
    return id === undefined ? [...incidents.keys()] : [...new Set(incidents.get(id)?.flatMap((ids) => [...ids]))];
  }

  readership(id: string): Readership | undefined {
    this.open(id);
    const target = this.holders.get(id);
    if (!target) return undefined;
    const search = getOrAdd(this.searches, target.namespace, () => searchOf(this.analysis, target.namespace));
    return getOrAdd(this.readerships, id, () => ({
      stored: this.analysis.store.under(id)[0],
      writers: this.writersOf(target),
      readings: [...(this.readings.get(id)?.values() ?? [])].flat(),
      ...search,
    }));
  }

  private *everyNode(): Generator<Link> {
    for (const id of this.objects()) yield* [this.nodes.get(id) ?? [], this.parts(id)].flat();
  }

  /** What would undo a change by hand. What is generated only once is left alone afterwards. */
  private writersOf(target: Target): Link[] {
    const id = keyOf(target);
    const keepsWriting = ({ resource }: Link): boolean =>
      resource !== undefined &&
      (this.analysis.store.under(id).some(({ yieldedBy }) => yieldedBy?.key === resource.key) ||
        this.analysis.provisions
          .of(resource.id)
          .some(
            ({ provision: { mode, name } }) => mode !== "once" && (name === target.name || typeof name !== "string"),
          ));
    return this.edges(id, "upstream")
      .map(({ from }) => from)
      .filter((link) => link.parent === undefined && keepsWriting(link));
  }

  /** A node with the status that the diagnosis gives it. A pod keeps its own detail, since a chain's covers several pods. */
  private judged(id: string): Link | undefined {
    const link = this.drawn.links.get(id);
    const verdict = this.verdicts.links.get(id);
    if (link?.kind === "field" && link.status === "ok" && !verdict && this.isBlamed(link))
      return { ...link, status: "effect" };
    if (!link || !verdict || verdict.status === "ok") return link;
    const detail = link.kind === "pod" ? (link.detail ?? verdict.detail) : (verdict.detail ?? link.detail);
    return { ...link, status: verdict.status, detail };
  }

  /** Whether its object's fault is in this field, or in the one that holds it. */
  private isBlamed({ parent = "", field = [] }: Link): boolean {
    const { status, field: blamed = [] } = this.verdicts.links.get(parent) ?? {};
    return status === "broken" && blamed.length >= Math.max(1, field.length - 1) && startsWithPath(field, blamed);
  }

  private later(ids: readonly string[], draw: () => void): void {
    const drawOnce = once(draw);
    for (const id of ids) append(this.pending, id, drawOnce);
  }

  private connect(paths: readonly Path[]): void {
    for (const path of paths) this.drawn.connect(path);
  }

  private noteDescription(description: Description): void {
    const { object, edges, drawings, intakes } = description;
    // Most objects are pods and ReplicaSets, whose workload speaks for them.
    if (edges.length + drawings.length + intakes.length === 0) return;
    if (intakes.length > 0) {
      append(this.readers, object.namespace, description);
      this.later([object.key], () => this.drawUndeclared(description));
    }
    for (const [id, needs] of groupBy(edges, ({ need, resolution }) => keyOf(resolution.object ?? need.target))) {
      const [first] = needs;
      if (!first) continue;
      const { target } = first.need;
      const { holder } = first.resolution;
      if (holdsKeys(target)) this.holders.set(id, target);
      this.later([object.key, id], () => this.drawNeeds(description, target, holder, needs));
      if (holder?.producers.length)
        this.later([id, ...holder.producers.map(({ key }) => key)], () =>
          this.connect(productPaths(holder, this.verdicts)),
        );
    }
    const paths = (): Path[] => drawings.flatMap((draw) => emptyOnBug(draw));
    // A workload draws only its own parts. Any other object may draw an edge to anything.
    if (isWorkload(object)) this.later([object.key], () => this.connect(paths()));
    else {
      for (const path of paths()) {
        const [{ resource: source } = {}, sink] = path;
        if (source && holdsKeys(source) && sink?.id === object.key) this.noteReference(object, source, []);
        else this.drawn.connect(path);
      }
    }
  }

  /** An object takes the whole of another, and has declared no need for it. */
  private noteReference(object: Resource, stored: Resource, field: FieldPath): void {
    this.later([object.key, stored.key], () => {
      const description = this.analysis.descriptions.get(object.id) ?? emptyDescription(object);
      const holder = holdsKeys(stored) ? this.holderFor(object, stored) : undefined;
      const isDeclared = description.edges.some(({ need }) => keyOf(need.target) === stored.key);
      if (isDeclared || holder?.producers.includes(object) || ownerOf(stored)?.name === object.name) return;
      const resolution = { state: "present", object: stored, holder } as const;
      this.drawNeeds(description, stored, holder, [{ need: { target: stored, at: { field } }, resolution }]);
    });
  }

  /** Looks through a namespace's objects for names of its Secrets, ConfigMaps and claims, when the first of them is opened. */
  private noteMentions(namespace: string | undefined): void {
    const { store } = this.analysis;
    for (const object of this.unsearched.get(namespace) ?? []) {
      if (workloadOf(object, store) !== object) continue;
      for (const { target, field } of mentionsIn(object))
        for (const stored of store.under(keyOf(target)).slice(0, 1)) this.noteReference(object, stored, field);
    }
    this.unsearched.delete(namespace);
  }

  private noteProducts(object: Resource): void {
    const maker = object.yieldedBy ?? this.faultyOperatorOf(object);
    if (maker) this.later([object.key, maker.key], () => this.connect([[objectLink(maker), objectLink(object)]]));
    for (const { provision } of this.analysis.provisions.of(object.id)) {
      const { kind, namespace, name, mode } = provision;
      if (typeof name !== "string" || typeof namespace === "symbol") continue;
      const target = targetOf(kind, namespace, name);
      const id = keyOf(target);
      const isNeeded = this.holders.has(id);
      this.later([object.key, id], () => {
        const holder = this.holderFor(object, target);
        // A chart lists every Secret that it might generate, and makes only some of them.
        if (!holder?.producers.includes(object) || (!holder.stored && mode === "once" && holder.open && !isNeeded))
          return;
        this.holders.set(id, target);
        this.connect(productPaths(holder, this.verdicts));
      });
    }
  }

  /** The custom resource that a workload is made from, where both have a fault. */
  private faultyOperatorOf(object: Resource): Resource | undefined {
    const [owner] = this.hasFault(object.key) && isWorkload(object) ? ownersOf(object, this.analysis.store) : [];
    return owner && !isWorkload(owner) && this.hasFault(owner.key) ? owner : undefined;
  }

  private holderFor(asker: Resource, target: Target): Holder | undefined {
    return found(emptyOnBug(() => [this.analysis.readerFor(asker).holder(target)])[0]);
  }

  private drawNeeds(
    description: Description,
    target: Target,
    holder: Holder | undefined,
    needs: readonly ResolvedNeed[],
  ): void {
    const { object } = description;
    const readings = holdsKeys(target) ? readingsOf(description, target, [...(holder?.keys.keys() ?? [])], needs) : [];
    const reader = objectLink(object);
    const byThisReader = readings.map((reading) => ({ ...reading, reader }));
    getOrAdd(this.readings, keyOf(target), () => new Map()).set(object.id, byThisReader);
    this.readerships.delete(keyOf(target));
    // Every pod mounts the cluster's own certificate, and that edge would stand beside every workload.
    if (needs.length === 0 && implicitContents(target, target.name)) return;
    for (const { source, status, reader: inside } of supplies(object, target, holder, needs, readings, this.verdicts)) {
      this.connect([source, inside]);
      this.drawn.join(source.at(-1)?.id ?? "", inside[0]?.id ?? "", status);
    }
  }

  private open(id: string): void {
    if (this.opened.has(id)) return;
    this.opened.add(id);
    const stored = this.analysis.store.under(id).filter((object) => !isKind(object, EVENT));
    for (const object of stored) {
      this.noteMentions(object.namespace);
      this.connect(objectPaths(object));
      if (holdsKeys(object)) this.holders.set(id, object);
      if (isWorkload(object)) this.openOwner(object);
    }
    for (const draw of this.pending.get(id) ?? []) draw();
    const holder = this.holders.get(id);
    for (const description of (holder && this.readers.get(holder.namespace)) ?? [])
      this.drawUndeclared(description, id);
    for (const step of this.verdicts.steps.get(id) ?? []) this.drawStep(step, id);
  }

  /** A pod or a ReplicaSet is a part of its workload. In files without owner references, the names lead to that. */
  private openOwner(object: Resource): void {
    const top = workloadOf(object, this.analysis.store);
    if (top !== object) this.drawn.add({ ...objectLink(object), parent: top.key });
    const namesakes = top === object && object.kind === "Pod" ? (this.readers.get(object.namespace) ?? []) : [];
    const owners = namesakes.map((each) => each.object).filter(({ name }) => object.name.startsWith(`${name}-`));
    for (const { key } of [top, ...owners]) this.open(key);
  }

  /** A workload's needs are its template's, and its running pods may read more. `only` is a holder's id. */
  private drawUndeclared(description: Description, only?: string): void {
    const { object, intakes } = description;
    if (only !== undefined && this.readings.get(only)?.has(object.id)) return;
    for (const target of intakes.flatMap((intake) => emptyOnBug(() => intake.undeclared()))) {
      const id = keyOf(target);
      if ((only ?? id) !== id || this.readings.get(id)?.has(object.id)) continue;
      const holder = this.holderFor(object, target);
      if (holder) this.holders.set(id, target);
      if (holder) this.drawNeeds(description, target, holder, []);
    }
  }

  /**
   * Adds a chain's step where the needs show no such link, as from a key to the volume that lacks a source for it.
   * `opened` is one of its two objects, so all edges between them are known.
   */
  private drawStep([from, to]: Step, opened: string): void {
    const [source, sink] = [objectIdOf(from), objectIdOf(to)];
    for (const link of [from, to]) this.drawn.addBare(link);
    if (source === sink) {
      if (!this.drawn.neighbours(from.id, "upstream").has(to.id)) this.drawn.join(from.id, to.id, "ok");
      return;
    }
    const isSource = opened === source;
    const own = [opened, ...(this.drawn.partIds.get(opened) ?? [])];
    const between = (direction: Direction): [near: string, far: string][] =>
      own.flatMap((near) =>
        [...this.drawn.neighbours(near, direction).keys()]
          .filter((far) => (this.drawn.links.get(far)?.parent ?? far) === (isSource ? sink : source))
          .map((far): [string, string] => [near, far]),
      );
    if (between(isSource ? "upstream" : "downstream").length > 0) return;
    const along = between(isSource ? "downstream" : "upstream").map(([near, far]) => (isSource ? near : far));
    const isShown = from.parent === undefined ? along.length > 0 : along.includes(from.id);
    const isLacking = to.status === "broken" && to.parent !== undefined;
    // Nothing flows from a field that misses its aim, or into an object that does not exist.
    const isCut =
      (isLacking && (from.kind === "key" || isFaulty(from))) ||
      (from.kind === "field" && from.status === "broken") ||
      (to.status === "broken" && this.analysis.store.under(sink).length === 0);
    if (!isShown || (isLacking && from.kind === "key")) this.drawn.join(from.id, to.id, isCut ? "broken" : "ok");
  }
}
