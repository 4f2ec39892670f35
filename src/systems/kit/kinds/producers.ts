// The producers of Secrets that systems other than their own must recognise.
import { objectAt, stringAt } from "../../../model/json.ts";
import { SECRET } from "../../../model/kinds.ts";
import { groupOf, type Resource, type Target, targetOf } from "../../../model/resource.ts";
import { defineClusterKind, defineKind } from "./define-kind.ts";

export const EXTERNAL_SECRET = defineKind("external-secrets.io", "ExternalSecret", "es");
export const SECRET_STORE = defineKind("external-secrets.io", "SecretStore", "ss");
export const CLUSTER_SECRET_STORE = defineClusterKind("external-secrets.io", "ClusterSecretStore", "css");
export const CERTIFICATE = defineKind("cert-manager.io", "Certificate", "cert", "certs");
export const GATEWAY = defineKind("gateway.networking.k8s.io", "Gateway", "gtw");
export const SEALED_SECRET = defineKind("bitnami.com", "SealedSecret");

/** What an ExternalSecret writes. */
export function targetWrittenBy(secret: Resource): Target {
  const manifest = objectAt(secret.body, "spec", "target", "manifest");
  const kind = manifest
    ? { group: groupOf(stringAt(manifest, "apiVersion") ?? ""), kind: stringAt(manifest, "kind") ?? "" }
    : SECRET;
  return targetOf(kind, secret.namespace, stringAt(secret.body, "spec", "target", "name") || secret.name);
}
