import { distance } from "fastest-levenshtein";
import type { Usage } from "../../../languages/gotemplate/go/values.ts";
import { withDefaults } from "../../../languages/helm/defaults.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { nameOf, type PlacedChart } from "../../../languages/helm/subcharts.ts";
import {
  emptyMap,
  jsonOf,
  mergeLayers,
  nodeAt,
  type ValueMap,
  type ValueNode,
} from "../../../languages/helm/value-tree.ts";
import { type FieldPath, formatPath, samePath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { didYouMean, isSwap } from "../../../model/suggest.ts";
import type { Fault } from "../../world.ts";
import type { NamedValue } from "./field-origin.ts";
import { valueLink } from "./provenance.ts";
import { proposeEdit } from "./value-edit.ts";

/** A value that the user set and nothing reads, with the one that was likely meant. */
export interface UnreadValue extends NamedValue {
  readonly meant: FieldPath;
}

interface Search {
  readonly values: ValueMap;
  readonly defaults: ValueMap;
  /** The user's own, the winning one last. */
  readonly layers: Rendering["request"]["layers"];
  readonly usage: ReadonlyMap<ValueNode, Usage>;
  /** Whether a template or Chart.yaml spells these last keys of a path, if only in a branch that did not run. */
  isMentioned(keys: readonly string[]): boolean;
  /** The paths that templates asked for, or that Helm itself reads. */
  readonly asked: readonly (readonly string[])[];
}

export function unreadValues(rendering: Rendering): UnreadValue[] {
  const { values, placed, templateValues, request } = rendering;
  if (request.layers.length === 0) return [];
  const { usage } = templateValues;
  let text: string | undefined;
  const isMentioned = (keys: readonly string[]): boolean => {
    text ??= [...request.chart.files]
      .flatMap(([name, file]) =>
        /(?:^|\/)(?:templates\/|(?:Chart|requirements)\.yaml$)/.test(name) ? [file.text] : [],
      )
      .join("\n");
    const escaped = keys.map((key) => key.replace(/\W/g, "\\$&"));
    return new RegExp(`[."]${escaped.join(`(?:\\)*\\.|" +")`)}(?![\\w-])`).test(text);
  };
  const asked = [...askedBelow(values, [], usage), ...switchesOf(placed, [])];
  const defaults = withDefaults(placed, emptyMap(), "keep");
  const search = { values, defaults, layers: request.layers, usage, isMentioned, asked };
  const off = switchedOff(placed, []);
  return unreadBelow(values, [], search).filter(
    ({ name }) => !off.some((prefix) => samePath(name.slice(0, prefix.length), prefix)),
  );
}

function askedBelow(map: ValueMap, path: readonly string[], usage: Search["usage"]): string[][] {
  const own = [...(usage.get(map)?.asked ?? [])].map((key) => [...path, key]);
  const inner = [...map.entries].flatMap(([key, node]) =>
    node.type === "map" ? askedBelow(node, [...path, key], usage) : [],
  );
  return [...own, ...inner];
}

/** The conditions of subcharts, and the keys that hold their values. */
function switchesOf({ chart, children }: PlacedChart, prefix: readonly string[]): string[][] {
  const own = chart.dependencies.flatMap((dependency) => [
    nameOf(dependency),
    ...dependency.condition.split(",").filter(Boolean),
  ]);
  return [
    ...own.map((path) => [...prefix, ...path.trim().split(".")]),
    ...children.flatMap((child) => [[...prefix, child.name], ...switchesOf(child, [...prefix, child.name])]),
  ];
}

function switchedOff({ off, children }: PlacedChart, prefix: readonly string[]): string[][] {
  return [
    ...[...off.keys()].map((dependency) => [...prefix, nameOf(dependency)]),
    ...children.flatMap((child) => switchedOff(child, [...prefix, child.name])),
  ];
}

function unreadBelow(map: ValueMap, path: readonly string[], search: Search): UnreadValue[] {
  // Globals are copied to each subchart, and any of them may read one.
  if (search.usage.get(map)?.whole || map.open !== undefined || path.slice(1).includes("global")) return [];
  return [...map.entries].flatMap(([key, node]): UnreadValue[] => {
    const name = [...path, key];
    const isAsked = search.asked.some(
      (other) => samePath(other.slice(-name.length), name) && (other.length === name.length || name[0] === "global"),
    );
    const isDeclared = nodeAt(search.defaults, name) !== undefined;
    const isStray = !isAsked && !isDeclared && !node.layer.isDefault && node.path.length > 0;
    const meant = isStray ? meantBy(name, search) : undefined;
    if (meant) return [{ node, name, meant }];
    return node.type === "map" ? unreadBelow(node, name, search) : [];
  });
}

function meantBy(name: readonly string[], search: Search): FieldPath | undefined {
  const { values, defaults, layers, asked, isMentioned } = search;
  const [parent, key = ""] = [name.slice(0, -1), name.at(-1)];
  if (isMentioned(["Values", ...name].slice(-2)) || key === "global" || key === "tags") return undefined;
  const rankAt = (path: FieldPath): number => {
    const node = nodeAt(values, path);
    return node ? layers.indexOf(node.layer) : -1;
  };
  // What an earlier file set is what the user means to override.
  const isFree = (path: FieldPath): boolean =>
    (nodeAt(values, path)?.layer.isDefault ?? true) || (rankAt(path) >= 0 && rankAt(path) < rankAt(name));
  const fits = (path: FieldPath): boolean => {
    const [theirs, ours] = [nodeAt(defaults, path), nodeAt(values, name)];
    return isFree(path) && (!theirs || theirs.type === ours?.type || (theirs.type === "leaf" && theirs.value === null));
  };
  const siblings = asked
    .filter((path) => samePath(path.slice(0, -1), parent) && fits(path))
    .map((path) => path.at(-1) ?? "");
  const slips = siblings.filter((other) => isSlipOf(key, other));
  const near = didYouMean(key, slips);
  // Inside a `with`, a template reads `.key` alone. One that this render never entered may still read this one.
  const wasEntered = parent.length === 0 || asked.some((path) => samePath(path.slice(0, -1), parent));
  if (near !== undefined && (wasEntered || !isMentioned([key]))) return [...parent, near];
  if (key.includes(".") && asked.some((path) => path.join(".") === name.join(".")))
    return [...parent, ...key.split(".")];
  const elsewhere = asked.filter((path) => isOneLevelApart(path, name) && fits(path) && nodeAt(defaults, path));
  const [only] = elsewhere;
  return only && elsewhere.every((path) => samePath(path, only)) && key !== "enabled" && key !== "name"
    ? only
    : undefined;
}

/** Letter case, punctuation or a letter or two. `minReplicas` is no slip of `maxReplicas`, nor `port2` of `port`. */
function isSlipOf(key: string, other: string): boolean {
  const [a = "", b = ""] = [key, other].map((name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ""));
  if (a.replace(/\D/g, "") !== b.replace(/\D/g, "")) return false;
  return distance(a, b) <= 1 || (distance(a, b) === 2 && a.slice(0, 2) === b.slice(0, 2)) || isSwap(a, b);
}

/** One path is the other with one more key somewhere before its last. */
function isOneLevelApart(a: readonly string[], b: readonly string[]): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (long.length !== short.length + 1 || long.at(-1) !== short.at(-1)) return false;
  return short.some((_, index) => samePath(long.toSpliced(index, 1), short));
}

export function renameProposal({ node, name, meant }: UnreadValue): Proposal {
  const verb = samePath(name.slice(0, -1), meant.slice(0, -1)) ? "Rename" : "Move";
  const title = `${verb} ${formatPath(name)} to ${formatPath(meant)}`;
  const { layer, path } = node;
  if (nodeAt(mergeLayers([layer]), meant.slice(0, -1)))
    return proposeEdit(title, layer.edit?.({ op: "move", path, to: meant }), true);
  // A move makes no maps on its way.
  const [added, removed] = [
    layer.edit?.({ op: "set", path: meant, value: jsonOf(node) }),
    layer.edit?.({ op: "remove", path }),
  ];
  if (added && removed && "resource" in added && "resource" in removed)
    return { title, edits: [added, removed], uncovers: true };
  const isInFile = added && removed && "changes" in added && "changes" in removed;
  return proposeEdit(title, isInFile ? { ...added, changes: [...added.changes, ...removed.changes] } : undefined, true);
}

export function unreadValueFault(unread: UnreadValue): Fault {
  const { node, name, meant } = unread;
  const written = node.layer.locate?.(node.path);
  return {
    code: "field-invalid",
    severity: "warning",
    written,
    subject: `unread ${formatPath(name)}`,
    title: `nothing reads ${formatPath(name)}`,
    message: `Nothing reads the value \`${formatPath(name)}\`${written ? "" : ` from ${node.layer.label}`}, so it has no effect. The chart reads \`${formatPath(meant)}\``,
    chain: [valueLink(unread, { status: "broken" })],
    fixes: [renameProposal(unread)],
  };
}
