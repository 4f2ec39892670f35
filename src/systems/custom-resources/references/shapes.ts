// Finds what looks like a reference in an object of any kind. It looks nothing up.

import { getOrAdd } from "../../../model/collections.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { isObject, itemsAt, type Json, type JsonObject, stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../../model/kinds.ts";
import { groupOf, type Resource } from "../../../model/resource.ts";
import { type CandidateField, candidateFieldsIn, type FieldName, readFieldName } from "./candidate-fields.ts";

/**
 * How much the shape says.
 * `input`: the controller reads it, as with `passwordSecretRef`. `either`: it reads or writes it, as with `secretName`.
 * `output`: it writes it. `maybe`: the text may be no name at all, as with `clientSecret: abc`.
 */
export type Role = "input" | "either" | "output" | "maybe";

export interface ReferenceShape {
  readonly role: Role;
  /** The kinds that it may be, by name. */
  readonly kinds: readonly string[];
  /** Undefined where the reference does not say. */
  readonly group: string | undefined;
  readonly name: string;
  readonly nameAt: FieldPath;
  readonly namespace: string | undefined;
  /** Undefined where no field of its own holds the namespace. */
  readonly namespaceAt: FieldPath | undefined;
  /** The fields that each hold a key. */
  readonly keysAt: readonly FieldPath[];
  readonly optional: boolean;
}

/** No tag of a template, such as `{{ x }}` or `$(params.x)`, fits this. */
const NAME = /^(?:([a-z0-9][a-z0-9-]{0,62})\/)?([a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?)$/;
const WRITTEN = /^(?:write|output|target|destination|generated|export|publish)\b/;
/** A pod starts without these, where the node has the image or the registry is open. */
const PULL_SECRET = /\bpull secret/;
const BARE_MEMBERS = ["name", "key", "namespace", "optional"];

const shapesByBody: WeakMap<JsonObject, readonly ReferenceShape[]> = new WeakMap();

export function shapesIn({ body }: Resource): readonly ReferenceShape[] {
  return getOrAdd(shapesByBody, body, () => candidateFieldsIn(body, mayRefer).flatMap((site) => shapeAt(site) ?? []));
}

function mayRefer(value: CandidateField["value"], { kinds }: FieldName): boolean {
  return kinds.length > 0 || (typeof value !== "string" && ("kind" in value || "key" in value));
}

function shapeAt(site: CandidateField): ReferenceShape | undefined {
  const { value } = site;
  return isObject(value) ? shapeOfMap(value, site) : shapeOfText(site);
}

function isWritten({ path, field: { words } }: CandidateField): boolean {
  const outer = path.findLast((step, index) => typeof step === "string" && index < path.length - 1);
  return (
    WRITTEN.test(words) ||
    (/^(?:secret|config ?map)(?: name)?$/.test(words) && /^(?:output|target|destination)$/.test(String(outer)))
  );
}

/** `{name, key}` under a telling field, `{kind, name}`, or a bare `{name, key}`. */
function shapeOfMap(map: JsonObject, site: CandidateField): ReferenceShape | undefined {
  const { path } = site;
  const { words, holder, kinds } = site.field;
  const nameIn = holder && typeof map.secretName === "string" ? "secretName" : "name";
  const named = nameOf(map[nameIn], map.namespace);
  if (!named) return undefined;
  const base = {
    ...named,
    nameAt: [...path, nameIn],
    namespaceAt: "namespace" in map ? [...path, "namespace"] : undefined,
    optional: map.optional === true,
  };
  const kind = stringAt(map, "kind") || holder;
  if (kind === SECRET.kind || kind === CONFIG_MAP.kind) {
    const keysAt = keyFieldsOf(map, words).map((field) => [...path, ...field]);
    const isRead = keysAt.length > 0 || /\bref(?:erence)?s?$/.test(words) || path.includes("volumes");
    const isOutput = isWritten(site) || map.generate === true;
    const role = PULL_SECRET.test(words) ? "maybe" : isOutput ? "output" : isRead ? "input" : "either";
    return { ...base, role, kinds: [kind], group: "", keysAt };
  }
  if (kind) {
    const apiVersion = stringAt(map, "apiVersion");
    const group = stringAt(map, "apiGroup") ?? stringAt(map, "group") ?? (apiVersion && groupOf(apiVersion));
    return { ...base, role: /\brefs?$/.test(words) ? "input" : "maybe", kinds: [kind], group, keysAt: [] };
  }
  const isBare = typeof map.key === "string" && Object.keys(map).every((member) => BARE_MEMBERS.includes(member));
  if (isBare && !WRITTEN.test(words))
    return { ...base, role: "either", kinds: [SECRET.kind, CONFIG_MAP.kind], group: "", keysAt: [[...path, "key"]] };
  if (!/ refs?$/.test(words)) return undefined;
  const implied = /\bcredentials?\b/.test(words) ? [SECRET.kind] : [];
  return { ...base, role: "maybe", kinds: [...kinds, ...implied], group: undefined, keysAt: [] };
}

/** `key`, `passwordKey`, a volume's `items`, and the `password` of a `passwordSecret`. */
function keyFieldsOf(map: JsonObject, words: string): FieldPath[] {
  const members = Object.keys(map).filter(
    (member) =>
      typeof map[member] === "string" &&
      (/^key$|Key$/.test(member) || words === `${readFieldName(member).words} secret`),
  );
  const items = itemsAt(map, "items").flatMap(({ item, path }) =>
    typeof item.key === "string" ? [[...path, "key"]] : [],
  );
  return [...members.map((member) => [member]), ...items];
}

/** `secretName: db`, with its key or namespace in a field beside it, or `issuerRef: ca`. */
function shapeOfText(site: CandidateField): ReferenceShape | undefined {
  const { value, path, parent } = site;
  const { words, holder, kinds } = site.field;
  const field = path.at(-1);
  const outer = path.slice(0, -1);
  // The map around it has been taken for the reference.
  if (field === "secretName" && readFieldName(String(outer.findLast((step) => typeof step === "string"))).holder)
    return undefined;
  const stem = String(field).replace(/(?:Name|Ref)$/, "");
  const beside = (names: readonly string[]): string | undefined =>
    names.find((name) => typeof parent[name] === "string");
  // At the top of a spec, a plain `key` or `namespace` may be about anything.
  const isOwnMap = outer.length > 1 && field === `${stem}Name` && /^(?:secret|configMap)$/.test(stem);
  const namespaceIn = beside([`${stem}Namespace`, ...(isOwnMap ? ["namespace"] : [])]);
  const keyIn = holder && beside([`${stem}Key`, `${stem}KeyName`, ...(isOwnMap ? ["key"] : [])]);
  const named = nameOf(value, namespaceIn && parent[namespaceIn]);
  if (!named) return undefined;
  const isName = holder !== undefined && /\b(?:names?|refs?)$|^existing\b/.test(words) && !PULL_SECRET.test(words);
  const isRead = keyIn !== undefined || /\brefs?$|^existing\b/.test(words);
  return {
    ...named,
    role: !isName ? "maybe" : isWritten(site) ? "output" : isRead ? "input" : "either",
    kinds,
    group: holder ? "" : undefined,
    nameAt: path,
    namespaceAt: namespaceIn ? [...outer, namespaceIn] : undefined,
    keysAt: keyIn ? [[...outer, keyIn]] : [],
    optional: parent.optional === true,
  };
}

/** Undefined unless both are names that an object can have. */
export function nameOf(
  text: Json | undefined,
  namespace: Json | undefined,
): Pick<ReferenceShape, "name" | "namespace"> | undefined {
  if (typeof text !== "string") return undefined;
  const [, space, name] = NAME.exec(typeof namespace === "string" && namespace ? `${namespace}/${text}` : text) ?? [];
  return name ? { name, namespace: space } : undefined;
}
