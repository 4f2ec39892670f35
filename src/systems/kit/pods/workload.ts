import { type FindHolder, type PodSpec, readPodSpec } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { implicitContents } from "../../../model/implicit-objects.ts";
import { at, booleanAt, numberAt, stringAt } from "../../../model/json.ts";
import { isKind, isWorkload, JOB, type Kind, POD, REPLICA_SET, WORKLOAD_KINDS } from "../../../model/kinds.ts";
import { found, present } from "../../../model/lookup.ts";
import { append, groupBy } from "../../../model/multimap.ts";
import { conditionOf, labelsOf, ownerOf, type Resource, targetOf } from "../../../model/resource.ts";
import { matchesSelector } from "../../../model/selector.ts";
import type { Reader } from "../../world.ts";

const LONGEST_OWNER_CHAIN = 4;

export function podSpecField({ kind }: Kind): FieldPath {
  if (kind === "Pod") return ["spec"];
  return kind === "CronJob" ? ["spec", "jobTemplate", "spec", "template", "spec"] : ["spec", "template", "spec"];
}

export function podSpecOf(workload: Resource): PodSpec {
  return readPodSpec(workload.body, podSpecField(workload));
}

export function isImplicit({ kind, name }: { kind: Kind; name: string }): boolean {
  return implicitContents(kind, name) !== undefined;
}

export function holderFinder(reader: Reader, namespace: string | undefined): FindHolder {
  return (reference) => {
    const implicit = implicitContents(reference.kind, reference.name);
    if (implicit) return present(implicit);
    return reader.holder(targetOf(reference.kind, namespace, reference.name));
  };
}

export function isOwnedByWorkload(object: Resource): boolean {
  const owner = ownerOf(object);
  return owner !== undefined && isWorkload(owner);
}

/** The highest workload above a Pod, ReplicaSet or Job; the object itself when there is none. */
export function topWorkload(object: Resource, reader: Reader): Resource {
  let top = object;
  for (let depth = 0; depth < LONGEST_OWNER_CHAIN; depth++) {
    const above = ownerWorkload(top, reader) ?? adopterOf(top, reader);
    if (!above) break;
    top = above;
  }
  return top;
}

function ownerWorkload(object: Resource, reader: Reader): Resource | undefined {
  const owner = ownerOf(object);
  return owner && isWorkload(owner) ? found(reader.get(owner)) : undefined;
}

/** The names that its workload may have: `web-5d9c-x7k2p` gives `web-5d9c` and `web`. */
function makersNames({ name }: Resource): string[] {
  const parts = name.split("-");
  return [1, 2].filter((cut) => cut < parts.length).map((cut) => parts.slice(0, -cut).join("-"));
}

/** Files may leave out a ReplicaSet or the owner references. The selector then ties a pod to its workload. */
function adopterOf(object: Resource, reader: Reader): Resource | undefined {
  if (!reader.coverage.readsFiles || !(isKind(object, POD) || isKind(object, REPLICA_SET))) return undefined;
  if (ownerOf(object) && !isOwnedByWorkload(object)) return undefined;
  const labels = labelsOf(object);
  for (const name of makersNames(object)) {
    for (const kind of WORKLOAD_KINDS.filter((candidate) => candidate !== POD)) {
      const namesakes = reader.named(kind, name).filter(({ namespace }) => namespace === object.namespace);
      const candidate = namesakes.find(({ body }) => matchesSelector(at(body, "spec", "selector"), labels));
      if (candidate) return candidate;
    }
  }
  return undefined;
}

/** A workload's own objects, newest first. */
export interface Family {
  /** Its ReplicaSets, or a CronJob's latest Job. */
  readonly children: readonly Resource[];
  readonly pods: readonly Resource[];
  /** It has pods, but `pods` is empty: a summary has shown all of them to be healthy. */
  readonly isSummarised?: boolean;
}

export function familyOf(workload: Resource, reader: Reader, trustsSummary: boolean = false): Family {
  if (isKind(workload, POD)) return { children: [], pods: [workload] };
  let children: Resource[] = [];
  const owned = (owner: Resource, kind: Kind): Resource[] => [
    ...reader.owned(owner, kind, at(workload.body, "spec", "selector") ?? at(owner.body, "spec", "selector")).items,
    ...adoptedBy(owner, kind, [workload, ...children], reader),
  ];
  if (workload.kind === "Deployment") children = newestFirst(owned(workload, REPLICA_SET));
  // An older run that failed says nothing once a later one has started.
  if (workload.kind === "CronJob") children = newestFirst(owned(workload, JOB)).slice(0, 1);
  const hasOwnPods = (workload.kind !== "Deployment" && workload.kind !== "CronJob") || reader.coverage.readsFiles;
  const owners = hasOwnPods ? [workload, ...children] : children;
  if (trustsSummary && owners.every(({ soundPods }) => soundPods !== undefined))
    return { children, pods: [], isSummarised: owners.some(({ soundPods }) => soundPods) };
  return { children, pods: owners.flatMap((owner) => owned(owner, POD)) };
}

/** `owners` are workloads known to exist, whose own objects are no orphans. */
function adoptedBy(
  { key, name, namespace }: Resource,
  kind: Kind,
  owners: readonly Resource[],
  reader: Reader,
): Resource[] {
  if (!reader.coverage.readsFiles || kind === JOB) return [];
  const isOrphan = (object: Resource): boolean => {
    const owner = ownerOf(object);
    return !owners.some((each) => each.name === owner?.name && isKind(each, owner)) && !ownerWorkload(object, reader);
  };
  // The shared index reads no workload, so an edit to one does not have all of its namespace described again.
  const siblingsByMaker = reader.memo(`workloads by maker ${kind.kind} ${namespace}`, (inner) => {
    const objects = inner.select(kind, { namespace }).items.filter((object) => object.namespace === namespace);
    const stemOf = ({ name }: Resource): string => name.slice(0, name.lastIndexOf("-") + 1);
    const families = groupBy(objects, (object) => `${ownerOf(object)?.name} ${stemOf(object)}`);
    const index = new Map<string, Resource[][]>();
    for (const siblings of families.values())
      for (const maker of siblings.slice(0, 1).flatMap(makersNames)) append(index, maker, siblings);
    return index;
  });
  return (siblingsByMaker.get(name) ?? [])
    .filter(([first]) => first && isOrphan(first))
    .flatMap((orphans) => orphans.filter((object) => adopterOf(object, reader)?.key === key));
}

export function newestFirst(objects: readonly Resource[]): Resource[] {
  const order = (object: Resource): string =>
    `${stringAt(object.body, "metadata", "creationTimestamp") ?? ""} ${object.name}`;
  return objects.toSorted((a, b) => (order(a) < order(b) ? 1 : -1));
}

/** It has done its work, or is on its way out, and will start no more pods. */
export function isFinished(workload: Resource): boolean {
  if (at(workload.body, "metadata", "deletionTimestamp")) return true;
  if (workload.kind === "Pod") return stringAt(workload.body, "status", "phase") === "Succeeded";
  if (workload.kind === "Job") return conditionOf(workload, "Complete")?.status === "True";
  return workload.kind === "ReplicaSet" && isIdle(workload);
}

/** It starts no pods for now. */
export function isIdle({ body }: Resource): boolean {
  return numberAt(body, "spec", "replicas") === 0 || booleanAt(body, "spec", "suspend") === true;
}
