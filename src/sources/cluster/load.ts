import pLimit from "p-limit";
import type { Scope } from "../../model/diagnosis.ts";
import { choicesOf } from "../../model/focus.ts";
import { CONFIG_MAP, EVENT, isKind, type Kind, NAMESPACE, POD, SECRET, WORKLOAD_KINDS } from "../../model/kinds.ts";
import { targetOf } from "../../model/resource.ts";
import { UserError } from "../../model/user-error.ts";
import { KNOWN_KINDS, LISTED_KINDS } from "../../systems/index.ts";
import { requireKinds } from "../require-objects.ts";
import type { Progress } from "../source.ts";
import type { Endpoint } from "./discovery.ts";
import { locate } from "./focus.ts";
import { type Feed, type Mirror, reasonOf } from "./mirror.ts";
import { isOtherKind, otherEndpoints } from "./other-kinds.ts";
import { markSoundOwners, readReplicaRows } from "./pod-summary.ts";
import { previewFailures } from "./preview.ts";
import { objectWant } from "./snapshot-writer.ts";

export interface LoadSettings {
  /** How an error names the cluster: "context prod". */
  readonly place: string;
  readonly contextNamespace: string;
  /** `-A` was typed. */
  readonly allNamespaces: boolean;
  /** Only findings will be shown, once, so healthy pods may stay unread. */
  readonly forReport?: boolean | undefined;
}

/** Beside the list of pods, which is the longest and so waits for none. */
const LISTS_AT_ONCE = 4;
/** Most of these lists are empty, so their time is all in the round trip. */
const OTHER_LISTS_AT_ONCE = 24;
const LARGE_KINDS: readonly Kind[] = [...WORKLOAD_KINDS, SECRET, CONFIG_MAP, EVENT];

const isAmong = (kinds: readonly Kind[], kind: Kind): boolean => kinds.some((other) => isKind(other, kind));
const isForbidden = (feed: Feed): boolean => feed.failure?.status === 403;

/** The first read of a scope. */
export class Load {
  private readonly limit = pLimit(LISTS_AT_ONCE);
  private readonly otherLimit = pLimit(OTHER_LISTS_AT_ONCE);

  constructor(
    private readonly mirror: Mirror,
    private readonly settings: LoadSettings,
    private readonly progress: (update: Progress) => void,
    private readonly signal: AbortSignal,
  ) {}

  async run(scope: Scope): Promise<Scope> {
    const choices = choicesOf(scope);
    for (const kind of new Set([choices[0]?.kind, ...choices.map((choice) => choice.kind)]))
      await this.learnKinds(kind);
    const named = choices.flatMap(({ kind, name }) => (kind && name ? { kind, name } : []));
    if (named.length > 0) {
      const scopes = await Promise.all(named.map((focus) => this.readFocus(scope, focus)));
      return scopes.find((read) => read !== scope) ?? scope;
    }
    if (scope.namespace === undefined) return this.readAllNamespaces(scope);
    const feeds = [...(await this.listKinds(scope.namespace)), ...(await this.listOtherKinds(scope.namespace))];
    this.requireAny(feeds, scope.namespace);
    await this.requireNamespace(scope.namespace);
    return scope;
  }

  /** An older server names its kinds one group at a time, so that waits for the other kinds, or a word that we do not know. */
  private async learnKinds(typed: string | undefined): Promise<void> {
    const { discovery, store } = this.mirror;
    const { kinds } = store.snapshot;
    for (const kind of KNOWN_KINDS) kinds.declare(kind);
    if (!discovery.isAggregated && (typed === undefined || kinds.named(typed).length > 0)) return;
    await this.mirror.learnKinds(this.signal);
  }

  private async readAllNamespaces(scope: Scope): Promise<Scope> {
    const { contextNamespace } = this.settings;
    const everywhere = await this.listKinds(undefined);
    const namespaced = everywhere.filter((feed) => feed.query?.endpoint.namespaced);
    const refused = namespaced.filter(isForbidden);
    const narrowed = refused.length > 0 && refused.length === namespaced.length;
    if (narrowed) this.narrow();

    // Rights often differ by kind: a viewer of all namespaces may read Secrets in their own.
    const endpointsOf = (feeds: readonly Feed[]): Endpoint[] =>
      feeds.flatMap((feed) => (isForbidden(feed) && feed.query?.endpoint.namespaced ? feed.query.endpoint : []));
    const atHome = await this.listEach(endpointsOf(everywhere), contextNamespace);
    const others = await this.listOtherKinds(narrowed ? contextNamespace : undefined);
    if (!narrowed) atHome.push(...(await this.listEach(endpointsOf(others), contextNamespace, this.otherLimit)));
    this.requireAny([...atHome, ...everywhere, ...others], narrowed ? contextNamespace : undefined);
    const moot = narrowed ? everywhere.filter(isForbidden) : atHome.filter(isForbidden);
    for (const { want } of moot) this.mirror.store.snapshot.forget(want);
    return narrowed ? { ...scope, namespace: contextNamespace } : scope;
  }

  private async readFocus(scope: Scope, focus: { kind: string; name: string }): Promise<Scope> {
    const { contextNamespace, place } = this.settings;
    const kinds = requireKinds(this.mirror.store.snapshot.kinds, focus.kind);
    const named = `${kinds[0]?.kind} ${focus.name}`;
    this.progress({ reading: named });
    const namespaces = { chosen: scope.namespace, ofContext: contextNamespace };
    const { objects, narrowed, unread } = await locate(
      this.mirror,
      { kinds, name: focus.name },
      namespaces,
      this.signal,
    );
    if (objects.length === 0 && unread) throw new UserError(`cannot read ${named} in ${place}: ${unread}`);
    if (narrowed) this.narrow();
    // Wants find all that a workload needs. Any other object may matter to anything beside it.
    const others = objects.filter((object) => !isAmong(WORKLOAD_KINDS, object));
    for (const namespace of new Set(others.flatMap((object) => object.namespace ?? []))) {
      await this.listKinds(namespace);
      await this.listOtherKinds(namespace);
    }
    return narrowed ? { ...scope, namespace: contextNamespace } : scope;
  }

  /** Failing pods and the small kinds come first, so that there is soon something to show. */
  private async listKinds(namespace: string | undefined): Promise<Feed[]> {
    const { mirror, signal } = this;
    const endpoints: Endpoint[] = [];
    const answers = await Promise.all(LISTED_KINDS.map((kind) => mirror.discovery.find(kind, signal)));
    for (const [index, kind] of LISTED_KINDS.entries()) {
      const served = answers[index];
      if (served?.state !== "present") await mirror.read({ type: "list", kind, namespace }, signal);
      else if (!isOtherKind(kind) && (served.value.namespaced || namespace === undefined)) endpoints.push(served.value);
    }
    const large = endpoints.filter((endpoint) => isAmong(LARGE_KINDS, endpoint));
    const small = endpoints.filter((endpoint) => !large.includes(endpoint));

    const listLarge = async (): Promise<Feed[]> => {
      if (this.settings.forReport) return this.listWithoutSoundPods(large, namespace);
      this.progress({ reading: "failing pods" });
      if (await previewFailures(mirror, namespace, signal)) this.progress({ reading: "pods", worthShowing: true });
      return this.listEach(large, namespace);
    };
    const listSmall = async (): Promise<Feed[]> => {
      const feeds = await this.listEach(small, namespace);
      this.progress({ reading: "pods", worthShowing: true });
      return feeds;
    };
    return (await Promise.all([listLarge(), listSmall()])).flat();
  }

  /** Diagnosis asks for the pods of each workload that the summary does not vouch for. */
  private async listWithoutSoundPods(endpoints: readonly Endpoint[], namespace: string | undefined): Promise<Feed[]> {
    const { mirror, signal } = this;
    const pods = endpoints.find((endpoint) => isKind(endpoint, POD));
    if (!pods) return this.listEach(endpoints, namespace);
    const rest = endpoints.filter((endpoint) => endpoint !== pods);
    const [rows, feeds] = await Promise.all([
      readReplicaRows(mirror, { endpoint: pods, namespace }, signal),
      this.listEach(rest, namespace),
    ]);
    const isSummarised = rows && markSoundOwners(mirror.store.snapshot, rows);
    return isSummarised ? feeds : [...feeds, ...(await this.listEach([pods], namespace))];
  }

  /** These come last, so that hundreds of CRDs do not hold back the first problem. */
  private async listOtherKinds(namespace: string | undefined): Promise<Feed[]> {
    const { mirror, signal } = this;
    this.progress({ reading: "custom resources", worthShowing: true });
    mirror.wholeScopes.add(namespace);
    await mirror.learnKinds(signal);
    return this.listEach(await otherEndpoints(mirror.discovery, namespace, signal), namespace, this.otherLimit);
  }

  private listEach(endpoints: readonly Endpoint[], namespace: string | undefined, limit = this.limit): Promise<Feed[]> {
    return Promise.all(
      endpoints.map(({ group, kind, plural }) => {
        const onCount = (count: number): void => {
          if (count > 0) this.progress({ reading: `${plural} ${String(count).replace(/\B(?=(\d{3})+$)/g, ",")}` });
        };
        const list = (): Promise<Feed> =>
          this.mirror.read({ type: "list", kind: { group, kind }, namespace }, this.signal, onCount);
        return isKind({ group, kind }, POD) ? list() : limit(list);
      }),
    );
  }

  /** Falls back to the context's namespace, and says so. */
  private narrow(): void {
    const { allNamespaces, contextNamespace: name, place } = this.settings;
    if (allNamespaces) throw new UserError(`${place} may not list all namespaces; name one with -n in place of -A`);
    this.mirror.store.snapshot.notices.set("narrowed", {
      code: "unverified",
      severity: "info",
      resource: { apiVersion: "v1", kind: NAMESPACE.kind, name },
      subject: "other namespaces",
      message: `Only namespace ${name} was checked: listing all namespaces is forbidden, and needs a ClusterRoleBinding`,
    });
  }

  private requireAny(feeds: readonly Feed[], namespace: string | undefined): void {
    const namespaced = feeds.filter((feed) => feed.query?.endpoint.namespaced);
    if (namespaced.some((feed) => feed.whole)) return;
    const failed = namespaced.find((feed) => !isForbidden(feed));
    const where = `${namespace === undefined ? "" : `namespace ${namespace} of `}${this.settings.place}`;
    if (failed?.failure) throw new UserError(`cannot read ${where}: ${reasonOf(failed, failed.failure)}; try again`);
    throw new UserError(
      `nothing may be listed in ${where} (forbidden: needs list on pods, at least); choose another namespace with -n, or name one object as KIND/NAME`,
    );
  }

  /** The server lists a mistyped namespace as an empty one, which would look healthy. */
  private async requireNamespace(name: string): Promise<void> {
    const { snapshot } = this.mirror.store;
    if (snapshot.objects.byId.size > 0) return;
    const want = objectWant(targetOf(NAMESPACE, undefined, name));
    await this.mirror.read(want, this.signal);
    if (snapshot.answerTo(want)?.state === "absent")
      throw new UserError(`${this.settings.place} has no namespace ${name}; kubectl get namespaces lists them`);
  }
}
