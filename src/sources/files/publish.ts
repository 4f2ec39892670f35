import { isDeepStrictEqual } from "node:util";
import { found, type Lookup } from "../../model/lookup.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Answers, Build, Want } from "../../model/wants.ts";
import { answerOf } from "../kustomize/builder.ts";
import { inScopeOf } from "./objects.ts";
import type { Reading } from "./reading.ts";

export type Answer = Lookup<Answers[Want["type"]]>;

/**
 * Puts a reading into a snapshot in place of the one before it. It leaves alone what another source has put there,
 * and what has not changed, so that diagnosis recomputes no more than it must.
 */
export function publish(snapshot: Snapshot, reading: Reading, before: Reading | undefined): void {
  for (const id of before?.objects.keys() ?? []) if (!reading.objects.has(id)) snapshot.remove(id);
  for (const object of reading.objects.values()) snapshot.kinds.learnFrom(object);
  for (const [id, written] of reading.objects) {
    const object = inScopeOf(snapshot.kinds, written);
    if (!isUnchanged(snapshot.objects.byId.get(id), object)) snapshot.put(object);
  }
  for (const key of before?.notices.keys() ?? []) snapshot.notices.delete(key);
  for (const [key, notice] of reading.notices) snapshot.notices.set(key, notice);
  for (const { job, outcome } of reading.builds)
    record(snapshot, { type: "build", request: job.request }, answerOf(outcome));
}

/** Stores an answer, unless it is the one that the snapshot has. */
export function record(snapshot: Snapshot, want: Want, answer: Answer): void {
  const earlier = snapshot.answerTo(want);
  const objectsOf = (lookup: Answer | undefined): unknown => (found(lookup) as Build | undefined)?.objects;
  const rebuilt = want.type === "build" && objectsOf(earlier) !== objectsOf(answer);
  if (rebuilt || !isDeepStrictEqual(earlier, answer)) snapshot.answer(want, answer);
}

function isUnchanged(old: Resource | undefined, object: Resource): boolean {
  if (old?.key !== object.key) return false;
  return old === object || (old?.origin.type === "file" && documentOf(old.origin) === documentOf(object.origin));
}
