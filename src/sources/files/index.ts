import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { coverageOf } from "../../model/coverage.ts";
import type { Scope } from "../../model/diagnosis.ts";
import { found, present } from "../../model/lookup.ts";
import { Snapshot } from "../../model/snapshot.ts";
import { type Build, isTrialBuild, type Want } from "../../model/wants.ts";
import { type ChartOptions, Charts } from "../helm/charts.ts";
import { Builder } from "../kustomize/builder.ts";
import type { Progress, Source, WatchListener } from "../source.ts";
import { Inputs } from "./inputs.ts";
import { type Answer, publish, record } from "./publish.ts";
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
  readonly chart?: ChartOptions | undefined;
}

const BUSY_MILLISECONDS = 50;

export function openFiles(
  options: FileOptions,
  store: FileStore = new FileStore(),
  snapshot: Snapshot = new Snapshot(options.complete ? "complete" : "partial"),
): Source {
  return new FileSource(options, store, snapshot);
}

class FileSource implements Source {
  readonly label: string;
  private readonly builder: Builder;
  private readonly repositories: Repositories;
  private readonly inputs: Inputs;
  private reading: Reading | undefined;
  private charts: Charts | undefined;
  private watchMore: (() => void) | undefined;

  constructor(
    private readonly options: FileOptions,
    private readonly store: FileStore,
    readonly snapshot: Snapshot,
  ) {
    const { paths, kustomizations } = options;
    this.builder = new Builder(store);
    this.repositories = new Repositories(options.repositories, this.store, this.builder);
    this.inputs = new Inputs(paths, kustomizations);
    this.label = this.inputs.label;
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
    const charts = new Charts(this.options.chart ?? {}, this.options.namespace);
    await this.inputs.read({ store, builder, charts, reading, signal, step });
    publish(this.snapshot, reading, this.reading);
    for (const { request, build } of charts.builds) record(this.snapshot, { type: "build", request }, present(build));
    this.charts = charts;
    if (this.options.complete) this.snapshot.coverage = coverageOf(reading.partial ? "partial" : "complete");
    for (const checkout of reading.checkouts) this.repositories.addScanned(checkout);
    this.reading = reading;
    return scope;
  }

  async fetch(wants: readonly Want[], signal: AbortSignal): Promise<void> {
    await Promise.all(
      wants.map(async (want) => {
        const answer = await this.answer(want, signal);
        if (answer) record(this.snapshot, want, answer);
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
    for (const want of asked.filter(isTrialBuild)) this.snapshot.forget(want);
    const untried = asked.filter((want) => !isTrialBuild(want));
    await this.fetch(untried, signal);
  }

  private async answer(want: Want, signal: AbortSignal): Promise<Answer | undefined> {
    if (want.type === "log") return this.reading?.logs.read(want, this.store);
    if (want.type === "build" && want.request.repository === undefined) {
      const root = this.reading?.builds.find(({ job }) => job.request.path === want.request.path);
      return root
        ? this.builder.answer({ ...root.job, request: want.request }, signal)
        : this.charts?.answer(want.request);
    }
    if (!isOfRepository(want)) return undefined;
    const answer = await this.repositories.answer(want, signal);
    const build = want.type === "build" ? (found(answer) as Build | undefined) : undefined;
    const isReported = build?.error !== undefined && this.reading?.hasReported(build.error);
    return isReported ? present({ ...build, isReported }) : answer;
  }
}
