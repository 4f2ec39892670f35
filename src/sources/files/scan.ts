import { basename, dirname, join, relative, sep } from "node:path";
import { at, isList, isObject, type Json, listAt, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { append } from "../../model/multimap.ts";
import { counted, listed } from "../../model/wording.ts";
import { type Builder, NO_PROGRAM, type Outcome } from "../kustomize/builder.ts";
import { isComponent, KUSTOMIZATION_NAMES, Plan } from "../kustomize/plan.ts";
import { documentsOf, type Manifest } from "./documents.ts";
import { brokenDocuments, fileNotice, isNamedAsTemplate } from "./notices.ts";
import { kindOf } from "./objects.ts";
import type { Reading } from "./reading.ts";
import { type Entry, type FileStore, isText, readPart, shownPath, type TextFile } from "./store.ts";
import { checkoutOf, isGitIgnored, listFolder } from "./walk.ts";

export interface ScanContext {
  readonly store: FileStore;
  readonly builder: Builder;
  readonly reading: Reading;
  readonly signal: AbortSignal;
  /** Reports progress, and lets other work run now and then. */
  step(what: string): Promise<void>;
}

const FLUX_GROUP = "kustomize.toolkit.fluxcd.io";
const LARGE_FILE = 4 * 1024 * 1024;

/** Reads folders as the repositories that they are: the output of the outermost kustomizations, and the manifests that no kustomization names. */
export async function scanFolders(
  folders: readonly string[],
  kustomizations: readonly string[],
  context: ScanContext,
): Promise<void> {
  const { store, reading } = context;
  const files = new Map<string, TextFile>();
  const homes = new Set(kustomizations);
  for (const path of folders.flatMap((folder) => candidatesIn(folder, context))) {
    await context.step(shownPath(path));
    const entry = store.entry(path);
    const file = entry && mayHoldManifests(entry) ? store.read(entry) : undefined;
    if (!entry || !file) continue;
    if (!isText(file))
      reading.note(
        file.suspect ? fileNotice(file.path, "error", "unreadable", `${file.path} ${file.reason}`) : undefined,
      );
    else if (isKustomization(path, file)) homes.add(dirname(path));
    else if (/apiVersion|^kind:/m.test(file.text)) files.set(entry.real, file);
  }

  const plans = new Map([...homes].map((home) => [home, new Plan(store)]));
  const named = new Set<string>();
  const inner = new Set<string>();
  for (const [home, plan] of plans) {
    const layer = plan.layer(home);
    for (const path of plan.inputs.keys()) named.add(path);
    if (!layer || isComponent(layer)) inner.add(home);
    // In a ring of kustomizations, the first counts as the outermost.
    if (!inner.has(home) || !plan.failure?.cycle)
      for (const folder of plan.layers.keys()) if (folder !== home) inner.add(folder);
  }

  const fluxPaths = fluxPathsIn(files.values());
  const fluxApplies = (path: string): boolean => fluxPaths.some((applied) => `${path}${sep}`.includes(applied));
  const building = buildAll(
    [...homes].filter((home) => !inner.has(home)),
    fluxApplies,
    context,
  );
  const readPlain = async (): Promise<void> => {
    for (const [real, file] of files) {
      if (named.has(real)) continue;
      await context.step(file.path);
      const nearPatches = /patch/i.test(file.path) || ancestorsOf(real).some((folder) => homes.has(folder));
      reading.addFile(file, {
        standing: "found",
        viaKustomize: fluxApplies(dirname(real)),
        passOver: nearPatches ? looksLikePatch : undefined,
      });
    }
  };
  await Promise.all([building, readPlain()]);
}

/** Some give this name to a file of ordinary objects, such as Flux's Kustomizations. */
export function isKustomization(path: string, file: TextFile): boolean {
  return (
    KUSTOMIZATION_NAMES.includes(basename(path)) && !documentsOf(file).manifests.some(({ value }) => at(value, "spec"))
  );
}

/** The YAML and JSON files of a folder, less Helm's templates. */
function candidatesIn(folder: string, { store, reading }: ScanContext): string[] {
  const checkout = checkoutOf(folder);
  const listing = listFolder(folder, checkout, store);
  for (const entered of listing.folders) reading.folders.push(entered);
  reading.logFolders.push(join(folder, "logs"), ...listing.logFolders);
  reading.checkouts.push(checkout);
  for (const path of listing.unreadable.map(shownPath)) {
    reading.partial = true;
    reading.note(fileNotice(path, "info", "unreadable", `${path} cannot be listed, so its files were not read`));
  }
  const charts = [...listing.files, join(dirname(folder), "Chart.yaml")].filter(
    (path) => basename(path) === "Chart.yaml" && store.entry(path),
  );
  const templates = new Set(charts.map((path) => join(dirname(path), "templates")));
  const skipped = listing.folders.filter((path) => templates.has(path)).map((path) => shownPath(dirname(path)));
  if (skipped.length > 0) {
    const message = `The templates of ${counted(skipped.length, "Helm chart")} (${listed(skipped, 3)}) were not read. Check them with helm template CHART | kt doctor -f -`;
    reading.note(fileNotice(shownPath(folder), "info", "Helm charts", message));
  }
  return listing.files.filter(
    (path) =>
      (/\.(?:ya?ml|json)$/i.test(path) || basename(path) === "Kustomization") &&
      !ancestorsOf(path).some((above) => templates.has(above)),
  );
}

/** A large file is most often data, and its start tells. */
function mayHoldManifests({ real, size }: Entry): boolean {
  try {
    return (
      size < LARGE_FILE ||
      /apiVersion|"kind"/.test(
        readPart(real, 0, 64 * 1024)
          .toString("latin1")
          .replaceAll("\0", ""),
      )
    );
  } catch {
    return true;
  }
}

async function buildAll(
  homes: readonly string[],
  fluxApplies: (path: string) => boolean,
  context: ScanContext,
): Promise<void> {
  const { builder, reading, signal } = context;
  let done = 0;
  const builds = await Promise.all(
    homes.map(async (folder) => {
      const job = {
        request: { path: shownPath(folder) },
        folder,
        checkout: checkoutOf(folder),
        namespace: reading.namespace,
      };
      const outcome = await builder.build(job, signal);
      await context.step(`building ${job.request.path} (${++done} of ${homes.length})`);
      return { job, outcome };
    }),
  );
  const leftOut = new Map<string, string[]>();
  for (const { job, outcome } of builds) {
    reading.addBuild(job, outcome);
    const isUnbuilt = outcome.failure !== undefined || outcome.leftOut !== undefined;
    const isTemplate = isUnbuilt && !fluxApplies(job.folder) && isNamedAsTemplate(relative(job.checkout, job.folder));
    const reason = isTemplate
      ? "lies among templates, and does not build as it stands"
      : noteBuild(job.folder, outcome, fluxApplies(job.folder), reading);
    if (reason !== undefined) append(leftOut, reason, job.request.path);
  }
  for (const [reason, paths] of leftOut) {
    reading.partial = true;
    const subject = `${counted(paths.length, "kustomization")} (${listed(paths, 3)}) ${paths.length === 1 ? "was not built: it" : "were not built: each"}`;
    const remedy = reason === NO_PROGRAM ? "Install kustomize" : "Run kustomize build DIR | kt doctor -f -";
    reading.note(
      fileNotice(
        paths[0] ?? "",
        "info",
        reason,
        `${subject} ${reason}. Only the objects that it leaves as written were checked. ${remedy} to check the rest`,
      ),
    );
  }
}

/** Notes a build's faults. Returns why it was left out, when that is no fault. */
export function noteBuild(
  folder: string,
  { plan, failure, leftOut }: Outcome,
  viaFlux: boolean,
  reading: Reading,
): string | undefined {
  const parts = [...plan.layers.values()].flatMap(({ file, resources }) => [file, ...resources]);
  const files = parts.filter((part): part is TextFile => part !== undefined && !("fields" in part));
  const broken = files.flatMap((file) => brokenDocuments(file, "named"));
  reading.note(...broken);
  for (const { path } of files.filter((file) => file.utf16 && documentsOf(file).manifests.length > 1))
    reading.note(
      fileNotice(
        path,
        "warning",
        "UTF-16",
        `${path} is UTF-16, of which kustomize keeps only the first document: save it as UTF-8`,
      ),
    );
  if (!failure) return leftOut;
  reading.partial = true;
  if (broken.length > 0) return undefined;
  if (failure.missing !== undefined && isGitIgnored(failure.missing)) return "needs a file that Git ignores";
  if (viaFlux && failure.missing === undefined) return "does not build without what Flux adds to it";
  const path = plan.layers.get(folder)?.file?.path ?? shownPath(folder);
  const location = failure.location ?? { file: path, line: 1, column: 1 };
  reading.note(
    fileNotice(
      path,
      "error",
      "build",
      `kustomize cannot build ${shownPath(folder)}: ${foreign(failure.message)}`,
      location,
    ),
  );
  return undefined;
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
  const name = stringAt(value, "metadata", "name");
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
