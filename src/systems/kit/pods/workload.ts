import { type FindHolder, type PodSpec, readPodSpec } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { implicitContents } from "../../../model/implicit-objects.ts";
import { at, booleanAt, numberAt, stringAt } from "../../../model/json.ts";
import { isKind, JOB, type Kind, POD, REPLICA_SET, WORKLOAD_KINDS } from "../../../model/kinds.ts";
import { found, present } from "../../../model/lookup.ts";
import { append, groupBy } from "../../../model/multimap.ts";
import { conditionOf, labelsOf, ownerOf, type Resource, targetOf } from "../../../model/resource.ts";
import { matchesSelector } from "../../../model/selector.ts";
import type { Reader } from "../../world.ts";

const LONGEST_OWNER_CHAIN = 4;

export function isWorkload(kind: Kind): boolean {
  return WORKLOAD_KINDS.some((workload) => isKind(kind, workload));
}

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

/** Files may leave out a ReplicaSet or the owner references. The selector then ties a pod to its workload. */
function adopterOf(object: Resource, reader: Reader): Resource | undefined {
  if (!reader.coverage.readsFiles || !(isKind(object, POD) || isKind(object, REPLICA_SET))) return undefined;
  if (ownerOf(object) && !isOwnedByWorkload(object)) return undefined;
  const labels = labelsOf(object);
  const parts = object.name.split("-");
  for (let length = parts.length - 1; length >= Math.max(1, parts.length - 2); length--) {
    for (const kind of WORKLOAD_KINDS.filter((candidate) => candidate !== POD)) {
      const candidate = reader
        .named(kind, parts.slice(0, length).join("-"))
        .find(
          ({ namespace, body }) =>
            namespace === object.namespace && matchesSelector(at(body, "spec", "selector"), labels),
        );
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
}

export function familyOf(workload: Resource, reader: Reader): Family {
  if (isKind(workload, POD)) return { children: [], pods: [workload] };
  const owned = (owner: Resource, kind: Kind): Resource[] => [
    ...reader.owned(owner, kind, at(workload.body, "spec", "selector") ?? at(owner.body, "spec", "selector")).items,
    ...(adopted(reader, kind, owner.namespace).get(owner.key) ?? []),
  ];
  let children: Resource[] = [];
  if (workload.kind === "Deployment") children = newestFirst(owned(workload, REPLICA_SET));
  // An older run that failed says nothing once a later one has started.
  if (workload.kind === "CronJob") children = newestFirst(owned(workload, JOB)).slice(0, 1);
  const hasOwnPods = (workload.kind !== "Deployment" && workload.kind !== "CronJob") || reader.coverage.readsFiles;
  return { children, pods: (hasOwnPods ? [workload, ...children] : children).flatMap((owner) => owned(owner, POD)) };
}

const NOBODY: ReadonlyMap<string, readonly Resource[]> = new Map();

function adopted(outer: Reader, kind: Kind, namespace: string | undefined): ReadonlyMap<string, readonly Resource[]> {
  if (!outer.coverage.readsFiles || kind === JOB) return NOBODY;
  return outer.memo(`workloads adopted ${kind.kind} ${namespace}`, (reader) => {
    const byAdopter = new Map<string, Resource[]>();
    const objects = reader.select(kind, { namespace }).items.filter((object) => object.namespace === namespace);
    const siblings = groupBy(objects, (object) => `${ownerOf(object)?.kind} ${ownerOf(object)?.name}`).values();
    for (const object of [...siblings].filter(([first]) => first && !ownerWorkload(first, reader)).flat()) {
      const key = adopterOf(object, reader)?.key;
      if (key !== undefined) append(byAdopter, key, object);
    }
    return byAdopter;
  });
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
