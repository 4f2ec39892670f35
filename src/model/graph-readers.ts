import { getOrAdd } from "./collections.ts";
import type { Link } from "./graph.ts";
import { booleanAt, stringAt } from "./json.ts";
import { type KeyWrite, lastWriteOf } from "./key-writes.ts";
import { groupBy } from "./multimap.ts";
import type { Resource, Target } from "./resource.ts";
import { counted, listed } from "./wording.ts";

/** How a change to a key reaches a reader, from the most to the least work for whoever makes the change. */
export const UPTAKES = {
  restart: "needs a restart",
  "in-place": "updated in place",
  reloader: "restarted for you",
  "next-use": "at its next use",
  controller: "through the API",
} as const;

export type Uptake = keyof typeof UPTAKES;

/** One way in which an object reads a Secret or ConfigMap. */
export interface Reading {
  /** Undefined where it takes every key, and they are not known. */
  readonly key: string | undefined;
  /** The variable, file or field that gets the value, then its container. Empty where the object itself does. */
  readonly through: readonly Link[];
  readonly uptake: Uptake;
  /** "a subPath mount is never updated" */
  readonly why: string;
  /** The running pods that keep the value which they got at their start, each with that time in RFC 3339. */
  readonly heldSince?: readonly (readonly [pod: string, time: string])[] | undefined;
}

/** How an object reads the Secrets and ConfigMaps of its namespace. Both are worked out when asked. */
export interface Intake {
  /** Those that it reads and does not declare as needs, such as what only a workload's older pods read. */
  undeclared(): readonly Target[];
  /** `keys` are those that the Secret or ConfigMap is known to have. */
  readings(holder: Target, keys: readonly string[]): readonly Reading[];
}

export interface Readership {
  readonly stored: Resource | undefined;
  readonly writers: readonly Link[];
  readonly readings: readonly (Reading & { readonly reader: Link })[];
  /** Why there may be more readers, such as "CronJobs: forbidden". Marked text. */
  readonly unread: readonly string[];
  /** "in the files", "in namespace shop". Undefined where the whole cluster was searched. */
  readonly within: string | undefined;
}

/** `yes` and `perhaps`: the key, or something written with it, changed after the pods started. */
export type Older = "yes" | "perhaps" | "no" | "unknown";

export interface KeyReader {
  readonly reader: Link;
  /** The reading that a change reaches last comes first. */
  readonly readings: readonly Reading[];
  readonly uptake: Uptake;
  readonly older: Older;
  /** The pods that started before the key's last write. */
  readonly olderPods: readonly string[];
}

export interface KeyUse {
  /** Those that run with an older value come first, then those that need a restart. */
  readonly readers: readonly KeyReader[];
  readonly lastWrite: KeyWrite | undefined;
}

const ORDER = Object.keys(UPTAKES);
const byUptake = (a: { uptake: Uptake }, b: { uptake: Uptake }): number =>
  ORDER.indexOf(a.uptake) - ORDER.indexOf(b.uptake);

export function keyNameOf({ label }: Link): string {
  return label.slice("key ".length);
}

/** Each frame asks again, and a key may have hundreds of readers. */
const knownUses: WeakMap<Readership, Map<string | undefined, KeyUse>> = new WeakMap();

/** Who reads a key. Without a key, who reads any. */
export function useOf(readership: Readership, key: string | undefined): KeyUse {
  const byKey = getOrAdd(knownUses, readership, () => new Map());
  return getOrAdd(byKey, key, () => findUse(readership, key));
}

function findUse({ stored, readings }: Readership, key: string | undefined): KeyUse {
  const lastWrite = stored && key !== undefined ? lastWriteOf(stored, key) : undefined;
  const created = stringAt(stored?.served, "metadata", "creationTimestamp");
  const changed = Date.parse(lastWrite?.time ?? created ?? "");
  const own = readings.filter((reading) => key === undefined || (reading.key ?? key) === key);
  const readers = [...groupBy(own, ({ reader }) => reader.id).values()].flatMap((all): KeyReader[] => {
    const [first] = all.sort(byUptake);
    if (!first) return [];
    const held = all.flatMap(({ heldSince = [] }) => heldSince);
    const olderPods = [...new Set(held.filter(([, time]) => Date.parse(time) < changed).map(([pod]) => pod))];
    const ifOlder = lastWrite?.isExact ? "yes" : "perhaps";
    const ifNot = held.length > 0 && !lastWrite ? "unknown" : "no";
    const older = olderPods.length > 0 ? ifOlder : ifNot;
    return [{ reader: first.reader, readings: all, uptake: first.uptake, older, olderPods }];
  });
  const isBehind = ({ olderPods }: KeyReader): number => Number(olderPods.length > 0);
  return { readers: readers.sort((a, b) => isBehind(b) - isBehind(a) || byUptake(a, b)), lastWrite };
}

/** "2 pods run with an older value". Undefined where none is known to. */
export function olderPhrase({ older, olderPods }: KeyReader): string | undefined {
  if (olderPods.length === 0) return undefined;
  const verb = older === "yes" ? (olderPods.length === 1 ? "runs" : "run") : "may run";
  return `${counted(olderPods.length, "pod")} ${verb} with an older value`;
}

/** "3 readers: 2 need a restart, 1 runs with an older value". It says "nothing" only of what was searched. */
export function useSummary({ unread, within, readings }: Readership, { readers }: KeyUse): string {
  if (readers.length === 0) {
    if (unread.length > 0) return "no reader found, but not all were read";
    // An object that nothing names at all is as often a controller's own settings as it is unused.
    return `nothing ${within ? `${within} ` : ""}${readings.length > 0 ? "reads" : "refers to"} it`;
  }
  const some = (test: (reader: KeyReader) => boolean, one: string, many: string): string[] => {
    const { length } = readers.filter(test);
    if (length === 0) return [];
    return [readers.length === 1 ? `it ${one}` : counted(length, one, many)];
  };
  const notes = [
    ...some(({ uptake }) => uptake === "restart", "needs a restart", "need a restart"),
    ...some(({ older }) => older === "yes", "runs with an older value", "run with an older value"),
    ...some(({ older }) => older === "perhaps", "may run with an older value", "may run with an older value"),
  ];
  const count = `${unread.length > 0 ? "at least " : ""}${counted(readers.length, "reader")}`;
  return notes.length > 0 ? `${count}: ${notes.join(", ")}` : count;
}

/** What to know before changing any key, as sentences in marked text. */
export function rotationNotes({ stored, writers, unread }: Readership, uses: readonly KeyUse[]): string[] {
  const writtenBy = writers.map(({ label }) => label);
  const isUndated = uses.some(({ readers }) => readers.some(({ older }) => older === "unknown"));
  return [
    ...unread.map((reason) => `Not read, and may read it too: ${reason}.`),
    ...(writers.length > 0 ? [`Written by ${listed(writtenBy, 3)}: change it there.`] : []),
    ...(booleanAt(stored?.body, "immutable") ? ["It is immutable: to change a key, replace the whole object."] : []),
    ...(unread.length === 0 && uses.some(({ readers }) => readers.length === 0)
      ? ["A program that fetches it by label or by a built-in name leaves no trace here."]
      : []),
    ...(isUndated ? ["It has no managedFields, so whether a pod runs with an older value is not known."] : []),
  ];
}
