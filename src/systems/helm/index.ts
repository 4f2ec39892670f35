import { holdsKeys } from "../../model/contents.ts";
import { at, stringLeaves } from "../../model/json.ts";
import { isKind, JOB, WORKLOAD_KINDS } from "../../model/kinds.ts";
import { annotationValue, labelValue, qualifiedName, type Resource } from "../../model/resource.ts";
import { CHART, releaseBehind } from "../kit/helm/chart-resource.ts";
import { reportRelease } from "../kit/helm/report-release.ts";
import type { Miss, MissVerdict, System } from "../system.ts";
import type { Reader } from "../world.ts";
import { explainLeftOut } from "./left-out.ts";

function managedByHelm(object: Resource): string | undefined {
  const name = annotationValue(object, "meta.helm.sh/release-name");
  // Flux knows more about its own releases.
  if (!name || labelValue(object, "helm.toolkit.fluxcd.io/name")) return undefined;
  const release = qualifiedName({ name, namespace: annotationValue(object, "meta.helm.sh/release-namespace") });
  return `The next helm upgrade undoes this: make the lasting edit in the values of the Helm release ${release}.`;
}

/** Rendered charts often leave a Secret to a hook, such as the Job that makes a webhook's certificate. */
function excuseHookOutput({ need: { target }, holder }: Miss, reader: Reader): MissVerdict | undefined {
  if (!reader.coverage.readsFiles || !holdsKeys(target) || holder) return undefined;
  const namesIt = ({ body }: Resource): boolean =>
    [...stringLeaves(at(body, "spec", "template", "spec"))].some(
      ({ text, path }) =>
        path.some((step) => step === "args" || step === "command" || step === "value") &&
        text.split(/[^\w.-]+/).includes(target.name),
    );
  const hooks = reader
    .select(JOB, { namespace: target.namespace })
    .items.filter((job) => /install|upgrade/.test(annotationValue(job, "helm.sh/hook") ?? ""));
  return hooks.some(namesIt) ? { excuse: "a Helm hook may create it" } : undefined;
}

/** Rendered charts lack Helm's annotation, but carry one of two labels. */
function releaseOf(object: Resource): string | undefined {
  if (!WORKLOAD_KINDS.some((kind) => isKind(kind, object))) return undefined;
  return (
    annotationValue(object, "meta.helm.sh/release-name") ??
    labelValue(object, "release") ??
    labelValue(object, "app.kubernetes.io/instance")
  );
}

export const helm: System = {
  name: "Helm",
  versions: "3 and 4",
  kinds: [CHART],
  describe: (object, world) => {
    const release = releaseBehind(object);
    if (release && !release.circumstances.hasInstaller) reportRelease(release, object, world);
  },
  onMiss: (miss, reader) => excuseHookOutput(miss, reader) ?? explainLeftOut(miss, reader),
  managedAt: managedByHelm,
  releaseOf,
};
