import { isDeepStrictEqual } from "node:util";
import { reachable } from "../../model/collections.ts";
import { listAt, stringAt } from "../../model/json.ts";
import { isKind, NAMESPACE } from "../../model/kinds.ts";
import { ABSENT } from "../../model/lookup.ts";
import { topics } from "../../model/object-index.ts";
import { layOver } from "../../model/pending.ts";
import type { Resource } from "../../model/resource.ts";
import { type Answered, Snapshot } from "../../model/snapshot.ts";
import { wantKey } from "../../model/wants.ts";
import { objectWant } from "../cluster/snapshot-writer.ts";

/** The cluster as it would be with some files applied. */
export class Overlay {
  readonly snapshot: Snapshot;
  /** Each manifest over its twin, kept so that diagnosis sees no change where there is none. */
  private readonly laid: WeakMap<Resource, Resource> = new WeakMap();

  constructor(
    private readonly cluster: Snapshot,
    private readonly files: Snapshot,
  ) {
    this.snapshot = new Snapshot("applied", cluster.kubectlFlags);
  }

  /** Brings the snapshot up to date with the cluster and the files. */
  update(written: readonly Resource[], deleted: readonly Resource[]): void {
    const { snapshot, cluster, files } = this;
    for (const kind of [...files.kinds.all(), ...cluster.kinds.all()].filter((kind) => !snapshot.kinds.has(kind)))
      snapshot.kinds.declare(cluster.kinds.has(kind) ? cluster.kinds.infoOf(kind) : kind);
    const objects = new Map(cluster.objects.byId);
    for (const { id } of this.withDependents(deleted)) objects.delete(id);
    const byKey = new Map<string, Resource>();
    for (const object of written) {
      if (isDeepStrictEqual(byKey.get(object.key)?.body, object.body)) continue;
      byKey.set(object.key, object);
      objects.delete(object.key);
      objects.set(object.id, this.overTwin(object));
    }
    for (const id of snapshot.objects.byId.keys()) if (!objects.has(id)) snapshot.remove(id);
    for (const [id, object] of objects) if (snapshot.objects.byId.get(id) !== object) snapshot.put(object);

    const absences = deleted
      .map(objectWant)
      .map((want): [string, Answered] => [wantKey(want), { want, answer: ABSENT }]);
    const answers = new Map([...files.answers, ...cluster.answers, ...absences]);
    for (const [key, { want }] of snapshot.answers) if (!answers.has(key)) snapshot.forget(want);
    for (const { want, answer } of answers.values())
      if (snapshot.answerTo(want) !== answer) snapshot.answer(want, answer as never);
    snapshot.notices.clear();
    for (const [key, notice] of [...files.notices, ...cluster.notices]) snapshot.notices.set(key, notice);
  }

  private overTwin(object: Resource): Resource {
    const served = this.cluster.objects.byId.get(object.key)?.body;
    const known = this.laid.get(object);
    if (known && known.served === served) return known;
    const laid = served ? layOver(object, served) : { ...object, served };
    this.laid.set(object, laid);
    return laid;
  }

  /** The live objects that go with these: what a namespace holds, and what has no other owner. */
  private withDependents(deleted: readonly Resource[]): Set<Resource> {
    const { objects } = this.cluster;
    const dependentsOf = (object: Resource): Resource[] => {
      if (isKind(object, NAMESPACE))
        return [...objects.byId.values()].filter(({ namespace }) => namespace === object.name);
      const uid = stringAt(object.body, "metadata", "uid");
      const hasNoOtherOwner = ({ body }: Resource): boolean =>
        listAt(body, "metadata", "ownerReferences").every((owner) => stringAt(owner, "uid") === uid);
      return objects.under(topics.ownedBy(object)).filter(hasNoOtherOwner);
    };
    const live = deleted.flatMap(({ key }) => objects.byId.get(key) ?? []);
    return reachable(live, dependentsOf);
  }
}
