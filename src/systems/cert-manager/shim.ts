// cert-manager's "shim" makes a Certificate for each Secret that an annotated Ingress or Gateway names.
import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, listAt, stringAt } from "../../model/json.ts";
import { annotationValue, type Resource } from "../../model/resource.ts";
import { issuerRefOf } from "./issuer-ref.ts";
import { GROUP } from "./kinds.ts";

/** One mention of a Secret, by an Ingress's `tls` entry or by a Gateway's listener. */
export interface TlsEntry {
  /** Empty when an Ingress's entry names none. */
  readonly secretName: string;
  readonly nameField: FieldPath;
  readonly hostsField: FieldPath;
  readonly hasHosts: boolean;
}

/** None unless the annotations ask for certificates. */
export function tlsEntriesOf(object: Resource): TlsEntry[] {
  const isAcme = /^(?:1|t|true)$/i.test(annotationValue(object, "kubernetes.io/tls-acme") ?? "");
  if (!issuerRefOf(object) && !isAcme) return [];
  const entries = itemsAt(object.body, "spec", "tls").map(({ item, path }) => ({
    secretName: stringAt(item, "secretName") ?? "",
    nameField: [...path, "secretName"],
    hostsField: [...path, "hosts"],
    hasHosts: listAt(item, "hosts").length > 0,
  }));
  return [...entries, ...listenerEntries(object)];
}

function listenerEntries(gateway: Resource): TlsEntry[] {
  const ignored = annotationValue(gateway, `${GROUP}/ignore-tls-listeners`)
    ?.split(",")
    .map((name) => name.trim());
  return itemsAt(gateway.body, "spec", "listeners").flatMap(({ item: listener, path }) => {
    if (stringAt(listener, "tls", "mode") === "Passthrough" || ignored?.includes(String(listener.name))) return [];
    return itemsAt(gateway.body, ...path, "tls", "certificateRefs")
      .filter(({ item }) => (item.namespace ?? gateway.namespace) === gateway.namespace)
      .map((reference) => ({
        secretName: stringAt(reference.item, "name") ?? "",
        nameField: [...reference.path, "name"],
        hostsField: [...path, "hostname"],
        hasHosts: Boolean(listener.hostname),
      }));
  });
}
