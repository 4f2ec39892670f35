import { looksLikeCredential } from "../../model/credentials.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, stringAt } from "../../model/json.ts";
import { conceal, foreign } from "../../model/marks.ts";

const DEEPEST = 12;
const LONGEST_SHOWN = 80;
/** These annotations only make the pods start again, as `kubectl rollout restart` and a chart's checksums do. */
const RESTART_TRIGGER = /restartedAt$|checksum|hash|sha\d*$|reloader|rollme|timestamp/i;

export interface TemplateChange {
  /** In the newer template. For what was removed, the field that held it. */
  readonly field: FieldPath;
  /** List items by name: `containers.web.image`. */
  readonly steps: readonly string[];
  /** Marked text: "containers.web.image went from web:1 to web:2". */
  readonly text: string;
}

/** What differs between two pod templates, field by field. */
export function templateChanges(before: Json | undefined, after: Json | undefined): TemplateChange[] {
  const annotations = (template: Json | undefined): Json => at(template, "metadata", "annotations") ?? {};
  return [
    ...differences(at(before, "spec"), at(after, "spec"), [], ["spec"]),
    ...differences(annotations(before), annotations(after), ["annotations"], ["metadata", "annotations"]).filter(
      ({ steps }) => !RESTART_TRIGGER.test(steps[1] ?? ""),
    ),
  ];
}

function differences(
  before: Json | undefined,
  after: Json | undefined,
  steps: readonly string[],
  field: FieldPath,
): TemplateChange[] {
  if (before === after || steps.length > DEEPEST) return [];
  const change = (what: string): TemplateChange[] => [{ field, steps, text: `${foreign(steps.join("."))} ${what}` }];
  const [old, current] = [membersOf(before), membersOf(after)];
  // A new map or list is told by its members, and a new item of a list by its name.
  const isWhole = typeof field.at(-1) === "number" || after === undefined;
  if (current && (old || (before === undefined && !isWhole && current.size > 0))) {
    const names = new Set([...(old?.keys() ?? []), ...current.keys()]);
    return [...names].flatMap((name) => {
      const member = current.get(name);
      const inner = member ? [...field, member.step] : field;
      return differences(old?.get(name)?.value, member?.value, [...steps, name], inner);
    });
  }
  const verb = before === undefined ? "was added" : after === undefined ? "was removed" : "changed";
  const texts = [before, after].filter((value) => value !== undefined).map(String);
  const isShown =
    !old &&
    !current &&
    steps[0] !== "annotations" &&
    texts.every((text) => text.length <= LONGEST_SHOWN && !text.includes("\n"));
  if (!isShown) return change(verb);
  // An argument may be a password that only the one before it names.
  const isSecret = /^\d+$/.test(steps.at(-1) ?? "") && texts.some((text) => !text.startsWith("-"));
  const shown = texts.map((text) =>
    isSecret || looksLikeCredential(steps.at(-2) ?? "", text) ? conceal(text) : foreign(text),
  );
  return change(verb === "changed" ? `went from ${shown.join(" to ")}` : `${verb} (${shown.join("")})`);
}

/** List items are matched by name where they have one, so that an insertion is one change. */
function membersOf(
  value: Json | undefined,
): Map<string, { step: string | number; value: Json | undefined }> | undefined {
  if (isObject(value)) return new Map(Object.entries(value).map(([step, member]) => [step, { step, value: member }]));
  if (!isList(value)) return undefined;
  const nameOf = (item: Json): string | undefined =>
    stringAt(item, "mountPath") ??
    stringAt(item, "name") ??
    stringAt(item, "secret", "name") ??
    stringAt(item, "configMap", "name");
  return new Map(value.map((item, step) => [nameOf(item) ?? String(step), { step, value: item }]));
}
