import { getOrAdd } from "../../../model/collections.ts";
import { type FieldPath, parsePath } from "../../../model/field-path.ts";
import { at, childrenOf, isList, isObject, type Json, stringAt } from "../../../model/json.ts";
import type { FieldTest } from "./rules.ts";

const EACH_ITEM = "[]";
const BRANCHES = /[*|]|\[\]/;
const stepsByPattern: Map<string, FieldPath> = new Map();

function stepsOf(pattern: string): FieldPath {
  return getOrAdd(stepsByPattern, pattern, () => parsePath(pattern.replaceAll(EACH_ITEM, `["${EACH_ITEM}"]`)) ?? []);
}

/** A plain step leads to its field even where that is absent. A choice or a wildcard leads to those that are there. */
function keysFor(step: string | number, value: Json | undefined): FieldPath {
  if (typeof step === "number" || !/[*|]/.test(step)) return [step];
  const keys = isObject(value) ? Object.keys(value) : [];
  if (step.endsWith("*")) return keys.filter((key) => key.startsWith(step.slice(0, -1)));
  return keys.filter((key) => `|${step}|`.includes(`|${key}|`));
}

function follow(value: Json | undefined, [step, ...rest]: FieldPath, field: FieldPath): FieldPath[] {
  if (step === undefined) return [field];
  const into = (child: string | number, steps: FieldPath): FieldPath[] =>
    follow(at(value, child), steps, [...field, child]);
  if (step === EACH_ITEM) return isList(value) ? childrenOf(value).flatMap(([index]) => into(index, rest)) : [];
  if (step !== "**") return keysFor(step, value).flatMap((key) => into(key, rest));
  const isHere = rest[0] === undefined || keysFor(rest[0], value).some((key) => at(value, key) !== undefined);
  return [
    ...(isHere ? follow(value, rest, field) : []),
    ...childrenOf(value).flatMap(([child]) => into(child, [step, ...rest])),
  ];
}

/** The fields that a path of the table leads to, from `base`. They may be absent. */
export function fieldsAt(body: Json, pattern: string, base: FieldPath = []): FieldPath[] {
  if (!BRANCHES.test(pattern)) return [[...base, ...stepsOf(pattern)]];
  return follow(at(body, ...base), stepsOf(pattern), base);
}

/** The strings at a path; for one that ends in `*`, the keys of the map there. */
export function textsAt(body: Json, pattern: string, base: FieldPath = []): string[] {
  return fieldsAt(body, pattern, base).flatMap((field) =>
    pattern.endsWith("*") ? String(field.at(-1)) : stringAt(body, ...field) || [],
  );
}

/** Whether an object passes a rule's test. Undefined when the rule has none. */
export function passesTest(body: Json, test: FieldTest | undefined): boolean | undefined {
  if (!test) return undefined;
  const { is } = test;
  const passes = (value: Json | undefined): boolean => {
    if (is instanceof RegExp) return is.test(typeof value === "string" ? value : "");
    return is === undefined ? Boolean(value) : value === is;
  };
  return test.at.some((pattern) => fieldsAt(body, pattern).some((field) => passes(at(body, ...field))));
}
