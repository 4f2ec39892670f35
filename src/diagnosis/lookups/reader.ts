import type { Coverage } from "../../model/coverage.ts";
import { at, type Json } from "../../model/json.ts";
import { EVENT, isKind, type Kind, type KindInfo } from "../../model/kinds.ts";
import { ABSENT, type Lookup, NO_NAMESPACE, present, unanswered } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { type Topic, topics } from "../../model/object-index.ts";
import { isAsServed, keyOf, labelsOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { formatSelector, matchesSelector } from "../../model/selector.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { type Answers, type Build, type BuildRequest, type Want, wantKey } from "../../model/wants.ts";
import type { Holder, Reader, Selection } from "../../systems/world.ts";
import type { Clock } from "../clock.ts";
import type { Memo, Reads } from "../memo.ts";
import type { Offer, ProvisionIndex } from "../provisions.ts";
import type { Registry } from "../registry.ts";
import type { Store } from "../store.ts";
import { areTogether, nearest } from "./alternatives.ts";
import { computeHolder, type Prediction } from "./holder.ts";

export const NOT_READ_YET = "not read yet";
export const NOT_IN_FILES = "not in the files";
const NO_CHECKOUT = "its Git source is not at hand (pass --repo URL=DIR)";
/** Far longer than any real chain of producers, and far shorter than the stack allows. */
const DEEPEST_CHAIN = 100;

export interface Context {
  readonly store: Store;
  readonly memo: Memo;
  readonly clock: Clock;
  readonly provisions: ProvisionIndex;
  readonly registry: Registry;
}

const itself = (resource: Resource): Resource => resource;

export function kubectlCommand(flags: readonly string[], namespace: string | undefined): string {
  return ["kubectl", ...flags, ...(namespace ? ["-n", namespace] : [])].map(shellQuote).join(" ");
}

/** Lookups on behalf of one object, which decides among alternatives. Each is recorded in `reads`. */
export class RecordingReader implements Reader {
  readonly coverage: Coverage;

  constructor(
    readonly context: Context,
    readonly asker: Resource,
    readonly reads: Reads,
  ) {
    this.coverage = context.store.snapshot.coverage;
  }

  get(target: Target): Lookup<Resource> {
    const lookup = this.candidates(target);
    if (lookup.state !== "present") return lookup;
    const [first] = lookup.value;
    return first ? present(first) : ABSENT;
  }

  inVersion(object: Resource, apiVersion: string | undefined): Lookup<Resource> {
    if (!apiVersion || apiVersion === object.apiVersion) return present(object);
    if (!this.coverage.asksServer || !isAsServed(object)) return unanswered("it is written in another apiVersion");
    const body = this.fetch({ type: "conversion", target: this.scoped(object), apiVersion }, NOT_READ_YET);
    return body.state === "present" ? present({ ...object, apiVersion, body: body.value, served: body.value }) : body;
  }

  whole(object: Resource): Lookup<Resource> {
    if (!object.isMetadataOnly) return present(object);
    const answer = this.fetch({ type: "object", target: this.scoped(object) }, NOT_READ_YET);
    return answer.state === "present" ? unanswered("the server gave only its metadata") : answer;
  }

  /** The stored objects that may answer to a name. There are several only where files hold alternatives. */
  candidates(asked: Target): Lookup<readonly Resource[]> {
    const target = this.scoped(asked);
    // Thousands of namespaces may each have an object of this name.
    const named = target.namespace === undefined ? this.named(target, target.name) : this.exactly(target);
    const matches = this.matching(target, named, ({ namespace }) => namespace, itself);
    if (matches.length > 0) return present(matches);
    if (!this.coverage.asksServer) {
      const unplaced = target.namespace === undefined ? named : this.exactly({ ...target, namespace: undefined });
      if (unplaced.length > 0) return unanswered(NO_NAMESPACE);
      return this.coverage.provesAbsence ? ABSENT : unanswered(NOT_IN_FILES);
    }
    const fetched = this.answerTo({ type: "object", target });
    if (fetched && fetched.state !== "unknown") return ABSENT;
    const listed = this.listAnswer(target, target.namespace);
    if (listed && listed.state !== "unknown") return ABSENT;
    return fetched ?? this.ask({ type: "object", target }, NOT_READ_YET);
  }

  /** Those of the items, all of the target's name, that the asker's reference can mean. */
  matching<T>(
    target: Target,
    items: readonly T[],
    namespaceOf: (item: T) => string | undefined,
    resourceOf: (item: T) => Resource,
  ): readonly T[] {
    const clusterScoped = this.context.registry.isClusterScoped(target);
    const inNamespace = clusterScoped ? items : items.filter((item) => namespaceOf(item) === target.namespace);
    const near = nearest(inNamespace, resourceOf, this.asker, () => this.twinsOf(this.asker));
    if (clusterScoped || target.namespace !== undefined || this.coverage.isOneCluster) return near;
    // With no namespace on either side, a name alone links only neighbours, or the one plain file that has it.
    const isOnlyOne = (item: T): boolean =>
      items.length === 1 && this.asker.origin.type === "file" && resourceOf(item).origin.type === "file";
    return near.filter((item) => areTogether(this.asker, resourceOf(item)) || isOnlyOne(item));
  }

  /** A list can be older than the object that refers to it, so an absence is checked by a get before it is reported. */
  confirmAbsence(target: Target): void {
    if (this.coverage.asksServer) this.fetch({ type: "object", target: this.scoped(target) }, NOT_READ_YET);
  }

  holder(target: Target): Lookup<Holder> {
    return this.prediction(target);
  }

  prediction(target: Target): Lookup<Prediction> {
    const key = `holder:${keyOf(target)}@${this.asker.bundle ?? ""}`;
    const { memo } = this.context;
    if (memo.isRunning(key)) {
      this.reads.topics.add(key);
      return unanswered("it is made from itself");
    }
    if (memo.depth > DEEPEST_CHAIN) return unanswered(`it lies behind more than ${DEEPEST_CHAIN} producers`);
    return memo.get(key, this.reads, (reads) =>
      computeHolder(new RecordingReader(this.context, this.asker, reads), target),
    );
  }

  offers(topic: Topic): readonly Offer[] {
    this.reads.topics.add(topic);
    return this.context.provisions.under(topic);
  }

  /** The same record of reads, on behalf of another object. */
  as(asker: Resource): RecordingReader {
    return new RecordingReader(this.context, asker, this.reads);
  }

  select(kind: Kind, where: { namespace?: string | undefined; selector?: Json | undefined } = {}): Selection {
    const { namespace } = this.scoped(targetOf(kind, where.namespace, ""));
    const all = this.under(namespace === undefined ? topics.ofKind(kind) : topics.inNamespace(kind, namespace));
    const items = where.selector ? all.filter((item) => matchesSelector(where.selector, labelsOf(item))) : all;
    return { items: this.withoutAlternatives(items), incomplete: this.gapIn(kind, namespace, where.selector) };
  }

  named(kind: Kind, name: string): readonly Resource[] {
    return this.under(topics.named({ group: kind.group, kind: kind.kind, name }));
  }

  exactly(target: Target): readonly Resource[] {
    return this.under(topics.exactly(target));
  }

  owned(owner: Resource, kind: Kind, selector?: Json): Selection {
    const uid = at(owner.body, "metadata", "uid");
    const isOurs = (item: Resource): boolean => {
      const owners = at(item.body, "metadata", "ownerReferences");
      // Children of an earlier object of the same name are on their way out.
      return (
        uid === undefined || !Array.isArray(owners) || owners.some((entry: Json) => (at(entry, "uid") ?? uid) === uid)
      );
    };
    const items = this.under(topics.ownedBy(owner)).filter((item) => isKind(item, kind) && isOurs(item));
    const twins = items.some(({ bundle }) => bundle !== owner.bundle) ? this.twinsOf(owner) : [];
    const isNearest = (item: Resource): boolean => nearest([item], itself, owner, () => twins).length > 0;
    return {
      items: twins.length > 0 ? items.filter(isNearest) : items,
      incomplete: this.gapIn(kind, owner.namespace, selector),
    };
  }

  kinds(typed?: string): readonly KindInfo[] {
    this.reads.topics.add(topics.kinds);
    const { kinds } = this.context.registry;
    return typed === undefined ? kinds.all() : kinds.named(typed);
  }

  isListed(kind: Kind): boolean {
    return this.context.registry.isListed(kind);
  }

  events(subject: Resource): readonly Resource[] {
    this.gapIn(EVENT, subject.namespace ?? "default", undefined);
    return this.under(topics.eventsOf(subject));
  }

  log(pod: Resource, container: string, previous = false): Lookup<string> {
    const want = { type: "log", namespace: pod.namespace ?? "default", pod: pod.name, container, previous } as const;
    return this.fetch(want, this.coverage.asksServer ? NOT_READ_YET : "its log is not in the files");
  }

  file(repository: string, path: string): Lookup<string> {
    return this.fetch({ type: "file", repository, path }, NO_CHECKOUT);
  }

  tree(repository: string): Lookup<readonly string[]> {
    return this.fetch({ type: "tree", repository }, NO_CHECKOUT);
  }

  build(request: BuildRequest): Lookup<Build> {
    return this.fetch({ type: "build", request }, NO_CHECKOUT);
  }

  isOlderThan(time: string, milliseconds: number): boolean {
    return this.context.clock.hasPassed(Date.parse(time) + milliseconds, this.reads);
  }

  memo<T>(name: string, compute: (reader: Reader) => T): T {
    const key = `memo:${name}@${this.asker.bundle ?? ""}`;
    if (this.context.memo.isRunning(key)) return compute(this);
    return this.context.memo.get(key, this.reads, (reads) =>
      compute(new RecordingReader(this.context, this.asker, reads)),
    );
  }

  kubectl(namespace?: string): string {
    return kubectlCommand(this.context.store.snapshot.kubectlFlags, namespace);
  }

  /** The object's alternatives in other overlays or dumps. */
  private twinsOf(object: Resource): Resource[] {
    return this.exactly(object).filter(({ id }) => id !== object.id);
  }

  private scoped(target: Target): Target {
    return targetOf(target, this.context.registry.isClusterScoped(target) ? undefined : target.namespace, target.name);
  }

  private under(topic: Topic): Resource[] {
    this.reads.topics.add(topic);
    return this.context.store.under(topic);
  }

  private withoutAlternatives(items: readonly Resource[]): readonly Resource[] {
    if (items.every(({ bundle }) => bundle === this.asker.bundle)) return items;
    return [...groupBy(items, ({ key }) => key).values()].flatMap((same) =>
      nearest(same, itself, this.asker, () => []).slice(0, 1),
    );
  }

  /** Why a list may lack objects; undefined when it is whole. */
  private gapIn(kind: Kind, namespace: string | undefined, selector: Json | undefined): string | undefined {
    if (!this.coverage.asksServer) return this.coverage.provesAbsence ? undefined : NOT_IN_FILES;
    const whole = this.listAnswer(kind, namespace);
    if (whole && whole.state !== "unknown") return undefined;
    const want = {
      type: "list",
      kind: { group: kind.group, kind: kind.kind },
      namespace,
      labelSelector: formatSelector(selector),
    } as const;
    const answer =
      this.answerTo(want) ?? this.answerTo({ ...want, labelSelector: undefined }) ?? this.ask(want, NOT_READ_YET);
    return answer.state === "unknown" ? answer.reason : undefined;
  }

  private listAnswer(kind: Kind, namespace: string | undefined): Lookup<true> | undefined {
    const everywhere = this.answerTo({ type: "list", kind });
    if (namespace === undefined || (everywhere && everywhere.state !== "unknown")) return everywhere;
    return this.answerTo({ type: "list", kind, namespace }) ?? everywhere;
  }

  private answerTo<W extends Want>(want: W): Lookup<Answers[W["type"]]> | undefined {
    const key = wantKey(want);
    this.reads.topics.add(key);
    return this.context.store.answer(key) as Lookup<Answers[W["type"]]> | undefined;
  }

  /** The answer, if there is one. Otherwise it is asked for, and `reason` says why it is unknown until then. */
  private fetch<W extends Want>(want: W, reason: string): Lookup<Answers[W["type"]]> {
    return this.answerTo(want) ?? this.ask(want, reason);
  }

  private ask(want: Want, reason: string): Lookup<never> {
    this.reads.wants.set(wantKey(want), want);
    return unanswered(reason);
  }
}
