import { type FieldPath, pathBeforeList } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, type JsonObject } from "../../model/json.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import { holdsHelmValues } from "./application-fields.ts";
import type { FieldTable, Part, TemplatedField } from "./field-table.ts";
import type { ParameterSet } from "./parameters.ts";

const BASE: FieldPath = ["spec", "template"];
/** The controller overwrites `namespace`, and the CRD drops every other field. */
const METADATA = ["name", "labels", "annotations", "finalizers"];
const HALF_OPENED = /(?<!\$)\{ ?[\w./[\]-]{1,253} ?\}\}/;

/** The template of one entry of `spec.generators`: the generator's own, with its gaps filled from `spec.template`. */
export class ApplicationTemplate {
  private readonly template: JsonObject;
  private readonly own: Json | undefined;

  constructor(
    body: JsonObject,
    private readonly ownField: FieldPath,
  ) {
    this.own = at(body, ...ownField);
    const merged = filled(this.own, at(body, ...BASE));
    const metadata = Object.fromEntries(METADATA.map((key) => [key, at(merged, "metadata", key)]));
    this.template = { metadata, spec: at(merged, "spec") };
  }

  /** The field of the ApplicationSet that gives this place of the Application. */
  fieldOf(place: FieldPath): FieldPath {
    // Lists are taken whole, so whoever gives the list gives all that is in it.
    const given = at(this.own, ...pathBeforeList(place));
    return [...(isEmpty(given) ? BASE : this.ownField), ...place];
  }

  /** Enters the templated strings for these sets, and returns the Application that each gives once they are evaluated. */
  enter(fields: FieldTable, sets: readonly ParameterSet[]): (set: ParameterSet) => Json | undefined {
    const text = (written: string, place: FieldPath, part: Part): ((set: ParameterSet) => string) => {
      // Inline values without a tag are entered too, to be checked as YAML.
      const tagged = isTemplated(written) || HALF_OPENED.test(written);
      if (!tagged && !(part === "value" && holdsHelmValues(place))) return () => written;
      const entry: TemplatedField = fields.enter(this.fieldOf(place), written, part);
      entry.place = part === "value" || place[1] === "labels" ? place : [...place, "(key)"];
      for (const set of tagged ? sets : sets.slice(0, 1)) entry.add(set);
      return (set) => entry.outputFor(set);
    };
    const compile = (value: Json | undefined, place: FieldPath): ((set: ParameterSet) => Json | undefined) => {
      if (typeof value === "string") return text(value, place, "value");
      if (isList(value)) {
        const items = value.map((item, index) => compile(item, [...place, index]));
        return (set) => items.map((item) => item(set) ?? null);
      }
      if (!isObject(value)) return () => value;
      const entries = Object.entries(value).map(
        ([key, item]) => [text(key, [...place, key], "key"), compile(item, [...place, key])] as const,
      );
      return (set) => Object.fromEntries(entries.map(([key, item]) => [key(set), item(set)]));
    };
    return compile(this.template, []);
  }
}

function isEmpty(value: Json | undefined): boolean {
  return !value || (isList(value) && value.length === 0);
}

function filled(own: Json | undefined, base: Json | undefined): Json | undefined {
  if (!isObject(own) || !isObject(base)) return isEmpty(own) ? (base ?? own) : own;
  const keys = [...new Set([...Object.keys(base), ...Object.keys(own)])];
  return Object.fromEntries(keys.map((key) => [key, filled(at(own, key), at(base, key))]));
}
