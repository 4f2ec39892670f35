import { setImmediate as breathe } from "node:timers/promises";
import { Doctor, type DoctorOptions } from "../diagnosis/doctor.ts";
import type { Scope } from "../model/diagnosis.ts";
import { NAMESPACE } from "../model/kinds.ts";
import { foreign } from "../model/marks.ts";
import { Scrubber } from "../model/scrubber.ts";
import { messageOf } from "../model/user-error.ts";
import { follow, type Stream, type StreamListener } from "./following.ts";
import { requireObjects } from "./require-objects.ts";
import { diagnoseFully } from "./rounds.ts";
import type { LiveSession, SessionState } from "./session-state.ts";
import type { Progress, Source } from "./source.ts";

/** Changes come in bursts: a rollout touches many objects within a moment. */
const SETTLE_MS = 120;
/** On a busy cluster, diagnosis takes at most one part in this many of the time. */
const DUTY_CYCLE = 5;
const MOST_EARLY_WANTS = 24;
const EARLY_ROUNDS = 4;
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface SessionOptions extends DoctorOptions {
  /** Opens the same input afresh, for another namespace or context. Absent where it can be read only once. */
  readonly reopen?: ((context: string | undefined) => Promise<Source>) | undefined;
}

/** Loads a source, and keeps its diagnosis current. */
export class Session implements LiveSession {
  /** Outlives each doctor, so that a value stays hidden after its Secret or the scope has changed. */
  private readonly scrubber: Scrubber = new Scrubber();
  state: SessionState;
  /** Why the run failed, when its phase is `failed`. */
  failure: unknown;
  private readonly listeners: Set<() => void> = new Set();
  private run: AbortController = new AbortController();
  private context: string | undefined;
  private findsReaders: boolean = false;
  /** Set once the first read has ended. */
  private startFindingReaders: (() => void) | undefined;

  constructor(
    private source: Source,
    private readonly options: SessionOptions,
  ) {
    this.state = this.loading(options.scope ?? {});
    this.start(this.state.scope, Promise.resolve(source), true, "failed");
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  switchNamespace(namespace: string | undefined): void {
    const { reopen } = this.options;
    this.start({ namespace }, reopen ? reopen(this.context) : Promise.resolve(this.source), reopen !== undefined);
  }

  async switchContext(context: string): Promise<void> {
    const source = await this.options.reopen?.(context);
    if (!source) return;
    this.context = context;
    this.source = source;
    this.start({}, Promise.resolve(source), true);
  }

  findReaders(): void {
    if (this.findsReaders || !this.state.scope.focus) return;
    this.findsReaders = true;
    this.startFindingReaders?.();
  }

  async namespaces(): Promise<readonly string[]> {
    const { source } = this;
    const want = { type: "list", kind: NAMESPACE } as const;
    if (source.snapshot.coverage.asksServer && !source.snapshot.answerTo(want))
      await source.fetch([want], this.run.signal);
    const names = [...source.snapshot.objects.byId.values()].map((object) =>
      object.kind === "Namespace" ? object.name : object.namespace,
    );
    return [...new Set(names.filter((name) => name !== undefined))].sort();
  }

  stream(stream: Stream, listener: StreamListener, signal: AbortSignal): Promise<void> {
    return follow(this.source, stream, listener, signal);
  }

  close(): void {
    this.run.abort();
  }

  private loading(scope: Scope): SessionState {
    return { label: this.source.label, scope, phase: "loading", contexts: this.source.contexts ?? [] };
  }

  /** Only the first read ends the session when it fails. After a switch the user can pick again. */
  private start(
    scope: Scope,
    opening: Promise<Source>,
    needsLoad: boolean,
    onFailure: "stale" | "failed" = "stale",
  ): void {
    this.run.abort();
    this.run = new AbortController();
    const { signal } = this.run;
    this.state = this.loading(scope);
    this.update({}, signal);
    this.follow(opening, scope, needsLoad, signal).catch((thrown: unknown) => {
      if (signal.aborted) return;
      if (onFailure === "failed") this.failure = thrown;
      // An early look at a read that failed is no result.
      this.update({ phase: onFailure, diagnosis: undefined, detail: foreign(messageOf(thrown)) }, signal);
    });
  }

  private update(change: Partial<SessionState>, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }

  private async follow(opening: Promise<Source>, asked: Scope, needsLoad: boolean, signal: AbortSignal): Promise<void> {
    const source = await opening;
    signal.throwIfAborted();
    this.source = source;
    let doctor = new Doctor(source.snapshot, { ...this.options, scrubber: this.scrubber, scope: asked });
    let early: Promise<void> | undefined;
    let isLoaded = false;
    const showEarly = async (): Promise<void> => {
      for (let round = 0; round < EARLY_ROUNDS && !isLoaded; round++) {
        const diagnosis = doctor.diagnose(new Set(), Date.now());
        this.update({ diagnosis }, signal);
        const wants = diagnosis.wants
          .filter(({ type }) => type === "object" || type === "log")
          .slice(0, MOST_EARLY_WANTS);
        if (wants.length === 0) return;
        await source.fetch(wants, signal);
      }
    };
    const onProgress = ({ reading, worthShowing }: Progress): void => {
      if (isLoaded) return;
      this.update({ detail: reading }, signal);
      if (!worthShowing || early) return;
      // An early look is a courtesy: whatever goes wrong in it will show again in the full run.
      early = breathe()
        .then(showEarly)
        .catch(() => {})
        .finally(() => {
          early = undefined;
        });
    };
    const loading = needsLoad ? source.load(asked, onProgress, signal) : Promise.resolve(asked);
    const scope = await loading.finally(() => {
      isLoaded = true;
    });
    if (scope.namespace !== asked.namespace)
      doctor = new Doctor(source.snapshot, { ...this.options, scrubber: this.scrubber, scope });
    const diagnosis = await diagnoseFully(source, doctor, signal);
    requireObjects(diagnosis, scope, source);
    this.update({ scope, diagnosis, phase: source.watch ? "watching" : "ready", detail: undefined }, signal);
    this.watch(source, doctor, signal);
  }

  private watch(source: Source, doctor: Doctor, signal: AbortSignal): void {
    let isScheduled = false;
    let isOutdated = false;
    let pause = SETTLE_MS;
    let alarm: NodeJS.Timeout | undefined;
    /** Why the source is behind, and why the last diagnosis failed. Either makes the view stale. */
    let lost: string | undefined;
    let failed: string | undefined;
    const publish = (change: Partial<SessionState> = {}): void => {
      const detail = lost ?? failed;
      const phase = source.watch ? "watching" : "ready";
      this.update({ ...change, phase: detail === undefined ? phase : "stale", detail }, signal);
    };
    const refresh = async (): Promise<void> => {
      isOutdated = false;
      const cpuBefore = process.cpuUsage();
      try {
        const diagnosis = await diagnoseFully(source, doctor, signal);
        failed = undefined;
        publish({ diagnosis });
      } catch (thrown) {
        failed = foreign(messageOf(thrown));
        publish();
      }
      pause = Math.min(1000, Math.max(SETTLE_MS, (process.cpuUsage(cpuBefore).user / 1000) * (DUTY_CYCLE - 1)));
      isScheduled = false;
      if (isOutdated) changed();
      wakeAtDeadline();
    };
    const wakeAtDeadline = (): void => {
      clearTimeout(alarm);
      const deadline = doctor.nextDeadline;
      if (deadline === undefined || signal.aborted) return;
      alarm = setTimeout(changed, Math.min(LONGEST_TIMER_MS, Math.max(0, deadline - Date.now()))).unref();
    };
    const changed = (): void => {
      isOutdated = true;
      if (isScheduled || signal.aborted) return;
      isScheduled = true;
      setTimeout(() => void refresh(), pause).unref();
    };
    const stale = (reason: string | undefined): void => {
      lost = reason;
      publish();
    };
    this.startFindingReaders = (): void => {
      doctor.findsReaders = true;
      changed();
    };
    if (this.findsReaders) this.startFindingReaders();
    signal.addEventListener("abort", () => clearTimeout(alarm));
    wakeAtDeadline();
    source.watch?.({ changed, stale }, signal);
  }
}
