import { only } from "../../../model/collections.ts";
import { holdsKeys } from "../../../model/contents.ts";
import { stringAt } from "../../../model/json.ts";
import { answersTo, CONFIG_MAP, type KindInfo, SECRET } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { type Resource, type Target, targetOf } from "../../../model/resource.ts";
import { controllerNamespace } from "../../kit/controllers/controller-namespace.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import type { NotFound } from "../../kit/status/not-found.ts";
import type { Reader } from "../../world.ts";
import { rowsOf } from "../table/index.ts";
import type { ReferenceShape } from "./shapes.ts";

/** The object that a shape most likely means. */
export interface Guess {
  readonly target: Target;
  readonly isPresent: boolean;
  /** The controller says that it is not found. */
  readonly isCalledMissing: boolean;
}

/** What the controller says, and what it calls missing there. */
export interface ControllerReport {
  readonly text: string;
  readonly missing: readonly NotFound[];
}

export function guessTarget(
  object: Resource,
  shape: ReferenceShape,
  { text, missing }: ControllerReport,
  reader: Reader,
): Guess | undefined {
  const calledMissing = missing.filter(({ name }) => name === shape.name);
  const nouns = [...calledMissing.map(({ noun }) => noun), ...kindsBefore(shape.name, text)];
  const guesses = kindsOf(object, shape, nouns, reader).map((kind): Guess => {
    const said = calledMissing.find(({ noun }) => answersTo(kind, noun));
    const namespace = kind.clusterScoped
      ? undefined
      : (shape.namespace ??
        said?.namespace ??
        quotedNamespace(text, kind, shape.name, reader) ??
        homeOf(object, kind, shape.name, reader));
    const target = targetOf(kind, namespace, shape.name);
    return { target, isPresent: isPresent(target, reader), isCalledMissing: said !== undefined };
  });
  const hasKeys = ({ target }: Guess): boolean =>
    shape.keysAt.every((field) => found(reader.holder(target))?.keys.has(stringAt(object.body, ...field) ?? ""));
  const present = guesses.filter((guess) => guess.isPresent);
  if (guesses.length < 2) return guesses[0];
  return guesses.find((guess) => guess.isCalledMissing) ?? present.find(hasKeys) ?? present[0] ?? guesses[0];
}

/** A kind that is not listed would cost a request for each reference, so only what has been read counts. */
function isPresent(target: Target, reader: Reader): boolean {
  if (holdsKeys(target)) return reader.holder(target).state === "present";
  return reader.named(target, target.name).length > 0 && reader.get(target).state === "present";
}

function kindsOf(
  object: Resource,
  { kinds, group }: ReferenceShape,
  nouns: readonly string[],
  reader: Reader,
): KindInfo[] {
  if (group === "" && kinds.every((kind) => kind === SECRET.kind || kind === CONFIG_MAP.kind))
    return kinds.map((kind) => (kind === SECRET.kind ? SECRET : CONFIG_MAP));
  const fits = (kind: KindInfo): boolean => group === undefined || kind.group === group;
  // An `instanceRef` may name an SQLInstance, where the controller says so.
  const named = nouns
    .flatMap((noun) => kindOfNoun(noun, object, reader) ?? [])
    .filter((kind) => kinds.some((name) => answersTo(kind, name) || kind.kind.toLowerCase().endsWith(name)));
  const known = kinds.flatMap((name) => reader.kinds(name)).filter(fits);
  const [kind] = kinds;
  const stated = kind && group !== undefined && known.length === 0 ? [defineKind(group, kind)] : [];
  return [...named.filter(fits), ...byKinship(known, object), ...stated];
}

/** The kind in `SQLInstance shop/pg is not ready`. */
function kindsBefore(name: string, text: string): string[] {
  if (!text.includes(name)) return [];
  return [...text.matchAll(/\b([A-Z]\w{1,62}) ["']?(?:[a-z0-9-]{1,63}\/)?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?)/g)].flatMap(
    ([, kind = "", spoken]) => (spoken === name ? [kind] : []),
  );
}

/** Many groups have a `ProviderConfig` or a `Cluster`. Those whose name ends most like the object's come first. */
function byKinship(kinds: readonly KindInfo[], object: Resource): KindInfo[] {
  const own = object.group.split(".").reverse();
  const kinship = ({ group }: KindInfo): number => {
    const differs = group
      .split(".")
      .reverse()
      .findIndex((label, index) => label !== own[index]);
    return group === object.group ? own.length + 1 : differs < 0 ? own.length : differs;
  };
  // A built-in kind is everyone's, while another project's kind is meant only where the reference gives its group.
  const related = kinds.filter((kind) => kinds.length === 1 || kinship(kind) >= 2 || !kind.group.includes("."));
  return related.sort((a, b) => kinship(b) - kinship(a));
}

/** The kind in `secrets "db" not found` or `Issuer.cert-manager.io "ca" not found`. */
export function kindOfNoun(noun: string, object: Resource, reader: Reader): KindInfo | undefined {
  const [known] = byKinship(reader.kinds(noun), object);
  const [, kind, group] = /^([A-Z]\w+)\.(.+\..+)$/.exec(noun) ?? [];
  return known ?? (kind && group ? defineKind(group, kind) : undefined);
}

/** A message that speaks of `system/db` shows where the controller looks. */
function quotedNamespace(text: string, kind: KindInfo, name: string, reader: Reader): string | undefined {
  if (!text.includes(`/${name}`)) return undefined;
  const words = new Set(text.match(/[a-z0-9-]+\/[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?/g));
  return reader.named(kind, name).find(({ namespace }) => words.has(`${namespace}/${name}`))?.namespace;
}

/** Where a name with no namespace is looked up. A cluster-scoped object's controller looks in a namespace of its own. */
function homeOf(object: Resource, kind: KindInfo, name: string, reader: Reader): string | undefined {
  const rule = rowsOf(object).find(({ resolvesIn }) => resolvesIn)?.resolvesIn;
  const stated = rule && (typeof rule === "function" ? rule(object, reader) : controllerNamespace(rule, reader));
  if (stated !== undefined) return stated;
  if (!rule && (object.namespace !== undefined || !object.served)) return object.namespace;
  return only(reader.named(kind, name))?.namespace;
}
