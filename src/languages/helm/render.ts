import { Unknown } from "../../model/data.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { SourceFile } from "../../model/origin.ts";
import { fn } from "../gotemplate/functions/define.ts";
import { compareText } from "../gotemplate/go/bytes.ts";
import { orDefault } from "../gotemplate/go/failure.ts";
import { noteEffect } from "../gotemplate/go/footprint.ts";
import { GoMap, int, type NamedType } from "../gotemplate/go/values.ts";
import { withStepLimit } from "../gotemplate/limits.ts";
import type { FileSpan, TemplateFile } from "../gotemplate/set/execution.ts";
import { PieceText } from "../gotemplate/set/piece-text.ts";
import { runInSet, type SetError, type SetOptions, type SetTrace } from "../gotemplate/set/set-run.ts";
import { TemplateSet } from "../gotemplate/set/template-set.ts";
import { semverCompare } from "../gotemplate/sprig/semver.ts";
import type { YamlError } from "../yaml/parse.ts";
import { type Capabilities, capabilitiesValue } from "./capabilities.ts";
import { type BadFile, type Chart, type ChartFiles, chartOf, type Dependency, isLibrary, textOf } from "./chart.ts";
import { chartValue } from "./chart-object.ts";
import { withDefaults } from "./defaults.ts";
import { filesValue } from "./files-object.ts";
import { type ClusterLookup, chartFunctions, NO_VALUE } from "./functions.ts";
import type { ValuesLayer } from "./layers.ts";
import { type OutputDocument, type RenderedObject, readOutput, splitOutput } from "./output.ts";
import { type Violation, violationsOf } from "./schema.ts";
import { nameOf, type PlacedChart, placeCharts } from "./subcharts.ts";
import { type TemplateValues, type Tracing, templateValues, type ValueSource } from "./value-sources.ts";
import { emptyMap, jsonOf, mergeLayers, nodeAt, type ValueMap } from "./value-tree.ts";

/** For all templates of a release together. The largest public charts take under a tenth of it. */
const CHART_STEPS = 10_000_000;

export interface ChartRequest {
  readonly chart: ChartFiles;
  /** The user's values, lowest first. The chart's own defaults lie below them. */
  readonly layers: readonly ValuesLayer[];
  readonly release: Release;
  readonly capabilities?: Capabilities | undefined;
  /** Without it, `lookup` finds nothing, as in `helm template`. It is called again whenever origins are asked for. */
  readonly lookup?: ClusterLookup | undefined;
  /** By default 4. */
  readonly helm?: 3 | 4 | undefined;
  readonly includeCrds?: boolean | undefined;
  readonly skipSchema?: boolean | undefined;
}

export interface Release {
  readonly name: string;
  readonly namespace: string;
  /** By default 1. A later one is an upgrade. */
  readonly revision?: number | undefined;
}

export interface RenderOptions extends Tracing, Pick<SetOptions, "flip"> {
  /** Runs only the template with this name, to try something quickly. */
  readonly only?: string | undefined;
  /** Passes over the template with this name. */
  readonly except?: string | undefined;
  /** Records the steps of the template with this name, and runs none after it. */
  readonly record?: { readonly name: string; readonly details: (run: Rendering) => SetOptions["record"] } | undefined;
}

/** Why Helm would refuse the chart. */
export type ChartFailure =
  | (BadFile & { readonly type: "file" })
  | (Violation & { readonly type: "schema"; readonly schema: SourceFile; readonly prefix: FieldPath })
  /** `isGuess`: the template had asked a cluster that was not there. */
  | (SetError & { readonly type: "template"; readonly name: string; readonly isGuess?: boolean })
  | {
      readonly type: "output";
      readonly document: OutputDocument;
      readonly error: Pick<YamlError, "message" | "problem" | "span">;
    };

/** What one template gave. */
export interface TemplateRun {
  readonly name: string;
  readonly trace: SetTrace;
  readonly documents: readonly OutputDocument[];
  /** The path of its chart's values in those of the top chart. */
  readonly prefix: FieldPath;
}

export interface Rendering {
  readonly request: ChartRequest;
  readonly placed: PlacedChart;
  /** Helm would install none of them if anything failed. */
  readonly objects: RenderedObject[];
  readonly failures: ChartFailure[];
  /** Dependencies that are on, and not among the files. */
  readonly missing: { readonly of: Chart; readonly dependency: Dependency }[];
  /** What could not be rendered or applied here, with the reason. */
  readonly unknown: { readonly file: SourceFile; readonly reason: string }[];
  readonly values: ValueMap;
  readonly templateValues: TemplateValues;
  readonly runs: TemplateRun[];
  /** By template name. */
  readonly files: Map<string, SourceFile>;
  readonly swallowed: { readonly value: ValueSource; readonly place: FileSpan }[];
  readonly lookups: FileSpan[];
}

interface Scope {
  readonly placed: PlacedChart;
  /** `web/charts/db` */
  readonly folder: string;
  readonly prefix: FieldPath;
}

/** Renders a chart as `helm template` does. It is pure, and it never throws on what a chart or its values hold. */
export function renderChart(request: ChartRequest, options: RenderOptions = {}): Rendering {
  const { helm = 4 } = request;
  const chart = chartOf(request.chart);
  const given = mergeLayers(request.layers);
  const placed = placeCharts(chart, given, helm);
  const values = withDefaults(placed, given, helm);
  const scopes = scopesOf({ placed, folder: placed.name, prefix: [] });
  for (const scope of scopes) openMissing(scope, values);
  const rendering: Rendering = {
    request,
    placed,
    objects: [],
    failures: chart.badFiles.map((bad) => ({ type: "file", ...bad })),
    missing: scopes.flatMap(({ placed: each }) => each.missing.map((dependency) => ({ of: each.chart, dependency }))),
    unknown: [],
    values,
    templateValues: templateValues(values, options),
    runs: [],
    files: new Map(),
    swallowed: [],
    lookups: [],
  };
  if (rendering.failures.length === 0) checkKubeVersion(rendering);
  if (rendering.failures.length === 0 && !request.skipSchema) for (const scope of scopes) checkSchema(rendering, scope);
  if (chart.badFiles.length === 0) withStepLimit(() => runTemplates(rendering, scopes, options), CHART_STEPS);
  if (request.includeCrds) for (const scope of scopes) addCrds(rendering, scope);
  return rendering;
}

function scopesOf(scope: Scope): Scope[] {
  const below = (placed: PlacedChart): Scope[] =>
    scopesOf({ placed, folder: `${scope.folder}/charts/${placed.name}`, prefix: [...scope.prefix, placed.name] });
  return [scope, ...scope.placed.children.flatMap(below)];
}

function missingReason({ name }: Dependency): string {
  return `the chart ${name} is not in charts/`;
}

/** A subchart that is not there would have given defaults of its own. */
function openMissing({ placed, prefix }: Scope, values: ValueMap): void {
  const own = nodeAt(values, prefix);
  if (own?.type !== "map") return;
  const open = (map: ValueMap, reason: string): void => {
    map.open = reason;
    for (const node of map.entries.values()) if (node.type === "map") open(node, reason);
  };
  for (const dependency of placed.missing) {
    const theirs = own.entries.get(nameOf(dependency)) ?? emptyMap();
    own.entries.set(nameOf(dependency), theirs);
    if (theirs.type === "map") open(theirs, missingReason(dependency));
    if (dependency.importValues.length > 0) open(own, missingReason(dependency));
  }
}

function checkKubeVersion({ request, placed: { chart }, failures }: Rendering): void {
  const [wanted, given] = [textOf(chart.metadata.kubeVersion), request.capabilities?.kubeVersion];
  if (!wanted || !given) return;
  if (orDefault(() => semverCompare(wanted, given.replace(/[-+].*/, "")), true)) return;
  const start = Math.max(0, chart.metadataFile.text.search(/^kubeVersion/m));
  const problem = `asks for Kubernetes ${wanted}, which ${given} is not`;
  failures.push({
    type: "file",
    file: chart.metadataFile,
    span: { start, end: start + "kubeVersion".length },
    problem,
  });
}

function hasUnknown(map: ValueMap): boolean {
  const isUnknown = [...map.entries.values()].some((node) =>
    node.type === "map" ? hasUnknown(node) : node.type === "leaf" && node.value instanceof Unknown,
  );
  return isUnknown || map.open !== undefined;
}

function checkSchema({ values, failures, unknown }: Rendering, { placed, prefix }: Scope): void {
  const [{ schema }, own] = [placed.chart, nodeAt(values, prefix)];
  if (!schema || own?.type !== "map" || hasUnknown(own)) return;
  const violations = violationsOf(schema, jsonOf(own));
  if (!violations) unknown.push({ file: schema, reason: "the schema refers to a URL, or cannot be read" });
  for (const violation of violations ?? []) failures.push({ type: "schema", ...violation, schema, prefix });
}

function addCrds(rendering: Rendering, { placed, folder }: Scope): void {
  for (const [name, file] of placed.chart.others) {
    if (!/^crds\/.*\.(?:ya?ml|json)$/i.test(name)) continue;
    const text = new PieceText([{ text: file.text, sources: [] }]);
    addDocuments(rendering, splitOutput(text, `${folder}/${name}`, file));
  }
}

function addDocuments({ objects, failures, unknown }: Rendering, documents: readonly OutputDocument[]): void {
  for (const document of documents) {
    const read = readOutput(document);
    if ("error" in read) failures.push({ type: "output", document, error: read.error });
    else if ("unknown" in read) unknown.push({ file: document.file, reason: read.unknown });
    else for (const object of read.objects) objects.push(object);
  }
}

/** Deepest first, then from z to a. The last `define` wins, so a parent's replaces a subchart's. */
function inHelmOrder(a: string, b: string): number {
  return b.split("/").length - a.split("/").length || compareText(b, a);
}

function runTemplates(rendering: Rendering, scopes: readonly Scope[], options: RenderOptions): void {
  const { request, failures, files } = rendering;
  let isGuess = false;
  const onGuess = (): void => {
    noteEffect();
    isGuess = true;
  };
  const set = new TemplateSet(
    chartFunctions({
      lookup: request.lookup,
      onLookup(place): void {
        rendering.lookups.push(place);
        if (!request.lookup) onGuess();
      },
      onSwallowed: (value, place) => rendering.swallowed.push({ value, place }),
    }),
  );
  const templates = scopes
    .flatMap((scope) =>
      [...scope.placed.chart.templates].map(([path, file]) => ({
        scope,
        file,
        name: `${scope.folder}/${path}`,
        isHelper: /\/_[^/]*$/.test(path),
      })),
    )
    .filter(({ scope, isHelper }) => isHelper || !isLibrary(scope.placed.chart))
    .sort((a, b) => inHelmOrder(a.name, b.name));
  const failuresBefore = failures.length;
  for (const { name, file } of templates) {
    files.set(name, file);
    const { error, file: parsed } = set.add(name, file.text);
    if (error) failures.push({ type: "template", name, error, file: parsed, frame: undefined });
  }
  if (failures.length > failuresBefore) return;

  const dots = dotsOf(rendering, scopes, onGuess);
  const [firstMissing] = scopes.flatMap(({ placed }) => placed.missing);
  const open = request.chart.incomplete ?? (firstMissing && missingReason(firstMissing));
  for (const { name, file, scope, isHelper } of templates) {
    const [definition, dot] = [set.get(name), dots.get(scope.placed)];
    if (isHelper || !definition || !dot || (options.only ?? name) !== name || options.except === name) continue;
    dot.write("Template", new GoMap(Object.entries({ Name: name, BasePath: `${scope.folder}/templates` })));
    isGuess = false;
    const record = options.record?.name === name ? options.record.details(rendering) : undefined;
    const trace = runInSet(set, definition, dot, { origins: options.origins, flip: options.flip, record, open });
    const documents = name.endsWith("NOTES.txt")
      ? []
      : splitOutput(new PieceText(trace.pieces).without(NO_VALUE), name, file);
    rendering.runs.push({ name, trace, documents, prefix: scope.prefix });
    if (trace.failure) failures.push({ type: "template", name, isGuess, ...trace.failure });
    else addDocuments(rendering, documents);
    if (record || trace.failure?.error.limit) return;
  }
}

/** The top-level dot of each chart. */
function dotsOf(rendering: Rendering, scopes: readonly Scope[], onGuess: () => void): Map<PlacedChart, GoMap> {
  const { release, capabilities = {}, helm = 4 } = rendering.request;
  const { name: Name, namespace: Namespace, revision = 1 } = release;
  const state = { Revision: int(revision), IsInstall: revision === 1, IsUpgrade: revision > 1, Service: "Helm" };
  const Release = new GoMap(Object.entries({ Name, Namespace, ...state }));
  const Capabilities = capabilitiesValue(capabilities, helm, onGuess);
  const dots = new Map<PlacedChart, GoMap>();
  for (const { placed, prefix } of scopes.toReversed()) {
    const values = prefix.reduce<GoMap>((map, key) => {
      const inner = map.listed(String(key));
      return inner instanceof GoMap ? inner : new GoMap();
    }, rendering.templateValues.root);
    const named: NamedType = {
      name: helm === 4 ? "common.Values" : "chartutil.Values",
      methods: { AsMap: fn([], () => values) },
    };
    const Subcharts = new GoMap([
      ...placed.children.map((child) => [child.name, dots.get(child)] as const),
      ...placed.missing.map((dependency) => [nameOf(dependency), new Unknown(missingReason(dependency))] as const),
    ]);
    const Chart = chartValue(placed, prefix.length === 0, helm);
    const Files = filesValue(placed.chart.others);
    const dot = new GoMap(Object.entries({ Values: values.as(named), Release, Chart, Capabilities, Files, Subcharts }));
    dot.label = `the top of ${placed.name}`;
    dots.set(placed, dot);
  }
  return dots;
}

/** The file that a template of the set came from. Undefined for a string that `tpl` ran. */
export function sourceFileOf({ files }: Rendering, { name, pieces }: TemplateFile): SourceFile | undefined {
  return pieces ? undefined : files.get(name);
}
