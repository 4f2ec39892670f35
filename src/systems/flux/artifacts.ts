import { itemsAt, type JsonObject, stringAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import type { Target } from "../../model/resource.ts";
import type { Reader } from "../world.ts";
import { ARTIFACT_GENERATOR, EXTERNAL_ARTIFACT } from "./kinds.ts";

/** The folder of its source that is a generated artifact's root. Undefined when no generator makes the artifact. */
export function copiedFrom(artifact: Target, outer: Reader): string | undefined {
  if (!isKind(artifact, EXTERNAL_ARTIFACT)) return undefined;
  const roots = outer.memo("flux artifacts", (reader) => {
    const artifacts = reader.select(ARTIFACT_GENERATOR).items.flatMap(({ body }) => itemsAt(body, "spec", "artifacts"));
    return new Map(artifacts.map(({ item }) => [item.name, rootOf(item)]));
  });
  return roots.get(artifact.name);
}

/** Copying `@repo/apps/base/**` to `@artifact/base/` makes `apps` the root. */
function rootOf(artifact: JsonObject): string {
  const folder = (end: string): string => (stringAt(artifact, "copy", 0, end) ?? "").replace(/^@[^/]*|\/\*+$|\/$/g, "");
  const [from, to] = [folder("from"), folder("to")];
  return from.endsWith(to) ? from.slice(1, from.length - to.length) : "";
}
