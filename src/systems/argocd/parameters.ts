import { type Data, type DataMap, entriesOf, Hidden, isDataList, Shaped, Unknown } from "../../model/data.ts";
import { UNKNOWN_TEXT } from "../../model/value.ts";

/** What one Application is rendered from: nested under `goTemplate`, else flat. */
export interface ParameterSet {
  /** Marked text. */
  readonly label: string;
  readonly values: DataMap;
  /** Why any further key may exist. */
  readonly open?: string | undefined;
  /** Flat keys that may exist, by how they start. */
  readonly openPrefixes?: readonly string[] | undefined;
  /** It stands for sets that cannot be seen, or it may be filtered out. */
  readonly invented?: boolean | undefined;
  /** The set that a newer controller would render a generator's `values` with. */
  readonly tooEarlyFor?: ParameterSet | undefined;
}

const STRING_MAP = "map[string]string";
const PLAUSIBLE_KEY = /^\w[^\s|{}$"]*$/;

export function anySet(reason: string): ParameterSet {
  return { label: "any parameters", values: {}, open: reason, invented: true };
}

export function stringMap(entries: DataMap, open?: string): Shaped {
  return new Shaped(entries, open === undefined ? { goType: STRING_MAP } : { goType: STRING_MAP, open });
}

export function isStringMap(data: Data | undefined): boolean {
  return data instanceof Shaped && data.shape.goType === STRING_MAP;
}

export function rootData({ values, open }: ParameterSet): Data {
  return open === undefined ? values : new Shaped(values, { open });
}

export function hasParameter(set: ParameterSet, name: string): boolean {
  return Object.hasOwn(set.values, name);
}

/** A top-level lookup. */
export function parameter(set: ParameterSet, name: string): Data | undefined {
  if (hasParameter(set, name)) return set.values[name];
  if (!PLAUSIBLE_KEY.test(name)) return undefined;
  if (set.open !== undefined) return new Unknown(set.open);
  return set.openPrefixes?.some((prefix) => name.startsWith(prefix))
    ? new Unknown("the cluster is not known")
    : undefined;
}

export function unknowns(names: readonly string[], reason: string): DataMap {
  return Object.fromEntries(names.map((name) => [name, new Unknown(reason)]));
}

export function mapEntries(entries: DataMap, change: (value: Data, key: string) => Data): DataMap {
  return Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, change(value ?? null, key)]));
}

/** The leaves under dotted keys. A map for which `isLeaf` holds is not entered. */
export function flatten(entries: DataMap, isLeaf: (data: Data) => boolean = () => false): DataMap {
  const leaves: [string, Data][] = [];
  const visit = (data: Data, key: string): void => {
    const children = isDataList(data) ? data : isLeaf(data) ? undefined : entriesOf(data);
    if (!children) leaves.push([key, data]);
    else for (const [name, child] of Object.entries(children)) visit(child ?? null, `${key}.${name}`);
  };
  for (const [key, data] of Object.entries(entries)) visit(data ?? null, key);
  return Object.fromEntries(leaves);
}

/** A scalar as Go's `%v` prints it. */
export function printed(data: Data): string {
  if (data === null) return "<nil>";
  if (data instanceof Unknown || data instanceof Hidden) return UNKNOWN_TEXT;
  if (typeof data === "object") return "map[]";
  const exponential = typeof data === "number" && data !== 0 && (Math.abs(data) >= 1e6 || Math.abs(data) < 1e-4);
  return exponential ? data.toExponential().replace(/e([-+])(\d)$/, "e$10$2") : String(data);
}

/** Both sets in one. Maps merge by key, and `winner` keeps its other values. */
export function combined(loser: ParameterSet, winner: ParameterSet, label: string): ParameterSet {
  return {
    label,
    values: mergeEntries(opened(loser.values, winner.open), opened(winner.values, loser.open)),
    open: winner.open ?? loser.open,
    openPrefixes: [...(loser.openPrefixes ?? []), ...(winner.openPrefixes ?? [])],
    invented: loser.invented || winner.invented,
  };
}

/** A set that may hold any key may also add to the other set's maps. */
function opened(entries: DataMap, open: string | undefined): DataMap {
  if (open === undefined) return entries;
  return mapEntries(entries, (data) => {
    const inner = data instanceof Hidden ? undefined : entriesOf(data);
    return inner ? new Shaped(opened(inner, open), { ...(data instanceof Shaped && data.shape), open }) : data;
  });
}

function mergeEntries(loser: DataMap, winner: DataMap): DataMap {
  const merge = (won: Data, key: string): Data => {
    const lost = Object.hasOwn(loser, key) ? loser[key] : undefined;
    const [under, over] = [entriesOf(lost), entriesOf(won)];
    if (!under || !over) return won;
    const entries = mergeEntries(under, over);
    const shapes = [won, lost].flatMap((side) => (side instanceof Shaped ? [side.shape] : []));
    return shapes.length > 0 ? new Shaped(entries, Object.assign({}, ...shapes)) : entries;
  };
  return { ...loser, ...mapEntries(winner, merge) };
}

/** Lower case, with `-` for whatever a DNS name may not hold. */
export function normalize(name: string): string {
  const plain = name.toLowerCase().replace(/[^-a-z0-9.]/gu, "-");
  return plain.slice(0, 253).replace(/^[-.]+|[-.]+$/g, "");
}
