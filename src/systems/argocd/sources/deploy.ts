import { distinctBy } from "../../../model/collections.ts";
import { stringAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { documentOf } from "../../../model/origin.ts";
import type { Resource } from "../../../model/resource.ts";
import { isKnown } from "../../../model/unknowns.ts";
import type { BuildRequest } from "../../../model/wants.ts";
import { lacksUsersValue } from "../../kit/helm/unset-value.ts";
import { withPatchesIn } from "../../kit/kustomize/kustomized.ts";
import { filesBelow, foldersOf, fromRoot, isUnlisted, similarPath } from "../../kit/repositories/folders.ts";
import { isCertain } from "../../kit/templating/rendered-text.ts";
import type { World } from "../../world.ts";
import type { ApplicationFault } from "../application-faults.ts";
import { DESTINATION } from "../application-fields.ts";
import { LOCAL_NAME, LOCAL_SERVER, withoutSlash } from "../clusters.ts";
import { absentPathFault } from "./absent-path.ts";
import {
  type Application,
  type ApplicationSource,
  fieldOf,
  knownText,
  type SourceCheckout,
  sourcesOf,
} from "./application-source.ts";
import { manifestFiles, overlayOf, toolOf } from "./build-request.ts";
import { renderSource } from "./render-chart.ts";
import { repeatedObjectFaults, sourceSpecFault } from "./spec-faults.ts";
import { valueFileFaults } from "./value-files.ts";

/** What one source gives. With `unread`, there may be more objects, for that reason. */
export interface SourceReading {
  readonly objects?: readonly Resource[];
  readonly faults?: readonly ApplicationFault[];
  readonly unread?: string;
}

const SKIP_MARK = "+argocd:skip-file-rendering";

/** Reads an Application's sources as Argo CD does, yields their objects, and returns what is wrong with them. */
export function deploy(application: Application, world: World): ApplicationFault[] {
  const sources = sourcesOf(application, world);
  const readings = sources.map((source) => readSource(application, source, sources, world));
  for (const { unread } of readings) if (unread && !application.writtenIn.served) world.unverified(unread);
  const objects = readings.flatMap((reading) => reading.objects ?? []);
  for (const object of atDestination(application, objects, world)) world.yields(object);
  const all = sources.flatMap((source, index) => {
    const { objects = [], faults } = readings[index] ?? {};
    // Where the folder is absent, so are its values files.
    return (
      faults ?? [...valueFileFaults(application, source, sources, world), ...repeatedObjectFaults(source, objects)]
    );
  });
  const certain = all.filter(({ place }) => !lacksUsersValue(application.writtenIn, place));
  if (certain.length < all.length) world.unverified("the chart that gives it needs values from its user");
  return certain;
}

/** For an Application that may never be generated: only the paths that are written out in full. */
export function absentPathFaults(application: Application, world: World): ApplicationFault[] {
  return sourcesOf(application, world).flatMap((source) => {
    const { spec, place, checkout } = source;
    const written = spec.chart ? undefined : knownText(application, ...place, "path");
    if (!checkout || !written || foldersOf(checkout.repository, world)?.has(fromRoot(written)) !== false) return [];
    return readAbsentFolder(application, source, checkout, fromRoot(written), world).faults ?? [];
  });
}

function readSource(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
  world: World,
): SourceReading {
  const { spec, place, checkout } = source;
  const refusal = sourceSpecFault(application, source);
  if (refusal) return { faults: [refusal] };
  if (spec.chart) return renderSource(application, source, sources, world);
  // A source with a `ref` alone only lends its files to the others.
  if (!spec.path && place[1] === "sources") return {};
  if (!checkout) return { unread: "the files of its source were not read (pass --repo URL=DIR)" };
  const written = knownText(application, ...place, "path");
  if (written === undefined) return { unread: "its path is not known yet" };
  const { repository } = checkout;
  const path = fromRoot(written);
  const folders = foldersOf(repository, world) ?? new Set<string>();
  if (!folders.has(path)) return readAbsentFolder(application, source, checkout, path, world);

  const files = filesBelow(repository, path, world);
  const tool = toolOf(source, files);
  if (tool === "plugin") return { unread: "a plugin renders its source" };
  if (files.some((file) => /^\.argocd-source(?:-.*)?\.yaml$/.test(file)))
    return { unread: "a .argocd-source file changes how its source is built" };
  if (tool === "helm") return renderSource(application, source, sources, world);
  const namespace = knownText(application, ...DESTINATION, "namespace");
  const isToolKnown = isCertain(JSON.stringify(spec[tool] ?? "")) && isKnown(application.writtenIn, spec[tool]);
  if (namespace === undefined || !isToolKnown) return { unread: "how its source is built is not known yet" };
  const request = { repository, path: path || ".", namespace: namespace || undefined };
  if (tool === "kustomize") {
    const built = readBuild(source, { ...request, overlay: overlayOf(source, path, folders) }, world);
    const { writtenIn } = application;
    const patches = fieldOf(application, [...place, "kustomize", "patches"]);
    return { ...built, objects: built.objects?.map((object) => withPatchesIn(writtenIn, patches, object)) };
  }
  const manifests = manifestFiles(source, files);
  const plain = manifests.filter((file) => !file.endsWith(".jsonnet"));
  const reading = plain.length > 0 ? readBuild(source, { ...request, files: plain }, world) : {};
  const objects = reading.objects?.filter(({ origin }) => !documentOf(origin)?.file.text.includes(SKIP_MARK));
  return { ...reading, objects, ...(plain.length < manifests.length && { unread: "its Jsonnet files were not run" }) };
}

function readAbsentFolder(
  application: Application,
  { place }: ApplicationSource,
  checkout: SourceCheckout,
  path: string,
  world: World,
): SourceReading {
  const { repository, isCurrent } = checkout;
  if (!isCurrent) return { unread: "its path is not in the checkout, which may show another revision" };
  if (isUnlisted(repository, path, world)) return { unread: "its path lies behind a link or in a submodule" };
  const meant = similarPath(path, foldersOf(repository, world) ?? []);
  return {
    faults: [absentPathFault(application, { place: [...place, "path"], noun: "path", checkout, path, meant }, world)],
  };
}

function readBuild({ place, checkout }: ApplicationSource, request: BuildRequest, world: World): SourceReading {
  const build = world.build(request);
  if (build.state === "unknown") return { unread: build.reason };
  const { objects = [], error, isReported } = found(build) ?? {};
  if (error === undefined) return { objects };
  if (isReported || !checkout?.isCurrent) return { unread: "its path does not build" };
  const fault: ApplicationFault = {
    code: "field-invalid",
    place: [...place, request.overlay ? "kustomize" : "path"],
    subject: "build",
    title: "its source does not build",
    gives: `builds ${foreign(request.path)}`,
    but: `Argo CD gets no manifests from it: ${foreign(error)}`,
  };
  return { faults: [fault] };
}

/** Of several objects with one name, Argo CD keeps the last. */
function atDestination(application: Application, objects: readonly Resource[], world: World): Resource[] {
  const { body, writtenIn } = application;
  const [server = "", name] = ["server", "name"].map((key) => knownText(application, ...DESTINATION, key));
  // What was read of this cluster says nothing of another.
  if (withoutSlash(server) !== LOCAL_SERVER && name !== LOCAL_NAME && world.coverage.isOneCluster) return [];
  const bundle = `argocd:${writtenIn.id} ${stringAt(body, "metadata", "name")}`;
  return distinctBy(objects, ({ key }) => key).map((object) => ({ ...object, bundle }));
}
