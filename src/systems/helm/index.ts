import { holdsKeys } from "../../model/contents.ts";
import { at, stringLeaves } from "../../model/json.ts";
import { isWorkload, JOB, SECRET } from "../../model/kinds.ts";
import { renderedFrom, type SecretField } from "../../model/object-source.ts";
import { annotationValue, labelValue, qualifiedName, type Resource, type Target } from "../../model/resource.ts";
import { CHART, releaseBehind } from "../kit/helm/chart-resource.ts";
import { reportRelease } from "../kit/helm/report-release.ts";
import { revisionOf, unpackedPayloadOf } from "../kit/helm/stored-release.ts";
import { traceThroughRelease } from "../kit/helm/trace-release.ts";
import type { Miss, MissExplanation, System } from "../system.ts";
import type { Fault, Reader } from "../world.ts";
import { upgradeFix } from "./commands.ts";
import { explainLeftOut } from "./omitted-objects.ts";
import { describeRevision } from "./release-status.ts";

function ownerRelease(object: Resource): Pick<Target, "name" | "namespace"> | undefined {
  const name = annotationValue(object, "meta.helm.sh/release-name");
  // Flux knows more about its own releases.
  if (!name || labelValue(object, "helm.toolkit.fluxcd.io/name")) return undefined;
  return { name, namespace: annotationValue(object, "meta.helm.sh/release-namespace") };
}

function managedByHelm(object: Resource): string | undefined {
  const release = ownerRelease(object);
  return (
    release &&
    `The next helm upgrade undoes this: make the lasting edit in the values of the Helm release ${qualifiedName(release)}.`
  );
}

/** Rendered charts often leave a Secret to a hook, such as the Job that makes a webhook's certificate. */
function mayComeFromHook({ need: { target }, holder }: Miss, reader: Reader): MissExplanation | undefined {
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
  return hooks.some(namesIt) ? { unknownBecause: "a Helm hook may create it" } : undefined;
}

/** A scan renders a chart into a namespace that it guesses, so that chart's objects may really be in any. */
function mayBeInGuessedNamespace(
  { need: { target }, holder, elsewhere = [] }: Miss,
  reader: Reader,
): MissExplanation | undefined {
  const namesakes = holder || elsewhere.length === 0 ? [] : reader.named(target, target.name);
  return namesakes.some((object) => renderedFrom(object)?.isGuess)
    ? { unknownBecause: "a chart gives it, in a namespace that is not known" }
    : undefined;
}

/** Rendered charts lack Helm's annotation, but carry one of two labels. */
function releaseOf(object: Resource): string | undefined {
  if (!isWorkload(object)) return undefined;
  return (
    annotationValue(object, "meta.helm.sh/release-name") ??
    labelValue(object, "release") ??
    labelValue(object, "app.kubernetes.io/instance")
  );
}

export const helm: System = {
  name: "Helm",
  versions: "3 and 4",
  kinds: [CHART, SECRET],
  describe: (object, world) => {
    const release = releaseBehind(object);
    if (release && !release.circumstances.hasInstaller) reportRelease(release, object, world);
    const revision = revisionOf(object);
    if (revision) describeRevision(revision, world);
  },
  trace(fault, object, world): Partial<Fault> | undefined {
    const release = ownerRelease(object);
    return release && traceThroughRelease(fault, object, release, upgradeFix(world), world);
  },
  secrets(object): SecretField[] {
    const stored = unpackedPayloadOf(object);
    return stored ? [{ field: ["data"], values: stored.secretValues() }] : [];
  },
  onMiss: (miss, reader) =>
    mayComeFromHook(miss, reader) ?? explainLeftOut(miss, reader) ?? mayBeInGuessedNamespace(miss, reader),
  managedAt: managedByHelm,
  releaseOf,
};
