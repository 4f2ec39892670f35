import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { coverageOf } from "../../model/coverage.ts";
import type { Scope } from "../../model/diagnosis.ts";
import { found, type Lookup } from "../../model/lookup.ts";
import { documentOf } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import { Snapshot } from "../../model/snapshot.ts";
import type { Answers, Build, Want } from "../../model/wants.ts";
import { answerOf, Builder } from "../kustomize/builder.ts";
import type { Progress, Source, WatchListener } from "../source.ts";
import { Inputs } from "./inputs.ts";
import { readLog } from "./logs.ts";
import { Reading } from "./reading.ts";
import { isOfRepository, Repositories, type RepositoryMapping } from "./repositories.ts";
import { FileStore } from "./store.ts";
import { watchFolders } from "./watch.ts";

export type { RepositoryMapping } from "./repositories.ts";

export interface FileOptions {
  /** From `-f`: files, folders or `-`. */
  readonly paths: readonly string[];
  /** From `-k`. */
  readonly kustomizations: readonly string[];
  readonly complete: boolean;
  /** From `-n`: the namespace of objects that name none. */
  readonly namespace?: string | undefined;
  readonly repositories: readonly RepositoryMapping[];
}

type Answer = Lookup<Answers[Want["type"]]>;

const BUSY_MILLISECONDS = 50;

export function openFiles(options: FileOptions): Source {
  return new FileSource(options);
}

/** Lets a cluster answer file, tree and build wants from `--repo` checkouts. */
export function withRepositories(source: Source, mappings: readonly RepositoryMapping[]): Source {
  const store = new FileStore();
  const repositories = new Repositories(mappings, store, new Builder(store));
  return {
    label: source.label,
    snapshot: source.snapshot,
    get contexts(): Source["contexts"] {
      return source.contexts;
    },
    load: (scope, progress, signal) => source.load(scope, progress, signal),
    watch: source.watch?.bind(source),
    async fetch(wants, signal): Promise<void> {
      const local = wants
        .filter(isOfRepository)
        .map(async (want) => source.snapshot.answer(want, await repositories.answer(want, signal)));
      await Promise.all([
        ...local,
        source.fetch(
          wants.filter((want) => !isOfRepository(want)),
          signal,
        ),
      ]);
    },
  };
}

class FileSource implements Source {
  readonly label: string;
  readonly snapshot: Snapshot;
  private readonly store: FileStore = new FileStore();
  private readonly builder: Builder = new Builder(this.store);
  private readonly repositories: Repositories;
  private readonly inputs: Inputs;
  private reading: Reading | undefined;
  private watchMore: (() => void) | undefined;

  constructor(private readonly options: FileOptions) {
    const { paths, kustomizations, complete } = options;
    this.label = [...paths, ...kustomizations].map((path) => (path === "-" ? "standard input" : path)).join(", ");
    this.snapshot = new Snapshot(complete ? "complete" : "partial");
    this.repositories = new Repositories(options.repositories, this.store, this.builder);
    this.inputs = new Inputs(paths, kustomizations);
  }

  async load(scope: Scope, progress: (update: Progress) => void, signal: AbortSignal): Promise<Scope> {
    const { store, builder } = this;
    const reading = new Reading(this.options.namespace);
    let rested = 0;
    const step = async (what: string): Promise<void> => {
      if (performance.now() - rested < BUSY_MILLISECONDS && rested > 0) return;
      rested = performance.now();
      progress({ reading: what });
      await setImmediate();
      signal.throwIfAborted();
    };
    await this.inputs.read({ store, builder, reading, signal, step });
    this.publish(reading);
    return scope;
  }

  async fetch(wants: readonly Want[], signal: AbortSignal): Promise<void> {
    await Promise.all(
      wants.map(async (want) => {
        const answer = await this.answer(want, signal);
        if (answer) this.record(want, answer);
      }),
    );
    this.watchMore?.();
  }

  watch(listener: WatchListener, signal: AbortSignal): void {
    const folders = (): Set<string> =>
      new Set([
        ...(this.reading?.folders ?? []),
        ...this.repositories.folders(),
        ...this.store.paths().map((path) => dirname(path)),
      ]);
    this.watchMore = watchFolders({ folders, reload: (until) => this.reload(until) }, listener, signal);
  }

  private async reload(signal: AbortSignal): Promise<void> {
    this.store.refresh();
    this.repositories.refresh();
    await this.load({}, () => {}, signal);
    const asked = [...this.snapshot.answers.values()].map(({ want }) => want);
    const isTrial = (want: Want): boolean => want.type === "build" && want.request.changes !== undefined;
    for (const want of asked.filter(isTrial)) this.snapshot.forget(want);
    await this.fetch(
      asked.filter((want) => !isTrial(want)),
      signal,
    );
  }

  private async answer(want: Want, signal: AbortSignal): Promise<Answer | undefined> {
    if (want.type === "log") return readLog(want, this.reading?.logFolders ?? [], this.store);
    if (want.type === "build" && want.request.repository === undefined) {
      const root = this.reading?.builds.find(({ job }) => job.request.path === want.request.path);
      return root && this.builder.answer({ ...root.job, request: want.request }, signal);
    }
    return isOfRepository(want) ? this.repositories.answer(want, signal) : undefined;
  }

  /** Touches only what differs, so that diagnosis recomputes no more than it must. */
  private publish(reading: Reading): void {
    const { snapshot } = this;
    for (const id of this.reading?.objects.keys() ?? []) if (!reading.objects.has(id)) snapshot.remove(id);
    for (const [id, object] of reading.objects)
      if (!isUnchanged(snapshot.objects.byId.get(id), object)) snapshot.put(object);
    if (this.options.complete) snapshot.coverage = coverageOf(reading.partial ? "partial" : "complete");
    snapshot.notices.clear();
    for (const [key, notice] of reading.notices) snapshot.notices.set(key, notice);
    for (const { job, outcome } of reading.builds)
      this.record({ type: "build", request: job.request }, answerOf(outcome));
    for (const checkout of reading.checkouts) this.repositories.addScanned(checkout);
    this.reading = reading;
  }

  private record(want: Want, answer: Answer): void {
    const earlier = this.snapshot.answerTo(want);
    const objectsOf = (lookup: Answer | undefined): unknown => (found(lookup) as Build | undefined)?.objects;
    const rebuilt = want.type === "build" && objectsOf(earlier) !== objectsOf(answer);
    if (rebuilt || !isDeepStrictEqual(earlier, answer)) this.snapshot.answer(want, answer);
  }
}

function isUnchanged(old: Resource | undefined, object: Resource): boolean {
  return old === object || (old?.origin.type === "file" && documentOf(old.origin) === documentOf(object.origin));
}
