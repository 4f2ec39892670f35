import { at, itemsAt, type JsonObject, objectAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { type Resource, targetOf } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { defineClusterKind, pluralOf } from "../kinds/define-kind.ts";
import { builtInSchema } from "./built-in.ts";
import { outlineOf } from "./outlines.ts";

export const CRD = defineClusterKind("apiextensions.k8s.io", "CustomResourceDefinition", "crd", "crds");

export interface Schema {
  /** In the form of a CRD's `openAPIV3Schema`. */
  readonly root: JsonObject;
  /** `crd` is certain. `built-in` and `outline` may lack fields of newer versions, a `sketch` does, and `none` knows only the top level. */
  readonly source: "crd" | "built-in" | "outline" | "sketch" | "none";
}

/** Argo CD's Application is the one kind read here with another top-level field. */
const USUAL_TOP: JsonObject = { properties: { spec: {}, operation: {} } };
const ANY_TOP: JsonObject = { "x-kubernetes-preserve-unknown-fields": true };

/** `fetch` asks a cluster for the CRD; without it, only one that has been read already is used. */
export function schemaOf(object: Resource, apiVersion: string, reader: Reader, fetch: boolean): Schema {
  const builtIn = builtInSchema(apiVersion, object.kind);
  if (builtIn) return { root: builtIn, source: "built-in" };
  const name = `${pluralOf(object)}.${object.group}`;
  const definitions = fetch ? [found(reader.get(targetOf(CRD, undefined, name)))] : reader.named(CRD, name);
  const version = apiVersion.slice(apiVersion.indexOf("/") + 1);
  // Several copies in a repository are several releases, and which one is installed is not known.
  const versions = definitions.length === 1 ? itemsAt(definitions[0]?.body, "spec", "versions") : [];
  const root = objectAt(versions.find(({ item }) => item.name === version)?.item, "schema", "openAPIV3Schema");
  if (root && at(root, "properties")) return { root, source: "crd" };
  return outlineOf(object) ?? { root: hasUsualTop(object, reader) ? USUAL_TOP : ANY_TOP, source: "none" };
}

/** Many kinds have no `spec`, or fields beside it. */
function hasUsualTop(object: Resource, reader: Reader): boolean {
  return reader.isListed(object) && object.group.includes(".") && !object.group.endsWith(".k8s.io");
}
