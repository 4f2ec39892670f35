import { locate, locateOffset } from "../../languages/yaml/locate.ts";
import type { Surprise } from "../../languages/yaml/values.ts";
import type { Severity } from "../../model/codes.ts";
import { holdsKeys } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Notice } from "../../model/finding.ts";
import { objectAt } from "../../model/json.ts";
import type { Location } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import type { Manifest } from "./documents.ts";
import { objectNotice } from "./notices.ts";
import { knownKind } from "./objects.ts";

const METADATA_PATHS: readonly FieldPath[] = [
  ["metadata"],
  ["spec", "template", "metadata"],
  ["spec", "jobTemplate", "spec", "template", "metadata"],
];

/** What kubectl makes of an object's YAML that its author will not expect. */
export function surprisesOf(manifest: Manifest, object: Resource): Notice[] {
  const { document } = manifest;
  const notices: Notice[] = [];
  const note = (severity: Severity, subject: string, field: FieldPath, message: string, location?: Location): void => {
    notices.push(objectNotice(object, severity, subject, message, location ?? locate(document, field), field));
  };
  for (const surprise of manifest.surprises) {
    const message = explain(surprise);
    if (message)
      note("warning", surprise.type, surprise.path, message, locateOffset(document.file, document.start + surprise.at));
  }
  // What a server printed has been through kubectl already.
  if (object.served) return notices;

  if (manifest.lists > 1) note("error", "nested list", [], "It lies in a List inside a List, which kubectl rejects");
  if (/^---[ \t]+[^\s#]/.test(document.file.text.slice(document.start, document.start + 80)))
    note("error", "separator", [], "kubectl rejects content on the line of a ---: start it on the next line");
  for (const metadata of knownKind(object) ? METADATA_PATHS : METADATA_PATHS.slice(0, 1)) {
    if (metadata.length > 1 && !["apps", "batch"].includes(object.group)) break;
    for (const map of ["labels", "annotations"])
      for (const [key, value] of Object.entries(objectAt(object.body, ...metadata, map) ?? {})) {
        const field = [...metadata, map, key];
        const message = `${formatPath(field)} is read as a ${typeof value}, and kubectl rejects it: quote the value`;
        if (typeof value === "boolean" || typeof value === "number") note("error", "not a string", field, message);
      }
  }
  // Helm creates its objects itself, and keeps such keys.
  if (!holdsKeys(object) || document.file.text.startsWith("# Source:", document.start)) return notices;
  for (const [key, value] of Object.entries(objectAt(object.body, "data") ?? {})) {
    const message = `Key ${key} has no value, so a client-side kubectl apply drops it. Write "" to keep it`;
    if (value === null) note("warning", "null value", ["data", key], message);
  }
  return notices;
}

function explain({ type, path }: Surprise): string | undefined {
  const field = formatPath(path);
  switch (type) {
    case "duplicate-key":
      return `${field} is written twice. kubectl keeps the last and drops the first without a warning; kustomize rejects it`;
    case "merge-wins":
      return `${field} is replaced by the << merge that follows it. Put << first to keep the key's own value`;
    case "key-changed":
      return `An unquoted key is read as a boolean or a number, and becomes ${field}. Quote the key`;
    case "rest-ignored":
      return "kubectl ignores the rest of this document from here on. Check the indentation and the line endings, or add a ---";
    case "word-as-boolean":
      return undefined;
  }
}
