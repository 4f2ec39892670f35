import { blockYaml } from "../languages/yaml/stringify.ts";
import type { Gate } from "../model/gate.ts";
import type { Json } from "../model/json.ts";
import { documentOf } from "../model/origin.ts";
import type { Resource } from "../model/resource.ts";
import { chartSourceOf } from "../systems/kit/helm/chart-source.ts";

export interface BuildReport {
  readonly schemaVersion: 1;
  readonly objects: readonly Json[];
}

/** A chart's object is shown as `helm template` shows it, without the namespace that it gets when it is installed. */
function shown(object: Resource, gate: Gate): Json {
  return gate.body({ ...object, body: chartSourceOf(object)?.rendered.body ?? object.body });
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
