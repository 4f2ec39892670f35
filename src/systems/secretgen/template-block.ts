import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import { lastApplied } from "../kit/schemas/last-applied.ts";

export const TEMPLATE_FIELD: FieldPath = ["spec", "template"];
const PARTS = ["data", "stringData", "type", "metadata"];

/** A SecretTemplate's `template`, wherever its author put it. */
export interface Block {
  readonly body: JsonObject;
  /** Where it is written. */
  readonly path: FieldPath;
  /** `dropped`: the API server removed it, and only the last-applied annotation has it. */
  readonly state: "placed" | "misplaced" | "dropped";
  /** What would bring it to `spec.template`. */
  readonly moves: readonly { readonly path: FieldPath; readonly to: FieldPath }[];
}

export type Section = "data" | "stringData" | "annotations" | "labels" | "type";

/** One value that the controller evaluates. */
export interface Entry {
  readonly section: Section;
  readonly key: string;
  /** From the block. */
  readonly path: FieldPath;
  /** Undefined when the value is no string. */
  readonly text: string | undefined;
}

export function blockOf(template: Resource): Block | undefined {
  const body = objectAt(template.body, ...TEMPLATE_FIELD);
  if (body) return { body, path: TEMPLATE_FIELD, state: "placed", moves: [] };
  return strayBlock(template.body, "misplaced") ?? strayBlock(lastApplied(template), "dropped");
}

function strayBlock(manifest: JsonObject | undefined, state: Block["state"]): Block | undefined {
  const places: FieldPath[] = [
    ["template"],
    ...["secretTemplate", "templates", "Template"].map((name) => ["spec", name]),
    ...itemsAt(manifest, "spec", "inputResources").map(({ path }) => [...path, "template"]),
  ];
  for (const path of places) {
    const body = objectAt(manifest, ...path);
    if (body) return { body, path, state, moves: [{ path, to: TEMPLATE_FIELD }] };
  }
  // The block's parts may stand directly in `spec`, as when an empty `template:` is indented like them.
  const parts = PARTS.filter((name) => at(manifest, "spec", name) !== undefined);
  if (parts.length === 0) return undefined;
  const body = Object.fromEntries(parts.map((name) => [name, at(manifest, "spec", name)]));
  const moves = parts.map((name) => ({ path: ["spec", name], to: [...TEMPLATE_FIELD, name] }));
  return { body, path: ["spec"], state, moves };
}

/** In the controller's order. Map keys are never evaluated. */
export function entriesOfBlock({ body }: Block): Entry[] {
  const inMap = (section: Section, ...path: FieldPath): Entry[] =>
    Object.entries(objectAt(body, ...path) ?? {}).map(([key, value]) => ({
      section,
      key,
      path: [...path, key],
      text: value === null ? "" : stringAt(value),
    }));
  const type = stringAt(body, "type");
  return [
    ...inMap("data", "data"),
    ...inMap("stringData", "stringData"),
    ...inMap("annotations", "metadata", "annotations"),
    ...inMap("labels", "metadata", "labels"),
    ...(type ? [{ section: "type", key: "type", path: ["type"], text: type } as const] : []),
  ];
}
