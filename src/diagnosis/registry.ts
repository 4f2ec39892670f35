import { BUILT_IN_KINDS, type Kind, type KindInfo, kindKey } from "../model/kinds.ts";
import type { System } from "../systems/system.ts";

/** The systems, indexed by the kinds that they ask for. */
export class Registry {
  readonly producerKinds: readonly Kind[];
  private readonly byKind: Map<string, System[]> = new Map();
  private readonly kinds: Map<string, KindInfo> = new Map();

  constructor(readonly systems: readonly System[]) {
    for (const system of systems) {
      for (const kind of system.kinds) this.byKind.set(kindKey(kind), [...this.systemsFor(kind), system]);
      for (const kind of [...system.kinds, ...(system.reads ?? [])]) this.kinds.set(kindKey(kind), kind);
    }
    const builtIn = new Set(BUILT_IN_KINDS.map(kindKey));
    const generalists = systems.filter((system) => system.describesCustomResources);
    for (const [key, owners] of this.byKind) {
      if (!builtIn.has(key)) this.byKind.set(key, [...new Set([...owners, ...generalists])]);
    }
    for (const kind of BUILT_IN_KINDS) this.kinds.set(kindKey(kind), kind);
    this.producerKinds = systems.flatMap((system) => system.producers ?? []);
  }

  systemsFor(kind: Kind): readonly System[] {
    return this.byKind.get(kindKey(kind)) ?? [];
  }

  infoOf(kind: Kind): KindInfo | undefined {
    return this.kinds.get(kindKey(kind));
  }

  isClusterScoped(kind: Kind): boolean {
    return this.infoOf(kind)?.clusterScoped === true;
  }
}
