import { distance } from "fastest-levenshtein";
import { kindKey } from "../../model/kinds.ts";
import { nearbyNames } from "../../model/nearby-names.ts";
import { keyOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { type Offer, provisionTopics } from "../provisions.ts";
import { areTogether } from "./alternatives.ts";
import { RecordingReader } from "./reader.ts";

/** Every tenant of a cluster may have the name. These many are enough to say so. */
export const MOST_ELSEWHERE = 20;

/** An object that exists or will be written. `source` is the object itself, or its producer. */
export interface Lookalike extends Target {
  readonly key: string;
  readonly source: Resource;
}

export interface Lookalikes {
  /** The same name in other namespaces, up to MOST_ELSEWHERE. */
  readonly elsewhere: readonly Lookalike[];
  /** A similar name in the same namespace. */
  readonly similar?: Lookalike | undefined;
  /** `similar` is in the asker's build, where nothing reads it. */
  readonly isUnread?: boolean;
}

/** What the writer of a reference to a missing object may have meant. `certain` says that the absence is proven. */
export function findLookalikes(reader: RecordingReader, target: Target, certain: boolean): Lookalikes {
  const namesakes = target.namespace ? (certain ? namesakesOf(reader, target) : slipsOf(reader, target)) : [];
  const elsewhere = namesakes.slice(0, MOST_ELSEWHERE).filter(({ namespace }) => namespace !== target.namespace);
  return { elsewhere, similar: similarTo(reader, target, certain) };
}

const stored = (source: Resource): Lookalike => ({
  ...targetOf(source, source.namespace, source.name),
  key: source.key,
  source,
});

function offered({ producer, provision: { kind, namespace, name, mode } }: Offer): Lookalike[] {
  if (typeof name !== "string" || typeof namespace === "symbol" || mode === "merge-only") return [];
  const target = targetOf(kind, namespace, name);
  return [{ ...target, key: keyOf(target), source: producer }];
}

/** Computed once for all askers, whichever file they are in. */
function shared<T>(
  { context, asker, reads }: RecordingReader,
  key: string,
  compute: (reader: RecordingReader) => T,
): T {
  return context.memo.get(key, reads, (own) => compute(new RecordingReader(context, asker, own)));
}

function namesakesOf(reader: RecordingReader, target: Target): readonly Lookalike[] {
  return shared(reader, `namesakes:${kindKey(target)}/${target.name}`, (inner) =>
    [
      ...inner.offers(provisionTopics.named(target, target.name)).flatMap(offered),
      ...inner.named(target, target.name).map(stored),
    ].filter(({ namespace }) => namespace),
  );
}

/** Where the asker has a namesake too, the object serves that one: it is another environment, and no slip. */
function slipsOf(reader: RecordingReader, target: Target): readonly Lookalike[] {
  const { asker } = reader;
  // An asker that looks into another namespace may well have meant its own.
  const home = asker.namespace === target.namespace ? undefined : asker.namespace;
  const key = `slips:${kindKey(target)}/${target.name} ${keyOf({ ...asker, namespace: home })}`;
  return shared(reader, key, (inner) => {
    const slips: Lookalike[] = [];
    for (const other of namesakesOf(inner, target)) {
      const twins =
        inner.exactly(targetOf(asker, other.namespace, asker.name)).length - Number(other.namespace === home);
      if (twins <= 0 && slips.push(other) === MOST_ELSEWHERE) break;
    }
    return slips;
  });
}

/** The objects of the target's kind in its namespace, or those of them whose names may be like its own. */
export function neighboursOf(reader: RecordingReader, target: Target): readonly Lookalike[] {
  const { namespace } = target;
  return shared(reader, `neighbours:${kindKey(target)}/${namespace ?? ""}`, (inner) => {
    // Selecting has a cluster list them. It keeps one of each object's alternatives, and all are wanted here.
    const objects = inner.select(target, { namespace }).items.flatMap((item) => inner.exactly(item));
    const offers = inner.offers(provisionTopics.inNamespace(target, namespace));
    return nearbyNames([...objects.map(stored), ...offers.flatMap(offered)]);
  })(target.name);
}

function similarTo(reader: RecordingReader, target: Target, certain: boolean): Lookalike | undefined {
  const bestOf = (candidates: readonly Lookalike[]): Lookalike | undefined => {
    const names = candidates.map(({ name }) => name);
    const meant = didYouMean(target.name, names);
    return candidates.find(({ name }) => name === meant);
  };
  if (certain) return shared(reader, `similar:${keyOf(target)}`, (inner) => bestOf(neighboursOf(inner, target)));
  return bestOf(
    neighboursOf(reader, target).filter(
      ({ name, source }) => isTypo(target.name, name) && areTogether(reader.asker, source),
    ),
  );
}

/** Stricter than did-you-mean, since it alone raises a warning. Names that differ in a number are siblings. */
function isTypo(a: string, b: string): boolean {
  const digits = (name: string): string => name.replace(/\D/g, "");
  return (
    a.length >= 6 &&
    Math.abs(a.length - b.length) <= 2 &&
    digits(a) === digits(b) &&
    distance(a, b) <= (a.length < 12 ? 1 : 2)
  );
}
