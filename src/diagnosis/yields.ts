import { isDeepStrictEqual } from "node:util";
import { topics } from "../model/object-index.ts";
import { renderedFrom, sourceOf } from "../model/object-source.ts";
import { documentOf } from "../model/origin.ts";
import { layOver } from "../model/pending.ts";
import type { Resource } from "../model/resource.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Description } from "./description.ts";
import { rootOf } from "./lookups/alternatives.ts";

export interface YieldPlan {
  readonly objects: ReadonlyMap<string, Resource>;
  /** The ids of stored objects that a yielded one replaces. */
  readonly hides: ReadonlySet<string>;
}

export const NO_YIELDS: YieldPlan = { objects: new Map(), hides: new Set() };

function documentKey(resource: Resource | undefined): string | undefined {
  const document = resource && documentOf(resource.origin);
  return document && `${document.file.path}\n${document.start}\n${document.path.join("/")}`;
}

function descendsFromItself(object: Resource): boolean {
  const document = documentKey(object);
  for (let parent = object.yieldedBy; parent; parent = parent.yieldedBy) {
    if (parent.key === object.key || (document !== undefined && documentKey(parent) === document)) return true;
  }
  return false;
}

/** The path that a yielded object was rendered from, unless the object that leads to it comes from there too. */
function renderedAnew(object: Resource): string[] {
  const path = renderedFrom(object)?.sources.path;
  return path === undefined || renderedFrom(rootOf(object))?.sources.path === path ? [] : [path];
}

/** Which of the yielded objects count, and what they hide. An object that is unchanged since `before` is kept as it is. */
export function planYields(
  yielders: Iterable<Description>,
  snapshot: Snapshot,
  before: YieldPlan,
  mayHide: boolean,
): YieldPlan {
  const offered = [...yielders].flatMap(({ yields }) => yields).filter((object) => !descendsFromItself(object));
  if (offered.length === 0) return NO_YIELDS;
  const documents = new Set(offered.map(documentKey).filter((key) => key !== undefined));
  const hides = new Set<string>();
  const rendered = new Set(offered.flatMap(renderedAnew));
  if (mayHide && documents.size + rendered.size > 0 && snapshot.coverage.readsFiles) {
    for (const stored of snapshot.objects.byId.values()) {
      const from = renderedFrom(stored);
      if (documents.has(documentKey(stored) ?? "") || (from?.isGuess && rendered.has(from.sources.path)))
        hides.add(stored.id);
    }
  }
  const replaced = new Set([...hides].flatMap((id) => documentKey(snapshot.objects.byId.get(id)) ?? []));
  // What the files give, directly or through a controller that they hold, is about to replace its live twin.
  const isPending = (object: Resource): boolean =>
    snapshot.coverage.appliesFiles &&
    (rootOf(object).origin.type !== "cluster" || replaced.has(documentKey(object) ?? ""));
  const wins = (stored: Resource): boolean =>
    !hides.has(stored.id) && (stored.served !== undefined || snapshot.coverage.provesAbsence);
  const objects = new Map<string, Resource>();
  for (const yielded of offered) {
    if (hides.has(rootOf(yielded).id)) continue;
    const twins = snapshot.objects.under(topics.exactly(yielded));
    const live =
      mayHide && isPending(yielded) && sourceOf(yielded.origin) ? twins.find(({ served }) => served) : undefined;
    if (live?.origin.type === "cluster") hides.add(live.id);
    if (twins.some(wins)) continue;
    const object = live?.served ? layOver(yielded, live.served) : yielded;
    const old = before.objects.get(object.id);
    objects.set(object.id, old && isSame(old, object) ? old : object);
  }
  return { objects, hides };
}

function isSame(a: Resource, b: Resource): boolean {
  if (a === b) return true;
  return (
    a.yieldedBy === b.yieldedBy &&
    a.served === b.served &&
    documentOf(a.origin)?.file.text === documentOf(b.origin)?.file.text &&
    renderedFrom(a)?.sources === renderedFrom(b)?.sources &&
    isDeepStrictEqual(renderedFrom(a)?.settings, renderedFrom(b)?.settings) &&
    isDeepStrictEqual(a.body, b.body)
  );
}
