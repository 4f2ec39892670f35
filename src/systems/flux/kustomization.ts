import { isAsServed, type Resource, toResource } from "../../model/resource.ts";
import { withPatchesIn } from "../kit/kustomize/kustomized.ts";
import type { World } from "../world.ts";
import { mayBeMutated } from "./admission.ts";
import { buildObjects } from "./build.ts";
import { strictnessOf } from "./controller.ts";
import { isLeftToParent, mayBePatched } from "./parent-kustomizations.ts";
import { isRemote, needPrerequisites, needSource, SOURCE_REF } from "./references.ts";
import { checkoutOf } from "./repository.ts";
import { checkDecryptionKey, checkEncrypted, decrypts, withEncryptedInputs } from "./sops.ts";
import { reportFailure } from "./status.ts";
import { optsOut, substitute, type VariableUse } from "./substitute.ts";
import { SubstitutionCheck } from "./substitution-faults.ts";
import { explainUnapplied } from "./unapplied-objects.ts";
import { reportUnplaced } from "./unplaced-objects.ts";
import { reportPassedOver, reportUnsubstituted } from "./unsubstituted.ts";
import { variablesOf } from "./variables.ts";

export const PATCHES = ["spec", "patches"];

export function describeKustomization(written: Resource, world: World): void {
  const failure = reportFailure(written, world);
  const checkout = checkoutOf(written, world);
  if (checkout && isLeftToParent(written, checkout, world)) {
    world.unverified("it lies in another Kustomization's path, and no build of that one gave it");
    return;
  }
  const source = needSource(written, SOURCE_REF, world);
  needPrerequisites(written, world);
  if (!checkout) world.unverified("the files of its source were not read (pass --repo URL=DIR)");
  const objects = ((checkout && buildObjects(written, checkout, source, world)) ?? []).map((object) =>
    withPatchesIn(written, PATCHES, object),
  );
  // One that applies its own manifest ends up with the patches of its own folder.
  const applied = isAsServed(written) ? undefined : objects.find(({ key }) => key === written.key);
  const kustomization = applied ? { ...written, body: applied.body } : written;
  checkDecryptionKey(kustomization, world);
  const results = apply(kustomization, objects, world);
  if (failure) explainUnapplied(failure, results, world);
}

/** Decrypts, substitutes and yields. Flux applies nothing after a fault; we go on, to find the faults behind it. */
function apply(kustomization: Resource, objects: readonly Resource[], world: World): Resource[] {
  const own = variablesOf(kustomization, world);
  if (objects.length === 0) return [];
  const isFinal = !mayBePatched(kustomization, world);
  const adder = isFinal
    ? mayBeMutated(kustomization, world) && "an admission webhook or policy"
    : "a parent Kustomization";
  const variables = own && adder ? { ...own, open: `${adder} may add variables` } : own;
  const uses: VariableUse[] = [];
  const results: Resource[] = [];
  if (isFinal) checkEncrypted(kustomization, objects, world);
  if (isFinal) reportUnplaced(kustomization, objects, world);
  if (!variables && !adder) reportUnsubstituted(kustomization, objects, world);
  const bundle = `flux:${kustomization.id}`;
  for (const built of objects) {
    const object = decrypts(kustomization) ? withEncryptedInputs(built) : built;
    const substituted = variables && !optsOut(object) ? substitute(object, variables) : undefined;
    const result = toResource(substituted?.body ?? object.body, object.origin, bundle) ?? object;
    for (const site of substituted?.sites ?? []) uses.push({ object: { ...result, body: object.body }, site });
    if (!isRemote(kustomization)) results.push(result);
  }
  for (const result of results) world.yields(result);
  if (variables && isFinal) reportPassedOver(kustomization, results, variables, world);
  if (variables)
    new SubstitutionCheck(kustomization, variables, strictnessOf(kustomization, world), world).reportFaults(uses);
  return results;
}
