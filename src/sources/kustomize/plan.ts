import { join, resolve } from "node:path";
import { locate } from "../../languages/yaml/locate.ts";
import { parseYamlStream } from "../../languages/yaml/parse.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import { at, isObject, type Json, type JsonObject, listAt, stringAt, stringLeaves } from "../../model/json.ts";
import type { Location } from "../../model/origin.ts";
import type { Patch } from "../../systems/kit/kustomize/patched-fields.ts";
import { documentsOf } from "../files/documents.ts";
import { type Entry, type FileStore, isText, isWithin, shownPath, type TextFile } from "../files/store.ts";

export const KUSTOMIZATION_NAMES: readonly string[] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/** One kustomization, with what it includes. */
export interface Layer {
  readonly folder: string;
  /** Undefined when a GitOps controller makes it up. */
  readonly file: TextFile | undefined;
  readonly fields: JsonObject;
  readonly resources: (Layer | TextFile)[];
  readonly components: Layer[];
  /** Its patches and the settings of its transformers, parsed, from files and inline alike. */
  readonly patches: (Patch & { readonly target: Json | undefined })[];
  /** Something that cannot be read, such as a plugin, may change any of its objects. */
  opaque: boolean;
}

export interface Failure {
  /** It names files and fields, and quotes nothing else. */
  readonly message: string;
  readonly location?: Location | undefined;
  /** The absolute path that is not there. */
  readonly missing?: string;
  readonly cycle?: boolean;
}

export interface PlanOptions {
  /** By real path: files that differ from the disk. */
  readonly changed?: ReadonlyMap<string, TextFile>;
  /** Nothing outside this folder may be read. */
  readonly boundary?: string | undefined;
}

const REMOTE = /^(?:[a-z+]+:\/\/|git::|gh:|[^/]+@[^/]+[:/]|github\.com[:/])/i;
const MOST_LAYERS_DEEP = 100;
/** Where a kustomization, or a built-in plugin's settings, names a file. `#` is any index. */
const DATA_FIELD = /^(?:(?:(?:configMap|secret)Generator\.#\.)?(?:files\.#|envs\.#|env)|openapi\.path)$/;
const SETTINGS_FIELD = /^(?:(?:crds|configurations)\.#|replacements\.#\.path|targetFilePath)$/;
const PATCH_FIELD =
  /^(?:(?:patches|patchesJson6902)\.#\.(?:path|patch)|(?:patchesStrategicMerge|patches|paths)\.#|path|patch)$/;

/** Follows a kustomization through all that it names, without running anything. */
export class Plan {
  /** By real folder. */
  readonly layers: Map<string, Layer> = new Map();
  /** By real path: every file that a build reads, with its stamp. */
  readonly inputs: Map<string, string> = new Map();
  /** The real path of each path that leads through a link. */
  readonly links: Map<string, string> = new Map();
  /** Files that lie outside the folder of the kustomization that names them, which only lax load restrictions allow. */
  readonly strays: string[] = [];
  /** Why it must not be built: a clause such as "needs the network". */
  obstacle: string | undefined;
  /** Why it cannot be built. */
  failure: Failure | undefined;
  private readonly open: Set<string> = new Set();

  constructor(
    private readonly store: FileStore,
    private readonly options: PlanOptions = {},
  ) {}

  kustomizationIn(folder: string): { real: string; file: TextFile } | undefined {
    for (const name of KUSTOMIZATION_NAMES) {
      const path = join(folder, name);
      const entry = this.entry(path);
      const file = entry && this.admits(entry) && this.text(this.use(path, entry));
      if (entry && file) return { real: entry.real, file };
    }
    return undefined;
  }

  /** The folder's own kustomization, or with `amend`, what that makes of it. */
  layer(folder: string, amend?: (own: JsonObject | undefined) => JsonObject): Layer | undefined {
    const known = this.layers.get(folder);
    if (known) return known;
    const file = this.kustomizationIn(folder)?.file;
    const own = file && this.fieldsOf(file);
    const fields = amend ? amend(own) : own;
    if (!fields) return undefined;
    const layer: Layer = { folder, file, fields, resources: [], components: [], patches: [], opaque: false };
    this.open.add(folder);
    for (const field of ["resources", "bases", "components"]) this.include(layer, field);
    for (const field of ["generators", "transformers", "validators"]) this.addPlugins(layer, field);
    this.addFiles(layer, fields, true);
    if (listAt(fields, "helmCharts").length + listAt(fields, "helmChartInflationGenerator").length > 0)
      this.obstacle ??= "needs Helm";
    this.open.delete(folder);
    this.layers.set(folder, layer);
    return layer;
  }

  private fieldsOf(file: TextFile): JsonObject {
    const { manifests, broken } = documentsOf(file);
    const value = manifests[0]?.value ?? {};
    if (broken.length > 0 || !isObject(value)) this.failure ??= { message: `${file.path} does not parse` };
    return isObject(value) ? value : {};
  }

  private include(layer: Layer, field: string): void {
    for (const [index, name] of listAt(layer.fields, field).entries()) {
      if (typeof name !== "string") continue;
      const part = this.part(layer, name, [field, index]);
      if (field !== "components") layer.resources.push(...(part ? [part] : []));
      else if (part && "fields" in part) layer.components.push(part);
      else layer.opaque = true;
    }
  }

  private part(layer: Layer, name: string, field: FieldPath): Layer | TextFile | undefined {
    const entry = this.find(layer, name, field);
    if (!entry) return undefined;
    if (entry.type !== "folder") return this.text(entry) ?? this.fail(layer, field, `names ${name}, which is not text`);
    if (this.open.has(entry.real) || this.open.size > MOST_LAYERS_DEEP)
      return this.fail(layer, field, `names ${name}, which includes it in turn`, { cycle: true });
    return this.layer(entry.real) ?? this.fail(layer, field, `names ${name}, which has no kustomization file`);
  }

  private addPlugins(layer: Layer, field: string): void {
    for (const [index, name] of listAt(layer.fields, field).entries()) {
      if (typeof name !== "string") continue;
      for (const { value: settings } of this.values(layer, name, isInline(name), [field, index])) {
        if (at(settings, "apiVersion") !== "builtin") this.obstacle ??= "needs a plugin";
        else if (at(settings, "kind") === "HelmChartInflationGenerator") this.obstacle ??= "needs Helm";
        else this.addFiles(layer, settings, false);
      }
      if (field === "transformers") layer.opaque = true;
    }
  }

  private addFiles(layer: Layer, fields: Json, own: boolean): void {
    for (const { text, path } of stringLeaves(fields)) {
      const shape = path.map((step) => (typeof step === "number" ? "#" : step)).join(".");
      const field = own ? path : [];
      if (DATA_FIELD.test(shape))
        this.find(layer, shape.endsWith("files.#") ? text.replace(/^[^=]*=/, "") : text, field);
      if (SETTINGS_FIELD.test(shape)) this.values(layer, text, false, field);
      if (!PATCH_FIELD.test(shape)) continue;
      const target = at(fields, ...path.slice(0, -1), "target");
      for (const patch of this.values(layer, text, shape.endsWith("patch") || isInline(text), field))
        layer.patches.push({ ...patch, target });
    }
  }

  /** YAML that is written inline, or in what `text` names. kustomize expands aliases without limit, so ours hold for it. */
  private values(layer: Layer, text: string, inline: boolean, field: FieldPath): Patch[] {
    const part = inline ? undefined : this.part(layer, text, field);
    const files = (part ? filesIn(part) : []).map(documentsOf);
    const documents = inline ? parseYamlStream(text) : [];
    const runaway = [
      ...files.flatMap(({ broken }) => broken),
      ...documents.flatMap((document) => ("error" in document ? [document.error] : [])),
    ].find(({ limit, problem }) => limit || problem.includes("contains itself"));
    if (runaway)
      this.fail(
        layer,
        field,
        `${inline ? "holds YAML that" : `names ${text}, which`} is past a limit: ${runaway.problem}`,
      );
    return [
      ...files.flatMap(({ manifests }) => manifests.map(({ value, document }) => ({ value, document }))),
      ...documents.flatMap((document) =>
        "value" in document && typeof document.value === "object" ? [inlinePatch(layer, field, text, document)] : [],
      ),
    ];
  }

  private find(layer: Layer, name: string, field: FieldPath): Entry | undefined {
    if (REMOTE.test(name)) {
      this.obstacle ??= "needs the network";
      return undefined;
    }
    const path = resolve(layer.folder, name);
    const entry = this.entry(path);
    if (!entry || entry.type === "other")
      return this.fail(layer, field, `names ${name}, which does not exist`, { missing: path });
    if (!this.admits(entry)) return undefined;
    if (entry.type === "file" && !isWithin(layer.folder, entry.real)) this.strays.push(entry.real);
    return this.use(path, entry);
  }

  private admits({ real }: Entry): boolean {
    const { boundary } = this.options;
    if (boundary === undefined || isWithin(boundary, real)) return true;
    this.obstacle ??= "reads files outside its repository";
    return false;
  }

  private use(path: string, entry: Entry): Entry {
    if (entry.type === "file") this.inputs.set(entry.real, entry.stamp);
    if (path !== entry.real) this.links.set(path, entry.real);
    return entry;
  }

  private entry(path: string): Entry | undefined {
    return this.options.changed?.has(path)
      ? { real: path, type: "file", size: 0, stamp: "changed" }
      : this.store.entry(path);
  }

  private text(entry: Entry): TextFile | undefined {
    const file = this.options.changed?.get(entry.real) ?? this.store.read(entry);
    return isText(file) ? file : undefined;
  }

  private fail({ file, folder }: Layer, field: FieldPath, problem: string, more: Partial<Failure> = {}): undefined {
    const document = file && documentsOf(file).manifests[0]?.document;
    const failure = {
      message: `${file?.path ?? shownPath(folder)} ${problem}`,
      location: document && locate(document, field),
      ...more,
    };
    if (!this.failure || more.cycle) this.failure = failure;
    return undefined;
  }
}

export function isComponent({ fields }: Layer): boolean {
  return stringAt(fields, "kind") === "Component";
}

/** A GitOps controller may have added it, and the kustomization's file then does not hold it. */
function inlinePatch(
  { file }: Layer,
  field: FieldPath,
  text: string,
  { value, start, end }: Span & { value: Json },
): Patch {
  const own = file && documentsOf(file).manifests[0];
  if (!own || stringAt(own.value, ...field) !== text) return { value, document: undefined };
  const within = { file: { path: "", text, patchable: false }, start, end, path: [] };
  return { value, document: own.document, inline: { kustomization: own.value, field, within } };
}

function isInline(text: string): boolean {
  return /\n|: /.test(text) || text.startsWith("{");
}

function filesIn(part: Layer | TextFile, seen: Set<Layer | TextFile> = new Set()): TextFile[] {
  if (seen.has(part)) return [];
  seen.add(part);
  if (!("fields" in part)) return [part];
  return [...part.resources, ...part.components].flatMap((inner) => filesIn(inner, seen));
}
