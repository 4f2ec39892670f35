import { stringify } from "yaml";
import type { Json } from "../../model/json.ts";

/** A document with no formatting to keep. Text that either version of YAML would read as something else is quoted. */
export function newDocument(value: Json): string {
  return stringify(value, {
    version: "1.1",
    compat: "core",
    lineWidth: 0,
    indentSeq: false,
    aliasDuplicateObjects: false,
  });
}
