import { blockYaml } from "../languages/yaml/stringify.ts";
import { type Gate, printable } from "../model/gate.ts";
import { at, isList, isObject, type Json } from "../model/json.ts";
import { documentOf } from "../model/origin.ts";
import type { Resource } from "../model/resource.ts";
import { chartSourceOf } from "../systems/kit/helm/chart-source.ts";

/** What the gate drops and JSON would write as it is, and a title sequence, whose text the gate has not searched. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what it finds
const NEVER_ESCAPED = /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]|\u001b\]/;

export interface BuildReport {
  readonly schemaVersion: 1;
  readonly objects: readonly Json[];
}

/** A chart's object is shown as `helm template` shows it, without the namespace that it gets when it is installed. */
function shown(object: Resource, gate: Gate): Json {
  const body = chartSourceOf(object)?.rendered.body ?? object.body;
  return withControls(gate.body({ ...object, body }), body);
}

/** The gate drops control characters, but a `\r` is part of the object, and both JSON and YAML write it as an escape. */
function withControls(gated: Json, original: Json | undefined): Json {
  if (isList(gated)) return gated.map((item, index) => withControls(item, at(original, index)));
  if (isObject(gated))
    return Object.fromEntries(
      Object.entries(gated).map(([key, item = null]) => [key, withControls(item, at(original, key))]),
    );
  const isIntact = typeof original === "string" && !NEVER_ESCAPED.test(original) && printable(original) === gated;
  return isIntact ? original : gated;
}

export function buildJson(objects: readonly Resource[], gate: Gate): BuildReport {
  return { schemaVersion: 1, objects: objects.map((object) => shown(object, gate)) };
}

export function buildYaml(objects: readonly Resource[], gate: Gate): string {
  const documents = objects.map((object) => {
    const file = chartSourceOf(object)?.rendered.document.file ?? documentOf(object.origin)?.file;
    const comment = file ? `# Source: ${gate.text(file.path).replaceAll("\n", " ")}\n` : "";
    return `---\n${comment}${blockYaml(shown(object, gate))}\n`;
  });
  return documents.join("");
}
