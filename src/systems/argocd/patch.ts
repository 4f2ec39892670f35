import { parseYaml } from "../../languages/yaml/parse.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, objectAt } from "../../model/json.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import type { YamlReader } from "../kit/templating/yaml-output.ts";

export const PATCH_FIELD: FieldPath = ["spec", "templatePatch"];

const SOURCE = "spec\\.sources?(?:\\.\\d+)?";
/** The types of the Application's fields that patches get wrong. A field of the wrong type fails the whole patch. */
const TYPES: readonly (readonly [string, RegExp])[] = [
  [
    "string",
    /^(?:metadata\.(?:name|(?:labels|annotations)\..+)|spec\.(?:project|destination\.(?:server|name|namespace)))$/,
  ],
  [
    "string",
    new RegExp(
      `^${SOURCE}\\.(?:repoURL|path|chart|targetRevision|helm\\.(?:values|releaseName|valueFiles\\.\\d+|parameters\\.\\d+\\.(?:name|value)))$`,
    ),
  ],
  ["boolean", /^spec\.syncPolicy\.automated\.(?:prune|selfHeal|allowEmpty|enabled)$/],
  [
    "list",
    new RegExp(
      `^(?:metadata\\.finalizers|spec\\.(?:sources|info|ignoreDifferences|syncPolicy\\.syncOptions)|${SOURCE}\\.helm\\.(?:valueFiles|parameters))$`,
    ),
  ],
  [
    "map",
    /^(?:metadata(?:\.labels|\.annotations)?|spec(?:\.source(?:\.helm)?|\.destination|\.syncPolicy(?:\.automated)?)?)$/,
  ],
];
const DEEPEST_TYPED = 7;

const ROOT_FIELDS = ["apiVersion", "kind", "metadata", "spec", "status", "operation"];
/** Only these are judged below `spec`, where a newer Argo CD may have further fields. */
const DEEPER_THAN_SPEC = [
  "helm",
  "kustomize",
  "path",
  "repoURL",
  "targetRevision",
  "automated",
  "syncOptions",
  "labels",
  "annotations",
];

export const PATCH: YamlReader = {
  subject: "The patch",
  judge: (document) => (document === null || isObject(document) ? wrongType(document, []) : "is not a YAML map"),
};

function wrongType(value: Json | undefined, place: FieldPath): string | undefined {
  if (value === null || value === undefined || place.length > DEEPEST_TYPED) return undefined;
  const type = isList(value) ? "list" : isObject(value) ? "map" : typeof value;
  const expected = TYPES.find(([, pattern]) => pattern.test(place.join(".")))?.[0] ?? type;
  if (expected !== type)
    return `gives ${formatPath(place)} a ${type}, where a ${expected} belongs (invalid templatePatch)`;
  const children: [string | number, Json | undefined][] = isList(value)
    ? [...value.entries()]
    : isObject(value)
      ? Object.entries(value)
      : [];
  return children.map(([step, child]) => wrongType(child, [...place, step])).find(Boolean);
}

/** A rendered patch as JSON. Undefined when it is broken, or when a gap in it may stand for whole lines. */
export function readPatch(text: string): Json | undefined {
  if (text.split("\n").some((line) => line.trimStart().startsWith(UNKNOWN_TEXT))) return undefined;
  const parsed = parseYaml(text);
  return "value" in parsed && PATCH.judge(parsed.value) === undefined ? parsed.value : undefined;
}

/** Maps merge, lists are replaced, a null deletes, and the project stays as it was. */
export function patched(application: Json | undefined, patch: Json): Json {
  const merged = merge(application, patch ?? {});
  return merge(merged, { spec: { project: at(application, "spec", "project") ?? null } });
}

function merge(base: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return patch;
  const changes = Object.entries(patch).map(([key, value]) => [
    key,
    value === null || value === undefined ? undefined : merge(at(base, key), value),
  ]);
  return { ...(isObject(base) ? base : {}), ...Object.fromEntries(changes) };
}

/** A map below `valuesObject` that both sides have, which the strategic merge has no schema for. */
export function unmergeableKey(application: Json | undefined, patch: Json): string | undefined {
  const [base, change] = [application, patch].map((side) => objectAt(side, "spec", "source", "helm", "valuesObject"));
  return Object.keys(change ?? {}).find((key) => objectAt(base, key) && objectAt(change, key));
}

/** A field of the patch that an Application does not have there, and that is dropped without an error. */
export function droppedField(patch: Json): FieldPath | undefined {
  const root = Object.keys(objectAt(patch) ?? {}).find((key) => !ROOT_FIELDS.includes(key) && !key.startsWith("$"));
  if (root !== undefined) return [root];
  const inSpec = DEEPER_THAN_SPEC.find((key) => at(patch, "spec", key) !== undefined);
  return inSpec === undefined ? undefined : ["spec", inSpec];
}
