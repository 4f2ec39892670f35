import { envEntries } from "../../containers/environment.ts";
import { looksLikeCredential } from "../../model/credentials.ts";
import { at, isList, isObject, type Json, listAt, numberAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { conceal, foreign } from "../../model/marks.ts";
import { annotationValue, labelOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { listed } from "../../model/wording.ts";
import type { WorkloadEvidence } from "./evidence.ts";

const DEEPEST = 12;
const LONGEST_SHOWN = 80;

/** Sentences on what changed before a pod began to fail. They are leads, not causes. */
export function recentChanges(evidence: WorkloadEvidence, pod: Resource): string[] {
  return [...changedInputs(evidence, pod), ...changedTemplate(evidence.family.children, pod)];
}

function changedInputs({ workload, spec, reader }: WorkloadEvidence, pod: Resource): string[] {
  const started = stringAt(pod.body, "status", "startTime") ?? stringAt(pod.body, "metadata", "creationTimestamp");
  if (!started) return [];
  const references = [
    ...spec.containers.flatMap((container) => envEntries(workload.body, container)),
    ...spec.volumes.flatMap(({ sources }) => sources ?? []),
  ];
  const sentences = references.flatMap(({ holder }) => {
    const stored = holder && found(reader.holder(targetOf(holder.kind, workload.namespace, holder.name)))?.stored;
    const times = listAt(stored?.body, "metadata", "managedFields").flatMap((entry) => stringAt(entry, "time") ?? []);
    const changed = times.sort().at(-1);
    if (!stored || !changed || !(Date.parse(changed) > Date.parse(started))) return [];
    return [`${labelOf(stored)} changed at ${foreign(changed)}, after the pod started`];
  });
  return [...new Set(sentences)];
}

function changedTemplate(children: readonly Resource[], pod: Resource): string[] {
  const revisionOf = (set: Resource): number => Number(annotationValue(set, "deployment.kubernetes.io/revision") ?? 0);
  const current = children.find(({ kind, name }) => kind === "ReplicaSet" && name === ownerOf(pod)?.name);
  if (!current) return [];
  const older = children
    .filter((set) => revisionOf(set) < revisionOf(current))
    .sort((a, b) => revisionOf(b) - revisionOf(a));
  const healthy = older.find(({ body }) => numberAt(body, "status", "readyReplicas"));
  const before = healthy ?? older[0];
  if (!before) return [];
  const compare = (...path: string[]): string[] =>
    differences(
      at(before.body, "spec", "template", ...path),
      at(current.body, "spec", "template", ...path),
      path.slice(1),
    );
  const changes = [...compare("spec"), ...compare("metadata", "annotations")];
  if (changes.length === 0) return [];
  return [`Since the ${healthy ? "last healthy" : "previous"} ReplicaSet, ${before.name}: ${listed(changes, 5)}`];
}

function differences(before: Json | undefined, after: Json | undefined, path: readonly string[]): string[] {
  if (before === after) return [];
  const place = foreign(path.join("."));
  if (before === undefined || after === undefined)
    return [`${place} was ${before === undefined ? "added" : "removed"}`];
  const [old, current] = [membersOf(before), membersOf(after)];
  if (old && current) {
    if (path.length > DEEPEST) return [];
    const names = new Set([...old.keys(), ...current.keys()]);
    return [...names].flatMap((name) => differences(old.get(name), current.get(name), [...path, name]));
  }
  const texts = [String(before), String(after)];
  const isShown = !old && !current && path[0] !== "annotations" && texts.every((text) => text.length <= LONGEST_SHOWN);
  if (!isShown) return [`${place} changed`];
  // An argument may be a password that only the one before it names.
  const isSecret = /^\d+$/.test(path.at(-1) ?? "") && texts.some((text) => !text.startsWith("-"));
  const show = (text: string): string =>
    isSecret || looksLikeCredential(path.at(-2) ?? "", text) ? conceal(text) : foreign(text);
  return [`${place} went from ${texts.map(show).join(" to ")}`];
}

/** List items are matched by name where they have one, so that an insertion is one change. */
function membersOf(value: Json): Map<string, Json | undefined> | undefined {
  if (isObject(value)) return new Map(Object.entries(value));
  if (!isList(value)) return undefined;
  const nameOf = (item: Json): string | undefined =>
    stringAt(item, "mountPath") ??
    stringAt(item, "name") ??
    stringAt(item, "secret", "name") ??
    stringAt(item, "configMap", "name");
  return new Map(value.map((item, index) => [nameOf(item) ?? String(index), item]));
}
