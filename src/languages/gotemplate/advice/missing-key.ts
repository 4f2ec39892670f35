import { formatPath } from "../../../model/field-path.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { Repair } from "../../../model/trace.ts";
import { listed } from "../../../model/wording.ts";
import { bare } from "../go/marks.ts";
import { quoteGo } from "../go/quote.ts";
import { GoMap, GoStruct } from "../go/values.ts";
import type { Miss } from "../run/fault.ts";
import type { State } from "../run/state.ts";
import type { Blank } from "../run/walk.ts";
import { descendants, type Lookup, type Node } from "../syntax/nodes.ts";
import { type Advice, advise, passThrough, repair } from "./advice.ts";
import { asOperand, lookupText } from "./rewrite.ts";

const HELM_OBJECTS = ["Values", "Release", "Chart", "Capabilities", "Files", "Template"];
const GUARDS = ["default", "coalesce", "empty", "or", "and", "not"];

/** The text of a lookup before one of its links. It is empty for dot. */
export function textBefore({ template }: State, lookup: Lookup, link: number): string {
  return template.source.slice(lookup.start, lookup.fields[link]?.start);
}

export function adviseOnBlank(state: State, { miss }: Blank): Advice {
  return miss ? adviseOnMiss(state, miss) : advise("The value is null.");
}

/** For a key that a map lacks, or a field that a struct lacks. */
export function adviseOnMiss(state: State, miss: Miss, noun = "key"): Advice {
  const { map, key, secret, lookup, link = 0 } = miss;
  const keys = map.listedKeys().toSorted();
  const written = lookup && textBefore(state, lookup, link);
  const path = secret ? undefined : map.path;
  const byPath = path && (path.length > 0 ? foreign(`.${formatPath(path)}`) : "The input");
  const place = written ? state.quote(written) : (byPath ?? "The map");
  const subject = map.label ? `${place} (${map.label})` : place;
  const contents = keys.length === 0 ? "It is empty." : `It has ${(secret ? conceal : foreign)(listed(keys))}.`;
  const parts = [`${subject} has no ${noun} ${state.quote(quoteGo(key))}.`];
  const repairs: (Repair | undefined)[] = [];
  const spelling = secret ? undefined : otherSpelling(state, miss, keys);
  const guard = lookup && noun === "key" && state.options.missingKey === "error" ? guardOf(state, lookup) : undefined;
  if (lookup && guard) {
    parts.push(`Under missingkey=error the lookup fails before ${guard} sees it; index does not.`);
    repairs.push(
      repair("Read the key with index, which allows it to be absent", lookup, forgivingLookup(state, lookup, link)),
    );
  }
  parts.push(spelling?.hint ?? contents);
  // With a guard, the writer expected the key to be absent at times, so a similar one is less likely meant.
  repairs.splice(spelling?.certain ? 0 : repairs.length, 0, spelling?.repair);
  if (lookup && link === 0 && path?.length === 0 && /^[A-Z]/.test(key) && !spelling) {
    const helm = HELM_OBJECTS.includes(key);
    if (helm) parts.push(`.${key} belongs to Helm: if the action is meant for Helm, escape it.`);
    if (helm || noun === "key") repairs.push(passThrough(state.template, lookup));
  }
  return { ...advise(parts.join(" "), ...repairs), ...(path && { missing: { path, name: key, available: keys } }) };
}

interface Spelling {
  readonly hint: string;
  readonly repair: Repair | undefined;
  readonly certain?: boolean;
}

function otherSpelling(
  state: State,
  { map, key, lookup, link = 0, span }: Miss,
  keys: readonly string[],
): Spelling | undefined {
  const { template } = state;
  const names = lookup?.fields.slice(link).map(({ name }) => name) ?? [];
  const rewrite = (
    title: string,
    path: readonly string[],
    base = lookup && textBefore(state, lookup, link),
  ): Repair | undefined => lookup && repair(title, lookup, lookupText(template, lookup, base ?? "", path));
  for (let taken = 2; taken <= Math.min(names.length, 10); taken++) {
    const dotted = names.slice(0, taken).join(".");
    if (!keys.includes(dotted)) continue;
    const hint = `The key ${foreign(quoteGo(dotted))} has dots in it, so it has to be read with index.`;
    return { hint, repair: rewrite("Read it with index", [dotted, ...names.slice(taken)]), certain: true };
  }
  const root = bare(state.variables[0]?.slot.value);
  const rootMap = root instanceof GoStruct ? root.fields : root;
  const isInRoot = rootMap instanceof GoMap && rootMap !== map && rootMap.listed(key) !== undefined;
  if (lookup && !lookup.base && link === 0 && isInRoot) {
    const hint = "Inside range or with, the dot is the current value. The whole input is $.";
    return { hint, repair: rewrite("Start from $", names, "$"), certain: true };
  }
  // An object is a map with its YAML keys, not the Go struct with its .Name.
  const metadata = bare(map.listed("metadata"));
  const lower = key.toLowerCase();
  if (metadata instanceof GoMap && metadata.listed(lower) !== undefined) {
    const hint = `It is under ${foreign(`metadata.${lower}`)}.`;
    return { hint, repair: rewrite(`Read metadata.${lower} instead`, ["metadata", lower, ...names.slice(1)]) };
  }
  // Every object has metadata, so it is no likely spelling of the data that this one lacks.
  const near = didYouMean(key, key === "data" ? keys.filter((other) => other !== "metadata") : keys);
  if (near === undefined) return undefined;
  // `.Values.a` is Helm's, unless `.values` has that key.
  const nearValue = bare(map.listed(near));
  if (HELM_OBJECTS.includes(key) && nearValue instanceof GoMap && nearValue.listed(names[1] ?? "") === undefined)
    return undefined;
  const at = template.source.slice(span.start, span.end).indexOf(quoteGo(key));
  const literal = { start: span.start + at, end: span.start + at + quoteGo(key).length };
  const title = `Read ${near} instead`;
  const inLiteral = at < 0 ? undefined : repair(title, literal, quoteGo(near));
  const fix = lookup ? rewrite(title, [near, ...names.slice(1)]) : inLiteral;
  return { hint: `Did you mean ${foreign(quoteGo(near))}?`, repair: fix };
}

/** The function or keyword that the writer put there to allow for an absent key. */
function guardOf({ template }: State, lookup: Lookup): string | undefined {
  const isLookup = (node: Node | undefined): boolean =>
    node === lookup ||
    (node?.type === "command" && node.operands.length === 1 && isLookup(node.operands[0])) ||
    (node?.type === "pipeline" && node.commands.length === 1 && isLookup(node.commands[0]));
  const guardIn = (node: Node | undefined): string | undefined => {
    const head = node?.type === "command" ? node.operands[0] : undefined;
    return head?.type === "identifier" && GUARDS.includes(head.name) ? head.name : undefined;
  };
  for (const node of descendants([...template.body, ...[...template.definitions.values()].flat()])) {
    let guard: string | undefined;
    if ((node.type === "if" || node.type === "with") && isLookup(node.pipeline)) guard = node.type;
    else if (node.type === "pipeline" && isLookup(node.commands[0])) guard = guardIn(node.commands[1]);
    else if (node.type === "command" && node.operands.some(isLookup)) guard = guardIn(node);
    if (guard) return guard;
  }
  return undefined;
}

/** Unlike `dig` and `hasKey`, `index` takes a map of any type. */
export function forgivingLookup(state: State, lookup: Lookup, link: number): string {
  const [first, ...others] = lookup.fields.slice(link).map(({ name }) => quoteGo(name));
  const call = others.reduce(
    (inner, key) => `index (${inner} | default dict) ${key}`,
    `index ${textBefore(state, lookup, link) || "."} ${first}`,
  );
  return asOperand(state.template, lookup, call);
}
