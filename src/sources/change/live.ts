import type { Scope } from "../../model/diagnosis.ts";
import { NAMESPACE } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { messageOf, UserError } from "../../model/user-error.ts";
import type { Want } from "../../model/wants.ts";
import { objectWant } from "../cluster/snapshot-writer.ts";
import type { Progress, Source, WatchListener } from "../source.ts";
import { type Applied, appliedObjects, deletedObjects, requireOneCluster } from "./applied-objects.ts";
import type { ChartLookups } from "./chart-lookups.ts";
import { Overlay } from "./overlay.ts";

/** A rollout touches many objects within a moment. */
const SETTLE_MS = 100;
/** What one `lookup` finds may decide what a chart asks next. */
const LOOKUP_ROUNDS = 4;
const NOTHING: Applied = { stored: [], final: [] };

const isOfFiles = ({ type }: Want): boolean => type === "file" || type === "tree" || type === "build";

/** Files laid over a cluster. The baseline is the cluster as it is, or with an earlier revision of the files laid over it. */
export class LiveChange implements Source {
  readonly label: string;
  readonly snapshot: Snapshot;
  readonly follow: Source["follow"];
  private readonly after: Overlay;
  private readonly before: Overlay | undefined;
  private applied: Applied = NOTHING;
  private appliedBefore: Applied = NOTHING;
  private deleted: readonly Resource[] = [];

  constructor(
    private readonly cluster: Source,
    private readonly files: Source,
    private readonly earlier: Source | undefined,
    /** For objects that name none. */
    private readonly namespace: string,
    private readonly lookups?: ChartLookups,
  ) {
    this.label = `${files.label}${earlier ? ` since ${earlier.label}` : ""} over ${cluster.label}`;
    this.follow = cluster.follow?.bind(cluster);
    this.after = new Overlay(cluster.snapshot, files.snapshot);
    this.before = earlier && new Overlay(cluster.snapshot, earlier.snapshot);
    this.snapshot = this.after.snapshot;
    this.snapshot.baseline = (this.before ?? cluster).snapshot;
  }

  async load(scope: Scope, progress: (update: Progress) => void, signal: AbortSignal): Promise<Scope> {
    // Half a cluster would show faults that are not there, so there is no early look.
    const quietly = ({ reading }: Progress): void => progress({ reading });
    await this.files.load(scope, quietly, signal);
    await this.earlier?.load(scope, quietly, signal);
    await this.loadCluster(scope.namespace, quietly, signal);
    for (let round = 0; round < LOOKUP_ROUNDS && (await this.lookups?.fetch(signal)); round++) {
      await this.files.load(scope, quietly, signal);
      await this.earlier?.load(scope, quietly, signal);
    }
    if (this.earlier)
      this.appliedBefore = await appliedObjects(this.earlier, this.cluster.snapshot, this.namespace, signal);
    await this.readFiles(signal);
    return scope;
  }

  async fetch(wants: readonly Want[], signal: AbortSignal): Promise<void> {
    const local = wants.filter(isOfFiles);
    const remote = wants.filter((want) => !isOfFiles(want));
    await Promise.all([this.cluster.fetch(remote, signal), this.files.fetch(local, signal)]);
    await this.earlier?.fetch(local, signal);
    this.update();
  }

  watch(listener: WatchListener, signal: AbortSignal): void {
    const reasons: { cluster?: string | undefined; files?: string | undefined } = {};
    const staleBy =
      (side: keyof typeof reasons) =>
      (reason: string | undefined): void => {
        reasons[side] = reason;
        listener.stale(reasons.cluster ?? reasons.files);
      };
    let isScheduled = false;
    const changed = (): void => {
      if (isScheduled) return;
      isScheduled = true;
      setTimeout(() => {
        isScheduled = false;
        this.update();
        listener.changed();
      }, SETTLE_MS).unref();
    };
    const reread = (): void =>
      void this.readFiles(signal)
        .then(changed, (thrown: unknown) => Promise.reject(messageOf(thrown)))
        .then(() => staleBy("files")(undefined), staleBy("files"));
    this.cluster.watch?.({ changed, stale: staleBy("cluster") }, signal);
    this.files.watch?.({ changed: reread, stale: staleBy("files") }, signal);
  }

  /** Whoever may not list all namespaces may still list those that the files name. */
  private async loadCluster(
    namespace: string | undefined,
    progress: (update: Progress) => void,
    signal: AbortSignal,
  ): Promise<void> {
    const attempt = (name: string | undefined): Promise<Scope | UserError> =>
      this.cluster.load({ namespace: name }, progress, signal).catch((thrown: unknown) => {
        if (thrown instanceof UserError) return thrown;
        throw thrown;
      });
    const { objects, answers, notices } = this.cluster.snapshot;
    const first = await attempt(namespace);
    if (!(first instanceof UserError) && first.namespace === namespace) return;
    const written = [...this.files.snapshot.objects.byId.values()];
    const named = new Set(
      namespace === undefined && answers.size > 0 ? written.flatMap((object) => object.namespace ?? []) : [],
    );
    const read = first instanceof UserError ? [] : [first.namespace];
    for (const name of named)
      if (!read.includes(name) && !((await attempt(name)) instanceof UserError)) read.push(name);
    // A namespace that is yet to be made holds nothing, and that is no failure.
    const isNew =
      this.cluster.snapshot.answerTo(objectWant({ ...NAMESPACE, name: namespace ?? "" }))?.state === "absent";
    if (read.length === 0 && !(isNew && objects.byId.size === 0)) throw first;
    const narrowed = notices.get("narrowed");
    const message = `Readers were looked for only in ${read.join(", ")}: listing all namespaces is forbidden, and needs a ClusterRoleBinding`;
    if (narrowed) notices.set("narrowed", { ...narrowed, message });
  }

  private async readFiles(signal: AbortSignal): Promise<void> {
    const { cluster, files } = this;
    const applied = await appliedObjects(files, cluster.snapshot, this.namespace, signal);
    requireOneCluster(applied);
    this.applied = applied;
    this.deleted = deletedObjects(this.appliedBefore, applied, files.snapshot);
    const isListed = ({ group, kind, namespace }: Resource): boolean =>
      [undefined, namespace].some(
        (scope) =>
          cluster.snapshot.answerTo({ type: "list", kind: { group, kind }, namespace: scope })?.state === "present",
      );
    const unlisted = [...applied.final, ...this.deleted].filter((object) => !isListed(object));
    await cluster.fetch(unlisted.map(objectWant), signal);
    this.update();
  }

  private update(): void {
    const { applied, cluster, snapshot } = this;
    this.before?.update(this.appliedBefore.stored, []);
    this.after.update(applied.stored, this.deleted);
    const isAbsent = (object: Resource): boolean =>
      !cluster.snapshot.objects.byId.has(object.key) &&
      cluster.snapshot.answerTo(objectWant(object))?.state !== "unknown";
    if (applied.final.every(isAbsent))
      snapshot.notices.set("all new", {
        code: "unverified",
        severity: "info",
        resource: { apiVersion: "v1", kind: "File", name: this.files.label },
        subject: "all new",
        message: `No object of ${this.files.label} is in ${cluster.label} yet, so none was checked as a replacement. If they should be there, check the context, -n and a chart's --release`,
      });
  }
}
