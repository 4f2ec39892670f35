import { Doctor, type DoctorOptions } from "../diagnosis/doctor.ts";
import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import { printable } from "../model/gate.ts";
import { answersTo } from "../model/kinds.ts";
import { didYouMean } from "../model/suggest.ts";
import { UserError } from "../model/user-error.ts";
import { diagnoseFully, requireObjects } from "../sources/rounds.ts";
import type { Progress, Source } from "../sources/source.ts";
import { KNOWN_KINDS } from "../systems/index.ts";
import type { Flags } from "./flags.ts";

/** A quick run shows no progress at all. */
const QUIET_MS = 400;
const CLEAR_LINE = "\r\u001b[2K";

export function readsFiles({ filename, kustomize }: Flags): boolean {
  return filename !== undefined || kustomize !== undefined;
}

export function doctorOptions(object: string | undefined, flags: Flags): DoctorOptions & { scope: Scope } {
  const namespace = flags.allNamespaces ? undefined : flags.namespace || undefined;
  return {
    scope: { namespace, focus: object === undefined ? undefined : focusOn(object) },
    ignore: flags.ignore,
    showSecrets: flags.showSecrets,
  };
}

function focusOn(object: string): Scope["focus"] {
  const [, typed, name] = /^([^/]+)\/([^/]+)$/.exec(object) ?? [];
  if (!typed || !name)
    throw new UserError(`"${object}" is not KIND/NAME; write deploy/web for an object, or -f ${object} for files`);
  const kinds = KNOWN_KINDS.filter((kind) => answersTo(kind, typed));
  if (kinds.length > 0) return { kinds, name };
  const meant = didYouMean(
    typed,
    KNOWN_KINDS.map(({ kind }) => kind),
  );
  throw new UserError(
    `kt knows no kind "${typed}"; ${meant ? `did you mean ${meant}?` : "docs/systems.md lists those that it reads"}`,
  );
}

/** Each kind of source loads its own code, which keeps the cluster client out of a run on files. */
export async function openSource(flags: Flags, context = flags.context): Promise<Source> {
  const repositories = flags.repo ?? [];
  if (flags.demo) return (await import("../sources/demo/index.ts")).openDemo();
  if (readsFiles(flags)) {
    const { openFiles } = await import("../sources/files/index.ts");
    const { filename: paths = [], kustomize: kustomizations = [], complete = false, namespace } = flags;
    return openFiles({ paths, kustomizations, complete, namespace, repositories });
  }
  if (flags.complete) throw new UserError("--complete describes files; add -f or -k, or leave it out for a cluster");
  const { openCluster } = await import("../sources/cluster/index.ts");
  const { kubeconfig, as, asGroup: asGroups = [], requestTimeout: requestTimeoutMs, allNamespaces = false } = flags;
  const cluster = await openCluster({ kubeconfig, context, as, asGroups, requestTimeoutMs, allNamespaces });
  return repositories.length > 0
    ? (await import("../sources/files/index.ts")).withRepositories(cluster, repositories)
    : cluster;
}

/** Reads the input and diagnoses it once, with progress on standard error when that is a terminal. */
export async function diagnoseOnce(source: Source, options: DoctorOptions & { scope: Scope }): Promise<Diagnosis> {
  const { signal } = new AbortController();
  const started = Date.now();
  let isShown = false;
  const show = ({ reading }: Progress): void => {
    if (!process.stderr.isTTY || Date.now() - started < QUIET_MS) return;
    isShown = true;
    process.stderr.write(
      CLEAR_LINE + `kt: ${printable(reading).replaceAll("\n", " ")}`.slice(0, (process.stderr.columns || 80) - 1),
    );
  };
  try {
    const scope = await source.load(options.scope, show, signal);
    show({ reading: "diagnosing" });
    const diagnosis = await diagnoseFully(source, new Doctor(source.snapshot, { ...options, scope }), signal);
    requireObjects(diagnosis, scope, source);
    return diagnosis;
  } finally {
    if (isShown) process.stderr.write(CLEAR_LINE);
  }
}

export function usesColour(): boolean {
  return process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, undefined, 2)}\n`);
}
