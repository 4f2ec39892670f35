import { at, listAt } from "../../model/json.ts";
import { isAsServed, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { clusterLookup } from "../kit/helm/cluster-lookup.ts";
import { CHART_NOT_READ, type InstalledRelease, renderFor, reportInstalled } from "../kit/helm/installer.ts";
import { hasCondition } from "../kit/status/conditions.ts";
import type { Reader, World } from "../world.ts";
import { releaseName, releaseNamespace } from "./chart-values.ts";
import { helmVersionFor } from "./controller.ts";
import { isRemote } from "./references.ts";
import { chartOfRelease, isPinned } from "./release-chart.ts";
import { layersOfRelease } from "./release-values.ts";

function releaseOf(helmRelease: Resource, outer: Reader): InstalledRelease | string {
  return renderFor(helmRelease, "", outer, (reader) => {
    const chart = chartOfRelease(helmRelease, reader);
    if (typeof chart === "string") return chart;
    const layers = layersOfRelease(helmRelease, reader);
    if (typeof layers === "string") return layers;
    const release = { name: releaseName(helmRelease), namespace: releaseNamespace(helmRelease) ?? "default" };
    if (!isKnown(helmRelease, release)) return "the name or namespace of its release is not known yet";
    const request = {
      chart: chart.files,
      layers: [...chart.layers, ...layers],
      release,
      helm: helmVersionFor(helmRelease, reader),
      lookup: isRemote(helmRelease) ? undefined : clusterLookup(reader),
      skipSchema: ["install", "upgrade"].some((step) => at(helmRelease.body, "spec", step, "disableSchemaValidation")),
    };
    return { request, build: chart.build };
  });
}

/** Renders a HelmRelease's chart, where that is at hand, and yields its objects. */
export function renderRelease(helmRelease: Resource, world: World): void {
  const installed = releaseOf(helmRelease, world);
  const isLive = isAsServed(helmRelease);
  if (typeof installed === "string") {
    if (!isLive || (installed !== CHART_NOT_READ && !hasCondition(helmRelease, "Ready"))) world.unverified(installed);
    return;
  }
  reportInstalled(installed, helmRelease, doubtOf(helmRelease, world), world);
  if (yieldsObjects(helmRelease)) for (const object of installed.release.objects) world.yields(object);
  else if (!isLive) world.unverified("its chart's objects pass through postRenderers, or go to another cluster");
}

/** What a live release has installed speaks for itself, and what is gone must not be taken for present. */
function yieldsObjects(helmRelease: Resource): boolean {
  const isAltered = listAt(helmRelease.body, "spec", "postRenderers").length > 0;
  return !isAsServed(helmRelease) && !isRemote(helmRelease) && !isAltered;
}

/** Whether all that its chart gives is in view, so that nothing about it need be guessed. */
export function isRenderedWhole(helmRelease: Resource, reader: Reader): boolean {
  const installed = yieldsObjects(helmRelease) ? releaseOf(helmRelease, reader) : "";
  if (typeof installed === "string") return false;
  const { failures, missing, unknown } = installed.release.rendering;
  return failures.length + missing.length + unknown.length === 0;
}

function doubtOf(helmRelease: Resource, world: World): string | undefined {
  if (hasCondition(helmRelease, "Ready")) return "Flux has installed it, perhaps from another revision";
  return isPinned(helmRelease, world) ? "its source is pinned to a revision that the checkout may not show" : undefined;
}
