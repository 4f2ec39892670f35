import { getOrAdd } from "../../../model/collections.ts";
import type { JsonObject } from "../../../model/json.ts";
import listing from "./built-in-models.json" with { type: "json" };

const { kinds, models }: Record<"kinds" | "models", Readonly<Record<string, string>>> = listing;
const schemas: Map<string, JsonObject> = new Map();

/** Undefined for a custom resource, and for an alpha or beta version. */
export function builtInSchema(apiVersion: string, kind: string): JsonObject | undefined {
  const model = kinds[`${apiVersion} ${kind}`];
  return model === undefined ? undefined : modelSchema(model);
}

/** A type of client-node's, such as `V1Container` or `[]V1Volume`, in the form of a CRD's schema. */
export function modelSchema(type: string): JsonObject {
  return getOrAdd(schemas, type, () => toSchema(type));
}

function toSchema(type: string): JsonObject {
  if (type.startsWith("[]")) return { type: "array", items: modelSchema(type.slice(2)) };
  if (type.startsWith("{}")) return { type: "object", additionalProperties: modelSchema(type.slice(2)) };
  const fields = models[type]?.split(" ").map((field) => field.split(":"));
  if (!fields) return type === "any" ? {} : { type };
  const properties = Object.fromEntries(fields.map(([name, inner = "any"]) => [name, modelSchema(inner)]));
  return { type: "object", properties };
}
