import { getOrAdd } from "../../model/collections.ts";
import type { Span } from "../../model/field-path.ts";
import type { FileChange } from "../../model/fix.ts";
import { isObject, itemsAt, type Json, type JsonObject, listAt, stringAt, stringsAt } from "../../model/json.ts";
import { append } from "../../model/multimap.ts";
import type { SourceFile } from "../../model/origin.ts";
import type { SourceFiles } from "../../model/wants.ts";
import { parseYaml } from "../yaml/parse.ts";
import { readValuesFile, type ValuesLayer } from "./layers.ts";

/** A chart as it was read, from a folder, an archive or a release. */
export type ChartFiles = SourceFiles;

/** A file that keeps a chart from loading. */
export interface BadFile {
  readonly file: SourceFile;
  readonly span: Span;
  /** It follows the file's path in a sentence. */
  readonly problem: string;
}

export interface Dependency {
  readonly name: string;
  readonly alias: string | undefined;
  readonly version: string;
  readonly condition: string;
  readonly tags: readonly string[];
  readonly importValues: readonly Json[];
  readonly written: JsonObject;
}

export interface Chart {
  readonly name: string;
  readonly metadata: JsonObject;
  readonly metadataFile: SourceFile;
  readonly dependencies: readonly Dependency[];
  readonly defaults: readonly ValuesLayer[];
  readonly schema: SourceFile | undefined;
  /** By the path inside this chart, as are `others`. */
  readonly templates: ReadonlyMap<string, SourceFile>;
  /** What `.Files` holds. */
  readonly others: ReadonlyMap<string, SourceFile>;
  readonly subcharts: readonly Chart[];
  readonly badFiles: readonly BadFile[];
}

const LEFT_OUT_OF_FILES = ["Chart.yaml", "Chart.lock", "values.yaml", "values.schema.json"];
const START: Span = { start: 0, end: 0 };

const charts: WeakMap<ChartFiles, Chart> = new WeakMap();

export function chartOf(files: ChartFiles): Chart {
  return getOrAdd(charts, files, () => readChart(files.path, files.files));
}

/** The chart as it would be after these changes. */
export function withChanges(chart: ChartFiles, changes: readonly FileChange[]): ChartFiles {
  const files = [...chart.files].map(([name, file]) => [name, withChangesTo(file, changes)] as const);
  return files.every(([name, file]) => chart.files.get(name) === file) ? chart : { ...chart, files: new Map(files) };
}

export function withChangesTo(file: SourceFile, changes: readonly FileChange[]): SourceFile {
  const change = changes.find((each) => each.file.path === file.path);
  return change ? { ...file, text: change.text } : file;
}

function readChart(path: string, files: ReadonlyMap<string, SourceFile>): Chart {
  const badFiles: BadFile[] = [];
  const mapIn = (file: SourceFile | undefined): JsonObject => {
    const parsed = parseYaml(file?.text ?? "");
    if (file && "error" in parsed)
      badFiles.push({ file, span: parsed.error.span, problem: `is not YAML: ${parsed.error.problem}` });
    return "value" in parsed && isObject(parsed.value) ? parsed.value : {};
  };
  const metadataFile = files.get("Chart.yaml") ?? { path: `${path}/Chart.yaml`, text: "", patchable: false };
  const metadata = mapIn(metadataFile);
  const lacking = ["name", "version"].find((field) => !textOf(metadata[field]));
  if (lacking && badFiles.length === 0)
    badFiles.push({ file: metadataFile, span: START, problem: `has no ${lacking}` });
  const requirements = mapIn(files.get("requirements.yaml"));

  const valuesFile = files.get("values.yaml");
  const defaults = valuesFile ? readValuesFile(valuesFile, true) : [];
  if ("problem" in defaults) badFiles.push(defaults);

  const [templates, others] = [new Map<string, SourceFile>(), new Map<string, SourceFile>()];
  const below = new Map<string, [string, SourceFile][]>();
  for (const [name, file] of files) {
    const [, folder, inside] = /^charts\/([^/]+)\/(.+)$/s.exec(name) ?? [];
    if (folder && inside) append(below, folder, [inside, file]);
    else if (name.startsWith("templates/")) templates.set(name, { ...file, isTemplate: true });
    else if (!LEFT_OUT_OF_FILES.includes(name) && !name.startsWith("charts/")) others.set(name, file);
  }
  const subcharts = [...below]
    .filter(([folder, inside]) => !/^[_.]/.test(folder) && inside.some(([name]) => name === "Chart.yaml"))
    .map(([folder, inside]) => readChart(`${path}/charts/${folder}`, new Map(inside)));
  return {
    name: textOf(metadata.name),
    metadata,
    metadataFile,
    dependencies: dependenciesIn("dependencies" in requirements ? requirements : metadata),
    defaults: "problem" in defaults ? [] : defaults,
    schema: files.get("values.schema.json"),
    templates,
    others,
    subcharts,
    badFiles: [...badFiles, ...subcharts.flatMap((subchart) => subchart.badFiles)],
  };
}

function dependenciesIn(holder: JsonObject): Dependency[] {
  return itemsAt(holder, "dependencies").map(({ item }) => ({
    name: textOf(item.name),
    alias: stringAt(item, "alias") || undefined,
    version: textOf(item.version),
    condition: textOf(item.condition),
    tags: stringsAt(item, "tags"),
    importValues: listAt(item, "import-values"),
    written: item,
  }));
}

/** Helm reads `version: 1.2` into a string. */
export function textOf(value: Json | undefined): string {
  return value === undefined || typeof value === "object" ? "" : String(value);
}

export function isLibrary({ metadata }: Chart): boolean {
  return textOf(metadata.type).toLowerCase() === "library";
}
