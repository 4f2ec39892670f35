import type { OutputUnit, Schema, SchemaDraft } from "@cfworker/json-schema";
import type { FieldPath } from "../../model/field-path.ts";
import { at, isList, type Json, stringAt } from "../../model/json.ts";
import type { SourceFile } from "../../model/origin.ts";

export interface Violation {
  /** In the chart's own values. */
  readonly path: FieldPath;
  readonly keyword: string;
  /** It may quote the value. */
  readonly problem: string;
}

const MOST_VIOLATIONS = 10;
/** These only say that something below them failed. */
const SUMMARIES =
  /^(?:properties|patternProperties|additionalProperties|items|prefixItems|allOf|\$ref|if|unevaluated\w+)$/;
const CHOICES = /\/(?:anyOf|oneOf)\/\d+/;

/** What a values schema refuses. Undefined when the schema cannot be applied here, as when it refers to a URL. */
export function violationsOf(file: SourceFile, values: Json): Violation[] | undefined {
  // Few charts have a schema, and the bundler loads a `require` on first use.
  const { Validator } = require("@cfworker/json-schema") as typeof import("@cfworker/json-schema");
  let errors: OutputUnit[];
  try {
    // Validators disagree about formats, and a false error costs more than a missed one.
    const schema = JSON.parse(file.text, (key, value: Json) =>
      key === "format" && typeof value === "string" ? undefined : value,
    ) as Json;
    errors = new Validator(schema as Schema, draftOf(stringAt(schema, "$schema") ?? ""), false).validate(values).errors;
  } catch {
    return undefined;
  }
  const own = errors.filter(
    ({ keyword, keywordLocation }) => !SUMMARIES.test(keyword) && !CHOICES.test(keywordLocation),
  );
  // A key that fails its own rule is also reported as one that no rule allows.
  const isEcho = ({ keyword, instanceLocation }: OutputUnit): boolean =>
    keyword === "false" &&
    own.some((other) => `${other.instanceLocation}/`.startsWith(`${instanceLocation}/`) && other.keyword !== "false");
  const isAbove = ({ instanceLocation }: OutputUnit): boolean =>
    own.some((other) => other.instanceLocation.startsWith(`${instanceLocation}/`));
  return own
    .slice(0, 10 * MOST_VIOLATIONS)
    .filter((error) => !isEcho(error) && !(error.keyword === "false" && isAbove(error)))
    .slice(0, MOST_VIOLATIONS)
    .map(({ instanceLocation, keyword, error }) => ({
      path: pathOf(instanceLocation, values),
      keyword,
      problem:
        keyword === "false"
          ? "The schema has no such key."
          : error.replace(/^Instance type/, "Its type").replace(/^Instance/, "It"),
    }));
}

function draftOf(url: string): SchemaDraft {
  if (url.includes("draft-04")) return "4";
  return /draft-0[67]/.test(url) ? "7" : url.includes("2019-09") ? "2019-09" : "2020-12";
}

function pathOf(pointer: string, values: Json): FieldPath {
  const path: (string | number)[] = [];
  for (const step of pointer.split("/").slice(1)) {
    const key = decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~");
    path.push(isList(at(values, ...path)) ? Number(key) : key);
  }
  return path;
}
