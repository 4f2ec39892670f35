import { basename, isAbsolute, join, normalize, resolve, sep } from "node:path";
import type { ChartFiles } from "../../languages/helm/chart.ts";
import { locate } from "../../languages/yaml/locate.ts";
import { parseYamlStream, type YamlError } from "../../languages/yaml/parse.ts";
import { blockYaml } from "../../languages/yaml/stringify.ts";
import { reachable } from "../../model/collections.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import { at, isList, isObject, itemsAt, type Json, type JsonObject, listAt, stringAt } from "../../model/json.ts";
import type { Location } from "../../model/origin.ts";
import type { BuildRequest } from "../../model/wants.ts";
import type { Patch } from "../../systems/kit/kustomize/patch.ts";
import { isInCheckout } from "../files/checkout.ts";
import { documentsOf, firstManifestOf } from "../files/documents.ts";
import { type Entry, type FileStore, isText, isWithin, shownPath, type TextFile } from "../files/store.ts";
import { readKustomization, readPlugin, type UsedString } from "./fields.ts";
import { chartFolderOf, type InflatedChart, inflate } from "./helm-charts.ts";
import type { WrittenReplacement } from "./replacements.ts";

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
  readonly replacements: WrittenReplacement[];
  /** Something that cannot be read, such as a plugin, may change any of its objects. */
  opaque: boolean;
}

export interface KustomizationError {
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
  /** By real folder: the charts that an earlier plan has asked for. Without it, a chart stops the build. */
  readonly charts?: ReadonlyMap<string, ChartFiles | string>;
  /** The build, for the charts to know how they are rendered again. */
  readonly request?: BuildRequest;
}

export const OUTSIDE = "reads files outside its checkout";
const NEEDS_HELM = "needs Helm";
const REMOTE = /^(?:[a-z+]+:\/\/|https?:|git::|gh:|[a-z][a-z\d-]*@[^/]*[:/]|github\.com[:/])/i;
const MOST_LAYERS_DEEP = 100;
const GATHERING_FIELDS = new Set(["apiVersion", "kind", "metadata", "resources", "bases", "components"]);

/**
 * Follows a kustomization through all that it names, without running anything. It fails closed: each file that can
 * name another is handed to kustomize as it was understood here, and whatever is not understood stops the build.
 */
export class Plan {
  /** By real folder. */
  readonly layers: Map<string, Layer> = new Map();
  /** By real path: every file that a build reads, with its stamp. */
  readonly inputs: Map<string, string> = new Map();
  /** By path: the text that kustomize gets for each kustomization and each file of plugin settings. */
  readonly rewritten: Map<string, string> = new Map();
  /** The real path of each path that leads through a link. */
  readonly links: Map<string, string> = new Map();
  /** Files that lie outside the folder of the kustomization that names them, which only lax load restrictions allow. */
  readonly strays: string[] = [];
  /** The local charts that `helmCharts` name. */
  readonly chartFolders: Entry[] = [];
  readonly inflated: InflatedChart[] = [];
  /** Why it must not be built: a clause such as "needs the network". */
  obstacle: string | undefined;
  /** Why it cannot be built. */
  failure: KustomizationError | undefined;
  private readonly open: Set<string> = new Set();

  constructor(
    private readonly store: FileStore,
    private readonly options: PlanOptions = {},
  ) {}

  /** The folder's own kustomization, or with `amend`, what that makes of it. */
  layer(folder: string, amend?: (own: JsonObject | undefined) => JsonObject): Layer | undefined {
    const known = this.layers.get(folder);
    if (known) return known;
    const [name = "kustomization.yaml", rival] = KUSTOMIZATION_NAMES.filter(
      (name) => this.entry(join(folder, name))?.type === "file",
    );
    const file = this.kustomization(folder, name);
    if (!file && !amend) return undefined;
    const own = readKustomization(file ? this.written(file) : {});
    const { fields, used, refusal = own.refusal } = amend ? readKustomization(amend(file && own.fields)) : own;
    const layer: Layer = {
      folder,
      file,
      fields,
      resources: [],
      components: [],
      patches: [],
      replacements: writtenReplacements(file),
      opaque: false,
    };
    if (rival) this.fail(layer, [], `has ${rival} beside it, and a folder may have only one`);
    if (refusal) this.fail(layer, refusal.field, refusal.problem);
    // A controller fills an empty kustomization in.
    if (!amend && Object.keys(fields).every((field) => field === "apiVersion" || field === "kind"))
      this.fail(layer, [], "is empty; write resources: [] if it is meant to be");
    if (listAt(fields, "helmChartInflationGenerator").length > 0) this.obstacle ??= NEEDS_HELM;

    this.open.add(folder);
    const { helmCharts, helmGlobals: _, ...handedOver }: Record<string, Json | undefined> = { ...fields };
    // kustomize puts `bases` after `resources`.
    for (const string of used.toSorted((a, b) => Number(a.field[0] === "bases") - Number(b.field[0] === "bases")))
      if (string.use !== "plugin") this.follow(layer, fields, string);
    for (const list of ["generators", "transformers", "validators"])
      if (fields[list])
        handedOver[list] = used.filter(({ field }) => field[0] === list).map((string) => this.plugins(layer, string));
    const rendered = itemsAt(fields, "helmCharts").flatMap((entry) => this.chart(layer, entry) ?? []);
    if (helmCharts) handedOver.resources = [...listAt(fields, "resources"), ...rendered];
    this.open.delete(folder);
    this.rewritten.set(join(folder, name), yamlStream([handedOver]));
    this.layers.set(folder, layer);
    return layer;
  }

  /** Renders an entry of `helmCharts`, and returns the name of the file that kustomize gets in its place. */
  private chart(layer: Layer, entry: { item: JsonObject; path: FieldPath }): string | undefined {
    const path = this.pathOf(layer, chartFolderOf(layer, entry.item));
    const folder = path === undefined ? undefined : this.entry(path);
    if (folder?.type === "folder" && this.admits(folder)) this.chartFolders.push(folder);
    const chart = folder && this.options.charts?.get(folder.real);
    const read = (name: string): TextFile | undefined => {
      const file = this.find(layer, name, entry.path);
      return file && this.text(file);
    };
    const inflated = typeof chart === "object" ? inflate(layer, entry, chart, this.options.request, read) : NEEDS_HELM;
    if (typeof inflated === "string") {
      this.obstacle ??= inflated;
      return undefined;
    }
    for (const file of inflated.release.request.chart.files.values()) {
      const input = this.entry(resolve(file.path.replace(/(?<=\.tgz)\/.*/, "")));
      if (input) this.inputs.set(input.real, input.stamp);
    }
    this.inflated.push(inflated);
    layer.resources.push(inflated.file);
    this.rewritten.set(resolve(inflated.file.path), inflated.file.text);
    return basename(inflated.file.path);
  }

  private kustomization(folder: string, name: string): TextFile | undefined {
    const entry = this.entry(join(folder, name));
    if (entry?.type !== "file" || !this.admits(entry)) return undefined;
    this.inputs.set(entry.real, entry.stamp);
    if (!isWithin(folder, entry.real)) this.strays.push(entry.real);
    return this.text(entry);
  }

  private written(file: TextFile): JsonObject {
    const { manifests, broken } = documentsOf(file);
    const value = manifests[0]?.value ?? {};
    if (broken.length > 0 || !isObject(value)) this.failure ??= { message: `${file.path} does not parse` };
    return isObject(value) ? value : {};
  }

  /** `owner` holds the string: the layer's own fields, or a plugin's settings. */
  private follow(layer: Layer, owner: JsonObject, { use, text, field: path }: UsedString): void {
    const field = owner === layer.fields ? path : [];
    if (use === "resource" || use === "component") this.include(layer, text, field, use === "component");
    else if (text === "") return;
    else if (use === "data" || use === "keyed-data")
      this.find(layer, use === "data" ? text : text.replace(/^[^=]*=/, ""), field);
    else if (use === "settings") {
      for (const { value: body, document } of this.values(layer, text, false, field))
        if (path[0] === "replacements")
          for (const entry of isList(body) ? body.keys() : [undefined])
            layer.replacements.push({ document, body, field: entry === undefined ? [] : [entry] });
    } else {
      const inline = use === "patch-text" || (use === "patch" && this.isInline(layer, text));
      const target = at(owner, ...path.slice(0, -1), "target");
      for (const patch of this.values(layer, text, inline, field)) layer.patches.push({ ...patch, target });
    }
  }

  private include(layer: Layer, name: string, field: FieldPath, asComponent: boolean): void {
    const part = this.part(layer, name, field);
    const isOne = isLayer(part) && isComponent(part);
    if (part && isOne !== asComponent)
      this.fail(layer, field, `names ${name}, which ${isOne ? "belongs under components" : "is no Component"}`);
    if (!asComponent) layer.resources.push(...(part ? [part] : []));
    else if (isLayer(part)) layer.components.push(part);
    else layer.opaque = true;
  }

  private part(layer: Layer, name: string, field: FieldPath): Layer | TextFile | undefined {
    const entry = this.find(layer, name, field);
    if (!entry) return undefined;
    if (entry.type !== "folder") return this.text(entry) ?? this.fail(layer, field, `names ${name}, which is not text`);
    if (this.open.has(entry.real) || this.open.size > MOST_LAYERS_DEEP)
      return this.fail(layer, field, `names ${name}, which includes it in turn`, { cycle: true });
    if ([...this.open].some((folder) => isWithin(entry.real, folder)))
      this.fail(layer, field, `names ${name}, and a base may not be a folder above its overlay`);
    return this.layer(entry.real) ?? this.fail(layer, field, `names ${name}, which has no kustomization file`);
  }

  /** Follows one entry of `generators`, `transformers` or `validators`, and returns what kustomize gets in its place. */
  private plugins(layer: Layer, { text, field }: UsedString): string {
    if (field[0] === "transformers") layer.opaque = true;
    const understood = (settings: readonly { value: Json }[]): string =>
      yamlStream(settings.map(({ value }) => this.plugin(layer, value) ?? {}));
    if (this.isInline(layer, text)) {
      const documents = parseYamlStream(text);
      for (const document of documents)
        if ("error" in document) this.fail(layer, field, `holds YAML that ${unreadBecause(document.error)}`);
      const inline = understood(documents.filter((document) => "value" in document));
      this.checkAsPath(layer, inline);
      return inline;
    }
    for (const part of partsOf(this.part(layer, text, field))) {
      if (!isLayer(part)) this.rewritten.set(this.store.realPathOf(part), understood(this.plain(layer, part, field)));
      // A patch could put a path into the settings after they were checked.
      else if (!isGathering(part)) this.obstacle ??= "builds the settings of a plugin";
    }
    return text;
  }

  private plugin(layer: Layer, settings: Json): JsonObject | undefined {
    const read = readPlugin(settings);
    if (at(settings, "apiVersion") !== "builtin") this.obstacle ??= "needs a plugin";
    else if (at(settings, "kind") === "HelmChartInflationGenerator") this.obstacle ??= NEEDS_HELM;
    else if (!read) this.obstacle ??= "gives a built-in plugin settings that kt does not know";
    if (read) for (const string of read.used) this.follow(layer, read.fields, string);
    return read?.fields;
  }

  /** For a string that may be YAML or a path. No YAML map is without one of these characters. */
  private isInline(layer: Layer, text: string): boolean {
    const isYaml = /[:{?\n]/.test(text);
    if (isYaml) this.checkAsPath(layer, text);
    return isYaml;
  }

  /** Where kustomize cannot use such a string as YAML, it tries it as a path. That must lead nowhere. */
  private checkAsPath(layer: Layer, text: string): void {
    const path = this.pathOf(layer, text);
    if (path !== undefined && this.entry(path)) this.obstacle ??= "names a file whose name reads as YAML";
  }

  /** The documents of a file that kustomize gets rewritten, and so cannot refuse for itself. */
  private plain(layer: Layer, file: TextFile, field: FieldPath): readonly { value: Json }[] {
    const { manifests, broken } = documentsOf(file);
    if (broken[0]) this.fail(layer, field, `names ${file.path}, which ${unreadBecause(broken[0])}`);
    return manifests;
  }

  /** YAML that is written inline, or in the file that `text` names. kustomize expands aliases without limit, so ours hold for it. */
  private values(layer: Layer, text: string, inline: boolean, field: FieldPath): Patch[] {
    const part = inline ? undefined : this.part(layer, text, field);
    const file = part && !isLayer(part) ? documentsOf(part) : undefined;
    const documents = inline ? parseYamlStream(text) : [];
    const errors = file?.broken ?? documents.flatMap((document) => ("error" in document ? [document.error] : []));
    const runaway = errors.find(isRunaway);
    if (runaway)
      this.fail(layer, field, `${inline ? "holds YAML that" : `names ${text}, which`} ${unreadBecause(runaway)}`);
    return [
      ...(file?.manifests ?? []).map(({ value, document }) => ({ value, document })),
      ...documents.flatMap((document) =>
        "value" in document && typeof document.value === "object" ? [inlinePatch(layer, field, text, document)] : [],
      ),
    ];
  }

  /** Undefined for a name that would lead kustomize out of its private copy of the files. */
  private pathOf({ folder }: Layer, name: string): string | undefined {
    const climbs = normalize(name)
      .split(sep)
      .filter((step) => step === "..").length;
    if (REMOTE.test(name)) this.obstacle ??= "needs the network";
    else if (isAbsolute(name)) this.obstacle ??= "names a file by its absolute path";
    else if (climbs >= folder.split(sep).length) this.obstacle ??= OUTSIDE;
    else return resolve(folder, name);
    return undefined;
  }

  private find(layer: Layer, name: string, field: FieldPath): Entry | undefined {
    const path = this.pathOf(layer, name);
    if (path === undefined) return undefined;
    const entry = this.entry(path);
    if (!entry || entry.type === "other")
      return this.fail(layer, field, `names ${name}, which does not exist`, { missing: path });
    if (!this.admits(entry)) return undefined;
    if (entry.type === "file" && !isWithin(layer.folder, entry.real)) this.strays.push(entry.real);
    if (entry.type === "file") this.inputs.set(entry.real, entry.stamp);
    if (path !== entry.real) this.links.set(path, entry.real);
    return entry;
  }

  private admits({ real }: Entry): boolean {
    const { boundary } = this.options;
    if (boundary === undefined || isInCheckout(boundary, real)) return true;
    this.obstacle ??= OUTSIDE;
    return false;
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

  private fail(
    { file, folder }: Layer,
    field: FieldPath,
    problem: string,
    more: Partial<KustomizationError> = {},
  ): undefined {
    const document = firstManifestOf(file)?.document;
    const failure = {
      message: `${file?.path ?? shownPath(folder)} ${problem}`,
      location: document && locate(document, field),
      ...more,
    };
    if (!this.failure || more.cycle) this.failure = failure;
    return undefined;
  }
}

function writtenReplacements(file: TextFile | undefined): WrittenReplacement[] {
  const own = firstManifestOf(file);
  if (!own) return [];
  const { document, value: body } = own;
  return itemsAt(body, "replacements").map(({ path }) => ({ document, body, field: path }));
}

export function isLayer(part: Layer | TextFile | undefined): part is Layer {
  return part !== undefined && "fields" in part;
}

/** The files of objects that the kustomizations of a build name. */
export function resourceFilesOf({ layers }: Plan): TextFile[] {
  return [...layers.values()].flatMap(({ resources }) => resources.filter((part): part is TextFile => !isLayer(part)));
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
  const own = firstManifestOf(file);
  const isOwn = own && stringAt(own.value, ...field) === text;
  const holder = isOwn ? { field, document: own.document, body: own.value } : undefined;
  return { value, document: { file: { path: "", text, patchable: false }, start, end, path: [] }, inline: { holder } };
}

/** It includes other files, and changes nothing in them but what the fields in `besides` do. */
export function isGathering({ fields }: Layer, ...besides: string[]): boolean {
  return Object.keys(fields).every((field) => GATHERING_FIELDS.has(field) || besides.includes(field));
}

/** A file, or a kustomization with all that it includes. */
function partsOf(first: Layer | TextFile | undefined): Set<Layer | TextFile> {
  return reachable(first ? [first] : [], (part) => (isLayer(part) ? [...part.resources, ...part.components] : []));
}

function isRunaway({ limit, problem }: Pick<YamlError, "limit" | "problem">): boolean {
  return limit === true || problem.includes("contains itself");
}

function unreadBecause(error: Pick<YamlError, "limit" | "problem">): string {
  return `${isRunaway(error) ? "is past a limit" : "does not parse"}: ${error.problem}`;
}

function yamlStream(documents: readonly Json[]): string {
  return documents.map((document) => `---\n${blockYaml(document)}\n`).join("");
}
