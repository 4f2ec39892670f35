import { at, type Json, numberAt, stringAt } from "../../../model/json.ts";
import { annotationValue, labelValue, ownerOf, type Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { defineKind } from "../kinds/define-kind.ts";
import type { Family } from "./workload.ts";

export const CONTROLLER_REVISION = defineKind("apps", "ControllerRevision");

/** One pod template that a workload has had. */
export interface Revision {
  /** A ReplicaSet or a ControllerRevision. */
  readonly object: Resource;
  readonly number: number;
  readonly template: Json | undefined;
  readonly pods: readonly Resource[];
}

/** Newest first. For a StatefulSet or a DaemonSet this costs a request, so ask only about one that fails. */
export function revisionsOf(workload: Resource, { children, pods }: Family, reader: Reader): Revision[] {
  const ofReplicaSet = (object: Resource): Revision => ({
    object,
    number: Number(annotationValue(object, "deployment.kubernetes.io/revision") ?? 0),
    template: at(object.body, "spec", "template"),
    pods: pods.filter((pod) => ownerOf(pod)?.name === object.name),
  });
  const ofControllerRevision = (object: Resource): Revision => ({
    object,
    number: numberAt(object.body, "revision") ?? 0,
    template: at(object.body, "data", "spec", "template"),
    // A StatefulSet's pods have the revision's whole name in this label, and a DaemonSet's its last part.
    pods: pods.filter((pod) => object.name.endsWith(labelValue(pod, "controller-revision-hash") ?? "?")),
  });
  const revisions = /^(?:StatefulSet|DaemonSet)$/.test(workload.kind)
    ? reader.owned(workload, CONTROLLER_REVISION, at(workload.body, "spec", "selector")).items.map(ofControllerRevision)
    : children.filter(({ kind }) => kind === "ReplicaSet").map(ofReplicaSet);
  return revisions.sort((a, b) => b.number - a.number);
}

export function createdAt({ body }: Resource): string | undefined {
  return stringAt(body, "metadata", "creationTimestamp");
}
