import { type ChartFiles, withChanges, withChangesTo } from "../../languages/helm/chart.ts";
import type { ClusterLookup } from "../../languages/helm/functions.ts";
import { readValuesFile, type ValuesLayer } from "../../languages/helm/layers.ts";
import { parseAssignments } from "../../languages/helm/set-flag.ts";
import { locateOffset } from "../../languages/yaml/locate.ts";
import type { FileChange } from "../../model/fix.ts";
import { type Lookup, present, unanswered } from "../../model/lookup.ts";
import type { SourceFile } from "../../model/origin.ts";
import { UserError } from "../../model/user-error.ts";
import type { Build, BuildRequest } from "../../model/wants.ts";
import { listed } from "../../model/wording.ts";
import { ChartRelease } from "../../systems/kit/helm/chart-release.ts";
import { chartResource } from "../../systems/kit/helm/chart-resource.ts";
import type { ScanContext } from "../files/builds.ts";
import { fileNotice } from "../files/notices.ts";
import { isClusterScoped } from "../files/objects.ts";
import { type Entry, shownPath } from "../files/store.ts";
import { loadChart } from "./load-chart.ts";

/** The flags that describe a release of the one chart under `-f`. */
export interface ChartOptions {
  readonly values?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly setString?: readonly string[] | undefined;
  readonly kubeVersion?: string | undefined;
  readonly release?: string | undefined;
  /** Under `--live`. */
  readonly lookup?: ClusterLookup | undefined;
  /** The release's, where `-n` gives none. */
  readonly namespace?: string | undefined;
}

const RELEASE_NAME = /^(?=.{1,53}$)[a-z\d](?:[a-z\d.-]*[a-z\d])?$/;

interface LoadedChart {
  readonly chart: ChartFiles;
  readonly isFound: boolean;
}

/** Whether any flag describes a release. */
function describesRelease({ values, set, setString, kubeVersion, release }: ChartOptions): boolean {
  return [values, set, setString, kubeVersion, release].some((flag) => flag !== undefined);
}

/** The charts of one pass over the paths of `-f`. */
export class Charts {
  readonly builds: { readonly request: BuildRequest; readonly build: Build }[] = [];
  private readonly entries: Map<string, { readonly entry: Entry; readonly isNamed: boolean }> = new Map();
  private readonly loaded: Map<string, LoadedChart> = new Map();
  private valuesFiles: readonly SourceFile[] = [];

  constructor(
    private readonly options: ChartOptions,
    private readonly namespace: string | undefined,
  ) {}

  add(entry: Entry, isNamed: boolean): void {
    if (!this.entries.get(entry.real)?.isNamed) this.entries.set(entry.real, { entry, isNamed });
  }

  async render(
    { store, reading, step }: ScanContext,
    readValues: (path: string) => Promise<SourceFile>,
  ): Promise<void> {
    const isDescribed = describesRelease(this.options);
    if (isDescribed) this.requireOneChart();
    if (!RELEASE_NAME.test(this.options.release ?? "a"))
      throw new UserError(
        "Helm takes up to 53 lower-case letters, digits, dashes and dots as the name after --release",
      );
    this.valuesFiles = await Promise.all((this.options.values ?? []).map(readValues));
    const layers = this.layers([]);
    if (typeof layers === "string") throw new UserError(layers);
    const inflated = reading.builds.flatMap(({ outcome }) => outcome.plan.inflated);
    for (const { entry, isNamed } of this.entries.values()) {
      const path = shownPath(entry.real);
      // A kustomization has rendered it with its real values.
      if (!isNamed && !isDescribed && inflated.some(({ release }) => release.request.chart.path === path)) continue;
      await step(`rendering ${path}`);
      const chart = await loadChart(entry, store);
      if (typeof chart === "string") {
        reading.note(fileNotice(path, isNamed ? "error" : "info", "unreadable", `${path} ${chart}`));
        reading.partial = true;
        continue;
      }
      const loaded = { chart, isFound: !isNamed && !isDescribed };
      const { build, isWhole } = this.build(loaded, layers, []);
      this.loaded.set(path, loaded);
      this.builds.push({ request: { path }, build });
      for (const object of build.objects) reading.objects.set(object.id, object);
      reading.partial ||= !isWhole;
    }
  }

  /** Renders a chart again with changed files. Undefined when the request is for none of these charts. */
  answer({ path, changes = [] }: BuildRequest): Lookup<Build> | undefined {
    const loaded = this.loaded.get(path);
    if (!loaded) return undefined;
    const first = changes.length === 0 && this.builds.find(({ request }) => request.path === path);
    if (first) return present(first.build);
    const layers = this.layers(changes);
    return typeof layers === "string"
      ? unanswered("its values cannot be read")
      : present(this.build(loaded, layers, changes).build);
  }

  private requireOneChart(): void {
    const paths = [...this.entries.keys()].map(shownPath);
    const flags = "--values, --set, --set-string, --kube-version and --release";
    if (paths.length === 0) throw new UserError(`${flags} describe a Helm chart, and -f names none`);
    if (paths.length > 1)
      throw new UserError(
        `${flags} describe one Helm chart, and -f has ${paths.length}: ${listed(paths, 10)}; name one with -f`,
      );
  }

  /** In Helm's order, whatever the order of the flags. A string says which cannot be read. */
  private layers(changes: readonly FileChange[]): ValuesLayer[] | string {
    const layers: ValuesLayer[] = [];
    for (const file of this.valuesFiles) {
      const read = readValuesFile(withChangesTo(file, changes));
      if ("problem" in read) return `${file.path}:${locateOffset(read.file, read.span.start).line} ${read.problem}`;
      layers.push(...(read.length > 0 ? read : [{ label: file.path }]));
    }
    const { set = [], setString = [] } = this.options;
    for (const [label, texts] of Object.entries({ "--set": set, "--set-string": setString })) {
      const parsed = texts.map((text) => parseAssignments(text, label === "--set-string"));
      const problem = parsed.find((each) => typeof each === "string");
      if (problem) return `${label} cannot be read: ${problem}`;
      if (texts.length > 0)
        layers.push({ label, assignments: parsed.flatMap((each) => (typeof each === "string" ? [] : each)) });
    }
    return layers;
  }

  private build(
    { chart, isFound }: LoadedChart,
    layers: readonly ValuesLayer[],
    changes: readonly FileChange[],
  ): { build: Build; isWhole: boolean } {
    const { release: name = "release-name", kubeVersion } = this.options;
    const request = {
      chart: withChanges(chart, changes),
      layers,
      release: { name, namespace: this.namespace ?? this.options.namespace ?? "default" },
      capabilities: { kubeVersion },
      lookup: this.options.lookup,
    };
    const release = new ChartRelease(request, { path: chart.path }, { isFound });
    const objects = [chartResource(release, chart.path), ...release.resources(chart.path, isClusterScoped)];
    const files = [...chart.files.values(), ...this.valuesFiles].map(({ path }) => path);
    const { failures, missing, unknown } = release.rendering;
    const build = { objects, files, ...(failures.length > 0 && { error: "the chart does not render" }) };
    return { build, isWhole: failures.length + missing.length + unknown.length === 0 };
  }
}
