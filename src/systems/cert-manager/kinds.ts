import type { KindInfo } from "../../model/kinds.ts";

export const GROUP = "cert-manager.io";

export const ISSUER: KindInfo = { group: GROUP, kind: "Issuer", plural: "issuers", shortNames: ["iss"] };
export const CLUSTER_ISSUER: KindInfo = {
  group: GROUP,
  kind: "ClusterIssuer",
  plural: "clusterissuers",
  shortNames: ["ciss"],
  clusterScoped: true,
};
export const CERTIFICATE_REQUEST: KindInfo = {
  group: GROUP,
  kind: "CertificateRequest",
  plural: "certificaterequests",
  shortNames: ["cr", "crs"],
};
export const CHALLENGE: KindInfo = { group: `acme.${GROUP}`, kind: "Challenge", plural: "challenges" };
