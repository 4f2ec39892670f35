import { reachable } from "../model/collections.ts";
import type { Scope } from "../model/diagnosis.ts";
import type { Notice } from "../model/finding.ts";
import { type Choice, choicesOf } from "../model/focus.ts";
import { at, objectAt, stringMapAt } from "../model/json.ts";
import type { KindCatalogue } from "../model/kind-catalogue.ts";
import { isKind, isWorkload } from "../model/kinds.ts";
import { topics } from "../model/object-index.ts";
import { nameOf, ownerOf, type Resource, type ResourceName } from "../model/resource.ts";
import { matchesSelector } from "../model/selector.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { Want } from "../model/wants.ts";
import type { Analysis } from "./analysis.ts";
import type { Claim } from "./description.ts";
import { ownersOf, type Problem, withEffects } from "./findings/problems.ts";
import type { Store } from "./store.ts";

export function inNamespace({ namespace }: Scope, object: ResourceName): boolean {
  if (namespace === undefined) return true;
  return object.namespace === namespace || (object.kind === "Namespace" && object.name === namespace);
}

/** Describing an object of a cluster may fetch more, so a narrowed run describes only what it must. */
export function wantedIn(scope: Scope, { coverage, kinds }: Snapshot): (object: Resource) => boolean {
  if (!coverage.asksServer) return () => true;
  const focused = choicesOf(scope).flatMap(({ kind }) => (kind === undefined ? [] : kinds.named(kind)));
  if (focused.length > 0 && focused.every(isWorkload)) return () => false;
  return (object) => inNamespace(scope, object) || object.yieldedBy !== undefined;
}

/** The workload at the top of a pod's owners, which is the one that is described. Any other object stands for itself. */
export function workloadOf(object: Resource, store: Store): Resource {
  return (isWorkload(object) ? ownersOf(object, store).findLast(isWorkload) : undefined) ?? object;
}

export interface Focus {
  readonly objects: readonly Resource[];
  /** The keys of those objects and of the workloads that own them, since a pod's findings are its workload's. */
  readonly keys: ReadonlySet<string>;
  readonly wants: readonly Want[];
  /** One for each of those objects that shows no status and whose kind no system knows, so that it is not taken for healthy. */
  readonly notices: readonly Notice[];
}

/** With no kind, a workload also answers to its pods' labels, since it may have failed to make any pod. */
export function isChosen({ kind, name, selector }: Choice, object: Resource, kinds: KindCatalogue): boolean {
  if (name !== undefined && name !== object.name) return false;
  if (kind !== undefined && !kinds.named(kind).some((each) => isKind(each, object))) return false;
  const { body } = object;
  const template =
    kind === undefined &&
    isWorkload(object) &&
    (at(body, "spec", "template") ?? at(body, "spec", "jobTemplate", "spec", "template"));
  return [body, template].some((each) => each && matchesSelector(selector, stringMapAt(each, "metadata", "labels")));
}

/** Finds the objects that the user names, and has them and their owners described. */
export function followFocus(scope: Scope, analysis: Analysis): Focus | undefined {
  const choices = choicesOf(scope);
  if (choices.length === 0) return undefined;
  const { store } = analysis;
  const { kinds } = analysis.registry;
  const chosen = choices.flatMap((choice) => {
    const { kind, name } = choice;
    if (kind !== undefined && name !== undefined)
      return kinds.named(kind).flatMap((each) => store.under(topics.named({ ...each, name })));
    return [...store.all()].filter((object) => isChosen(choice, object, kinds));
  });
  const objects = [...new Set(chosen)].filter((object) => object.namespace === undefined || inNamespace(scope, object));
  const keys = new Set(objects.map(({ key }) => key));
  const wants: Want[] = [];
  for (const object of objects) {
    const family = [object, ...ownersOf(object, analysis.store)];
    for (const member of family) analysis.follow(member);
    if (isWorkload(object)) for (const owner of family.filter(isWorkload)) keys.add(owner.key);
    const unread = ownerOf(family.at(-1) ?? object);
    const reader = analysis.readerFor(object);
    if (unread) reader.get(unread);
    wants.push(...reader.reads.wants.values());
  }
  const named = objects.filter((object) => choices.some(({ name }) => name === object.name));
  const unread = named.filter((object) => !analysis.registry.isListed(object) && !hasStatus(object));
  return { objects, keys, wants, notices: unread.map(uncheckedNotice) };
}

const hasStatus = ({ body }: Resource): boolean => Object.keys(objectAt(body, "status") ?? {}).length > 0;

function uncheckedNotice(object: Resource): Notice {
  const message = `${object.kind} ${object.name} has no status and is of a kind that no system knows, so only its references and Events were checked`;
  return { code: "unverified", severity: "info", resource: nameOf(object), subject: object.kind, message };
}

/** The problems in scope, with what they cause, and with all their causes wherever those lie. */
export function problemsInScope(problems: readonly Problem[], scope: Scope, focus: Focus | undefined): Set<Problem> {
  const concerns = ({ fault, describer }: Claim): boolean => {
    const objects = [describer, fault.resource ?? describer];
    if (!focus) return objects.some((object) => inNamespace(scope, object));
    return objects.some(({ key }) => focus.keys.has(key)) || (fault.chain ?? []).some(({ id }) => focus.keys.has(id));
  };
  const chosen = problems.filter(({ claims }) => claims.some(concerns));
  return reachable(focus ? withEffects(chosen) : chosen, ({ causes }) => causes);
}
