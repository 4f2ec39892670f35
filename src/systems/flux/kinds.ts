import type { KindInfo } from "../../model/kinds.ts";

export const SOURCE_GROUP = "source.toolkit.fluxcd.io";
const NOTIFICATION_GROUP = "notification.toolkit.fluxcd.io";

export const KUSTOMIZATION: KindInfo = {
  group: "kustomize.toolkit.fluxcd.io",
  kind: "Kustomization",
  plural: "kustomizations",
  shortNames: ["ks"],
};
export const HELM_RELEASE: KindInfo = {
  group: "helm.toolkit.fluxcd.io",
  kind: "HelmRelease",
  plural: "helmreleases",
  shortNames: ["hr"],
};
export const HELM_CHART: KindInfo = {
  group: SOURCE_GROUP,
  kind: "HelmChart",
  plural: "helmcharts",
  shortNames: ["hc"],
};

export const EXTERNAL_ARTIFACT: KindInfo = {
  group: SOURCE_GROUP,
  kind: "ExternalArtifact",
  plural: "externalartifacts",
};
export const ARTIFACT_GENERATOR: KindInfo = {
  group: "source.extensions.fluxcd.io",
  kind: "ArtifactGenerator",
  plural: "artifactgenerators",
};

/** Kinds that only read credentials and report a status. */
export const SUPPORTING_KINDS: readonly KindInfo[] = [
  { group: SOURCE_GROUP, kind: "GitRepository", plural: "gitrepositories", shortNames: ["gitrepo"] },
  { group: SOURCE_GROUP, kind: "OCIRepository", plural: "ocirepositories", shortNames: ["ocirepo"] },
  { group: SOURCE_GROUP, kind: "HelmRepository", plural: "helmrepositories", shortNames: ["helmrepo"] },
  { group: SOURCE_GROUP, kind: "Bucket", plural: "buckets" },
  HELM_CHART,
  ARTIFACT_GENERATOR,
  { group: NOTIFICATION_GROUP, kind: "Provider", plural: "providers" },
  { group: NOTIFICATION_GROUP, kind: "Receiver", plural: "receivers" },
];

/** The name of the namespace, source, Kustomization and Secret that a bootstrap makes. */
export const BOOTSTRAP = "flux-system";
