import { at, stringAt } from "../../../model/json.ts";
import { isAsServed } from "../../../model/resource.ts";
import {
  CHART_NOT_READ,
  chartIn,
  chartNamed,
  type InstalledRelease,
  renderFor,
  reportInstalled,
} from "../../kit/helm/installer.ts";
import { fromRoot } from "../../kit/repositories/folders.ts";
import type { Reader, World } from "../../world.ts";
import { installationFor } from "../installation.ts";
import { type Application, type ApplicationSource, hasRendered, knownText } from "./application-source.ts";
import type { SourceReading } from "./deploy.ts";
import { layersOfSource } from "./helm-layers.ts";
import { reportRegenerated } from "./regenerated-secrets.ts";

/** Renders a source as Argo CD's `helm template --include-crds` does: with no cluster for `lookup` to ask. */
export function releaseOfSource(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
  outer: Reader,
): InstalledRelease | string {
  const { body, writtenIn } = application;
  const { place, spec, checkout } = source;
  return renderFor(writtenIn, JSON.stringify([place, body === writtenIn.body || body]), outer, (reader) => {
    const chart = checkout
      ? chartIn(checkout.repository, fromRoot(stringAt(spec, "path") ?? ""), reader)
      : (chartNamed(String(spec.chart).replace(/.*\//, ""), reader) ?? CHART_NOT_READ);
    if (typeof chart === "string") return chart;
    const layers = layersOfSource(application, source, sources, chart.files, reader);
    if (typeof layers === "string") return layers;
    const option = (key: string): string | undefined => knownText(application, ...place, "helm", key);
    const name = option("releaseName") === "" ? knownText(application, "metadata", "name") : option("releaseName");
    const namespace = option("namespace") || knownText(application, "spec", "destination", "namespace");
    if (name === undefined || namespace === undefined) return "the name or namespace of its release is not known yet";
    const request = {
      chart: chart.files,
      layers,
      release: { name, namespace: namespace || "default" },
      capabilities: { kubeVersion: option("kubeVersion") || undefined },
      helm: installationFor(reader, writtenIn.namespace).isBefore("3.5.0") ? 3 : 4,
      includeCrds: at(spec, "helm", "skipCrds") !== true,
      skipSchema: at(spec, "helm", "skipSchemaValidation") === true,
    } as const;
    return { request, build: chart.build };
  });
}

export function renderSource(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
  world: World,
): SourceReading {
  const { writtenIn } = application;
  const { checkout } = source;
  const installed = releaseOfSource(application, source, sources, world);
  if (typeof installed === "string") return { unread: installed };
  const isPinned = checkout?.isCurrent === false && "it follows a revision that the checkout may not show";
  const doubt = hasRendered(writtenIn) ? "Argo CD has rendered it, perhaps from another revision" : isPinned;
  reportInstalled(installed, writtenIn, doubt || undefined, world);
  reportRegenerated(application, installed.release, world);
  // Argo CD runs no tests. What a live Application has synced speaks for itself.
  const isTest = (hook: string | undefined): boolean => /^test/.test(hook ?? "");
  const objects = installed.release.objects.filter(
    (object) => !isTest(stringAt(object.body, "metadata", "annotations", "helm.sh/hook")),
  );
  return { objects: isAsServed(writtenIn) ? [] : objects };
}
