import type { KindInfo } from "../../model/kinds.ts";
import { defineKind } from "../kit/kinds/define-kind.ts";
import { BUCKET, GIT_REPOSITORY, HELM_REPOSITORY, OCI_REPOSITORY, SOURCE_GROUP } from "../kit/kinds/flux-sources.ts";

const NOTIFICATION_GROUP = "notification.toolkit.fluxcd.io";

export const KUSTOMIZATION = defineKind("kustomize.toolkit.fluxcd.io", "Kustomization", "ks");
export const HELM_RELEASE = defineKind("helm.toolkit.fluxcd.io", "HelmRelease", "hr");
export const HELM_CHART = defineKind(SOURCE_GROUP, "HelmChart", "hc");

export const EXTERNAL_ARTIFACT = defineKind(SOURCE_GROUP, "ExternalArtifact");
export const ARTIFACT_GENERATOR = defineKind("source.extensions.fluxcd.io", "ArtifactGenerator");

/** Kinds that only read credentials and report a status. */
export const SUPPORTING_KINDS: readonly KindInfo[] = [
  GIT_REPOSITORY,
  OCI_REPOSITORY,
  HELM_REPOSITORY,
  BUCKET,
  HELM_CHART,
  ARTIFACT_GENERATOR,
  defineKind(NOTIFICATION_GROUP, "Provider"),
  defineKind(NOTIFICATION_GROUP, "Receiver"),
];

/** The name of the namespace, source, Kustomization and Secret that a bootstrap makes. */
export const BOOTSTRAP = "flux-system";
