import { holdsKeys } from "../../../model/contents.ts";
import { isKind } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { append } from "../../../model/multimap.ts";
import { type Resource, type Target, targetOf } from "../../../model/resource.ts";
import type { Build } from "../../../model/wants.ts";
import type { Need, Reader } from "../../world.ts";
import { type BuildTrace, buildTraceOf, type NameChange } from "../kustomize/kustomized.ts";

/** A reference that still uses a name from before a transformer. */
export interface StaleReference {
  readonly need: Need;
  /** The object that holds the reference. */
  readonly referrer: BuiltObject;
  /** The object that kustomize changed: the target itself, or its producer. */
  readonly changed: BuiltObject;
  /** What the reference should name. */
  readonly actual: Target;
  /** The changes that the reference missed. */
  readonly missed: readonly NameChange[];
  /** The two never shared a namespace, so kustomize saw no link between them. */
  readonly apart: boolean;
}

export interface BuiltObject {
  readonly object: Resource;
  readonly trace: BuildTrace;
}

interface History {
  /** Objects by each name that they have had. */
  readonly byName: Map<string, BuiltObject[]>;
  /** Where the objects of each namespace ended up. */
  readonly moves: Map<string, Set<string>>;
}

const histories: WeakMap<Build, History> = new WeakMap();

export function findStaleReference(need: Need, asker: Resource, reader: Reader): StaleReference | undefined {
  const referrer = asBuilt(need.writtenIn ?? asker);
  const build = referrer && found(reader.build(referrer.trace.request));
  if (!referrer || !build) return undefined;
  const { target } = need;
  const history = historyOf(build);
  const namesakes = history.byName.get(target.name) ?? [];
  const candidates = [
    ...namesakes.filter(({ object }) => isKind(object, target)).map((changed) => ({ changed, actual: changed.object })),
    ...(holdsKeys(target) ? producersOf(target, history, reader) : []),
  ];
  const stale = candidates.flatMap(({ changed, actual }): StaleReference[] => {
    const missed = missedChanges(target, changed, actual);
    return missed ? [{ need, referrer, changed, actual, ...missed }] : [];
  });
  // A base that is included twice gives two of everything: each copy belongs with its own.
  const shared = ({ changed }: StaleReference): number =>
    changed.trace.kustomizations.filter((file) => referrer.trace.kustomizations.includes(file)).length;
  const servesTwin = ({ apart, actual }: StaleReference): boolean =>
    apart &&
    (history.byName.get(referrer.trace.names[0]?.name ?? "") ?? []).some(
      ({ object }) => isKind(object, referrer.object) && object.namespace === actual.namespace,
    );
  return stale
    .filter((one) => !servesTwin(one))
    .sort((a, b) => Number(a.apart) - Number(b.apart) || shared(b) - shared(a))[0];
}

function missedChanges(
  target: Target,
  { trace: { names } }: BuiltObject,
  actual: Target,
): Pick<StaleReference, "missed" | "apart"> | undefined {
  const renamed = actual.name !== target.name;
  const moved = actual.namespace !== target.namespace && actual.namespace !== undefined;
  const wasThere = target.namespace !== undefined && names.some(({ namespace }) => namespace === target.namespace);
  if (!renamed && !(moved && wasThere)) return undefined;
  const lastNamed = names.findLastIndex(({ name }) => name === target.name);
  const lastThere = names.findLastIndex(({ namespace }) => namespace === target.namespace);
  const missed = names.filter((change, index) => {
    const before = names[index - 1];
    if (!before) return false;
    return (
      (renamed && index > lastNamed && change.name !== before.name) ||
      (wasThere && index > lastThere && change.namespace !== before.namespace)
    );
  });
  const clusterScoped = actual.namespace === undefined && target.namespace === undefined;
  return { missed, apart: !wasThere && !clusterScoped && actual.namespace !== target.namespace };
}

/** Producers that would have written the target, had kustomize left their name and namespace alone. */
function producersOf(
  target: Target,
  { byName, moves }: History,
  reader: Reader,
): { changed: BuiltObject; actual: Target }[] {
  // A producer writes its own name, or that name with a suffix such as -app.
  const renamed = [...target.name.matchAll(/-|$/g)].flatMap(({ index }) =>
    (byName.get(target.name.slice(0, index)) ?? [])
      .map(({ object }) => ({ object, name: object.name + target.name.slice(index) }))
      .filter(({ object, name }) => !isKind(object, target) && name !== target.name),
  );
  const places = [
    ...renamed.map(({ object, name }) => targetOf(target, object.namespace, name)),
    ...[...(moves.get(target.namespace ?? "") ?? [])].map((namespace) => targetOf(target, namespace, target.name)),
  ];
  return places.flatMap((actual) =>
    (found(reader.holder(actual))?.producers ?? []).flatMap((producer) => {
      const changed = asBuilt(producer);
      const namesIt = actual.name === target.name || renamed.some(({ object }) => object.key === producer.key);
      return changed && namesIt ? [{ changed, actual }] : [];
    }),
  );
}

function historyOf(build: Build): History {
  let history = histories.get(build);
  if (history) return history;
  history = { byName: new Map(), moves: new Map() };
  for (const built of build.objects.flatMap((object) => asBuilt(object) ?? [])) {
    const { names } = built.trace;
    const { namespace: last } = built.object;
    for (const name of new Set(names.map((change) => change.name))) append(history.byName, name, built);
    for (const { namespace } of names)
      if (namespace && last && namespace !== last)
        history.moves.set(namespace, (history.moves.get(namespace) ?? new Set<string>()).add(last));
  }
  histories.set(build, history);
  return history;
}

function asBuilt(object: Resource): BuiltObject | undefined {
  const trace = buildTraceOf(object);
  return trace && { object, trace };
}
