import { isCredentialName, isLiteral, isReferenceName, looksLikeCredential } from "../../model/credentials.ts";
import { Unknown } from "../../model/data.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { type Piece, type Source, sourcesOf, Traced } from "../gotemplate/go/traced.ts";
import { GoList, GoMap, type GoValue, type Usage } from "../gotemplate/go/values.ts";
import type { ValueLeaf, ValueMap, ValueNode, ValueOrigin } from "./value-tree.ts";

/** From this size on, Go prints a float with an exponent. */
export const LARGE_NUMBER = 1_000_000;

/** A string for `tpl` that only says where the credential is. */
const REFERS_ELSEWHERE = /\{\{[^{}]*(?:\.[A-Z]|include )[^{}]*\}\}/;

/** One value, as the output that is computed from it remembers it. */
export class ValueSource implements Source {
  constructor(
    readonly leaf: ValueLeaf,
    /** Its path in the values of the top chart, which is what a user would set. */
    readonly name: FieldPath,
    readonly secret: boolean,
  ) {}
}

export function valuesIn(pieces: readonly Piece[]): ValueSource[] {
  return sourcesOf(pieces).filter((source) => source instanceof ValueSource);
}

/** The same for one value in every render of a release. */
export function identityOf({ layer, path }: ValueOrigin): string {
  return `${layer.label}\n${formatPath(path)}`;
}

export interface Tracing {
  /** Every value is traced. Otherwise only those that some check follows. */
  readonly origins?: boolean | undefined;
  /** Identities of values that are secret for where they end up. */
  readonly secret?: ReadonlySet<string> | undefined;
}

export interface TemplateValues {
  readonly root: GoMap;
  readonly usage: ReadonlyMap<ValueNode, Usage>;
  readonly secrets: readonly ValueSource[];
}

/** `.Values`, as templates see it. */
export function templateValues(values: ValueMap, { origins, secret }: Tracing): TemplateValues {
  const usage = new Map<ValueNode, Usage>();
  const secrets: ValueSource[] = [];

  const fromLeaf = (leaf: ValueLeaf, name: FieldPath, label: Label): GoValue => {
    const { value, hidden, layer } = leaf;
    if (value === null || value instanceof Unknown) return value;
    const isSecret = hidden || isCredential(label, leaf) || (secret?.has(identityOf(leaf)) ?? false);
    const isFollowed =
      value === false ? !layer.isDefault : typeof value === "number" && Math.abs(value) >= LARGE_NUMBER;
    if (!origins && !isSecret && !isFollowed) return value;
    const source = new ValueSource(leaf, name, isSecret);
    if (isSecret) secrets.push(source);
    return Traced.of(value, [source]);
  };
  const fromMap = (node: ValueMap, name: FieldPath, label: Label): GoMap => {
    const entries = [...node.entries].map(
      ([key, item]) => [key, convert(item, [...name, key], labelBelow(label, node, key))] as const,
    );
    const map = new GoMap(entries);
    map.path = ["Values", ...name];
    map.open = node.open === undefined ? undefined : new Unknown(node.open);
    map.usage = { asked: new Set(), whole: false };
    usage.set(node, map.usage);
    return map;
  };
  const convert = (node: ValueNode, name: FieldPath, label: Label): GoValue => {
    if (node.type === "leaf") return fromLeaf(node, name, label);
    if (node.type === "map") return fromMap(node, name, label);
    const list = new GoList(node.items.map((item, at) => convert(item, [...name, at], label)));
    list.path = ["Values", ...name];
    return list;
  };
  return { root: fromMap(values, [], { name: "", isBelowCredential: false }), usage, secrets };
}

/** The name that a value stands under. In `{name: DB_PASSWORD, value: x}` that is `DB_PASSWORD`. */
interface Label {
  readonly name: string;
  readonly isBelowCredential: boolean;
}

function labelBelow({ name, isBelowCredential }: Label, map: ValueMap, key: string): Label {
  const sibling = key === "value" ? map.entries.get("name") : undefined;
  const given = sibling?.type === "leaf" && typeof sibling.value === "string" ? sibling.value : "";
  return {
    name: isCredentialName(given) ? given : key,
    isBelowCredential: isCredentialName(name) || (isBelowCredential && !isReferenceName(name)),
  };
}

/** A chart's defaults hold many plain settings below a key such as `secrets`, so only the user's count there. */
function isCredential({ name, isBelowCredential }: Label, { value, layer }: ValueLeaf): boolean {
  if (value === "" || typeof value === "boolean") return false;
  const text = String(value);
  if (isCredentialName(name))
    return !REFERS_ELSEWHERE.test(text) && looksLikeCredential(name, text.replaceAll("{{", "x"));
  return isBelowCredential && !layer.isDefault && !isReferenceName(name) && isLiteral(text);
}
