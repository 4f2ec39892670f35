import { type Data, type DataMap, Hidden, isDataList, Shaped, Unknown } from "../../../model/data.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { TemplateFunction } from "../functions/define.ts";
import { checkSize, spend } from "../limits.ts";
import { nextSerial, runningCall } from "./footprint.ts";
import type { Traced } from "./traced.ts";

/**
 * A value that can be looked at. `undefined` is Go's "no value", `null` a nil interface, a `number` a float64 and
 * a `bigint` an int64.
 */
export type Plain = undefined | null | boolean | number | bigint | string | Int | Complex | GoList | GoMap | GoStruct;

/** What variables, lists and maps hold. To look at one, `reveal` it (marks.ts). */
export type GoValue = Plain | Secret | Unknown | Traced;

/** Unlike Hidden input, this covers keys and lengths too: it may have been computed from a secret's text. */
export class Secret {
  constructor(readonly value: Plain) {}
}

/** What is known of a value whose content is not. */
export interface Facts {
  /** Where it is in the input, so that lookups into it still count as reads. */
  readonly path?: FieldPath | undefined;
  readonly isString?: boolean;
  readonly length?: number;
}

export class PartlyKnown extends Unknown {
  constructor(
    { reason, secret }: Unknown,
    readonly facts: Facts,
  ) {
    super(reason, secret);
  }
}

export function factsOf(value: GoValue): Facts {
  return value instanceof PartlyKnown ? value.facts : {};
}

/** Any integer type but int64. */
export class Int {
  constructor(
    readonly value: bigint,
    readonly type: string = "int",
  ) {}
}

export function int(value: number): Int {
  return new Int(BigInt(value));
}

export class Complex {
  constructor(
    readonly real: number,
    readonly imaginary: number,
  ) {}
}

export const ANY = "interface {}";
export const ANY_LIST = "[]interface {}";
export const ANY_MAP = "map[string]interface {}";

export type Methods = Readonly<Record<string, TemplateFunction>>;

/** A type that is declared as a map or a slice, as in `type Values map[string]any`. */
export interface NamedType {
  readonly name: string;
  readonly methods: Methods;
}

/** How a run used a map. */
export interface Usage {
  /** The keys that were looked up, found or not. */
  readonly asked: Set<string>;
  /** All of it was printed, copied or ranged over. */
  whole: boolean;
}

export class GoList {
  named: NamedType | undefined;
  path: FieldPath | undefined;
  readonly nil: boolean;
  private content: readonly GoValue[] | (() => readonly GoValue[]);

  /** Null makes a nil slice; a function is called on first use. */
  constructor(
    content: readonly GoValue[] | (() => readonly GoValue[]) | null,
    readonly type: string = ANY_LIST,
  ) {
    this.nil = content === null;
    this.content = content ?? [];
    if (Array.isArray(content)) {
      checkSize(content.length);
      spend(content.length / 32);
    }
  }

  get items(): readonly GoValue[] {
    if (typeof this.content === "function") this.content = this.content();
    return this.content;
  }

  get elementType(): string {
    return this.type.slice(2);
  }
}

/** Input is converted key by key, as it is read. A template that changes the map changes only this copy. */
export class GoMap {
  /** Maps are numbered as they are made. Input has 0, since it is there before it is converted. */
  serial: number = nextSerial();
  path: FieldPath | undefined;
  label: string | undefined;
  named: NamedType | undefined;
  /** Kept only where someone sets it. */
  usage: Usage | undefined;
  nil = false;
  /** What any key that is not listed holds. */
  open: Unknown | undefined;
  /** It was changed in a way that depends on a secret. */
  tainted = false;
  /** It may have been changed in a way that is not known. */
  lost: Unknown | undefined;
  private source: { readonly entries: DataMap; readonly hidden: boolean } | undefined;
  private readonly converted: Map<string, GoValue>;
  /** In a box, so that `as` shares it. */
  private readonly cache: { keys: readonly string[] | undefined } = { keys: undefined };
  private written: Set<string> | undefined;

  constructor(
    entries: Iterable<readonly [string, GoValue]> = [],
    readonly type: string = ANY_MAP,
  ) {
    this.converted = new Map(entries);
    spend(this.converted.size / 8);
  }

  static over(entries: DataMap, hidden: boolean, path: FieldPath | undefined, type?: string): GoMap {
    const map = new GoMap([], type);
    map.serial = 0;
    map.source = { entries, hidden };
    map.path = path;
    return map;
  }

  get elementType(): string {
    return this.type.slice(this.type.indexOf("]") + 1);
  }

  /** Undefined when the key is not listed. */
  listed(key: string): GoValue {
    const value = this.convert(key);
    runningCall()?.read({ map: this, key, value });
    return value;
  }

  private convert(key: string): GoValue {
    const { source, converted } = this;
    if (!source || converted.has(key) || !Object.hasOwn(source.entries, key)) return converted.get(key);
    const data = source.entries[key];
    if (data === undefined) return undefined;
    converted.set(key, fromData(data, this.path && [...this.path, key], source.hidden));
    return converted.get(key);
  }

  /** In no fixed order, and without regard to `open`. */
  listedKeys(): readonly string[] {
    const entries = this.source?.entries;
    this.cache.keys ??= entries
      ? Object.keys(entries).filter((key) => entries[key] !== undefined)
      : [...this.converted.keys()];
    runningCall()?.read({ map: this, key: undefined, value: this.cache.keys });
    return this.cache.keys;
  }

  /** The keys, for a function that passes all of the map on. */
  allKeys(): readonly string[] {
    if (this.usage) this.usage.whole = true;
    return this.listedKeys();
  }

  /** The same map as another type sees it. A change to either shows in both. */
  as(named: NamedType | undefined): GoMap {
    return named === this.named ? this : Object.assign(Object.create(this) as GoMap, { named });
  }

  /** Undefined removes the key. */
  write(key: string, value: GoValue): void {
    if (this.source) for (const listed of this.listedKeys()) this.listed(listed);
    runningCall()?.changed(this.serial);
    this.source = undefined;
    this.cache.keys = undefined;
    spend(this.converted.size / 128);
    if (this.path) this.written = (this.written ?? new Set<string>()).add(key);
    if (value === undefined) this.converted.delete(key);
    else this.converted.set(key, value);
  }

  wasWritten(key: string): boolean {
    return this.written?.has(key) ?? false;
  }
}

/** What a struct can do beyond holding fields. */
export interface Behaviour {
  /** The result of its `String` method. */
  readonly text?: string;
  /** What encoding/json writes in its place. */
  readonly json?: GoValue;
  readonly methods?: Methods;
}

/** A struct, or a pointer to one when the type starts with `*`. */
export class GoStruct {
  constructor(
    readonly type: string,
    readonly fields: GoMap,
    readonly behaviour: Behaviour = {},
  ) {}

  get isPointer(): boolean {
    return this.type.startsWith("*");
  }
}

export function fromData(data: Data, path?: FieldPath, hidden = false): GoValue {
  if (typeof data !== "object") return hidden ? new Secret(data) : data;
  if (data === null) return null;
  if (data instanceof Hidden) return fromData(data.value, path, true);
  if (data instanceof Unknown) {
    const marked = hidden ? new Unknown(data.reason, true) : data;
    return path ? new PartlyKnown(marked, { path }) : marked;
  }
  if (isDataList(data)) {
    const list = new GoList(() => data.map((item, index) => fromData(item ?? null, path && [...path, index], hidden)));
    list.path = path;
    return list;
  }
  if (!(data instanceof Shaped)) return GoMap.over(data, hidden, path);
  const { goType = ANY_MAP, open, openIsSecret, nil = false, label } = data.shape;
  const isMap = goType.startsWith("map[");
  const map = GoMap.over(data.entries, hidden, path, isMap ? goType : undefined);
  map.nil = nil;
  map.label = label;
  if (open !== undefined) map.open = new Unknown(open, hidden || openIsSecret);
  return isMap ? map : new GoStruct(goType, map);
}

export function stringList(items: readonly GoValue[] | null): GoList {
  return new GoList(items, "[]string");
}

export function isNil(value: Plain): value is null | undefined {
  return value === null || value === undefined;
}

export function integerOf(value: Plain): bigint | undefined {
  return value instanceof Int ? value.value : typeof value === "bigint" ? value : undefined;
}

/** Go's `%T`. */
export function typeOf(value: Plain): string {
  if (isNil(value)) return "<nil>";
  if ((value instanceof GoMap || value instanceof GoList) && value.named) return value.named.name;
  if (typeof value === "object") return value instanceof Complex ? "complex128" : value.type;
  if (typeof value === "string") return "string";
  return typeof value === "number" ? "float64" : typeof value === "bigint" ? "int64" : "bool";
}

/** Go's `reflect.Kind`. */
export function kindOf(value: Plain): string {
  if (isNil(value)) return "invalid";
  if (value instanceof GoList) return "slice";
  if (value instanceof GoMap) return "map";
  if (value instanceof GoStruct) return value.isPointer ? "ptr" : "struct";
  return typeOf(value);
}

export function zeroOf(type: string): Plain {
  if (type === "string") return "";
  if (type.startsWith("[]")) return new GoList(null, type);
  if (!type.startsWith("map[")) return null;
  const map = new GoMap([], type);
  map.nil = true;
  return map;
}
