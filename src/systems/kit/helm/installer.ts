import type { ChartFiles } from "../../../languages/helm/chart.ts";
import { readValuesFile, type ValuesLayer } from "../../../languages/helm/layers.ts";
import type { ChartRequest } from "../../../languages/helm/render.ts";
import { KindCatalogue } from "../../../model/kind-catalogue.ts";
import { isKind, type Kind } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import type { SourceFile } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import { type BuildRequest, chartRepository } from "../../../model/wants.ts";
import type { Reader, World } from "../../world.ts";
import { ChartRelease } from "./chart-release.ts";
import { chartResource } from "./chart-resource.ts";
import { reportRelease } from "./report-release.ts";

// What Flux and Argo CD share: an object, the installer, names a chart and gives it values.
// Throughout, a string in place of a result is a clause that says why there is none.

export interface ChartAtHand {
  readonly files: ChartFiles;
  readonly build: BuildRequest;
}

export interface InstalledRelease {
  readonly release: ChartRelease;
  /** It stands for the release even when that gives no objects, so that the secrets among its values are known. */
  readonly whole: Resource;
}

export const CHART_NOT_READ = "the chart that it installs was not read (pass --chart NAME=PATH)";

const BUILT_IN_KINDS = new KindCatalogue();

export function chartIn(repository: string, path: string, reader: Reader): ChartAtHand | string {
  const build = { repository, path: path || ".", read: "chart" } as const;
  const answer = reader.build(build);
  if (answer.state === "unknown") return answer.reason;
  const files = found(answer)?.sources;
  return files ? { files, build } : "its chart is not in the checkout";
}

/** The chart that `--chart` gives for a remote one. */
export function chartNamed(name: string, reader: Reader): ChartAtHand | undefined {
  const chart = chartIn(chartRepository(name), ".", reader);
  return typeof chart === "string" ? undefined : chart;
}

/** Undefined when there is no such file. */
export function valuesFileIn(repository: string, path: string, reader: Reader): SourceFile | string | undefined {
  const answer = reader.build({ repository, path, read: "file" });
  return answer.state === "unknown" ? answer.reason : found(answer)?.sources?.files.get(path);
}

export function layersOfFile(file: SourceFile): ValuesLayer[] | string {
  const layers = readValuesFile(file);
  if ("problem" in layers) return `its values file ${file.path} ${layers.problem}`;
  return /^sops:/m.test(file.text) ? `its values file ${file.path} is encrypted` : layers;
}

/**
 * Renders once, however often the installer is described. `which` tells the releases of one installer apart, and
 * `gather` must read through the reader that it is given.
 */
export function renderFor(
  installer: Resource,
  which: string,
  outer: Reader,
  gather: (reader: Reader) => { request: ChartRequest; build: BuildRequest } | string,
): InstalledRelease | string {
  return outer.memo(`helm release ${installer.id} ${which}`, (reader) => {
    reader.named(installer, installer.name); // A change to the installer ends this memo.
    const gathered = gather(reader);
    if (typeof gathered === "string") return gathered;
    const release = new ChartRelease(gathered.request, gathered.build, { hasInstaller: true });
    const bundle = `helm:${installer.id} ${gathered.request.release.name}`;
    const isClusterScoped = (kind: Kind): boolean =>
      (reader.kinds(kind.kind).find((known) => isKind(known, kind)) ?? BUILT_IN_KINDS.infoOf(kind)).clusterScoped ===
      true;
    release.resources(bundle, isClusterScoped);
    return { release, whole: chartResource(release, bundle) };
  });
}

/** `doubt` says why the controller may render something else. A failure here then proves nothing. */
export function reportInstalled(
  { release, whole }: InstalledRelease,
  installer: Resource,
  doubt: string | undefined,
  world: World,
): void {
  world.yields(whole);
  if (doubt && release.rendering.failures.length > 0) world.unverified(`its chart does not render here, but ${doubt}`);
  else reportRelease(release, installer, world, doubt !== undefined);
}
