import type { FieldPath } from "../../model/field-path.ts";
import { annotationsOf, type Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { isKnown } from "../../model/unknowns.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Fault, Reader } from "../world.ts";
import { annotationKey, controllerOf, type IngressClass } from "./controller.ts";

const TYPES = ["basic", "digest"];

/** ingress-nginx serves nothing for an `auth-type` that it does not know, or that has no `auth-secret`. */
export function checkAuthType(ingress: Resource, ingressClass: IngressClass, reader: Reader): Fault | undefined {
  const annotations = annotationsOf(ingress);
  const keys = Object.keys(annotations);
  // With no spec it is a patch, and the rest of the annotations are elsewhere.
  if (!ingress.body.spec || !keys.some((key) => key.endsWith("/auth-type"))) return undefined;
  const controller = controllerOf(ingressClass, reader);
  const [typeKey, secretKey] = [annotationKey(controller, "auth-type"), annotationKey(controller, "auth-secret")];
  const fieldOf = (key: string): FieldPath => ["metadata", "annotations", key];
  const type = annotations[typeKey]?.trim();
  if (!type || !isKnown(ingress, type) || /\$\(|\{\{/.test(type)) return undefined;

  if (!TYPES.some((known) => type.includes(known))) {
    const value = didYouMean(type, TYPES);
    const path = fieldOf(typeKey);
    return {
      code: "field-invalid",
      field: path,
      subject: "auth-type",
      title: "auth-type takes basic or digest",
      message: `auth-type takes basic or digest, so with ${type} ingress-nginx does not serve the Ingress`,
      fixes: value ? [proposeSetting(`Write ${value}`, ingress, path, value, { uncovers: true })] : [],
    };
  }
  if (annotations[secretKey]?.trim()) return undefined;
  const misspelt = keys.find((key) => {
    const name = key.slice(key.indexOf("/") + 1);
    if (key === secretKey || name === "auth-secret-type" || name === "auth-tls-secret") return false;
    return name === "auth-secret" || didYouMean(name, ["auth-secret"]) !== undefined;
  });
  const path = fieldOf(misspelt ?? typeKey);
  return {
    code: "field-invalid",
    field: path,
    subject: "auth-secret",
    title: "auth-type needs auth-secret",
    message: `auth-type is set and ${secretKey} is not, so ingress-nginx answers 503${misspelt ? `. It does not read ${misspelt}` : ""}`,
    fixes: [
      misspelt
        ? {
            title: `Rename it to ${secretKey}`,
            edits: [{ resource: ingress, op: "move", path, to: fieldOf(secretKey) }],
            uncovers: true,
          }
        : { title: "Name the Secret that holds the users in auth-secret", status: "needs-value" },
    ],
  };
}
