import { connectedGroups } from "../../model/collections.ts";
import { formatPath } from "../../model/field-path.ts";
import type { Finding } from "../../model/finding.ts";
import { isFaulty, isWorse, type Link, objectIdOf, objectLink } from "../../model/graph.ts";
import { isKind, isWorkload, SERVICE } from "../../model/kinds.ts";
import { append } from "../../model/multimap.ts";
import type { Claim } from "../description.ts";
import { severityOf, spotOf } from "../findings/identity.ts";
import type { Problem } from "../findings/problems.ts";

/** Two links that follow each other on the way from a cause to its symptom. */
export type Step = readonly [from: Link, to: Link];

/**
 * What the diagnosis says of each node. The graph takes its statuses from here, so that the two cannot disagree.
 * A finding tells one object's chain, so the claims of the others that it speaks for are read too.
 */
export class Verdicts {
  readonly links: Map<string, Link> = new Map();
  /** By the id of an object at either end. */
  readonly steps: Map<string, Step[]> = new Map();
  /** The ids of the objects that are faulty, or have a faulty part. */
  readonly faulty: Set<string> = new Set();
  /** For each object, the objects of each group of problems that are linked as cause and effect. */
  readonly incidents: Map<string, Set<string>[]> = new Map();

  constructor(
    findings: readonly Finding[],
    problems: readonly Problem[],
    causesOf: ReadonlyMap<Claim, ReadonlySet<Claim>>,
  ) {
    const chains = new Map<Claim, Link[]>();
    for (const { claims, causes } of problems)
      for (const claim of claims)
        if (severityOf(claim) !== "info") chains.set(claim, nodesOf(claim, causes.size === 0));
    for (const chain of chains.values()) for (const link of chain) this.hear(link);
    for (const [claim, chain] of chains) {
      // A workload that fails may fail its owner, but no data flows that way. It does flow on through a Service.
      const isServed = chain[0]?.resource !== undefined && isKind(chain[0].resource, SERVICE);
      const causes = [...(causesOf.get(claim) ?? [])]
        .filter(({ describer }) => isServed || !isWorkload(describer))
        .map((cause) => chains.get(cause) ?? []);
      for (const step of [...stepsAlong(chain), ...causes.flatMap((cause) => stepBetween(cause, chain))])
        for (const id of new Set(step.map(objectIdOf))) append(this.steps, id, step);
    }
    const roots = problems.filter(({ causes }) => causes.size === 0).flatMap(({ claims }) => claims);
    const shown = findings.filter(({ causedBy, severity }) => causedBy.length === 0 && severity !== "info");
    this.hearRootCauses([...roots.flatMap((claim) => chains.get(claim) ?? []), ...shown.flatMap(({ chain }) => chain)]);
    for (const link of this.links.values()) if (isFaulty(link)) this.faulty.add(objectIdOf(link));
    this.groupIntoIncidents(problems, chains);
  }

  private hear(link: Link): void {
    const old = this.links.get(link.id);
    const saysMore = old?.status === link.status && old.detail === undefined;
    if (!old || saysMore || isWorse(link.status, old.status)) this.links.set(link.id, link);
  }

  /** A root cause's chain has the last word on whether a faulty link is the fault or its effect. */
  private hearRootCauses(told: readonly Link[]): void {
    const broken = new Set(told.filter(({ status }) => status === "broken").map(({ id }) => id));
    for (const { id, status } of told) {
      const link = this.links.get(id);
      if (link && status === "effect" && !broken.has(id)) this.links.set(id, { ...link, status });
    }
  }

  private groupIntoIncidents(problems: readonly Problem[], chains: ReadonlyMap<Claim, readonly Link[]>): void {
    for (const group of connectedGroups(problems, ({ causes, effects }) => [...causes, ...effects])) {
      const links = group.flatMap(({ claims }) => claims).flatMap((claim) => chains.get(claim) ?? []);
      const objects = new Set(links.map(objectIdOf));
      for (const id of objects) append(this.incidents, id, objects);
    }
  }
}

/** A claim's links as nodes. The object that it is reported on is among them. */
function nodesOf(claim: Claim, isRoot: boolean): Link[] {
  const { fault, describer } = claim;
  const { resource, field } = spotOf(claim);
  const { title } = (isRoot && fault.unexplained) || fault;
  const told = (isRoot ? fault.unexplained?.chain : undefined) ??
    fault.chain ?? [objectLink(resource, { status: "broken", field })];
  const nodes = told.filter(({ kind }) => kind !== "log" && kind !== "note");
  // Where only a pod is broken, as by a lack of memory, its workload says why unless the pod's own status does.
  const isUntold =
    isRoot &&
    nodes.every(({ kind, status, detail }) => status !== "broken" || (kind === "pod" && !detail?.includes(title)));
  const chain = nodes.map((link): Link => {
    const isPodOfWorkload = link.kind === "pod" && link.id !== describer.key && fault.pods !== undefined;
    if (isPodOfWorkload) return { ...link, parent: describer.key };
    // A field's path says where a fault is, and a box has room only for what it is.
    const saysWhat = link.detail !== undefined && link.detail !== formatPath(link.field ?? []);
    if (saysWhat || link.parent !== undefined) return link;
    const isTitled = link.status === "broken" || (isUntold && link.id === resource.key);
    return { ...link, detail: isTitled ? title : undefined };
  });
  if (chain.some((link) => objectIdOf(link) === resource.key)) return chain;
  return [...chain, objectLink(resource, { status: chain.some(isFaulty) ? "effect" : "broken", detail: title, field })];
}

function stepsAlong(chain: readonly Link[]): Step[] {
  return chain.flatMap((link, index): Step[] => {
    const next = chain[index + 1];
    return next && next.id !== link.id ? [[link, next]] : [];
  });
}

/** Joins an effect's chain to its cause's, where they share no object. */
function stepBetween(cause: readonly Link[], effect: readonly Link[]): Step[] {
  const [last, first] = [cause.at(-1), effect[0]];
  if (!last || !first) return [];
  const objects = new Set(cause.map(objectIdOf));
  return effect.some((link) => objects.has(objectIdOf(link))) ? [] : [[last, first]];
}
