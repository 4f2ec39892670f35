import { isObject, itemsAt, type Json, stringAt, stringMapAt, stringsAt } from "./json.ts";

/** Whether labels satisfy a Kubernetes label selector. An empty selector matches everything. */
export function matchesSelector(selector: Json | undefined, labels: Readonly<Record<string, string>>): boolean {
  const labelAt = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  if (Object.entries(stringMapAt(selector, "matchLabels")).some(([key, value]) => labelAt(key) !== value)) return false;
  return itemsAt(selector, "matchExpressions").every(({ item }) => {
    const value = labelAt(stringAt(item, "key") ?? "");
    const listed = value !== undefined && stringsAt(item, "values").includes(value);
    if (item.operator === "In") return listed;
    if (item.operator === "NotIn") return !listed;
    if (item.operator === "Exists") return value !== undefined;
    return item.operator === "DoesNotExist" && value === undefined;
  });
}

/** The selector as the API's `labelSelector` parameter takes it; undefined when it selects everything. */
export function formatSelector(selector: Json | undefined): string | undefined {
  if (!isObject(selector)) return undefined;
  const terms = Object.entries(stringMapAt(selector, "matchLabels")).map(([key, value]) => `${key}=${value}`);
  for (const { item } of itemsAt(selector, "matchExpressions")) {
    const key = stringAt(item, "key") ?? "";
    const values = stringsAt(item, "values").join(",");
    if (item.operator === "In") terms.push(`${key} in (${values})`);
    else if (item.operator === "NotIn") terms.push(`${key} notin (${values})`);
    else terms.push(item.operator === "Exists" ? key : `!${key}`);
  }
  return terms.length > 0 ? terms.sort().join(",") : undefined;
}
