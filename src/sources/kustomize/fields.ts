import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject } from "../../model/json.ts";
import { didYouMean } from "../../model/suggest.ts";

/** What kustomize does with a string. */
export type Use =
  /** A file of objects, or a folder with a kustomization. */
  | "resource"
  | "component"
  /** A file that is copied into an object. A `keyed-data` may start with `KEY=`. */
  | "data"
  | "keyed-data"
  /** A YAML file that names no further file. */
  | "settings"
  | "patch-file"
  | "patch-text"
  /** These two are YAML, or else a path to it. */
  | "patch"
  | "plugin";

/** `any` holds no path, and is left for kustomize to judge. */
type Shape = Use | "string" | "strings-by-name" | "any" | readonly [Shape] | Struct;
interface Struct {
  readonly [field: string]: Shape;
}

export interface UsedString {
  readonly use: Use;
  readonly text: string;
  readonly field: FieldPath;
}

export interface Fields {
  /** The known fields in their usual spelling. kustomize is given these, and never the text that they were read from. */
  readonly fields: JsonObject;
  readonly used: readonly UsedString[];
  /** The first field that is unknown or of the wrong type. `problem` follows the file's name in a sentence. */
  readonly refusal: { readonly field: FieldPath; readonly problem: string } | undefined;
}

const anyOf = (names: string): Struct => Object.fromEntries(names.split(/\s+/).map((name) => [name, "any"]));

const GENERATOR: Struct = {
  ...anyOf("name namespace behavior literals options type"),
  files: ["keyed-data"],
  envs: ["data"],
  env: "data",
};
const PATCH: Struct = { ...anyOf("target options"), path: "patch-file", patch: "patch-text" };
const REPLACEMENT: Struct = { ...anyOf("source sourceValue targets"), path: "settings" };

/** The fields of kustomize 5.8. */
const KUSTOMIZATION: Struct = {
  ...anyOf(`namePrefix nameSuffix commonLabels labels commonAnnotations images imageTags replicas vars sortOptions
    generatorOptions buildMetadata helmGlobals`),
  apiVersion: "string",
  kind: "string",
  metadata: { name: "string", namespace: "string", labels: "strings-by-name", annotations: "strings-by-name" },
  namespace: "string",
  resources: ["resource"],
  bases: ["resource"],
  components: ["component"],
  generators: ["plugin"],
  transformers: ["plugin"],
  validators: ["plugin"],
  configMapGenerator: [GENERATOR],
  secretGenerator: [GENERATOR],
  patches: [PATCH],
  patchesJson6902: [PATCH],
  patchesStrategicMerge: ["patch"],
  replacements: [REPLACEMENT],
  crds: ["settings"],
  configurations: ["settings"],
  openapi: { path: "data", version: "string" },
  helmCharts: ["any"],
  helmChartInflationGenerator: ["any"],
};

/** The settings of the built-in plugins, by kind. The one for Helm is missing, since it runs a program. */
const PLUGINS: ReadonlyMap<Json | undefined, Struct> = new Map([
  ["AnnotationsTransformer", anyOf("annotations")],
  ["ConfigMapGenerator", GENERATOR],
  ["HashTransformer", {}],
  ["IAMPolicyGenerator", anyOf("cloud kubernetesService serviceAccount")],
  ["ImageTagTransformer", anyOf("imageTag")],
  ["LabelTransformer", anyOf("labels")],
  ["NamespaceTransformer", anyOf("unsetOnly setRoleBindingSubjects")],
  ["PatchJson6902Transformer", { target: "any", path: "patch-file", jsonOp: "patch-text" }],
  ["PatchStrategicMergeTransformer", { paths: ["patch"], patches: "patch-text" }],
  ["PatchTransformer", PATCH],
  ["PrefixSuffixTransformer", anyOf("prefix suffix")],
  ["PrefixTransformer", anyOf("prefix")],
  ["ReplacementTransformer", { replacements: [REPLACEMENT] }],
  ["ReplicaCountTransformer", anyOf("replica")],
  ["SecretGenerator", GENERATOR],
  ["SuffixTransformer", anyOf("suffix")],
  ["ValueAddTransformer", { ...anyOf("value targets"), targetFilePath: "settings" }],
]);

const API_VERSIONS: ReadonlyMap<Json, string> = new Map([
  ["Kustomization", "kustomize.config.k8s.io/v1beta1"],
  ["Component", "kustomize.config.k8s.io/v1alpha1"],
]);

export function readKustomization(written: JsonObject): Fields {
  const read = readFields(written, KUSTOMIZATION);
  return { ...read, refusal: read.refusal ?? wrongType(read.fields) };
}

/** Undefined unless these are the settings of a built-in plugin, with none but its known fields. */
export function readPlugin(written: Json): Fields | undefined {
  if (!isObject(written) || written.apiVersion !== "builtin") return undefined;
  const struct = PLUGINS.get(written.kind);
  const read = struct && readFields(written, { ...anyOf("apiVersion kind metadata fieldSpecs"), ...struct });
  return read?.refusal || read?.fields.kind !== written.kind ? undefined : read;
}

function wrongType({ apiVersion, kind }: JsonObject): Fields["refusal"] {
  const wanted = API_VERSIONS.get(kind || "Kustomization");
  if (wanted === undefined) return { field: ["kind"], problem: "must have kind Kustomization or Component" };
  if (apiVersion && apiVersion !== wanted) return { field: ["apiVersion"], problem: `must have apiVersion ${wanted}` };
  return undefined;
}

function readFields(written: JsonObject, struct: Struct): Fields {
  const used: UsedString[] = [];
  let refusal: Fields["refusal"];
  const refuse = (field: FieldPath, problem: string): null => {
    refusal ??= { field, problem };
    return null;
  };
  const read = (value: Json, shape: Shape, field: FieldPath): Json => {
    const expect = (type: string): null => refuse(field, `must have ${type} at ${formatPath(field)}`);
    if (shape === "any") return value;
    if (isListShape(shape))
      return isList(value) ? value.map((item, index) => read(item, shape[0], [...field, index])) : expect("a list");
    if (typeof shape === "object") return isObject(value) ? readStruct(value, shape, field) : expect("a map");
    if (shape === "strings-by-name") return isStringMap(value) ? value : expect("a map of strings");
    if (typeof value !== "string") return expect("a string");
    if (shape !== "string") used.push({ use: shape, text: value, field });
    return value;
  };
  const readStruct = (map: JsonObject, shapes: Struct, field: FieldPath): JsonObject => {
    const names = Object.keys(shapes);
    // Of two spellings of one field, Go keeps the one that sorts last.
    const values = new Map<string, Json>();
    for (const key of Object.keys(map).sort()) {
      const name = names.find((known) => folded(known) === folded(key));
      if (name === undefined) refuse([...field, key], unknownField([...field, key], didYouMean(key, names)));
      else values.set(name, map[key] ?? null);
    }
    const filled = [...values].filter(([, value]) => value !== null);
    return Object.fromEntries(filled.map(([name, value]) => [name, read(value, shapes[name] ?? {}, [...field, name])]));
  };
  return { fields: readStruct(written, struct, []), used, refusal };
}

/** Go matches a field's name in any letter case, by Unicode's rules: `reſources` is `resources` too. */
function folded(name: string): string {
  return name.toLowerCase().replaceAll("ſ", "s");
}

function unknownField(field: FieldPath, meant: string | undefined): string {
  return `has the unknown field ${formatPath(field)}${meant ? `; did you mean ${meant}?` : ""}`;
}

function isListShape(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape);
}

function isStringMap(value: Json): boolean {
  return isObject(value) && Object.values(value).every((item) => item === null || typeof item === "string");
}
