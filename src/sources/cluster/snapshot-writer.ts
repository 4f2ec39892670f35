import { type Lookup, present } from "../../model/lookup.ts";
import { append } from "../../model/multimap.ts";
import { keyOf, type Resource, type Target } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Answers, ListWant, ObjectWant, Want } from "../../model/wants.ts";
import { versionOf } from "./objects.ts";

/** Writes to the snapshot only what is new, and keeps its answers true to its objects. */
export class SnapshotWriter {
  /** Called after each write. */
  onChange: (() => void) | undefined;
  private readonly wantsAbout = new Map<string, Want[]>();

  constructor(readonly snapshot: Snapshot) {}

  stored(id: string): Resource | undefined {
    return this.snapshot.objects.byId.get(id);
  }

  put(object: Resource): void {
    const old = this.stored(object.id);
    const addsFields = old?.isMetadataOnly && !object.isMetadataOnly;
    if (old && !addsFields && versionOf(object) !== undefined && versionOf(old) === versionOf(object)) return;
    this.snapshot.put(object);
    const want: ObjectWant = { type: "object", target: object };
    if (object.isMetadataOnly) this.snapshot.forget(want);
    else if (!old && this.snapshot.answerTo(want)) this.answer(want, present(true));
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

  /** Records an answer that holds until the object changes. */
  answerAbout<W extends Want>(object: Target, want: W, answer: Lookup<Answers[W["type"]]>): void {
    append(this.wantsAbout, keyOf(object), want);
    this.snapshot.answer(want, answer);
  }

  private changed({ key }: Resource): void {
    for (const want of this.wantsAbout.get(key) ?? []) this.snapshot.forget(want);
    this.wantsAbout.delete(key);
    this.onChange?.();
  }
}

export function objectWant({ group, kind, namespace, name }: ObjectWant["target"]): ObjectWant {
  return { type: "object", target: { group, kind, namespace, name } };
}
