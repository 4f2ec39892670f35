import { isDeepStrictEqual } from "node:util";
import { at, listAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, type Target } from "../../model/resource.ts";
import { type LastingFix, traceThroughRelease } from "../kit/helm/trace-release.ts";
import type { Fault, World } from "../world.ts";
import { releaseName } from "./chart-values.ts";
import { HELM_RELEASE } from "./kinds.ts";
import { managerOf } from "./managed.ts";

const VALUES = ["spec", "values"];

/** Flux keeps a release's Secrets beside the HelmRelease, and not where it installs. */
export function storedReleaseOf(helmRelease: Resource): Pick<Target, "name" | "namespace"> {
  const namespace = stringAt(helmRelease.body, "spec", "storageNamespace") || helmRelease.namespace;
  return { name: releaseName(helmRelease), namespace };
}

/** The lasting fix for an object that a HelmRelease installed is an edit of that HelmRelease's values. */
export function traceToHelmRelease(fault: Fault, object: Resource, world: World): Partial<Fault> | undefined {
  const manager = managerOf(object, HELM_RELEASE);
  const resource = manager && found(world.get(manager));
  if (!resource) return undefined;
  const lastingFix: LastingFix = ({ title, settings, stored }) => {
    // The release has one map of values. Whatever of it is not in `values` came from `valuesFrom`, and stays there.
    const isElsewhere = settings.some(
      ({ path }) =>
        at(stored.values, ...path) !== undefined &&
        !isDeepStrictEqual(at(stored.values, ...path), at(resource.body, ...VALUES, ...path)),
    );
    if (isElsewhere && listAt(resource.body, "spec", "valuesFrom").length > 0)
      return { title, caveat: `It comes from the valuesFrom of ${labelOf(resource)}` };
    const edits = settings.map(
      ({ path, value = null }) => ({ resource, op: "set", path: [...VALUES, ...path], value }) as const,
    );
    return isElsewhere ? undefined : { title, edits, status: "advice" };
  };
  return traceThroughRelease(fault, object, storedReleaseOf(resource), lastingFix, world);
}
