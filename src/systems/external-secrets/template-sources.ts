import { fieldOfKey } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, stringAt, stringMapAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { known, unknown, type Value } from "../../model/value.ts";
import type { Reader } from "../world.ts";
import type { PredictionNotes } from "./prediction-notes.ts";

export const TEMPLATE: FieldPath = ["spec", "target", "template"];

export interface TemplateSource {
  /** The object and field that hold the text. */
  readonly resource: Resource;
  readonly field: FieldPath;
  readonly text: Value;
  /** The field only names the text, which a producer has yet to write. */
  readonly readOnly?: boolean;
  /** The key that it writes. Undefined when its output is a YAML map of keys and values. */
  readonly key: string | undefined;
  /** `data`, `labels`, `annotations`, or a path in a `target.manifest`. */
  readonly target: string;
  readonly decodingStrategy?: string | undefined;
}

/** In the controller's order: `templateFrom`, `data`, labels, annotations. */
export function templateSources(
  secret: Resource,
  reader: Reader,
  notes: PredictionNotes,
  template: FieldPath = TEMPLATE,
): TemplateSource[] {
  const inline = (target: string, ...path: FieldPath): TemplateSource[] =>
    Object.entries(stringMapAt(secret.body, ...template, ...path)).map(([key, text]) => ({
      resource: secret,
      field: [...template, ...path, key],
      text: known(text),
      key,
      target,
    }));
  const borrowed = itemsAt(secret.body, ...template, "templateFrom").flatMap(({ item, path }) => {
    const literal = stringAt(item, "literal");
    const sources = [
      ...fromHolder(secret, [...path, "configMap"], CONFIG_MAP, reader, notes),
      ...fromHolder(secret, [...path, "secret"], SECRET, reader, notes),
      ...(literal === undefined
        ? []
        : [{ resource: secret, field: [...path, "literal"], text: known(literal), key: undefined }]),
    ];
    const target = (stringAt(item, "target") || "data").toLowerCase();
    return sources.map((source) => ({ ...source, target, decodingStrategy: stringAt(item, "valuesDecodingStrategy") }));
  });
  return [
    ...borrowed,
    ...inline("data", "data"),
    ...inline("labels", "metadata", "labels"),
    ...inline("annotations", "metadata", "annotations"),
  ];
}

function fromHolder(
  secret: Resource,
  path: FieldPath,
  kind: Kind,
  reader: Reader,
  notes: PredictionNotes,
): Omit<TemplateSource, "target">[] {
  const name = stringAt(secret.body, ...path, "name");
  if (!name) return [];
  const target = targetOf(kind, secret.namespace, name);
  const holder = found(reader.holder(target));
  return itemsAt(secret.body, ...path, "items").flatMap(({ item, path: itemPath }) => {
    const key = stringAt(item, "key");
    if (!key) return [];
    const keyField = [...itemPath, "key"];
    notes.needs.push({ target, at: { field: [...path, "name"] }, key, keyAt: { field: keyField } });
    const text = holder?.keys.get(key) ?? unknown("its template could not be read", true);
    const place = holder?.stored
      ? { resource: holder.stored, field: fieldOfKey(holder.stored, key) }
      : { resource: secret, field: keyField, readOnly: true };
    return [{ ...place, text, key: item.templateAs === "KeysAndValues" ? undefined : key }];
  });
}
