import { type Contents, contentsOf, ENVELOPE_FIELDS, withUnknowns } from "../../model/contents.ts";
import type { Coverage } from "../../model/coverage.ts";
import { implicitContents } from "../../model/implicit-objects.ts";
import { isKind, type Kind } from "../../model/kinds.ts";
import { ABSENT, type Lookup, NO_NAMESPACE, present, unanswered } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Topic } from "../../model/object-index.ts";
import { twinOf } from "../../model/pending.ts";
import { ownerOf, type Resource, type Target } from "../../model/resource.ts";
import { bugReason } from "../../model/user-error.ts";
import { isSecret, known, textOf, unknown, type Value } from "../../model/value.ts";
import { ANY } from "../../systems/system.ts";
import type { Holder } from "../../systems/world.ts";
import { type Offer, provisionTopics } from "../provisions.ts";
import type { Registry } from "../registry.ts";
import { areTogether } from "./alternatives.ts";
import { type Rewrite, rewritten } from "./pending-writes.ts";
import type { RecordingReader } from "./reader.ts";

export interface Write extends Offer {
  readonly contents: Contents;
}

/** One of several alternatives: a stored object, or the producer that would write it. */
export interface Copy {
  readonly resource: Resource;
  readonly contents: Contents;
}

/** A holder, with what the resolver needs to tell "is there" from "will be there". */
export interface Prediction extends Holder {
  readonly writes: readonly Write[];
  /** The alternatives whose keys were pooled. Empty where something else adds keys to them. */
  readonly copies: readonly Copy[];
  /** The keys that are there now. */
  readonly storedKeys: ReadonlyMap<string, Value>;
  /** Whether the object itself is there now. */
  readonly existence: Lookup<unknown>["state"];
}

type Basis = Pick<Prediction, "open" | "copies" | "stored" | "storedKeys">;

/** The offers that name a target, whether or not they turn out to write it. */
function offersFor(reader: RecordingReader, target: Target): readonly Offer[] {
  const { namespace } = target;
  if (namespace !== undefined && isProducedByNone(reader, target, namespace)) return [];
  // Thousands of namespaces may each have a producer of this name.
  const topicsOf = (name: string | typeof ANY): Topic[] =>
    namespace === undefined
      ? [provisionTopics.named(target, name)]
      : [provisionTopics.exactly(target, namespace, name), provisionTopics.exactly(target, ANY, name)];
  const offers = [...topicsOf(target.name), ...topicsOf(ANY)].flatMap((topic) => reader.offers(topic));
  if (offers.length === 0) return offers;
  const byProducer = groupBy(offers, ({ producer }) => producer.key);
  const namespaceOf = ({ provision }: Offer): string | undefined =>
    provision.namespace === ANY ? target.namespace : provision.namespace;
  return [...byProducer.values()].flatMap((same) =>
    reader.matching(target, same, namespaceOf, ({ producer }) => producer),
  );
}

/** Most namespaces have no producer at all. That is less to look up, and to remember, than four names for each Secret. */
function isProducedByNone(reader: RecordingReader, kind: Kind, namespace: string): boolean {
  const topics = [provisionTopics.inNamespace(kind, namespace), provisionTopics.inNamespace(kind, ANY)];
  if (topics.some((topic) => reader.context.provisions.mayHave(topic))) return false;
  for (const topic of topics) reader.reads.topics.add(topic);
  return true;
}

export function computeHolder(reader: RecordingReader, target: Target): Lookup<Prediction> {
  const lookup = reader.candidates(target);
  const writes = offersFor(reader, target).flatMap((offer) => {
    const contents = contentsFrom(offer, reader, target);
    return contents ? [{ ...offer, contents }] : [];
  });
  const producers = [...new Set(writes.map(({ producer }) => producer))];
  const predicted = (contents: Contents, basis: Basis): Lookup<Prediction> => {
    // A second spread in one object is many times slower than naming the members, and this runs for every Secret.
    const { keys, type, labels, annotations } = contents;
    const { open, copies, stored, storedKeys } = basis;
    const existence = lookup.state;
    return present({
      keys,
      type,
      labels,
      annotations,
      open,
      target,
      producers,
      writes,
      existence,
      copies,
      stored,
      storedKeys,
    });
  };

  if (lookup.state === "present") {
    const [stored] = lookup.value;
    const storedCopies = lookup.value.map((resource) => ({
      resource,
      contents: storedContents(reader.context.registry, resource),
    }));
    const rewrites = stored && reader.coverage.appliesFiles ? rewritesOf(stored, writes, reader) : [];
    if (writes.length === 0 && stored?.origin.type === "cluster" && rewrites.length > 0) return ABSENT;
    const now = rewrites.reduce(rewritten, either(storedCopies.map(({ contents }) => contents)));
    const coming = writes.filter(({ provision }) => provision.mode !== "once").map(({ contents }) => contents);
    // What a producer has already written is the truth. A stub in a file is only a start.
    const settled = stored !== undefined && (stored.served ?? ownerOf(stored)) !== undefined;
    const replaces = ({ provision: { mode = "replace" }, producer }: Write): boolean =>
      mode === "replace" && stored !== undefined && (reader.coverage.provesAbsence || areTogether(stored, producer));
    const start = !settled && writes.some(replaces) ? { ...now, keys: new Map() } : now;
    const contents = layered(settled ? [...coming, now] : [start, ...coming]);
    const filler = stored && !settled && writes.length === 0 ? fillerOf(stored, reader.coverage) : undefined;
    const copies = writes.length > 0 ? [] : storedCopies.filter(({ resource }) => !fillerOf(resource, reader.coverage));
    return predicted(contents, {
      open: settled ? now.open : (contents.open ?? filler),
      copies,
      stored,
      storedKeys: now.keys,
    });
  }

  const implicit = implicitContents(target, target.name);
  if (implicit) return predicted(implicit, { copies: [], storedKeys: implicit.keys });

  const creators = writes.filter(({ provision }) => provision.mode !== "merge-only");
  if (creators.length === 0) {
    const unplaced = lookup.state === "absent" && isOfferedWithoutNamespace(reader, target);
    return unplaced ? unanswered(NO_NAMESPACE) : lookup;
  }
  const added = writes.filter((write) => !creators.includes(write));
  const contents = layered([either(creators.map((write) => write.contents)), ...added.map((write) => write.contents)]);
  // An object that we cannot see may be there already, with other keys.
  const keepsOthers = reader.coverage.asksServer || creators.every(({ provision }) => provision.mode === "merge");
  const open = contents.open ?? (lookup.state === "unknown" && keepsOthers ? lookup.reason : undefined);
  const areAlternatives = open === undefined && new Set(producers.map(({ key }) => key)).size === 1;
  const copies = areAlternatives
    ? creators.map((write) => ({ resource: write.producer, contents: write.contents }))
    : [];
  return predicted(contents, { open, copies, storedKeys: new Map() });
}

/** How changed manifests of its producers, or of its owner, alter a live object. An owner that stops writing it deletes it. */
function rewritesOf(stored: Resource, writes: readonly Write[], reader: RecordingReader): Rewrite[] {
  const owner = ownerOf(stored);
  if (!owner && writes.length === 0) return [];
  const producers = new Set([...writes.map(({ producer }) => producer), ...(owner ? reader.exactly(owner) : [])]);
  return [...producers].flatMap((producer) => {
    const twin = twinOf(producer);
    if (!twin || !stored.served) return [];
    const provision = reader.context.registry
      .systemsFor(twin)
      .flatMap((system) => system.provides?.(twin) ?? [])
      .find(({ kind, name, mode }) => isKind(kind, stored) && name === stored.name && mode !== "once");
    const former = provision && contentsFrom({ producer: twin, provision }, reader, stored);
    return former ? { former, coming: writes.find((write) => write.producer === producer)?.contents } : [];
  });
}

/** Why an object that is yet to be applied will hold more keys than it is written with. */
function fillerOf(object: Resource, coverage: Coverage): string | undefined {
  const { body } = object;
  if (body.type === "kubernetes.io/service-account-token") return "the control plane fills in its keys";
  const isEmpty = Object.entries(body).every(
    ([field, value]) => ENVELOPE_FIELDS.includes(field) || Object.keys(value ?? {}).length === 0,
  );
  return isEmpty && !coverage.isFinal(object) ? "it is written empty, for a controller or a job to fill" : undefined;
}

function isOfferedWithoutNamespace(reader: RecordingReader, target: Target): boolean {
  if (target.namespace !== undefined)
    return reader.offers(provisionTopics.exactly(target, undefined, target.name)).length > 0;
  return reader
    .offers(provisionTopics.named(target, target.name))
    .some(({ provision }) => provision.namespace !== undefined);
}

function contentsFrom({ producer, provision }: Offer, reader: RecordingReader, target: Target): Contents | undefined {
  try {
    const contents = provision.contents(reader.as(producer), target);
    return contents && withUnknowns(contents, producer);
  } catch (thrown) {
    return { keys: new Map(), open: bugReason(`${producer.kind} checks`, thrown) };
  }
}

function storedContents(registry: Registry, resource: Resource): Contents {
  const contents = contentsOf(resource);
  const publicKeys = registry.publicKeysOf(resource);
  if (publicKeys.length === 0) return contents;
  const reveal = (key: string, value: Value): Value =>
    value.state === "hidden" && publicKeys.includes(key) ? known(value.text) : value;
  return { ...contents, keys: new Map([...contents.keys].map(([key, value]) => [key, reveal(key, value)])) };
}

/** Each laid over the one before. */
function layered(layers: readonly Contents[]): Contents {
  return layers.reduce((below, above) => ({
    keys: new Map([...below.keys, ...above.keys]),
    open: below.open ?? above.open,
    type: above.type ?? below.type,
    labels: { ...below.labels, ...above.labels },
    annotations: { ...below.annotations, ...above.annotations },
  }));
}

/** One of these, but we cannot tell which: their keys are pooled, and `copies` keeps them apart. */
function either(alternatives: readonly Contents[]): Contents {
  const all = layered(alternatives);
  if (alternatives.length === 1) return all;
  const agreed = (key: string, value: Value): Value =>
    alternatives.every(({ keys }) => textOf(keys.get(key)) === textOf(value))
      ? value
      : unknown("it differs between alternatives", isSecret(value));
  return { ...all, keys: new Map([...all.keys].map(([key, value]) => [key, agreed(key, value)])) };
}
