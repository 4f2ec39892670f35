import { isKind, POD } from "../../model/kinds.ts";
import { type Lookup, present } from "../../model/lookup.ts";
import { keyOf, type Resource, targetOf } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { ListWant, LogWant, ObjectWant } from "../../model/wants.ts";
import { versionOf } from "./objects.ts";

/** Writes to the snapshot only what is new, and keeps its answers true to its objects. */
export class SnapshotWriter {
  /** Called after each write. */
  onChange: (() => void) | undefined;
  private readonly logsOfPod = new Map<string, LogWant[]>();

  constructor(readonly snapshot: Snapshot) {}

  stored(id: string): Resource | undefined {
    return this.snapshot.objects.byId.get(id);
  }

  put(object: Resource): void {
    const old = this.stored(object.id);
    if (old && versionOf(object) !== undefined && versionOf(old) === versionOf(object)) return;
    this.snapshot.put(object);
    const want: ObjectWant = { type: "object", target: object };
    if (!old && this.snapshot.answerTo(want)) this.answer(want, present(true));
    this.changed(object);
  }

  remove(id: string): void {
    const old = this.stored(id);
    if (!old) return;
    this.snapshot.remove(id);
    this.snapshot.forget({ type: "object", target: old });
    this.changed(old);
  }

  answer(want: ListWant | ObjectWant, answer: Lookup<true>): void {
    if (JSON.stringify(this.snapshot.answerTo(want)) === JSON.stringify(answer)) return;
    // A target may be a whole Resource, which the answer would keep alive.
    const lean = want.type === "list" ? want : objectWant(want.target);
    this.snapshot.answer(lean, answer);
    this.onChange?.();
  }

  answerLog(want: LogWant, answer: Lookup<string>): void {
    const pod = keyOf(targetOf(POD, want.namespace, want.pod));
    this.logsOfPod.set(pod, [...(this.logsOfPod.get(pod) ?? []), want]);
    this.snapshot.answer(want, answer);
  }

  private changed(object: Resource): void {
    if (isKind(object, POD)) {
      for (const want of this.logsOfPod.get(object.key) ?? []) this.snapshot.forget(want);
      this.logsOfPod.delete(object.key);
    }
    this.onChange?.();
  }
}

export function objectWant({ group, kind, namespace, name }: ObjectWant["target"]): ObjectWant {
  return { type: "object", target: { group, kind, namespace, name } };
}
