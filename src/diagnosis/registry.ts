import type { KindCatalogue } from "../model/kind-catalogue.ts";
import { isKind, type Kind, kindKey, SECRET } from "../model/kinds.ts";
import { append } from "../model/multimap.ts";
import type { Resource } from "../model/resource.ts";
import type { System } from "../systems/system.ts";

/** The systems, indexed by the kinds that they ask for. */
export class Registry {
  readonly producerKinds: readonly Kind[];
  private readonly byKind: Map<string, System[]> = new Map();
  private readonly keyPublishers: readonly System[];
  private readonly skippers: readonly System[];
  private readonly forUnlistedKinds: readonly System[];

  /** Adds the systems' kinds to the snapshot's catalogue. */
  constructor(
    readonly systems: readonly System[],
    readonly kinds: KindCatalogue,
  ) {
    for (const system of systems) {
      for (const kind of system.kinds) append(this.byKind, kindKey(kind), system);
      for (const kind of [...system.kinds, ...(system.reads ?? [])]) kinds.declare(kind);
    }
    const generalists = systems.filter((system) => system.describesEveryKind);
    for (const [key, owners] of this.byKind) this.byKind.set(key, [...new Set([...owners, ...generalists])]);
    this.forUnlistedKinds = systems.filter((system) => system.describesUnlistedKinds || system.describesEveryKind);
    this.skippers = systems.filter((system) => system.skips);
    this.keyPublishers = systems.filter((system) => system.publicKeys);
    this.producerKinds = systems.flatMap((system) => system.producers ?? []);
  }

  systemsFor(kind: Kind): readonly System[] {
    return this.byKind.get(kindKey(kind)) ?? this.forUnlistedKinds;
  }

  /** Why this manifest never reaches a cluster, if it does not. */
  whySkipped(object: Resource): string | undefined {
    return this.skippers.map((system) => system.skips?.(object)).find(Boolean);
  }

  /** The keys of a Secret whose values are names, and no secrets. */
  publicKeysOf(object: Resource): readonly string[] {
    return isKind(object, SECRET) ? this.keyPublishers.flatMap((system) => system.publicKeys?.(object) ?? []) : [];
  }

  /** Whether some system knows this kind by name. */
  isListed(kind: Kind): boolean {
    return this.byKind.has(kindKey(kind));
  }

  isClusterScoped(kind: Kind): boolean {
    return this.kinds.infoOf(kind).clusterScoped === true;
  }
}
