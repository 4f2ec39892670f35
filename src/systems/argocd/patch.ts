import { parseYaml } from "../../languages/yaml/parse.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { at, childrenOf, isObject, type Json, objectAt, stringAt, typeNameOf } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";
import { isCertain } from "../kit/templating/rendered-text.ts";
import type { YamlReader } from "../kit/templating/yaml-output.ts";
import type { Fault } from "../world.ts";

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
  const type = typeNameOf(value);
  const expected = TYPES.find(([, pattern]) => pattern.test(place.join(".")))?.[0] ?? type;
  if (expected !== type)
    return `gives ${formatPath(place)} a ${type}, where a ${expected} belongs (invalid templatePatch)`;
  return childrenOf(value)
    .map(([step, child]) => wrongType(child, [...place, step]))
    .find(Boolean);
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
function unmergeableKey(application: Json | undefined, patch: Json): string | undefined {
  const [base, change] = [application, patch].map((side) => objectAt(side, "spec", "source", "helm", "valuesObject"));
  return Object.keys(change ?? {}).find((key) => objectAt(base, key) && objectAt(change, key));
}

/** A field of the patch that an Application does not have there, and that is dropped without an error. */
function droppedField(patch: Json): FieldPath | undefined {
  const root = Object.keys(objectAt(patch) ?? {}).find((key) => !ROOT_FIELDS.includes(key) && !key.startsWith("$"));
  if (root !== undefined) return [root];
  const inSpec = DEEPER_THAN_SPEC.find((key) => at(patch, "spec", key) !== undefined);
  return inSpec === undefined ? undefined : ["spec", inSpec];
}

/** What goes wrong, often with no error, when a rendered patch is laid over an Application. */
export function patchFaults(application: Json | undefined, patch: Json): Fault[] {
  const warning = { code: "template-output", severity: "warning", field: PATCH_FIELD } as const;
  const ineffective = (place: FieldPath, why: string, remedy: string): Fault => ({
    ...warning,
    subject: place.length === 1 ? "root field" : formatPath(place),
    title: "a part of the patch has no effect",
    message: `spec.templatePatch sets ${foreign(formatPath(place))}, but ${why}`,
    fixes: [{ title: remedy }],
  });
  const faults: Fault[] = [];
  const key = unmergeableKey(application, patch);
  if (key !== undefined) {
    faults.push({
      ...warning,
      subject: "valuesObject",
      title: "the patch cannot merge valuesObject",
      message: `spec.templatePatch and the template both hold the map valuesObject.${key}. The controller is reported to fail on that (unable to find api field in struct RawExtension)`,
      blocks: true,
      fixes: [{ title: `Keep ${key} on one side only` }],
    });
  }
  const dropped = droppedField(patch);
  if (dropped && isCertain(dropped.join())) {
    const why = "an Application has no such field there, so it is dropped with no error";
    faults.push(ineffective(dropped, why, "Indent it under the field that it belongs to"));
  }
  const [own, wanted] = [application, patch].map((side) => stringAt(side, "spec", "project"));
  if (wanted !== undefined && wanted !== own && isCertain(`${own}${wanted}`)) {
    const why = "the controller puts the template's project back";
    faults.push(ineffective(["spec", "project"], why, "Choose the project in spec.template.spec.project"));
  }
  return faults;
}
