import type { JsonItem } from "../../languages/yaml/json-stream.ts";
import { once } from "../../model/collections.ts";
import { isObject, type Json, parseJson, stringAt } from "../../model/json.ts";

/**
 * Reads an item of a large dump if it is a running pod, and parses its spec only when someone looks at it. Specs are
 * most of a dump, and those of healthy replicas are never needed. Undefined for any other item.
 */
export function lazyPod(text: string, { start, end, spec }: JsonItem): Json | undefined {
  if (!spec || !/"kind":\s*"Pod"/.test(text.slice(start, start + 100))) return undefined;
  const pod = parseJson(`${text.slice(start, spec.start)}0${text.slice(spec.end, end)}`);
  if (!isObject(pod) || stringAt(pod, "status", "phase") !== "Running") return undefined;
  const get = once(() => parseJson(text.slice(spec.start, spec.end)));
  return Object.defineProperty(pod, "spec", { get, enumerable: true });
}
