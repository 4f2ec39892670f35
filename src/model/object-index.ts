import { stringAt } from "./json.ts";
import { EVENT, isKind, type Kind, kindKey } from "./kinds.ts";
import { CompactMultimap } from "./multimap.ts";
import { keyOf, ownerOf, type Resource, type Target } from "./resource.ts";

/** A topic names a set of objects. It is both an index key and the unit in which readers learn of changes. */
export type Topic = string;

export const topics = {
  /** The catalogue of kinds. */
  kinds: "kinds",
  /** One object, with its alternatives in other overlays. */
  exactly: (target: Target): Topic => keyOf(target),
  /** In every namespace, since a file may leave the namespace out and a near miss lies in another one. */
  named: (target: Kind & { name: string }): Topic => `named:${kindKey(target)}/${target.name}`,
  ofKind: (kind: Kind): Topic => `kind:${kindKey(kind)}`,
  inNamespace: (kind: Kind, namespace: string | undefined): Topic => `in:${kindKey(kind)}/${namespace ?? ""}`,
  ownedBy: (owner: Target): Topic => `owned:${owner.kind}/${owner.namespace ?? ""}/${owner.name}`,
  eventsOf: (subject: Omit<Target, "group">): Topic =>
    `events:${subject.kind}/${subject.namespace ?? ""}/${subject.name}`,
};

export function topicsOf(resource: Resource): Topic[] {
  const list = [
    resource.key,
    topics.named(resource),
    topics.ofKind(resource),
    topics.inNamespace(resource, resource.namespace),
  ];
  const owner = ownerOf(resource);
  if (owner) list.push(topics.ownedBy(owner));
  if (isKind(resource, EVENT)) {
    const part = (name: string): string | undefined => stringAt(resource.body, "involvedObject", name);
    list.push(topics.eventsOf({ kind: part("kind") ?? "", namespace: part("namespace"), name: part("name") ?? "" }));
  }
  return list;
}

/** Objects by id and by topic. */
export class ObjectIndex {
  readonly byId: Map<string, Resource> = new Map();
  private readonly byTopic: CompactMultimap<Topic, Resource> = new CompactMultimap();

  /** Returns the topics that changed. */
  put(resource: Resource): Topic[] {
    const removed = this.remove(resource.id);
    const added = topicsOf(resource);
    this.byId.set(resource.id, resource);
    for (const topic of added) this.byTopic.add(topic, resource);
    return removed.length > 0 ? [...removed, ...added] : added;
  }

  /** Returns the topics that changed. */
  remove(id: string): Topic[] {
    const old = this.byId.get(id);
    if (!old) return [];
    this.byId.delete(id);
    const changed = topicsOf(old);
    for (const topic of changed) this.byTopic.delete(topic, old);
    return changed;
  }

  under(topic: Topic): Resource[] {
    return this.byTopic.get(topic);
  }
}
