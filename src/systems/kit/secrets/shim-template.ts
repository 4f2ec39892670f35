import type { FieldPath } from "../../../model/field-path.ts";
import { type Json, parseJson, stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";

/** Where an Ingress or Gateway keeps, as JSON text, the `secretTemplate` of the Certificates that cert-manager makes for it. */
export const SHIM_TEMPLATE: FieldPath = ["metadata", "annotations", "cert-manager.io/secret-template"];

export function shimTemplateOf({ body }: Resource): Json | undefined {
  const text = stringAt(body, ...SHIM_TEMPLATE);
  return text === undefined ? undefined : parseJson(text);
}
