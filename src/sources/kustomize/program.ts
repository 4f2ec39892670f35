import { execFile } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findOnPath } from "../files/find-on-path.ts";
import { makePrivateFolder, removePrivateFolder } from "../files/private-folder.ts";
import { LARGEST_FILE, shownPath, withSlashes } from "../files/store.ts";
import { tidyError } from "./errors.ts";
import type { Plan } from "./plan.ts";

export interface Program {
  readonly path: string;
  readonly command: "build" | "kustomize";
}

export interface Run {
  readonly plan: Plan;
  readonly folder: string;
  readonly component: boolean;
  /** By real path: texts that stand in for the disk's. */
  readonly texts: ReadonlyMap<string, string>;
  readonly lax: boolean;
  /** Spares kustomize the loading of its schema, which is most of the time that a small build takes. */
  readonly schemaless: boolean;
}

export type RunResult =
  /** `original` gives the user's file for the path in an origin annotation. */
  | { readonly output: string; original(path: string): string }
  | { readonly error: string }
  /** A clause: why there is no verdict. */
  | { readonly stopped: string };

const SECONDS_ALLOWED = 60;

/** `kustomize`, else `kubectl`, from the PATH. */
export function findProgram(): Program | undefined {
  const kustomize = findOnPath("kustomize");
  if (kustomize) return { path: kustomize, command: "build" };
  const kubectl = findOnPath("kubectl");
  return kubectl ? { path: kubectl, command: "kustomize" } : undefined;
}

/**
 * Builds a private copy of the files that the plan has seen. So the user's folders stay untouched, and kustomize
 * can reach nothing that the plan has not checked.
 */
export async function runBuild(program: Program, run: Run, signal: AbortSignal): Promise<RunResult> {
  let copy = "";
  try {
    copy = makePrivateFolder("kt-build-");
    const mirror = join(copy, "files");
    const wrapper = writeCopy(run, mirror, join(copy, "build"));
    const flags = run.lax ? ["--load-restrictor", "LoadRestrictionsNone"] : [];
    const result = await execute(program.path, [program.command, wrapper, ...flags], signal);
    if ("stopped" in result) return result;
    if ("stderr" in result)
      return {
        error: tidyError(result.stderr.replace(pathsBelow(mirror), (path) => shownPath(fromMirror(mirror, path)))),
      };
    return { output: result.stdout, original: (path) => fromMirror(mirror, join(wrapper, path)) };
  } catch (thrown) {
    signal.throwIfAborted();
    return { stopped: `could not be copied for building (${(thrown as NodeJS.ErrnoException).code})` };
  } finally {
    removePrivateFolder(copy);
  }
}

function writeCopy({ plan, folder, component, texts, schemaless }: Run, mirror: string, wrapper: string): string {
  const place = (path: string): string => {
    const copied = toMirror(mirror, path);
    mkdirSync(dirname(copied), { recursive: true });
    return copied;
  };
  for (const path of plan.inputs.keys()) if (!texts.has(path)) copyFileSync(path, place(path));
  for (const [path, text] of texts) writeFileSync(place(path), text);
  for (const [path, text] of plan.rewritten) writeFileSync(place(path), text);
  for (const [path, real] of [...plan.links].sort(([a], [b]) => a.length - b.length))
    if (!existsSync(toMirror(mirror, path))) symlinkSync(toMirror(mirror, real), place(path));
  // A kustomization around the real one asks for origin annotations, and changes nothing else.
  const included = [withSlashes(relative(wrapper, toMirror(mirror, folder)))];
  const fields = {
    [component ? "components" : "resources"]: included,
    buildMetadata: ["originAnnotations"],
    sortOptions: { order: "fifo" },
    openapi: schemaless ? { path: "schema.json" } : undefined,
  };
  mkdirSync(wrapper);
  writeFileSync(join(wrapper, "schema.json"), '{"definitions": {}}');
  writeFileSync(join(wrapper, "kustomization.yaml"), JSON.stringify(fields));
  return wrapper;
}

function pathsBelow(mirror: string): RegExp {
  return new RegExp(`${mirror.replace(/\W/g, "\\$&")}[^\\s'":]*`, "g");
}

function toMirror(mirror: string, path: string): string {
  return join(mirror, path.replace(/^([A-Za-z]):/, "$1"));
}

function fromMirror(mirror: string, path: string): string {
  const below = path.slice(mirror.length);
  return process.platform === "win32" ? below.replace(/^\\([A-Za-z])/, "$1:") : below;
}

function execute(
  path: string,
  args: string[],
  signal: AbortSignal,
): Promise<{ stdout: string } | { stderr: string } | { stopped: string }> {
  // Short runs spend much of their time collecting garbage, unless Go is told to wait.
  const env = { GOGC: "400", ...process.env, GIT_ALLOW_PROTOCOL: "none" };
  const options = {
    env,
    signal,
    timeout: SECONDS_ALLOWED * 1000,
    killSignal: "SIGKILL",
    maxBuffer: LARGEST_FILE,
  } as const;
  return new Promise((resolve, reject) => {
    execFile(path, args, options, (error, stdout, stderr) => {
      if (signal.aborted) reject(signal.reason);
      else if (!error) resolve({ stdout });
      else if (typeof error.code === "number") resolve({ stderr });
      else if (error.killed) resolve({ stopped: `took over ${SECONDS_ALLOWED} s to build` });
      else resolve({ stopped: `could not be built: ${path} did not run to its end` });
    });
  });
}
