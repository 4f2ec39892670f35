import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { storeOfEntry } from "./store-reference.ts";
import { creationPolicyOf } from "./target.ts";

const DELETION_POLICY = ["spec", "target", "deletionPolicy"];

/** The entries of `data` and `dataFrom` that read from a store. */
export function storeEntries({ body }: Resource): FieldPath[] {
  const entries = [...itemsAt(body, "spec", "dataFrom"), ...itemsAt(body, "spec", "data")];
  return entries.filter(({ item }) => !at(item, "sourceRef", "generatorRef")).map(({ path }) => path);
}

/** What the webhook rejects, in its own words. */
export function checkSpec(secret: Resource, world: World): void {
  const reject = (field: FieldPath, message: string, title: string): void => {
    world.report({
      code: "field-invalid",
      field,
      subject: message,
      title,
      message: `External Secrets rejects this: ${message}`,
    });
  };
  const data = itemsAt(secret.body, "spec", "data");
  if (data.length + itemsAt(secret.body, "spec", "dataFrom").length === 0) {
    reject(["spec"], "either data or dataFrom should be specified", "it fetches nothing");
  }
  if (storeEntries(secret).some((entry) => !storeOfEntry(secret, entry))) {
    reject(
      ["spec", "secretStoreRef"],
      "it names no store in secretStoreRef or sourceRef.storeRef",
      "it names no store",
    );
  }
  const deletion = stringAt(secret.body, ...DELETION_POLICY) ?? "Retain";
  const creation = creationPolicyOf(secret);
  if (
    (deletion === "Delete" && ["Merge", "CreateOrMerge", "None"].includes(creation)) ||
    (deletion === "Merge" && creation === "None")
  ) {
    reject(
      DELETION_POLICY,
      `deletionPolicy=${deletion} must not be used with creationPolicy=${creation}`,
      "its policies contradict each other",
    );
  }
  const seen = new Set<string>();
  for (const { item, path } of deletion === "Retain" ? data : []) {
    const key = stringAt(item, "secretKey") ?? "";
    if (key && seen.has(key))
      reject([...path, "secretKey"], `duplicate secretKey found: ${key}`, "a secretKey is used twice");
    seen.add(key);
  }
}
