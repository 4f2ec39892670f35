import { renderJsonPath } from "../../languages/jsonpath/index.ts";
import { itemsAt, type JsonObject, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import { NAMESPACE } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { annotationValue, labelsOf, type Resource, targetOf } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { textOf } from "../../model/value.ts";
import { dataFrom } from "../kit/templating/json-data.ts";
import type { Reader } from "../world.ts";

export const EXCLUDED = "secretgen.carvel.dev/excluded-from-wildcard-matching";
export const SELECTOR_FIELD = ["spec", "dangerousToNamespacesSelector"];

/** `excluded`: only the wildcard would admit the namespace, and the namespace opts out of that. */
export type Admission = "admitted" | "refused" | "excluded" | "unknown";

export function namespacesOf({ body }: Resource): string[] {
  return [stringAt(body, "spec", "toNamespace") ?? "", ...stringsAt(body, "spec", "toNamespaces")].filter(Boolean);
}

/** Whether a SecretExport lets a namespace have its Secret. */
export function admission(exported: Resource, namespace: string | undefined, reader: Reader): Admission {
  const listed = namespacesOf(exported);
  if (namespace === undefined) return listed.includes("*") ? "admitted" : "unknown";
  if (listed.includes(namespace)) return "admitted";
  const terms = itemsAt(exported.body, ...SELECTOR_FIELD);
  const substituted = !isKnown(exported, listed);
  if (terms.length === 0 && !listed.includes("*")) return substituted ? "unknown" : "refused";

  const object = found(reader.get(targetOf(NAMESPACE, undefined, namespace)));
  const excluded = object !== undefined && annotationValue(object, EXCLUDED) !== undefined;
  if (listed.includes("*") && !excluded) return "admitted";
  if (!object || substituted) return "unknown";
  if (terms.length > 0 && terms.every(({ item }) => holds(item, object))) return "admitted";
  return listed.includes("*") ? "excluded" : "refused";
}

function holds(term: JsonObject, namespace: Resource): boolean {
  const labels = { "kubernetes.io/metadata.name": namespace.name, ...labelsOf(namespace) };
  const body = { ...namespace.body, metadata: { ...objectAt(namespace.body, "metadata"), labels } };
  const path = (stringAt(term, "key") ?? "").replace(/^\{?\.?|\}$/g, "");
  const value = textOf(renderJsonPath(`{.${path}}`, dataFrom(body), { allowMissingKeys: true }).output) ?? "";
  if (term.operator === "In") return stringsAt(term, "values").includes(value);
  if (term.operator === "NotIn") return !stringsAt(term, "values").includes(value);
  return term.operator === (value === "" ? "DoesNotExist" : "Exists");
}
