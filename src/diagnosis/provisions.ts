import { type Kind, kindKey } from "../model/kinds.ts";
import { CompactMultimap } from "../model/multimap.ts";
import type { Topic } from "../model/object-index.ts";
import type { Resource } from "../model/resource.ts";
import { ANY, type Provision } from "../systems/system.ts";

export interface Offer {
  readonly producer: Resource;
  readonly provision: Provision;
}

const spelled = (part: string | undefined | typeof ANY): string => (part === ANY ? "*" : (part ?? ""));

export const provisionTopics = {
  named: (kind: Kind, name: string | typeof ANY): Topic => `provides:${kindKey(kind)}/${spelled(name)}`,
  exactly: (kind: Kind, namespace: Provision["namespace"], name: Provision["name"]): Topic =>
    `provides-at:${kindKey(kind)}/${spelled(namespace)}/${spelled(name)}`,
  inNamespace: (kind: Kind, namespace: Provision["namespace"]): Topic =>
    `provides-in:${kindKey(kind)}/${spelled(namespace)}`,
};

function topicsOf({ provision: { kind, name, namespace } }: Offer): Topic[] {
  return [
    provisionTopics.named(kind, name),
    provisionTopics.inNamespace(kind, namespace),
    provisionTopics.exactly(kind, namespace, name),
  ];
}

/** Who has announced which names. A child overrides some producers of its parent. */
export class ProvisionIndex {
  /** Why an object's offers are incomplete, where a system threw. Its description reports that. */
  readonly bugs: WeakMap<Resource, string>;
  private readonly byProducer: Map<string, readonly Offer[]> = new Map();
  private readonly byTopic: CompactMultimap<Topic, Offer> = new CompactMultimap();

  constructor(private readonly parent?: ProvisionIndex) {
    this.bugs = parent?.bugs ?? new WeakMap();
  }

  /** Returns the topics that changed. */
  set(id: string, offers: readonly Offer[]): Topic[] {
    const old = this.of(id);
    if (old.length === 0 && offers.length === 0) return [];
    for (const offer of old) for (const topic of topicsOf(offer)) this.byTopic.delete(topic, offer);
    for (const offer of offers) for (const topic of topicsOf(offer)) this.byTopic.add(topic, offer);
    if (offers.length === 0 && !this.parent) this.byProducer.delete(id);
    else this.byProducer.set(id, offers);
    return [...old, ...offers].flatMap(topicsOf);
  }

  of(id: string): readonly Offer[] {
    return this.byProducer.get(id) ?? this.parent?.of(id) ?? [];
  }

  /** Quicker than `under`, and also true where a child has overridden every such producer. */
  mayHave(topic: Topic): boolean {
    return this.byTopic.has(topic) || this.parent?.mayHave(topic) === true;
  }

  under(topic: Topic): Offer[] {
    const inherited = this.parent?.under(topic).filter(({ producer }) => !this.byProducer.has(producer.id)) ?? [];
    return [...inherited, ...this.byTopic.get(topic)];
  }
}
