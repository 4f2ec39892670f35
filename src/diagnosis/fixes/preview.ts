import { diffArrays, parsePatch } from "diff";
import { blockYaml } from "../../languages/yaml/stringify.ts";
import { applyChanges } from "../../model/apply-change.ts";
import { type FieldPath, formatPath, type Span, spliceText } from "../../model/field-path.ts";
import type { Change, ChangeLine, FileChange } from "../../model/fix.ts";
import { type Gate, printable } from "../../model/gate.ts";
import { at, type Json, type JsonObject } from "../../model/json.ts";
import { groupBy } from "../../model/multimap.ts";
import { labelOf, type Resource, toResource } from "../../model/resource.ts";
import { editedWord } from "../../model/text-difference.ts";
import { HIDDEN_TEXT } from "../../model/value.ts";
import { safeDiff } from "./diff.ts";
import type { Plan } from "./plan.ts";

const SIGNS: Record<string, ChangeLine["type"]> = { " ": "kept", "-": "removed", "+": "added" };

/** What a plan changes: the lines of its files where a diff may show them, else the fields of its objects. */
export function changeLines({ files = [], objects, creates }: Plan, gate: Gate): ChangeLine[] {
  const inFiles = files.map((change) => fileLines(change, gate));
  if (inFiles.length > 0 && inFiles.every((lines) => lines.length > 0)) return inFiles.flat();
  return [
    ...creates.flatMap((body) => newObjectLines(body, gate)),
    ...objects.flatMap(({ resource, changes }) =>
      [...groupBy(changes, ({ op, path }) => `${op} ${formatPath(path)}`).values()].flatMap((same) =>
        same[0]?.op === "splice"
          ? fieldLines(resource, same, gate)
          : same.flatMap((one) => fieldLines(resource, [one], gate)),
      ),
    ),
  ];
}

function fileLines({ file, text }: FileChange, gate: Gate): ChangeLine[] {
  // These lines are only read, so it does not matter whether git could apply them.
  const diff = safeDiff({ file: file.patchable ? file : { ...file, patchable: true }, text }, gate);
  return (parsePatch(diff?.text ?? "")[0]?.hunks ?? []).flatMap(({ oldStart, lines }) => {
    const signed = lines.flatMap((line) => {
      const type = SIGNS[line.charAt(0)];
      return type ? [{ type, text: printable(line.slice(1)).trimEnd() }] : [];
    });
    const line = oldStart + signed.findIndex(({ type }) => type !== "kept");
    return section(`${file.path}:${Math.max(1, line)}`, signed);
  });
}

function newObjectLines(body: JsonObject, gate: Gate): ChangeLine[] {
  const object = toResource(body, { type: "memory" });
  if (!object) return [];
  const lines = blockYaml(gate.body(object)).trimEnd().split("\n");
  return section(gate.text(`new ${labelOf(object)}`), signedAs("added", lines));
}

function signedAs(type: ChangeLine["type"], texts: readonly string[]): ChangeLine[] {
  return texts.map((text) => ({ type, text }));
}

/** A field as YAML. A text of several lines stands for itself. */
function written(path: FieldPath, value: Json | undefined, asText: boolean): string[] {
  const name = path.at(-1);
  if (value === undefined) return [];
  const text = asText ? String(value) : blockYaml(typeof name === "string" ? { [name]: value } : [value]);
  return text.replace(/\n$/, "").split("\n");
}

/** One change, or all the splices of one text. */
function fieldLines(resource: Resource, changes: readonly Change[], gate: Gate): ChangeLine[] {
  const [change] = changes;
  if (!change) return [];
  const { op, path } = change;
  const before = op === "insert" ? undefined : at(gate.body(resource), ...path);
  const changed = (): Json | undefined =>
    at(gate.body({ ...resource, body: applyChanges(resource.body, changes) }), ...path);
  const after = op === "remove" ? undefined : op === "move" ? before : changed();
  const asText = op !== "move" && [before, after].every((value) => typeof value === "string" && /\n./.test(value));
  const [old, now] = [written(path, before, asText), written(op === "move" ? change.to : path, after, asText)];
  const placeOf = (field: FieldPath): string =>
    gate.text([labelOf(resource), formatPath(asText ? field : field.slice(0, -1))].filter(Boolean).join(" · "));
  if (op === "move" && placeOf(path) !== placeOf(change.to)) {
    const moved = block(old, now, gate);
    return [
      ...section(placeOf(path), moved.slice(0, old.length)),
      ...section(placeOf(change.to), moved.slice(old.length)),
    ];
  }
  // Where the change lies within what is hidden, both sides read the same.
  const isAlike = old.join("\n") === now.join("\n");
  return section(placeOf(path), isAlike ? block(old.slice(0, 1), now.slice(0, 1), gate) : compared(old, now, gate));
}

/** The changed lines, each run of them between the neighbours that the gate vouches for. */
function compared(old: readonly string[], now: readonly string[], gate: Gate): ChangeLine[] {
  const parts = diffArrays([...old], [...now]);
  return parts.flatMap(({ added, removed, value }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return block(value, next?.added ? next.value : [], gate, now);
    if (added) return previous?.removed ? [] : block([], value, gate, old);
    const neighbours = value.filter((_, at) => (at === 0 && previous) || (at === value.length - 1 && next));
    const plain = neighbours.filter((line) => gate.oddSpans(line).length === 0);
    return signedAs("kept", plain);
  });
}

/**
 * Lines that become others. An odd word may be a secret, so it shows only where it is the one word that is edited, or
 * where the fix brings it. `elsewhere` holds lines that an added word may have been moved from.
 */
function block(
  old: readonly string[],
  now: readonly string[],
  gate: Gate,
  elsewhere: readonly string[] = [],
): ChangeLine[] {
  const doubtful = new Set<string>();
  const removed = old.map((line, index) => {
    const edited = old.length === now.length && line !== now[index] ? editedWord(line, now[index] ?? "") : undefined;
    const odd = gate.oddSpans(line).filter(({ start, end }) => !edited || end < edited.start || start > edited.end);
    for (const { start, end } of odd) doubtful.add(line.slice(start, end));
    return hiding(line, odd);
  });
  const isOld = (word: string): boolean =>
    doubtful.has(word) || (old.length === 0 && elsewhere.some((line) => line.includes(word)));
  const added = now.map((line) => {
    const moved = gate.oddSpans(line).filter(({ start, end }) => isOld(line.slice(start, end)));
    return hiding(line, moved);
  });
  return [...signedAs("removed", removed), ...signedAs("added", added)];
}

function hiding(line: string, spans: readonly Span[]): string {
  return spans.reduceRight((rest, span) => spliceText(rest, span, HIDDEN_TEXT), line);
}

/** The lines under their place, without the indentation that they share. */
function section(place: string, lines: readonly ChangeLine[]): ChangeLine[] {
  const margin = lines.reduce((least, { text }) => (text ? Math.min(least, text.search(/\S|$/)) : least), Infinity);
  return [{ type: "place", text: place }, ...lines.map(({ type, text }) => ({ type, text: text.slice(margin) }))];
}
