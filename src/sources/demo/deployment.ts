import type { JsonObject } from "../../model/json.ts";
import { minutesAgo } from "./add.ts";

export interface DemoDeployment {
  readonly namespace: string;
  readonly name: string;
  readonly labels: JsonObject;
  readonly spec: JsonObject;
  readonly owners?: readonly JsonObject[];
  /** Its one pod, which is not ready. The name ends in the ReplicaSet's hash and five characters. */
  readonly pod?: { readonly name: string; readonly minutes: number; readonly status: JsonObject };
}

export function ownedBy(apiVersion: string, kind: string, name: string): JsonObject[] {
  return [{ apiVersion, kind, name, controller: true }];
}

export function crashLooping(name: string, restartCount: number, exitCode: number): JsonObject {
  const lastState = { terminated: { reason: "Error", exitCode, finishedAt: minutesAgo(2) } };
  return { name, ready: false, restartCount, state: { waiting: { reason: "CrashLoopBackOff" } }, lastState };
}

/** A Deployment, and below it the ReplicaSet and the failing pod, if it has one. */
export function deployment({ namespace, name, labels, spec, owners = [], pod }: DemoDeployment): JsonObject[] {
  const replicated = { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  const metadata = { name, namespace, labels, ...(owners.length > 0 && { ownerReferences: [...owners] }) };
  const top = { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: replicated };
  if (!pod) return [top];
  const replicaSet = pod.name.slice(0, pod.name.lastIndexOf("-"));
  const since = minutesAgo(pod.minutes);
  const below = (child: string, kind: string, owner: string): JsonObject => ({
    ...metadata,
    name: child,
    creationTimestamp: since,
    ownerReferences: ownedBy("apps/v1", kind, owner),
  });
  const conditions = [{ type: "Ready", status: "False", lastTransitionTime: since }];
  return [
    { ...top, status: { replicas: 1, unavailableReplicas: 1 } },
    { ...top, kind: "ReplicaSet", metadata: below(replicaSet, "Deployment", name) },
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: below(pod.name, "ReplicaSet", replicaSet),
      spec,
      status: { ...pod.status, conditions },
    },
  ];
}
