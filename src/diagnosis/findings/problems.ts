import { isSymptom } from "../../model/codes.ts";
import { byCodePoint, reachable } from "../../model/collections.ts";
import { topics } from "../../model/object-index.ts";
import { buildOf, writtenAt } from "../../model/object-source.ts";
import { keyOf, ownerOf, type Resource } from "../../model/resource.ts";
import type { Claim } from "../description.ts";
import type { Context } from "../lookups/reader.ts";
import type { Store } from "../store.ts";
import { idOf, spotOf } from "./identity.ts";

/** The claims that make one finding, in a graph of causes that has no cycle. */
export interface Problem {
  readonly id: string;
  /** The one that speaks for all: that of the highest owner. */
  readonly primary: Claim;
  readonly claims: readonly Claim[];
  readonly causes: Set<Problem>;
  readonly effects: Set<Problem>;
}

const MOST_OWNERS = 8;

/** The object's owners that are at hand, nearest first. */
export function ownersOf(resource: Resource, store: Store): Resource[] {
  const owners: Resource[] = [];
  for (let owner = ownerOf(resource); owner && owners.length < MOST_OWNERS; ) {
    const next =
      store.under(topics.exactly(owner))[0] ?? store.under(topics.exactly({ ...owner, namespace: undefined }))[0];
    if (!next) break;
    owners.push(next);
    owner = ownerOf(next);
  }
  return owners;
}

/** Names the top owner, or the release that installed it. */
function familyOf(resource: Resource, { store, registry }: Context): string {
  const top = ownersOf(resource, store).at(-1) ?? resource;
  const unseenOwner = ownerOf(top);
  if (unseenOwner) return keyOf(unseenOwner);
  const release = registry.systems.map((system) => system.releaseOf?.(top)).find(Boolean);
  return release === undefined ? top.key : `release ${top.namespace}/${release}`;
}

/** One wrong line in a base is one problem, however many overlays build it. */
function sourceLineOf(claim: Claim): string | undefined {
  const { resource, field } = spotOf(claim);
  const { code, title, span } = claim.fault;
  const written = buildOf(resource) && !isSymptom(code) && (claim.fault.written ?? writtenAt(resource, field, span));
  if (!written) return undefined;
  const { file, start, path } = written.document;
  const place = [file.path, start, path, written.field, written.span ?? written.at];
  return JSON.stringify([code, title, place, field?.at(-1)]);
}

/** Claims with one cause merge. Those on objects that the user asked about merge apart, so that one of them is primary. */
export function mergeIntoProblems(
  causesOf: ReadonlyMap<Claim, ReadonlySet<Claim>>,
  context: Context,
  isAskedAbout: (object: Resource) => boolean,
): Problem[] {
  const ranked = [...causesOf.keys()]
    .map((claim) => ({ claim, id: idOf(claim), resource: spotOf(claim).resource }))
    .map((entry) => ({ ...entry, depth: ownersOf(entry.resource, context.store).length }))
    .sort((a, b) => a.depth - b.depth || byCodePoint(a.resource.key, b.resource.key));

  const byKey = new Map<string, Problem & { claims: Claim[] }>();
  const problemOf = new Map<Claim, Problem>();
  for (const { claim, id, resource } of ranked) {
    const { code, mergeKey, causeKey } = claim.fault;
    const isRoot = causesOf.get(claim)?.size === 0;
    const keys = [
      id,
      isRoot && causeKey && `${code} cause ${causeKey} ${isAskedAbout(resource)}`,
      mergeKey && `${code} ${mergeKey} ${familyOf(resource, context)}`,
      sourceLineOf(claim),
    ].filter((key) => typeof key === "string");
    const problem = keys.map((key) => byKey.get(key)).find(Boolean) ?? {
      id,
      primary: claim,
      claims: [],
      causes: new Set(),
      effects: new Set(),
    };
    problem.claims.push(claim);
    for (const key of keys) byKey.set(key, problem);
    problemOf.set(claim, problem);
  }

  for (const [claim, effect] of problemOf) {
    for (const causeClaim of causesOf.get(claim) ?? []) {
      const cause = problemOf.get(causeClaim);
      if (!cause || effect.causes.has(cause) || withEffects([effect]).has(cause)) continue;
      effect.causes.add(cause);
      cause.effects.add(effect);
    }
  }
  return [...new Set(problemOf.values())];
}

/** The problems themselves, and all that they cause. */
export function withEffects(problems: Iterable<Problem>): Set<Problem> {
  return reachable(problems, ({ effects }) => effects);
}
