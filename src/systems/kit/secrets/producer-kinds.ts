// The producers of Secrets that systems other than their own must recognise.
import { objectAt, stringAt } from "../../../model/json.ts";
import { type KindInfo, SECRET } from "../../../model/kinds.ts";
import { groupOf, type Resource, type Target, targetOf } from "../../../model/resource.ts";

export const EXTERNAL_SECRET: KindInfo = {
  group: "external-secrets.io",
  kind: "ExternalSecret",
  plural: "externalsecrets",
  shortNames: ["es"],
};
export const SECRET_STORE: KindInfo = {
  group: "external-secrets.io",
  kind: "SecretStore",
  plural: "secretstores",
  shortNames: ["ss"],
};
export const CLUSTER_SECRET_STORE: KindInfo = {
  group: "external-secrets.io",
  kind: "ClusterSecretStore",
  plural: "clustersecretstores",
  shortNames: ["css"],
  clusterScoped: true,
};
export const CERTIFICATE: KindInfo = {
  group: "cert-manager.io",
  kind: "Certificate",
  plural: "certificates",
  shortNames: ["cert", "certs"],
};
export const GATEWAY: KindInfo = {
  group: "gateway.networking.k8s.io",
  kind: "Gateway",
  plural: "gateways",
  shortNames: ["gtw"],
};
export const SEALED_SECRET: KindInfo = { group: "bitnami.com", kind: "SealedSecret", plural: "sealedsecrets" };

/** What an ExternalSecret writes. */
export function targetWrittenBy(secret: Resource): Target {
  const manifest = objectAt(secret.body, "spec", "target", "manifest");
  const kind = manifest
    ? { group: groupOf(stringAt(manifest, "apiVersion") ?? ""), kind: stringAt(manifest, "kind") ?? "" }
    : SECRET;
  return targetOf(kind, secret.namespace, stringAt(secret.body, "spec", "target", "name") || secret.name);
}
