import { createReadStream } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { unmarked } from "../../model/marks.ts";
import { UserError } from "../../model/user-error.ts";
import { NO_PROGRAM } from "../kustomize/builder.ts";
import { KUSTOMIZATION_NAMES } from "../kustomize/plan.ts";
import { fileNotice } from "./notices.ts";
import { isKustomization, noteBuild, type ScanContext, scanFolders } from "./scan.ts";
import { type Entry, isText, readStream, STANDARD_INPUT, shownPath, type TextFile, type Unreadable } from "./store.ts";

/** The paths of `-f` and `-k`. It keeps what pipes gave, since they can be read only once. */
export class Inputs {
  private readonly piped: Map<string, TextFile | Unreadable> = new Map();

  constructor(
    private readonly paths: readonly string[],
    private readonly kustomizations: readonly string[],
  ) {}

  async read(context: ScanContext): Promise<void> {
    const { store, reading } = context;
    const folders = new Set<string>();
    const homes: string[] = [];
    for (const path of this.paths) {
      const entry = path === "-" ? undefined : existing(path, "-f", context);
      if (entry?.type === "folder") {
        folders.add(entry.real);
        continue;
      }
      await context.step(entry ? path : "standard input");
      const file = entry?.type === "file" ? store.read(entry) : await this.pipe(path);
      if (entry) reading.logFolders.push(join(dirname(entry.real), "logs"));
      if (!isText(file)) reading.note(fileNotice(file.path, "error", "unreadable", `${file.path} ${file.reason}`));
      else if (entry && isKustomization(entry.real, file)) homes.push(dirname(entry.real));
      else reading.addFile(file, { standing: "named" });
    }
    await scanFolders([...folders], homes, context);
    await Promise.all(this.kustomizations.map((path) => build(path, context)));
    if (reading.objects.size > 0) return;
    const notices = [...reading.notices.values()];
    const cause = notices.find(({ severity }) => severity === "error") ?? notices[0];
    const where = [...this.paths, ...this.kustomizations]
      .map((path) => (path === "-" ? "standard input" : path))
      .join(", ");
    throw new UserError(
      `read no Kubernetes object from ${where}${cause ? `: ${unmarked(cause.message)}` : "; give YAML or JSON with an apiVersion, a kind and a name"}`,
    );
  }

  private async pipe(path: string): Promise<TextFile | Unreadable> {
    if (path === "-" && process.stdin.isTTY)
      throw new UserError("-f - reads standard input, which is a terminal; pipe manifests into it");
    const file =
      this.piped.get(path) ??
      (await (path === "-" ? readStream(process.stdin, STANDARD_INPUT) : readStream(createReadStream(path), path)));
    this.piped.set(path, file);
    return file;
  }
}

function existing(path: string, flag: string, { store }: ScanContext): Entry {
  const entry = store.entry(resolve(path));
  if (!entry) throw new UserError(`${path} does not exist or cannot be opened; check the path after ${flag}`);
  return entry;
}

async function build(path: string, context: ScanContext): Promise<void> {
  const { builder, reading, signal } = context;
  const { real } = existing(path, "-k", context);
  const folder = KUSTOMIZATION_NAMES.includes(basename(real)) ? dirname(real) : real;
  await context.step(`building ${path}`);
  const job = { request: { path: shownPath(folder) }, folder, namespace: reading.namespace, insist: true };
  const outcome = await builder.build(job, signal);
  if (outcome.failure) throw new UserError(`kustomize cannot build ${path}: ${outcome.failure.message}`);
  if (outcome.plan.layers.size === 0)
    throw new UserError(`${path} has no kustomization.yaml; use -f for plain manifests`);
  if (outcome.leftOut === NO_PROGRAM)
    throw new UserError("-k needs kustomize or kubectl, and neither is on the PATH; install one");
  if (outcome.leftOut)
    throw new UserError(`${path} was not built: it ${outcome.leftOut}; run kustomize build ${path} | kt doctor -f -`);
  reading.addBuild(job, outcome);
  reading.logFolders.push(join(folder, "logs"));
  noteBuild(folder, outcome, false, reading);
}
