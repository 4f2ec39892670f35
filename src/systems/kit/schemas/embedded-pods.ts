import type { FieldPath } from "../../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject, listAt, stringAt } from "../../../model/json.ts";
import { modelSchema } from "./built-in.ts";
import { DEEPEST, type Level } from "./walk-schema.ts";

/** A chart gives its values any form it likes, and a policy holds patterns and patches of pods. */
const NO_PODS = /^(?:status|metadata|values|valuesObject|rules|patch(?:es)?|patchStrategicMerge|schema|versions)$/;
const LISTS: ReadonlyMap<string, string> = new Map([
  ["containers", "[]V1Container"],
  ["initContainers", "[]V1Container"],
  ["volumes", "[]V1Volume"],
  ["volumeMounts", "[]V1VolumeMount"],
  ["env", "[]V1EnvVar"],
]);

/** The parts of a custom resource that have the name and the shape of a pod spec, its containers, volumes or mounts. */
export function embeddedPodParts(value: Json | undefined, path: FieldPath = []): Level[] {
  if (path.length > DEEPEST || typeof value !== "object" || value === null) return [];
  if (isList(value)) return value.flatMap((item, index) => embeddedPodParts(item, [...path, index]));
  if (isPodSpec(value, path)) return [{ path, value, schema: modelSchema("V1PodSpec") }];
  return Object.entries(value).flatMap(([name, item]) => {
    const model = LISTS.get(name);
    const isNamed = isList(item) && item.every((entry) => stringAt(entry, "name") !== undefined);
    if (model && isNamed) return [{ path: [...path, name], value: item, schema: modelSchema(model) }];
    return NO_PODS.test(name) ? [] : embeddedPodParts(item, [...path, name]);
  });
}

function isPodSpec(value: JsonObject, path: FieldPath): boolean {
  const isTemplate = path.at(-1) === "podSpec" || (path.at(-1) === "spec" && /template$/i.test(String(path.at(-2))));
  return isTemplate && listAt(value, "containers").some((container) => isObject(container) && "image" in container);
}
