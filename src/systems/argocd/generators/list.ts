import { parseYaml } from "../../../languages/yaml/parse.ts";
import type { Data, DataMap } from "../../../model/data.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Edit, Proposal } from "../../../model/fix.ts";
import { isList, isObject, itemsAt, type Json, type JsonObject, stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { listed } from "../../../model/wording.ts";
import { isCertain, textData } from "../../kit/templating/rendered-text.ts";
import { anySet, mapEntries, type ParameterSet } from "../parameters.ts";
import { failGenerator, GENERATOR_FAILED, type GeneratorSite, STOPS_ALL } from "./generator.ts";

const NAMING_KEYS = ["name", "cluster", "app", "env", "environment"];

export function listGenerator(site: GeneratorSite): ParameterSet[] {
  const { run, spec, path } = site;
  const elements = itemsAt(spec, "elements");
  if (!run.engine.go) reportNonStrings(site, elements);
  const sets = elements.map(({ item }, index) => ({
    label: labelOf(item, index),
    values: run.engine.go ? entriesData(item) : entriesData(flatElement(item)),
  }));
  return [...sets, ...yamlElements(site, [...path, "elementsYaml"], sets.length)];
}

function labelOf(element: JsonObject, index: number): string {
  const name = NAMING_KEYS.map((key) => element[key]).find((value) => typeof value === "string");
  return typeof name === "string" ? `element ${index} (${foreign(name)})` : `element ${index}`;
}

function entriesData(element: DataMap): DataMap {
  const convert = (data: Data): Data => {
    if (typeof data === "string") return textData(data);
    return isList(data) ? data.map(convert) : isObject(data) ? entriesData(data) : data;
  };
  return mapEntries(element, convert);
}

/** A value that is no string is reported on its own, so here it counts as the string that was meant. */
function flatElement(element: JsonObject): DataMap {
  const flat = leavesOf(element).map(({ path, value }) => [path.join("."), isScalar(value) ? String(value) : ""]);
  return Object.fromEntries(flat);
}

function leavesOf(element: JsonObject): { path: FieldPath; value: Json | undefined }[] {
  return Object.entries(element).flatMap(([key, value]) =>
    key === "values" && isObject(value)
      ? Object.entries(value).map(([name, inner]) => ({ path: [key, name], value: inner }))
      : [{ path: [key], value }],
  );
}

function isScalar(value: Json | undefined): boolean {
  return value !== undefined && typeof value !== "object";
}

function reportNonStrings(
  { run, path }: GeneratorSite,
  elements: readonly { item: JsonObject; path: FieldPath }[],
): void {
  const wrong = elements.flatMap((element) =>
    leavesOf(element.item)
      .map((leaf) => ({ ...leaf, key: leaf.path.join("."), path: [...path, ...element.path, ...leaf.path] }))
      .filter(({ key, value }) => typeof value !== "string" || key === "values"),
  );
  const [first] = wrong;
  if (!first) return;
  const quotable = wrong.every(({ key, value }) => isScalar(value) && key !== "values");
  const edits = wrong.map(({ path, value }): Edit => ({ resource: run.appSet, op: "set", path, value: String(value) }));
  const keys = listed([...new Set(wrong.map(({ key }) => key))]);
  const fault =
    first.key === "values"
      ? "is not a map (error parsing values map)"
      : `is not a string. Without goTemplate every value of a list element must be one, used or not: ${keys} (error parsing value as string)`;
  const fix: Proposal = quotable
    ? { title: "Write the values as strings", edits, uncovers: true }
    : { title: "Write the values as strings, or move the ApplicationSet to goTemplate: true" };
  const title = "a list element holds a non-string";
  failGenerator(run, first.path, { subject: first.key, title, fixes: [fix] }, fault);
}

/** The sets of `elementsYaml`, which are never flattened, in either mode. */
function yamlElements({ run, spec }: GeneratorSite, field: FieldPath, firstIndex: number): ParameterSet[] {
  const text = stringAt(spec, "elementsYaml");
  if (!text) return [];
  if (!isCertain(text)) return [anySet("elementsYaml is made from parameters that are not known")];
  const parsed = parseYaml(text);
  const elements = "value" in parsed ? (parsed.value ?? []) : undefined;
  if (isList(elements) && elements.every(isObject))
    return elements.map((element, index) => ({ label: labelOf(element, firstIndex + index), values: element }));
  const why = "error" in parsed ? parsed.error.message : "it is not a list of maps";
  const hint = text.includes("{{") ? ". It is rendered only in the second child of a matrix" : "";
  run.report({
    code: "template-output",
    field,
    subject: "elementsYaml",
    title: "elementsYaml is not a YAML list",
    message: `${formatPath(field)} cannot be read: ${why}${hint} (error unmarshling decoded ElementsYaml). ${STOPS_ALL}`,
  });
  return [anySet(GENERATOR_FAILED)];
}
