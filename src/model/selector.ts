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

const TERM =
  /^(?:!\s*(?<absent>[\w./-]+)|(?<key>[\w./-]+)(?:\s*(?<sign>==?|!=)\s*(?<value>[\w.-]*)|\s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\))?)$/;

/** A selector as `kubectl -l` takes it. Undefined when the text is none. */
export function parseSelector(text: string): Json | undefined {
  const matchLabels = new Map<string, string>();
  const matchExpressions: Json[] = [];
  for (const term of text.split(/,(?![^(]*\))/)) {
    const { absent, key = absent, sign, value = "", set, values = value } = TERM.exec(term.trim())?.groups ?? {};
    if (key === undefined) return undefined;
    const isExcluded = sign === "!=" || set === "notin";
    const operator = absent ? "DoesNotExist" : isExcluded ? "NotIn" : (sign ?? set) ? "In" : "Exists";
    if (sign && !isExcluded && !matchLabels.has(key)) matchLabels.set(key, value);
    else matchExpressions.push({ key, operator, values: values.split(",").map((each) => each.trim()) });
  }
  return { matchLabels: Object.fromEntries(matchLabels), matchExpressions };
}
