import type { ValuesLayer } from "../../../languages/helm/layers.ts";
import { trailOf, treeOf } from "../../../languages/yaml/navigate.ts";
import { yamlValueOf } from "../../../languages/yaml/parse.ts";
import { rewriteFile } from "../../../languages/yaml/rewrite.ts";
import { type Data, type DataMap, Unknown } from "../../../model/data.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { isList, isObject, type Json, type JsonObject, objectAt } from "../../../model/json.ts";
import { writtenAt } from "../../../model/object-source.ts";
import type { Resource } from "../../../model/resource.ts";
import { differenceOf } from "../../../model/text-difference.ts";
import { standInOf } from "../../../model/unknowns.ts";
import { textData } from "../templating/rendered-text.ts";
import { below } from "./value-edit.ts";

/** The values that an object holds as a map, such as a HelmRelease's `spec.values`. */
export function fieldLayer(
  label: string,
  resource: Resource,
  field: FieldPath,
  values: JsonObject = objectAt(resource.body, ...field) ?? {},
): ValuesLayer {
  return {
    label,
    values: knownValues(resource, values),
    locate: (path, span) => writtenAt(resource, [...field, ...path], span),
    edit: (change) => ({ ...below(change, field), resource }),
  };
}

/** The values that an object holds as YAML in a string. Undefined when that is no map. */
export function textLayer(label: string, resource: Resource, field: FieldPath, text: string): ValuesLayer | undefined {
  const values = valuesInText(text);
  const file = { path: "", text, patchable: false };
  return (
    values && {
      label,
      values: knownValues(resource, values),
      locate(path): ReturnType<typeof writtenAt> {
        const root = treeOf(text);
        const entry = root && trailOf(root, path).at(-1);
        const node = entry?.node.type === "scalar" ? entry.node : (entry?.pair?.key ?? entry?.node);
        return writtenAt(resource, field, node && { start: node.start, end: node.end });
      },
      edit(change): Edit | undefined {
        const document = { file, start: 0, end: text.length, path: [] };
        const changed = rewriteFile(file, [{ document, body: values, changes: [change] }]);
        if (changed === undefined) return undefined;
        const { span, replacement } = differenceOf(text, changed);
        return { resource, op: "splice", path: field, span, text: replacement };
      },
    }
  );
}

export function valuesInText(text: string): JsonObject | undefined {
  const values = yamlValueOf(text);
  return values === null ? {} : objectAt(values);
}

/** A string that a deploy tool or a template has yet to fill in is unknown. */
export function knownValue(holder: Resource, value: Json | undefined): Data {
  if (isList(value)) return value.map((item) => knownValue(holder, item));
  if (isObject(value)) return knownValues(holder, value);
  if (typeof value !== "string") return value ?? null;
  const standIn = standInOf(holder, value);
  return standIn ? new Unknown(standIn.reason) : textData(value);
}

function knownValues(holder: Resource, values: JsonObject): DataMap {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, knownValue(holder, value)]));
}
