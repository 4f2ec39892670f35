import { defineKind } from "./define-kind.ts";

export const SOURCE_GROUP = "source.toolkit.fluxcd.io";

export const GIT_REPOSITORY = defineKind(SOURCE_GROUP, "GitRepository", "gitrepo");
export const OCI_REPOSITORY = defineKind(SOURCE_GROUP, "OCIRepository", "ocirepo");
export const HELM_REPOSITORY = defineKind(SOURCE_GROUP, "HelmRepository", "helmrepo");
export const BUCKET = defineKind(SOURCE_GROUP, "Bucket");
