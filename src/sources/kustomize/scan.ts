import { basename, dirname, join, relative, sep } from "node:path";
import { once } from "../../model/collections.ts";
import { at, isList, isObject, type Json, listAt, stringAt } from "../../model/json.ts";
import { append } from "../../model/multimap.ts";
import { counted, listed } from "../../model/wording.ts";
import type { Builds, ScanContext, ScannedFile } from "../files/builds.ts";
import { documentsOf, type Manifest } from "../files/documents.ts";
import { fileNotice, isNamedAsTemplate } from "../files/notices.ts";
import { kindOf } from "../files/objects.ts";
import { isWithin, shownPath, type TextFile } from "../files/store.ts";
import { type BuildResult, type Job, NO_PROGRAM } from "./builder.ts";
import { noteBuild } from "./notices.ts";
import { isComponent, isLayer, KUSTOMIZATION_NAMES, OUTSIDE, Plan } from "./plan.ts";
import { commentedOutFolders, leftoversAmong, leftoversNotice } from "./unlisted-files.ts";
import { unreachedAmong } from "./unreached.ts";

const FLUX_GROUP = "kustomize.toolkit.fluxcd.io";
/** As a word of its own: not in `dispatcher`. */
const NAMED_AS_PATCH = /(?<![a-z])(?:json|merge)?patch(?:es)?(?![a-z])|Patch(?:es)?(?![a-z])/;
const REMEDIES: Readonly<Record<string, string>> = {
  [NO_PROGRAM]: "Install kustomize",
  [OUTSIDE]: "If you trust it, run kt doctor -k DIR",
};

/** Builds the outermost kustomizations of a scan. */
export function findKustomizations(files: readonly ScannedFile[], context: ScanContext): Builds {
  const kustomizations = new Set(files.filter(({ path, file }) => isKustomization(path, file)));
  const checkouts = new Map([...kustomizations].map(({ path, checkout }) => [dirname(path), checkout]));
  const named = new Set<string>();
  const inner = new Set<string>();
  const inputs = new Map<string, string[]>();
  for (const [home, checkout] of checkouts) {
    const plan = new Plan(context.store, { boundary: checkout });
    const layer = plan.layer(home);
    inputs.set(home, [...plan.inputs.keys()]);
    for (const path of plan.inputs.keys()) named.add(path);
    if (!layer || isComponent(layer)) inner.add(home);
    // In a ring of kustomizations, the first counts as the outermost.
    if (!inner.has(home) || !plan.failure?.cycle)
      for (const folder of plan.layers.keys()) if (folder !== home) inner.add(folder);
  }
  const fluxPaths = fluxPathsIn(files.map(({ file }) => file));
  const fluxApplies = (path: string): boolean => fluxPaths.some((applied) => `${path}${sep}`.includes(applied));
  const offFolders = commentedOutFolders(kustomizations, inputs);
  const isOff = (path: string): boolean => offFolders.some((folder) => isWithin(folder, path));
  const outermost = [...checkouts].filter(([home]) => !inner.has(home) && !isOff(home));
  const leftovers = new Set([
    ...leftoversAmong(files, new Set(checkouts.keys()), named),
    ...files.filter(({ path }) => isOff(path)),
  ]);
  return {
    owns: (file) => kustomizations.has(file) || named.has(file.real) || leftovers.has(file),
    rulesFor: ({ real, checkout, file }) => {
      const nearPatches =
        NAMED_AS_PATCH.test(relative(checkout, real)) || ancestorsOf(real).some((folder) => checkouts.has(folder));
      // Flux applies its own Kustomizations, though the one that does so may lie outside the scan.
      const viaKustomize = fluxApplies(dirname(real)) || file.text.includes(`apiVersion: ${FLUX_GROUP}`);
      return { viaKustomize, passOver: nearPatches ? looksLikePatch : undefined };
    },
    run: () => {
      context.reading.note(
        leftoversNotice([...leftovers].filter(({ file }) => !documentsOf(file).manifests.every(looksLikePatch))),
      );
      return buildAll(
        outermost,
        fluxApplies,
        once(() => unreachedAmong(files)),
        context,
      );
    },
  };
}

/** Some give this name to a file of ordinary objects, such as Flux's Kustomizations. */
export function isKustomization(path: string, file: TextFile): boolean {
  return (
    KUSTOMIZATION_NAMES.includes(basename(path)) && !documentsOf(file).manifests.some(({ value }) => at(value, "spec"))
  );
}

async function buildAll(
  homes: readonly (readonly [folder: string, checkout: string])[],
  fluxApplies: (path: string) => boolean,
  unreached: () => (folder: string, checkout: string) => boolean,
  context: ScanContext,
): Promise<void> {
  const { builder, reading, signal } = context;
  let done = 0;
  const builds = await Promise.all(
    homes.map(async ([folder, checkout]) => {
      const job = { request: { path: shownPath(folder) }, folder, checkout, namespace: reading.namespace };
      const outcome = await builder.build(job, signal);
      await context.step(`building ${job.request.path} (${++done} of ${homes.length})`);
      return { job, outcome };
    }),
  );
  const seen = new Set(homes.map(([folder]) => folder));
  await Promise.all(builds.map(({ job, outcome }) => noteFailingParts(job, outcome, seen, fluxApplies, context)));
  const unrestricted: string[] = [];
  const leftOut = new Map<string, string[]>();
  for (const { job, outcome } of builds) {
    reading.addBuild(job, outcome);
    const isUnbuilt = outcome.failure !== undefined || outcome.leftOut !== undefined;
    const isTemplate = isUnbuilt && !fluxApplies(job.folder) && isNamedAsTemplate(relative(job.checkout, job.folder));
    const isUnreached = outcome.failure !== undefined && unreached()(job.folder, job.checkout);
    const reason = isTemplate
      ? "lies among templates, and does not build as it stands"
      : noteBuild(job.folder, outcome, fluxApplies(job.folder), context, isUnreached);
    if (reason !== undefined) append(leftOut, reason, job.request.path);
    if (!isUnbuilt && outcome.plan.strays.length > 0 && !fluxApplies(job.folder)) unrestricted.push(job.request.path);
  }
  if (unrestricted[0] !== undefined) {
    const message = `kustomize refuses ${listed(unrestricted, 3)} for naming a file outside the kustomization's folder, unless it is run with --load-restrictor LoadRestrictionsNone. That was assumed`;
    reading.note(fileNotice(unrestricted[0], "info", "load restrictions", message));
  }
  for (const [reason, paths] of leftOut) {
    reading.partial = true;
    const subject = `${counted(paths.length, "kustomization")} (${listed(paths, 3)}) ${paths.length === 1 ? "was not built: it" : "were not built: each"}`;
    const remedy = REMEDIES[reason] ?? "Run kustomize build DIR | kt doctor -f -";
    const message = `${subject} ${reason}. Only the objects that it leaves as written were checked. ${remedy} to check the rest`;
    reading.note(fileNotice(paths[0] ?? "", "info", reason, message));
  }
}

/** A build that cannot run here, as for one remote base, still fails wherever a kustomization that it includes does. */
async function noteFailingParts(
  whole: Job,
  { plan, leftOut }: BuildResult,
  seen: Set<string>,
  fluxApplies: (path: string) => boolean,
  context: ScanContext,
): Promise<void> {
  if (leftOut === undefined || plan.obstacle === undefined) return;
  if (isNamedAsTemplate(relative(whole.checkout ?? "", whole.folder))) return;
  for (const part of plan.layers.get(whole.folder)?.resources ?? []) {
    if (!isLayer(part) || seen.has(part.folder)) continue;
    seen.add(part.folder);
    const job = { ...whole, request: { path: shownPath(part.folder) }, folder: part.folder };
    const outcome = await context.builder.build(job, context.signal);
    // A `vars` entry may name an object that only the whole build has.
    const hasVars = [...outcome.plan.layers.values()].some(({ fields }) => fields.vars);
    // Flux adds only to the kustomization at its path, which cannot cure one that this includes.
    const mayBeCured = fluxApplies(job.folder) && !fluxApplies(whole.folder);
    if (outcome.failure && !hasVars) noteBuild(job.folder, outcome, mayBeCured, context);
    await noteFailingParts(job, outcome, seen, fluxApplies, context);
  }
}

/** Each `spec.path` of a Flux Kustomization, between separators. */
function fluxPathsIn(files: Iterable<TextFile>): string[] {
  const values = [...files]
    .filter(({ text }) => text.includes(FLUX_GROUP))
    .flatMap((file) => documentsOf(file).manifests.map(({ value }) => value));
  return values
    .filter((value) => kindOf(value).group === FLUX_GROUP)
    .map((value) => join(sep, stringAt(value, "spec", "path") ?? "", sep));
}

function ancestorsOf(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestorsOf(parent)];
}

/** A patch that no kustomization in view names gives itself away by what it lacks. */
function looksLikePatch({ value }: Manifest): boolean {
  const name = stringAt(value, "metadata", "name") ?? stringAt(value, "metadata", "generateName");
  if (name === undefined || name === "*" || name === "_" || !stringAt(value, "kind") || !stringAt(value, "apiVersion"))
    return true;
  const { group, kind } = kindOf(value);
  if (group === "apps" && kind !== "ControllerRevision" && !at(value, "spec", "selector")) return true;
  const pod = at(value, "spec", "jobTemplate", "spec", "template", "spec") ?? at(value, "spec", "template", "spec");
  return listAt(pod, "containers").some((container) => !at(container, "image")) || hasDirective(value);
}

function hasDirective(value: Json | undefined): boolean {
  if (isList(value)) return value.some(hasDirective);
  return isObject(value) && ("$patch" in value || Object.values(value).some(hasDirective));
}
