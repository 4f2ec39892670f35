import { applyChanges } from "../../model/apply-change.ts";
import { isSymptom } from "../../model/codes.ts";
import { type FieldPath, startsWithPath } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import { found, type Lookup } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { buildOf } from "../../model/object-source.ts";
import { twinOf } from "../../model/pending.ts";
import { keyOf, type Resource, toResource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { type Build, type BuildWant, type Want, wantKey } from "../../model/wants.ts";
import type { Analysis } from "../analysis.ts";
import type { Claim, Description } from "../description.ts";
import { compare } from "../findings/compare.ts";
import { idOf, severityOf } from "../findings/identity.ts";
import { distinct, type Plan } from "./plan.ts";

/** A base that many overlays share is tried in this many of them. */
const MOST_TRIAL_BUILDS = 4;

export type TrialResult =
  /** The faults are gone. `appeared` holds those that were not there before. */
  | { readonly verdict: "cured"; readonly appeared: readonly Claim[] }
  | { readonly verdict: "remains" }
  /** It cannot be told, or not until these wants are answered. */
  | { readonly verdict: "undecided"; readonly wants: readonly Want[] };

const UNDECIDED: TrialResult = { verdict: "undecided", wants: [] };

/** Tries a plan on `trial`, a new overlay of the analysis, recomputing only what read the edited objects. */
export function simulate(
  analysis: Analysis,
  trial: Analysis,
  plan: Plan,
  claims: readonly Claim[],
  home: Resource,
): TrialResult {
  const needsBuild = plan.objects.some(({ resource }) => buildOf(resource));
  if (needsBuild && !plan.files) return UNDECIDED;
  for (const { resource, changes } of plan.objects) {
    if (buildOf(resource)) continue;
    const edited = toResource(applyChanges(resource.body, changes), resource.origin, resource.bundle);
    if (!edited || resource.yieldedBy) return UNDECIDED;
    if (edited.key !== resource.key) trial.remove(resource.id);
    trial.put(edited.key === resource.key ? inPlaceOf(resource, edited) : edited);
  }
  for (const body of buildOf(home) ? [] : plan.creates) {
    const created = toResource(body, { type: "memory" }, home.bundle);
    if (created) trial.put(created);
  }
  const unbuilt = rebuild(trial, plan.files ?? [], home);
  if (unbuilt) return unbuilt;
  trial.settle();
  return judge(analysis, trial, plan, claims);
}

/** An edited manifest keeps its id, its marks, and the live twin that it is laid over. */
function inPlaceOf(old: Resource, edited: Resource): Resource {
  return { ...edited, id: old.id, standIns: old.standIns, ...(twinOf(old) && { served: old.served }) };
}

/** Over a cluster, the objects of a build were given their twins, and a namespace where they had none. */
function rebuilt(
  object: Resource,
  stored: ReadonlyMap<string, Resource | undefined>,
  { coverage }: Snapshot,
): Resource {
  if (!coverage.appliesFiles) return object;
  const old = stored.get(object.id);
  const namespace = old
    ? old.namespace
    : (object.namespace ?? [...stored.values()].find((each) => each?.namespace)?.namespace);
  return { ...object, namespace, key: keyOf({ ...object, namespace }), served: old?.served };
}

/** Puts trial builds in place of the builds that read a changed file. Returns an outcome if it cannot. */
function rebuild(trial: Analysis, changes: readonly FileChange[], home: Resource): TrialResult | undefined {
  const { snapshot } = trial.store;
  if (changes.length === 0) return undefined;
  const request = buildOf(home);
  const homeKey = request && wantKey({ type: "build", request });
  const builds = [...snapshot.answers]
    .flatMap(([key, { want, answer }]) => {
      const build = want.type === "build" && !want.request.changes ? found(answer as Lookup<Build>) : undefined;
      if (want.type !== "build" || !build || !changes.some(({ file }) => build.files.includes(file.path))) return [];
      const trialWant: BuildWant = { type: "build", request: { ...want.request, changes } };
      return [{ key, build, trialWant, answer: snapshot.answerTo(trialWant) }];
    })
    .sort((a, b) => Number(b.key === homeKey) - Number(a.key === homeKey))
    .slice(0, MOST_TRIAL_BUILDS);
  const wants = builds.filter(({ answer }) => !answer).map(({ trialWant }) => trialWant);
  if (wants.length > 0) return { verdict: "undecided", wants };

  for (const { key, build, answer } of builds) {
    if (answer?.state !== "present") return UNDECIDED;
    if (answer.value.error !== undefined && build.error === undefined) return { verdict: "remains" };
    trial.overrideAnswer(key, answer);
    const loaded = build.objects.filter(({ id }) => trial.store.byId(id) !== undefined);
    const stored = new Map(loaded.map(({ id }) => [id, trial.store.byId(id)]));
    for (const { id } of loaded) trial.remove(id);
    if (loaded.length > 0) for (const object of answer.value.objects) trial.put(rebuilt(object, stored, snapshot));
  }
  return undefined;
}

/** Statuses and logs stay as they were, so symptoms, and faults known only from them, say nothing about an edit. */
const isFault = (claim: Claim): boolean =>
  !isSymptom(claim.fault.code) && !claim.fault.observed && !claim.unlessUsed && severityOf(claim) !== "info";

const claimsOf = (descriptions: readonly (Description | undefined)[]): Claim[] =>
  descriptions.flatMap((description) => description?.claims ?? []);

/** How many things at these fields could not be checked. */
function gapsAt(description: Description | undefined, fields: readonly FieldPath[]): number {
  const isAt = (gap: FieldPath): boolean =>
    fields.some((path) => startsWithPath(path, gap.slice(0, -1)) && path.length >= gap.length);
  return description?.gaps.filter(({ field }) => field && isAt(field)).length ?? 0;
}

function judge(analysis: Analysis, trial: Analysis, plan: Plan, claims: readonly Claim[]): TrialResult {
  const after = [...trial.descriptions.values()];
  const wants = after.flatMap((description) => description?.wants ?? []).filter(({ type }) => type === "build");
  const before = [...trial.descriptions.keys()].map((id) => analysis.descriptions.get(id));
  const wantedBefore = new Set(before.flatMap((description) => description?.wants ?? []).map(wantKey));
  const newWants = wants.filter((want) => !wantedBefore.has(wantKey(want)));
  if (newWants.length > 0) return { verdict: "undecided", wants: newWants };

  const retried = claims.filter(({ describer }) => trial.descriptions.has(describer.id));
  if (retried.length === 0 && claims.length > 0) return { verdict: "remains" };
  const aimedAt = new Set(retried.map(idOf));
  const earlier = groupBy(claimsOf(before), (claim) => aimedAt.has(idOf(claim)));
  const targets = earlier.get(true) ?? [];
  const { gone, appeared } = compare([...(earlier.get(false) ?? []), ...targets], claimsOf(after));
  const cured = new Set(gone);
  if (!targets.every((claim) => cured.has(claim))) return { verdict: "remains" };

  // A fault that has only become unknown is not cured.
  const touched = distinct([
    ...retried.flatMap(({ fault }) => (fault.field ? [fault.field] : [])),
    ...plan.objects.flatMap(({ changes }) => changes.map(({ path }) => path)),
  ]);
  const hasNewGap = ({ describer: { id } }: Claim): boolean =>
    gapsAt(trial.descriptions.get(id), touched) > gapsAt(analysis.descriptions.get(id), touched);
  return retried.some(hasNewGap) ? UNDECIDED : { verdict: "cured", appeared: appeared.filter(isFault) };
}
