import { getOrAdd } from "../../model/collections.ts";
import { decodeBase64, ENVELOPE_FIELDS, holdsKeys } from "../../model/contents.ts";
import type { FieldPath, Span } from "../../model/field-path.ts";
import type { SecretInventory } from "../../model/gate.ts";
import { type Json, objectAt, parseJson, stringLeaves } from "../../model/json.ts";
import { isKind, isWorkload, POD, REPLICA_SET, SECRET } from "../../model/kinds.ts";
import { groupBy } from "../../model/multimap.ts";
import type { SecretField } from "../../model/object-source.ts";
import { sourceOf, type Written } from "../../model/object-source.ts";
import { documentOf, type SourceDocument, type SourceFile } from "../../model/origin.ts";
import { keysIn, twinOf } from "../../model/pending.ts";
import { isPlain } from "../../model/plain-words.ts";
import { annotationValue, conditionOf, LAST_APPLIED, ownerOf, type Resource } from "../../model/resource.ts";
import type { Registry } from "../registry.ts";
import { FileRanges } from "./file-ranges.ts";
import { inlinePasswords } from "./inline-passwords.ts";

const LAST_APPLIED_FIELD: FieldPath = ["metadata", "annotations", LAST_APPLIED];
/** Annotations in which other tools keep a copy of the whole object. */
const WHOLE_COPY = /(?:last-applied|\/original|\/applied)/;
/** gzip in base64, once or twice. No program quotes it, and a cluster can hold hundreds of megabytes of it. */
const COMPRESSED = /^(?:H4sI|SDRzSU)/;

/** Knows where the objects at hand keep their secrets. */
export class Secrets implements SecretInventory {
  private names: Set<string> | undefined;
  private documents: Map<string, SourceDocument[]> | undefined;
  private places: Map<string, Written[]> | undefined;
  private readonly files: WeakMap<SourceFile, FileRanges> = new WeakMap();
  private strays: Set<string> | undefined;

  constructor(
    private readonly objects: () => Iterable<Resource>,
    private readonly registry: Registry,
    /** The objects whose values have been given out already. */
    private readonly read: WeakSet<Resource>,
  ) {}

  /** The objects are taken at once, since they may have changed by the time that the values are read. */
  values(): Iterable<string> {
    return this.valuesIn([...this.objects()].filter((object) => !this.read.has(object)));
  }

  private *valuesIn(objects: readonly Resource[]): Generator<string> {
    for (const object of objects) {
      if (this.read.has(object) || isHealthyReplica(object)) continue;
      this.read.add(object);
      for (const { values } of this.declared(object)) yield* values;
      if (!isWorkload(object)) yield* inlinePasswords(object);
      if (!isKind(object, SECRET)) continue;
      const publicKeys = this.registry.publicKeysOf(object);
      yield* valuesOf(object.body, publicKeys);
      if (twinOf(object)) yield* valuesOf(object.served, publicKeys);
      yield* strayKeysOf(object);
      const applied = annotationValue(object, LAST_APPLIED);
      if (applied) yield* valuesOf(parseJson(applied), publicKeys);
    }
  }

  get strayKeys(): ReadonlySet<string> {
    this.strays ??= new Set([...this.objects()].flatMap(strayKeysOf));
    return this.strays;
  }

  rangesOf(file: SourceFile, within: Span): Span[] {
    return getOrAdd(this.files, file, () => this.readFile(file)).within(within);
  }

  isName(text: string): boolean {
    this.names ??= namesIn(this.objects());
    return this.names.has(text) && !this.strayKeys.has(text);
  }

  fieldsOf(resource: Resource): readonly FieldPath[] {
    const declared = this.declared(resource).map(({ field }) => field);
    if (!isKind(resource, SECRET)) return declared.length > 0 ? [...declared, LAST_APPLIED_FIELD] : [];
    const copies = Object.keys(objectAt(resource.body, "metadata", "annotations") ?? {}).filter((name) =>
      WHOLE_COPY.test(name),
    );
    const holders = Object.keys(resource.body).filter((name) => !ENVELOPE_FIELDS.includes(name));
    const fields = [...new Set(["data", "stringData", ...holders])].map((name) => [name]);
    return [
      ...fields,
      ["metadata", "data"],
      ["metadata", "stringData"],
      ...copies.map((name) => ["metadata", "annotations", name]),
      ...declared,
    ];
  }

  private readFile(file: SourceFile): FileRanges {
    const placesOf = (object: Resource): Written[] =>
      sourceOf(object.origin)?.secretPlaces(this.fieldsOf(object)) ?? [];
    this.places ??= groupBy([...this.objects()].flatMap(placesOf), ({ document }) => document.file.path);
    this.documents ??= groupBy(
      [...this.objects()].flatMap(({ origin }) => documentOf(origin) ?? []),
      (document) => document.file.path,
    );
    return new FileRanges(file, this.documents.get(file.path) ?? [], this.places.get(file.path) ?? [], (text) =>
      this.isName(text),
    );
  }

  private declared(object: Resource): readonly SecretField[] {
    return [...this.registry.systemsFor(object), sourceOf(object.origin)].flatMap((knower) => {
      try {
        return knower?.secrets?.(object) ?? [];
      } catch {
        return [{ field: ["spec"], values: [] }]; // when in doubt, hide it all
      }
    });
  }
}

/** Its template holds the same values, and a cluster has thousands of such pods. */
function isHealthyReplica(object: Resource): boolean {
  if (!isKind(object, POD) || ownerOf(object)?.kind !== REPLICA_SET.kind) return false;
  return conditionOf(object, "Ready")?.status === "True";
}

function* valuesOf(secret: Json | undefined, publicKeys: readonly string[]): Generator<string> {
  for (const field of ["data", "stringData"]) {
    for (const [key, value] of Object.entries(objectAt(secret, field) ?? {})) {
      if (publicKeys.includes(key)) continue;
      for (const { text } of stringLeaves(typeof value === "number" ? String(value) : value)) {
        if (!COMPRESSED.test(text)) yield (field === "data" ? decodeBase64(text) : undefined) ?? text;
      }
    }
  }
}

function namesIn(objects: Iterable<Resource>): Set<string> {
  const names = new Set<string>();
  for (const object of objects) {
    names.add(object.name).add(object.namespace ?? "");
    // Controllers build further names from the hash in a name.
    for (const hash of object.name.match(/[a-z0-9]{12,}/g) ?? []) names.add(hash);
    if (holdsKeys(object)) for (const key of keysIn(object.body)) names.add(key);
  }
  return names;
}

/** A value that wraps in an env file makes a key of each further line. Its value is empty, or the `=` left of padding. */
function strayKeysOf(object: Resource): string[] {
  if (!isKind(object, SECRET)) return [];
  const isStray = ([key, value]: [string, unknown]): boolean =>
    key.length >= 6 && (value === "PQ==" || (value === "" && !isPlain(key)));
  return Object.entries(objectAt(object.body, "data") ?? {})
    .filter(isStray)
    .map(([key]) => key);
}
