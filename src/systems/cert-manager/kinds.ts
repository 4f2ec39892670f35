import { defineClusterKind, defineKind } from "../kit/kinds/define-kind.ts";

export const GROUP = "cert-manager.io";

export const ISSUER = defineKind(GROUP, "Issuer", "iss");
export const CLUSTER_ISSUER = defineClusterKind(GROUP, "ClusterIssuer", "ciss");
export const CERTIFICATE_REQUEST = defineKind(GROUP, "CertificateRequest", "cr", "crs");
export const CHALLENGE = defineKind(`acme.${GROUP}`, "Challenge");
