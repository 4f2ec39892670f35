import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { CODES } from "../model/codes.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { formatPath } from "../model/field-path.ts";
import { type Finding, isRootCause } from "../model/finding.ts";
import type { Gate } from "../model/gate.ts";
import type { Json, JsonObject } from "../model/json.ts";
import { labelOf, qualifiedName } from "../model/resource.ts";
import { effectsIndex } from "./text.ts";

const LEVEL = { error: "error", warning: "warning", info: "note" } as const;
/** GitHub refuses a result with more than 1,000 locations, and shows 100. */
const MOST_RELATED = 100;
const RULE_IDS = Object.keys(CODES);

/** SARIF 2.1.0. Each root cause is a result, and what it causes are that result's related locations. */
export function sarifReport({ findings, gate }: Diagnosis, version: string): JsonObject {
  const effectsOf = effectsIndex(findings);
  const rules = Object.entries(CODES).map(([id, { meaning, remedy }]) => ({
    id,
    shortDescription: { text: meaning },
    fullDescription: { text: `${meaning} ${remedy}` },
    help: { text: remedy },
    defaultConfiguration: { level: id === "unverified" ? "note" : "error" },
  }));
  const results = findings.filter(isRootCause).map((finding) => ({
    ruleId: finding.code,
    ruleIndex: RULE_IDS.indexOf(finding.code),
    level: LEVEL[finding.severity],
    message: { text: messageOf(finding, gate) },
    locations: [locationOf(finding, gate)],
    relatedLocations: effectsOf(finding)
      .slice(0, MOST_RELATED)
      .map((effect, id) => ({
        id,
        ...locationOf(effect, gate),
        message: { text: plain(gate.text(effect.message)) },
      })),
    partialFingerprints: { "ktFindingId/v1": finding.id },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "kt-doctor", version, rules } }, columnKind: "utf16CodeUnits", results }],
  };
}

/** In a SARIF message, `{0}` is a placeholder and `[a](b)` a link. */
function plain(text: string): string {
  return text.replace(/\{(\d+)\}/g, "{{$1}}").replace(/\[([^[\]]*)\](?=\()/g, "\\[$1\\]");
}

function messageOf({ resource, message, fixes }: Finding, gate: Gate): string {
  const [fix] = fixes;
  return plain(
    `${gate.text(labelOf(resource))}: ${gate.text(message)}${fix ? `\nFix (${fix.status}): ${gate.text(fix.title)}` : ""}`,
  );
}

function locationOf({ location, resource, field }: Finding, gate: Gate): JsonObject {
  const name = [resource.kind, qualifiedName(resource), ...(field?.length ? [formatPath(field)] : [])].join("/");
  const logicalLocations: Json = [
    { name: gate.text(resource.name), fullyQualifiedName: gate.text(name), kind: "resource" },
  ];
  // GitHub refuses the whole upload if one location has no file, so an object from no file stands in as a path.
  const standIn = resource.kind === "File" ? resource.name : `${resource.kind}/${qualifiedName(resource)}`;
  const { file, line, column, endLine, endColumn } = location ?? { file: gate.text(standIn), line: 1, column: 1 };
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split("/").map(encodeURIComponent).join("/");
  return {
    physicalLocation: {
      artifactLocation: { uri },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
    logicalLocations,
  };
}
