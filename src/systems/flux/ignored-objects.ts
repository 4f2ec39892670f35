import { annotationValue, isAsServed, labelValue, type Resource } from "../../model/resource.ts";

const SKIP_MARKS: readonly (readonly [name: string, value: string])[] = [
  ["kustomize.toolkit.fluxcd.io/reconcile", "disabled"],
  ["kustomize.toolkit.fluxcd.io/ssa", "ignore"],
  ["fluxcd.io/ignore", "true"],
];

/** Why Flux never applies this manifest, which then only documents an object that is made by hand. */
export function skippedByFlux(object: Resource): string | undefined {
  if (isAsServed(object)) return undefined;
  const isMarked = SKIP_MARKS.some(
    ([name, value]) => (annotationValue(object, name) ?? labelValue(object, name))?.toLowerCase() === value,
  );
  return isMarked ? "Flux is told not to apply it" : undefined;
}
