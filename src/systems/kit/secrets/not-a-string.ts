import { only } from "../../../model/collections.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import { at, typeNameOf } from "../../../model/json.ts";
import { isKind, SECRET } from "../../../model/kinds.ts";
import { documentOf } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Fault } from "../../world.ts";
import { proposeSetting } from "../fixes/proposals.ts";
import { isValidKey } from "./secret-rules.ts";

/** A number, a boolean, a map or a list where only text is allowed. */
export function notAString(object: Resource, field: FieldPath): Fault {
  const value = at(object.body, ...field);
  const type = typeNameOf(value);
  const text = typeof value === "object" || isKind(object, SECRET) ? undefined : asWritten(object, field);
  const title = typeof value === "object" ? "Write it as text, in a | block" : "Put the value in quotes";
  return {
    code: "field-invalid",
    field,
    subject: "string",
    title: `${field.at(-1)} is a ${type}, not text`,
    message: `YAML reads ${formatPath(field)} as a ${type}, and the API server takes only a string there`,
    fixes: [text === undefined ? { title, status: "advice" } : proposeSetting(title, object, field, text)],
  };
}

/** `yes`, `0400` and `1.10` do not survive parsing, so the text comes from the file. Undefined when that is unclear. */
function asWritten(object: Resource, field: FieldPath): string | undefined {
  const document = documentOf(object.origin);
  if (!document) return String(at(object.body, ...field));
  const key = String(field.at(-1));
  if (!isValidKey(key)) return undefined;
  const pair = new RegExp(`[\\s{,"']${key.replaceAll(".", "\\.")}["']?: +([-+\\w.]+)`, "g");
  return only(document.file.text.slice(document.start, document.end).matchAll(pair))?.[1];
}
