import { at, listAt } from "../../model/json.ts";
import { conditionOf, isAsServed, type Resource } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { clusterLookup } from "../kit/helm/cluster-lookup.ts";
import { CHART_NOT_READ, renderFor, reportInstalled } from "../kit/helm/installer.ts";
import type { World } from "../world.ts";
import { releaseName, releaseNamespace } from "./chart-values.ts";
import { helmVersionFor } from "./controller.ts";
import { isRemote } from "./references.ts";
import { chartOfRelease, isPinned } from "./release-chart.ts";
import { layersOfRelease } from "./release-values.ts";

/** Renders a HelmRelease's chart, where that is at hand. Returns whether all of its objects were yielded. */
export function renderRelease(helmRelease: Resource, world: World): boolean {
  const installed = renderFor(helmRelease, "", world, (reader) => {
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
  // What a live release has installed speaks for itself, and what is gone must not be taken for present.
  const isLive = isAsServed(helmRelease);
  if (typeof installed === "string") {
    if (!isLive || (installed !== CHART_NOT_READ && !isReady(helmRelease))) world.unverified(installed);
    return false;
  }
  reportInstalled(installed, helmRelease, doubtOf(helmRelease, world), world);
  if (isLive || isRemote(helmRelease)) return false;
  if (listAt(helmRelease.body, "spec", "postRenderers").length > 0) {
    world.unverified("its postRenderers were not run, so the chart's objects were not checked");
    return false;
  }
  const { objects, rendering } = installed.release;
  for (const object of objects) world.yields(object);
  return rendering.failures.length + rendering.missing.length + rendering.unknown.length === 0;
}

function isReady(helmRelease: Resource): boolean {
  return conditionOf(helmRelease, "Ready")?.status === "True";
}

function doubtOf(helmRelease: Resource, world: World): string | undefined {
  if (isReady(helmRelease)) return "Flux has installed it, perhaps from another revision";
  return isPinned(helmRelease, world) ? "its source is pinned to a revision that the checkout may not show" : undefined;
}
