// Pods are most of a cluster's bytes, and nearly all of them are healthy copies of a template. The table that
// `kubectl get pods` prints is a seventieth of their size, and tells which of them need no closer look.

import { at, listAt, numberAt, stringAt } from "../../model/json.ts";
import { DAEMON_SET, isKind, POD, REPLICA_SET, STATEFUL_SET } from "../../model/kinds.ts";
import { groupBy } from "../../model/multimap.ts";
import { topics } from "../../model/object-index.ts";
import type { Resource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { failureOf } from "./api-error.ts";
import type { Mirror } from "./mirror.ts";
import { collectionPath, NOT_REPLICAS, type Query } from "./query.ts";

const AS_TABLE = "application/json;as=Table;g=meta.k8s.io;v=v1";
const ROWS_IN_A_PAGE = 5000;
/** A generated name is at most this much of its owner's name and a dash, then five random characters. */
const LONGEST_STEM = 58;
/** Asking for one workload's pods takes about as long as reading this many in a long list. */
const PODS_FOR_A_REQUEST = 30;
/** The cell reads `0`, `1`, `1 (5m3s ago)` or `1 (3h ago)`. */
const NO_RECENT_RESTART = /^(?:0|1)$|^1 \(\d+[hdy]/;
const ENDED = /^(?:Evicted|Completed|ContainerStatusUnknown)$/;

/** A row gives neither a pod's namespace nor its owner, so the name must lead to the owner. */
export interface PodRow {
  readonly name: string;
  /** It is ready, and has restarted at most once, hours ago. */
  readonly isSound: boolean;
  /** It will run no more, and its owner no longer counts it. */
  readonly hasEnded: boolean;
}

/** Reads every pod that is no replica, and returns a row for each that is. Undefined when the server refuses. */
export async function readReplicaRows(
  mirror: Mirror,
  query: Query,
  signal: AbortSignal,
): Promise<PodRow[] | undefined> {
  const want = { type: "list", kind: POD, namespace: query.namespace, labelSelector: NOT_REPLICAS } as const;
  const [others, rows] = await Promise.all([
    mirror.read(want, signal),
    readRows(mirror, query, signal).catch((thrown) => void failureOf(thrown)),
  ]);
  // The list of all pods will meet the same failure, and report it.
  if (!others.whole) mirror.store.snapshot.forget(want);
  if (!others.whole || !rows) return undefined;
  const read = groupBy([...(others.members ?? [])], (id) => mirror.store.stored(id)?.name);
  return [...groupBy(rows, ({ name }) => name)].flatMap(([name, namesakes]) => {
    const isSound = namesakes.every((row) => row.isSound);
    const hasEnded = namesakes.every((row) => row.hasEnded);
    return namesakes.slice(read.get(name)?.length).map(() => ({ name, isSound, hasEnded }));
  });
}

async function readRows({ client }: Mirror, query: Query, signal: AbortSignal): Promise<PodRow[] | undefined> {
  const rows: PodRow[] = [];
  let token: string | undefined;
  do {
    const path = collectionPath(query, { includeObject: "None", limit: ROWS_IN_A_PAGE, continue: token });
    const table = await client.json(path, signal, { accept: AS_TABLE });
    const columns = listAt(table, "columnDefinitions").map((column) => stringAt(column, "name"));
    const next = stringAt(table, "metadata", "continue");
    if (!columns.includes("Restarts") || (next && next === token)) return undefined;
    for (const row of listAt(table, "rows")) {
      const cell = (column: string): string => String(at(row, "cells", columns.indexOf(column)));
      const isReady = cell("Status") === "Running" && /^(\d+)\/\1$/.test(cell("Ready"));
      const isSound = isReady && NO_RECENT_RESTART.test(cell("Restarts"));
      if (cell("Status") !== "Terminating")
        rows.push({ name: cell("Name"), isSound, hasEnded: ENDED.test(cell("Status")) });
    }
    token = next;
  } while (token);
  return rows;
}

/**
 * Marks each owner whose rows are all sound, and as many as the ready pods that its status counts. Owners that name
 * their pods alike, such as one StatefulSet in many namespaces, stand or fall together. It returns false, and marks
 * none, where all pods should be listed after all.
 */
export function markSoundOwners(snapshot: Snapshot, rows: readonly PodRow[]): boolean {
  const all = [REPLICA_SET, STATEFUL_SET, DAEMON_SET].flatMap((kind) => snapshot.objects.under(topics.ofKind(kind)));
  const owners = groupBy(all, ({ name }) => `${name}-`.slice(0, LONGEST_STEM));
  const rowsByStem = groupBy(rows, ({ name }) =>
    name.length > LONGEST_STEM + 4 ? name.slice(0, LONGEST_STEM) : name.slice(0, name.lastIndexOf("-") + 1),
  );
  // Nothing would ask for a pod whose owner is not known.
  if ([...rowsByStem].some(([stem, own]) => mayHoldStray(own, owners.get(stem)))) return false;
  const sound = [...owners].flatMap(([stem, namesakes]) => {
    const own = rowsByStem.get(stem) ?? [];
    const replicas = namesakes.reduce((sum, owner) => sum + readyReplicasOf(owner), 0);
    return own.length === replicas && own.every(({ isSound }) => isSound) ? namesakes : [];
  });
  if ((all.length - sound.length) * PODS_FOR_A_REQUEST > rows.length) return false;
  for (const owner of sound) snapshot.put({ ...owner, soundPods: readyReplicasOf(owner) });
  return true;
}

/** A pod keeps its name when it is orphaned, or relabelled to take it out of service. */
function mayHoldStray(rows: readonly PodRow[], owners: readonly Resource[] | undefined): boolean {
  if (!owners) return true;
  const running = rows.filter(({ hasEnded }) => !hasEnded);
  const countOf = ({ body }: Resource): number =>
    numberAt(body, "status", "replicas") ?? numberAt(body, "status", "currentNumberScheduled") ?? 0;
  const owned = owners.reduce((sum, owner) => sum + countOf(owner), 0);
  return running.length > owned && running.some(({ isSound }) => !isSound);
}

/** NaN unless it has just the pods that it wants, and all are ready. */
function readyReplicasOf(owner: Resource): number {
  const count = (...path: string[]): number => numberAt(owner.body, ...path) ?? 0;
  const [wanted, ready] = isKind(owner, DAEMON_SET)
    ? [count("status", "desiredNumberScheduled"), count("status", "numberReady")]
    : [count("spec", "replicas"), count("status", "readyReplicas")];
  return wanted === ready ? ready : Number.NaN;
}
