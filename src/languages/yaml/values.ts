import { isDeepStrictEqual } from "node:util";
import type { FieldPath } from "../../model/field-path.ts";
import { isList, isObject, type Json, type JsonObject } from "../../model/json.ts";
import { tooDeep, YAML_LIMITS, YamlFault } from "./fault.ts";
import type { AliasNode, MapNode, Pair, YamlNode } from "./nodes.ts";
import { keyText, resolveScalar } from "./resolve.ts";

/** Something that go-yaml reads without complaint, and not as its author meant it. */
export interface Surprise {
  /**
   * `duplicate-key`: an earlier value is lost. `merge-wins`: a later `<<` replaces the key's own value.
   * `key-changed`: the key is read as a boolean or a number. `rest-ignored`: reading stops before the text ends.
   * `word-as-boolean`: a value such as `yes` or `off`, which YAML 1.2 reads as a string.
   */
  readonly type: "duplicate-key" | "merge-wins" | "key-changed" | "rest-ignored" | "word-as-boolean";
  readonly path: FieldPath;
  readonly at: number;
}

/** An anchor's value, with how much an alias to it adds. */
interface Anchored {
  readonly value: Json;
  readonly values: number;
  readonly characters: number;
  readonly depth: number;
}

const FREE_ALIASED_VALUES = 1000;
const MOST_SURPRISES = 1000;

export function isMerge({ key }: Pair): boolean {
  return key.type === "scalar" && key.value === "<<" && (key.tag ? key.tag === "!!merge" : key.style === "plain");
}

export function keyOfPair({ key }: Pair): string {
  const node = key.type === "alias" ? key.target : key;
  if (node.type !== "scalar") throw new YamlFault("value", "invalid map key", key.start);
  return keyText(node);
}

/** Turns one document's nodes into JSON. Aliases share their value, and are counted as if they copied it. */
export class ValueReader {
  readonly surprises: Surprise[] = [];
  private readonly anchored: Map<YamlNode, Anchored | "open"> = new Map();
  private readonly path: (string | number)[] = [];
  private values = 0;
  private aliasedValues = 0;
  private characters = 0;
  private deepest = 0;

  read(node: YamlNode): Json {
    if (node.type === "alias") return this.alias(node);
    if (!node.anchored) return this.content(node);
    const { values, characters, deepest } = this;
    this.anchored.set(node, "open");
    this.deepest = this.path.length;
    const value = this.content(node);
    this.anchored.set(node, {
      value,
      values: this.values - values,
      characters: this.characters - characters,
      depth: this.deepest - this.path.length,
    });
    this.deepest = Math.max(this.deepest, deepest);
    return value;
  }

  private content(node: AliasNode["target"]): Json {
    this.values++;
    if (this.path.length > this.deepest) this.deepest = this.path.length;
    if (node.type === "map") return this.map(node);
    if (node.type === "list") return node.items.map((item, index) => this.child(index, item));
    this.characters += node.value.length;
    const value = resolveScalar(node);
    if (typeof value === "number" && !Number.isFinite(value))
      throw new YamlFault("value", "unsupported value: JSON has no infinity and no NaN", node.start);
    if (typeof value === "boolean" && node.value.length <= 3) this.surprise("word-as-boolean", [], node.start);
    return value;
  }

  private child(step: string | number, node: YamlNode): Json {
    this.path.push(step);
    const value = this.read(node);
    this.path.pop();
    return value;
  }

  private map(node: MapNode): JsonObject {
    const map: Record<string, Json> = {};
    let merged: Set<string> | undefined;
    for (const pair of node.pairs) {
      if (isMerge(pair)) {
        merged ??= new Set();
        this.merge(map, pair, merged);
        continue;
      }
      const key = keyOfPair(pair);
      const value = this.child(key, pair.value);
      if (pair.key.type === "scalar" && key !== pair.key.value) this.surprise("key-changed", [key], pair.start);
      if (!merged?.delete(key)) this.noteLoss("duplicate-key", map, key, value, pair);
      setKey(map, key, value);
    }
    return map;
  }

  private merge(map: Record<string, Json>, pair: Pair, merged: Set<string>): void {
    const value = this.read(pair.value);
    for (const source of pair.value.type === "list" && isList(value) ? value.toReversed() : [value]) {
      if (!isObject(source))
        throw new YamlFault("value", "map merge requires map or sequence of maps as the value", pair.value.start);
      for (const [key, item = null] of Object.entries(source)) {
        if (!merged.has(key)) this.noteLoss("merge-wins", map, key, item, pair);
        merged.add(key);
        setKey(map, key, item);
      }
    }
  }

  private noteLoss(type: Surprise["type"], map: JsonObject, key: string, value: Json, pair: Pair): void {
    if (Object.hasOwn(map, key) && map[key] !== null && !isDeepStrictEqual(map[key], value))
      this.surprise(type, [key], pair.start);
  }

  private surprise(type: Surprise["type"], below: FieldPath, at: number): void {
    if (this.surprises.length < MOST_SURPRISES) this.surprises.push({ type, path: [...this.path, ...below], at });
  }

  private alias({ target, start }: AliasNode): Json {
    // An anchor on a key has not been read as a value.
    if (!this.anchored.has(target)) this.read(target);
    const known = this.anchored.get(target);
    if (typeof known !== "object") throw new YamlFault("value", "anchor value contains itself", start);
    this.values += known.values;
    this.aliasedValues += known.values;
    this.characters += known.characters;
    this.deepest = Math.max(this.deepest, this.path.length + known.depth);
    if (this.deepest > YAML_LIMITS.depth) throw tooDeep(start);
    const allowed = FREE_ALIASED_VALUES + (this.values - this.aliasedValues) * YAML_LIMITS.aliasRatio;
    if (this.aliasedValues > Math.min(allowed, YAML_LIMITS.aliasedValues) || this.characters > YAML_LIMITS.size)
      throw new YamlFault("limit", "document contains excessive aliasing", start);
    return known.value;
  }
}

function setKey(map: Record<string, Json>, key: string, value: Json): void {
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}
