import { CONFIG_MAP, isKind, type Kind, SECRET, SERVICE } from "../../model/kinds.ts";
import { annotationValue, labelValue, type Resource } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import type { Provision, System } from "../system.ts";

const PREFIXES = ["service.beta.openshift.io", "service.alpha.openshift.io"];

export const openshift: System = {
  name: "OpenShift service certificates",
  versions: "OpenShift 4",
  kinds: [SERVICE, CONFIG_MAP],
  producers: [SERVICE, CONFIG_MAP],
  provides: (object) => (isKind(object, SERVICE) ? servingCertificate(object) : injectedBundles(object)),
  onMiss: ({ need: { target }, holder }, { coverage }) =>
    !holder && !coverage.asksServer && isKind(target, CONFIG_MAP) && target.name === "openshift-service-ca.crt"
      ? { unknownBecause: "OpenShift puts it into every namespace" }
      : undefined,
};

function servingCertificate(service: Resource): Provision[] {
  const annotation = (name: string): string | undefined =>
    PREFIXES.map((prefix) => `${prefix}/${name}`).find((key) => annotationValue(service, key));
  const key = annotation("serving-cert-secret-name");
  // Charts set the annotation on any cluster. Only the operator's own mark shows that something acts on it.
  if (!key || (service.served && !annotation("serving-cert-signed-by"))) return [];
  const secret = writes(service, SECRET, annotationValue(service, key) ?? "", ["tls.crt", "tls.key"]);
  return [{ ...secret, field: ["metadata", "annotations", key], mode: "once" }];
}

function injectedBundles(configMap: Resource): Provision[] {
  const keys: string[] = [];
  if (PREFIXES.some((prefix) => annotationValue(configMap, `${prefix}/inject-cabundle`) === "true"))
    keys.push("service-ca.crt");
  if (labelValue(configMap, "config.openshift.io/inject-trusted-cabundle") === "true") keys.push("ca-bundle.crt");
  // The server's copy has its bundle already, if it is to get one.
  if (keys.length === 0 || configMap.served) return [];
  return [{ ...writes(configMap, CONFIG_MAP, configMap.name, keys), mode: "merge-only" }];
}

function writes({ namespace }: Resource, kind: Kind, name: string, keys: readonly string[]): Provision {
  const value = unknown("OpenShift writes it", kind === SECRET);
  return { kind, namespace, name, contents: () => ({ keys: new Map(keys.map((key) => [key, value])) }) };
}
