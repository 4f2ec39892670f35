import { isKind } from "../../model/kinds.ts";
import { secretPatchesIn } from "../kit/kustomize/kustomized.ts";
import type { System } from "../system.ts";
import { mayBeCreatedElsewhere } from "./created-elsewhere.ts";
import { describeHelmRelease } from "./helm-release.ts";
import { skippedByFlux } from "./ignored-objects.ts";
import { EXTERNAL_ARTIFACT, HELM_RELEASE, KUSTOMIZATION, SUPPORTING_KINDS } from "./kinds.ts";
import { describeKustomization, PATCHES } from "./kustomization.ts";
import { managedByFlux } from "./managed.ts";
import { explainAbsenceFromTree } from "./missing-from-repository.ts";
import { quotingConditions } from "./quoted-secrets.ts";
import { describeSupporting } from "./sources.ts";
import { traceToHelmRelease } from "./trace-to-values.ts";

export const flux: System = {
  name: "Flux",
  versions: "2.0 to 2.9",
  kinds: [KUSTOMIZATION, HELM_RELEASE, ...SUPPORTING_KINDS],
  reads: [EXTERNAL_ARTIFACT],
  describe(object, world): void {
    if (isKind(object, KUSTOMIZATION)) describeKustomization(object, world);
    else if (isKind(object, HELM_RELEASE)) describeHelmRelease(object, world);
    else describeSupporting(object, world);
  },
  onMiss: (miss, reader) => mayBeCreatedElsewhere(miss, reader) ?? explainAbsenceFromTree(miss, reader),
  skips: skippedByFlux,
  trace: traceToHelmRelease,
  managedAt: managedByFlux,
  secrets: (object) => [...quotingConditions(object), ...secretPatchesIn(object, PATCHES)],
};
