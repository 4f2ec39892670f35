import { applyChange, changedFields, inApplyOrder } from "../../model/apply-change.ts";
import { looksLikeCredential } from "../../model/credentials.ts";
import { type FieldPath, spliceText, startsWithPath } from "../../model/field-path.ts";
import type { Change } from "../../model/fix.ts";
import type { Gate } from "../../model/gate.ts";
import {
  at,
  isList,
  isObject,
  type Json,
  type JsonObject,
  parseJson,
  stringAt,
  stringLeaves,
} from "../../model/json.ts";
import { kubectlName, patchOrReplace } from "../../model/patch-or-replace.ts";
import { annotationValue, LAST_APPLIED, type Resource } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { kubectlCommand } from "../lookups/reader.ts";
import { asciiSafeJson, type Splice, spliceFilter } from "./splice-filter.ts";

/** A longer string is edited in place by jq, so that the command stays short enough to read. */
const LONGEST_QUOTED = 120;

export interface Command {
  /** Undefined when the change is one that only a person should make. */
  readonly command?: string;
  readonly caveat?: string;
  readonly needsJq: boolean;
}

const pointer = (path: FieldPath): string =>
  path.map((step) => `/${String(step).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");

/** The kubectl command that makes the changes; undefined when it would have to hold a secret value. */
export function patchCommand(
  resource: Resource,
  changes: readonly Change[],
  kubectlFlags: readonly string[],
  gate: Gate,
): Command | undefined {
  const secretFields = gate.secretFields(resource);
  const isSecretField = (path: FieldPath): boolean => secretFields.some((field) => startsWithPath(path, field));
  const isQuotable = (path: FieldPath, text: string): boolean =>
    gate.secretSpans(text).length === 0 && !looksLikeCredential(String(path.at(-1)), text, gate.isName);
  const writes = changes.filter((change) => change.op !== "move" && change.op !== "remove");
  if (writes.some(({ path }) => isSecretField(path))) return undefined;
  const unquotable = writes
    .flatMap((change) => [
      ...(change.op === "splice" ? stringLeaves(change.text) : stringLeaves(change.value, change.path)),
    ])
    .filter(({ path, text }) => !isQuotable(path, text));
  const lookups = new Map(unquotable.map(({ text }) => [text, lastAppliedFilter(resource, text)]));
  if ([...lookups.values()].includes(undefined) || (lookups.size > 0 && writes.some(({ op }) => op === "splice")))
    return undefined;

  const kubectl = kubectlCommand(kubectlFlags, resource.namespace);
  const fields = changedFields(changes);
  if (lookups.size === 0 && changes.every((change) => isMergeable(resource.body, change))) {
    const patch = changes.reduce<Json | undefined>(applyChange, {}) ?? {};
    return {
      ...patchOrReplace(kubectl, resource, { type: "merge", fields, text: asciiSafeJson(patch) }),
      needsJq: false,
    };
  }

  const mayQuote = (path: FieldPath, text: string): boolean =>
    text.length <= LONGEST_QUOTED && !text.includes("\n") && !isSecretField(path) && isQuotable(path, text);
  const operations: string[] = [];
  const addTests = (tests: readonly Json[]): void => {
    for (const test of tests.map(asciiSafeJson)) if (!operations.includes(test)) operations.push(test);
  };
  let needsJq = lookups.size > 0;
  const splices = inApplyOrder(changes).filter((change) => change.op === "splice");
  for (const [path, field] of new Map(splices.map((splice) => [pointer(splice.path), splice.path]))) {
    const ofString = splices.filter((splice) => pointer(splice.path) === path);
    const old = stringAt(resource.body, ...field) ?? "";
    addTests(identityTests(resource.body, field, mayQuote));
    if (mayQuote(field, old)) {
      addTests([{ op: "test", path, value: old }]);
      const value = ofString.reduce((text, splice) => spliceText(text, splice.span, splice.text), old);
      operations.push(asciiSafeJson({ op: "replace", path, value }));
    } else {
      const filter = spliceFilter(field, old, ofString, [...gate.secretSpans(old), ...gate.oddSpans(old)]);
      operations.push(`{"op":"replace","path":${asciiSafeJson(path)},"value":(${filter})}`);
      needsJq = true;
    }
  }
  let body = splices.reduce<Json | undefined>(applyChange, resource.body);
  for (const change of changes.filter((each) => each.op !== "splice")) {
    addTests(identityTests(body, change.path, mayQuote));
    operations.push(...operationsFor(body, change).map(asciiSafeJson));
    body = applyChange(body, change);
  }
  let text = `[${operations.join(",")}]`;
  for (const [value, filter] of lookups) text = text.replaceAll(asciiSafeJson(value), () => `(${filter})`);
  const patch = needsJq
    ? { printedBy: `${kubectl} get ${kubectlName(resource)} -o json | jq -c ${shellQuote(text)}` }
    : { text };
  return { ...patchOrReplace(kubectl, resource, { type: "json", fields, ...patch }), needsJq };
}

/** A jq filter that reads a string from what was last applied, so that a command need not quote it. */
function lastAppliedFilter(resource: Resource, value: string): string | undefined {
  const applied = parseJson(annotationValue(resource, LAST_APPLIED) ?? "");
  const leaf = [...stringLeaves(applied)].find(({ text }) => text === value);
  return leaf && `.metadata.annotations["${LAST_APPLIED}"] | fromjson | getpath(${asciiSafeJson(leaf.path)})`;
}

export function createCommand(body: JsonObject, kubectlFlags: readonly string[]): string {
  return `printf '%s\\n' ${shellQuote(asciiSafeJson(body))} | ${kubectlCommand(kubectlFlags, undefined)} create -f -`;
}

/** A merge patch reads best, but it can only set fields outside lists, and would merge one map into another. */
function isMergeable(body: JsonObject, change: Change): boolean {
  if (change.op !== "set" || change.path.some((step) => typeof step === "number")) return false;
  return change.value !== null && !(isObject(change.value) && isObject(at(body, ...change.path)));
}

/** A list may have changed since it was read, so each item on the way is first tested by a string that tells it apart. */
function identityTests(
  body: Json | undefined,
  path: FieldPath,
  mayQuote: (path: FieldPath, text: string) => boolean,
): Json[] {
  return path.flatMap((step, index) => {
    if (typeof step !== "number") return [];
    const list = at(body, ...path.slice(0, index));
    const itemPath = [...path.slice(0, index), Math.min(step, isList(list) ? list.length - 1 : 0)];
    const leaves = [...stringLeaves(at(body, ...itemPath), itemPath)].filter((leaf) => mayQuote(leaf.path, leaf.text));
    const names = leaves.filter((leaf) => leaf.path.at(-1) === "name").sort((a, b) => a.path.length - b.path.length);
    const leaf = names[0] ?? leaves[0];
    return leaf ? [{ op: "test", path: pointer(leaf.path), value: leaf.text }] : [];
  });
}

function operationsFor(body: Json | undefined, change: Exclude<Change, Splice>): Json[] {
  const path = pointer(change.path);
  if (change.op === "remove") return [{ op: "remove", path }];
  const destination = change.op === "move" ? change.to : change.path;
  const absentAt = destination.findIndex(
    (_, index) => (at(body, ...destination.slice(0, index + 1)) ?? undefined) === undefined,
  );
  const lacksParent = absentAt >= 0 && absentAt < destination.length - 1;
  const nest = (steps: FieldPath, value: Json): Json =>
    applyChange(undefined, { op: "set", path: steps, value }) ?? value;
  const parentPath = pointer(destination.slice(0, absentAt + 1));
  if (change.op === "move") {
    const empty = typeof destination.at(-1) === "number" ? [] : {};
    const parents: Json[] = lacksParent
      ? [{ op: "add", path: parentPath, value: nest(destination.slice(absentAt + 1, -1), empty) }]
      : [];
    return [...parents, { op: "move", from: path, path: pointer(destination) }];
  }
  if (lacksParent) return [{ op: "add", path: parentPath, value: nest(destination.slice(absentAt + 1), change.value) }];
  const isLastOfList = typeof destination.at(-1) === "number" && absentAt >= 0;
  if (isLastOfList) return [{ op: "add", path: `${pointer(destination.slice(0, -1))}/-`, value: change.value }];
  return [{ op: change.op === "insert" || absentAt >= 0 ? "add" : "replace", path, value: change.value }];
}
