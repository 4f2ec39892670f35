import { stripVTControlCharacters } from "node:util";
import { locate, locateOffset } from "../../languages/yaml/locate.ts";
import type { Surprise } from "../../languages/yaml/values.ts";
import type { Severity } from "../../model/codes.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Notice } from "../../model/finding.ts";
import { at, isList, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, isKind, SECRET } from "../../model/kinds.ts";
import type { Location, SourceFile } from "../../model/origin.ts";
import type { Resource } from "../../model/resource.ts";
import { listed } from "../../model/wording.ts";
import { type Broken, documentsOf, type Manifest } from "./documents.ts";
import { kindOf, knownKind } from "./objects.ts";
import type { Irregularity } from "./run-together.ts";

/** How sure it is that a file holds manifests: the user or a kustomization named it, or a scan came across it. */
export type Standing = "named" | "found";

const JSON_MANIFEST = /^\s*\{\s*"?(?:apiVersion|kind)"? *:/;
const JSON_KEYS = [/["“]apiVersion["”] *:/, /["“]kind["”] *:/, /["“]metadata["”] *:/];
const COLOUR = "\u001b[";
/** The start of a document is enough to tell what it was meant to be, with the end for a List's `kind`. */
const TELLING_LENGTH = 64 * 1024;
const IRREGULARITIES: Readonly<Record<Irregularity["type"], readonly [Severity, string]>> = {
  "no-separator": [
    "warning",
    "starts another object with no --- above it. All were checked, but kubectl merges them into one",
  ],
  dots: [
    "warning",
    "ends a document with ..., and kubectl ignores what follows. It was checked all the same; write ---",
  ],
  "other-text": [
    "error",
    "is no part of a manifest, and kubectl rejects the file for it. The objects around it were checked",
  ],
  "bare-list": [
    "error",
    "is a bare list, which kubectl rejects. Its objects were checked; use kind: List, or --- between them",
  ],
  "part-dropped": [
    "warning",
    "repeats items or follows the end of a List, so a part of it was not read. Put --- between Lists",
  ],
};
const MOST_BROKEN_DOCUMENTS = 100;
const TEMPLATE_PROGRAM =
  /\{\{-|\{\{ *(?:\.Values|\.Release|\.Chart|(?:if|range|with|end|include|template|toYaml)\b)|\{%|<%|%\{|^#@/m;
const HINTS: readonly [RegExp, string][] = [
  [/cannot start any token|tab character/, "Indent with spaces, and quote a value that starts with @, % or `"],
  [/mapping values|expected key|expected '[:-]'/, 'Check the indentation here, and quote a value that holds ": "'],
  [/invalid map key/, "Quote a value that starts with {{"],
  [/end of stream|document indicator/, "The quote that opens here is never closed"],
  [/unknown escape/, "Double the backslash, or use single quotes"],
  [/unknown anchor/, "Define the anchor earlier in this document, or quote a value that starts with *"],
];
const METADATA_PATHS: readonly FieldPath[] = [
  ["metadata"],
  ["spec", "template", "metadata"],
  ["spec", "jobTemplate", "spec", "template", "metadata"],
];

/** A notice about a file or a folder. One of severity `info` says what was not checked. */
export function fileNotice(
  path: string,
  severity: Severity,
  subject: string,
  message: string,
  location?: Location,
): Notice {
  const code = severity === "info" ? "unverified" : "field-invalid";
  return { code, severity, resource: { apiVersion: "", kind: "File", name: path }, subject, message, location };
}

/** The documents of a file that do not parse, but for those that were never meant as manifests. */
export function brokenDocuments(file: SourceFile, standing: Standing): Notice[] {
  const { manifests, broken } = documentsOf(file);
  if (broken.length === 0) return [];
  const holdsObjects =
    standing === "named" ||
    manifests.some(({ value }) => stringAt(value, "metadata", "name") && stringAt(value, "kind"));
  return broken
    .filter(({ start, end }) => holdsObjects || looksLikeManifest(file.text.slice(start, end)))
    .slice(0, MOST_BROKEN_DOCUMENTS)
    .map((one, index) => brokenDocument(file, one, standing, `broken document ${index + 1}`));
}

/** Also when it is coloured, or when each line is indented or quoted, as in a README or a message. */
function looksLikeManifest(document: string): boolean {
  const text = stripVTControlCharacters(`${document.slice(0, TELLING_LENGTH)}\n${document.slice(-TELLING_LENGTH)}`);
  if (JSON_MANIFEST.test(text) || JSON_KEYS.every((key) => key.test(text))) return true;
  const margin = /^([^\w\r\n#]{0,40})\w/m.exec(text)?.[1] ?? "";
  const hasKeys = (before: string): boolean =>
    ["apiVersion", "kind"].every((key) => new RegExp(`^${before.replace(/\W/g, "\\$&")}${key} *:`, "m").test(text));
  return hasKeys("") || hasKeys(margin);
}

/** One notice for each way in which a file of objects is not what kubectl takes. */
export function irregularitiesOf(file: SourceFile, standing: Standing, isDump: boolean): Notice[] {
  // Nobody applies a dump, so all that matters there is what was lost.
  const relevant = documentsOf(file).irregularities.filter(({ type }) => !isDump || type === "part-dropped");
  return [...new Map(relevant.toReversed().map(({ type, at }) => [type, at]))].map(([type, at]) => {
    const [severity, problem] = IRREGULARITIES[type];
    // A list that a scan comes across may be some other program's input.
    const isExcused = standing === "found" && (type === "bare-list" || TEMPLATE_PROGRAM.test(file.text));
    const location = locateOffset(file, at);
    return fileNotice(
      file.path,
      isExcused ? "info" : severity,
      type,
      `${file.path}:${location.line} ${problem}`,
      location,
    );
  });
}

/** What a generator copies and fills in need not work where it lies. */
export function isNamedAsTemplate(path: string): boolean {
  return /(?:^|[/_.-])(?:templates?|tmpl|skeleton|scaffold(?:ing)?|boilerplate)(?:$|[/_.-])|\{\{/i.test(path);
}

function brokenDocument(file: SourceFile, broken: Broken, standing: Standing, subject: string): Notice {
  const location = locateOffset(file, broken.at);
  const notice = (severity: Severity, message: string): Notice =>
    fileNotice(file.path, severity, subject, `${file.path}:${location.line} ${message}`, location);
  const text = file.text.slice(broken.start, broken.end);
  if (broken.limit) return notice("error", `is past a limit, so this document was not read: ${broken.problem}`);
  const placeholder = /\{\{|\$\{/.test(text);
  if (standing === "found" && (TEMPLATE_PROGRAM.test(file.text) || (placeholder && isNamedAsTemplate(file.path))))
    return notice("info", "is a template, and was not read. Pipe its output to kt doctor -f -");
  const hint = hintFor(text) ?? HINTS.find(([problem]) => problem.test(broken.problem))?.[1];
  const message = `does not parse, so this document was not read: ${broken.problem}${hint ? `. ${hint}` : ""}`;
  return notice(standing === "found" && placeholder ? "warning" : "error", message);
}

/** For what a terminal, a web page or a word processor does to a text. */
function hintFor(text: string): string | undefined {
  if (text.includes(COLOUR)) return "It holds a terminal's colour codes: save it without colour";
  if (/^[ \t]+---\s*$/m.test(text) && /^\s*?[ \t]\w/.test(text)) return "It is indented, and a --- must start its line";
  if (/^ *\u00a0/m.test(text)) return "It is indented with no-break spaces: use plain ones";
  return undefined;
}

/** Why kubectl refuses a value that is no object, when it was meant to be one. */
export function incompleteObject(manifest: Manifest, standing: Standing, index: number): Notice | undefined {
  const { value, document } = manifest;
  const notice = (message: string): Notice => {
    const location = locate(document, []);
    const { path } = document.file;
    return fileNotice(path, "error", `document ${index + 1}`, `${path}:${location.line} ${message}`, location);
  };
  const text = document.file.text.slice(document.start, document.end);
  const missing = [["apiVersion"], ["kind"], ["metadata", "name"]].filter((path) => !stringAt(value, ...path));
  const [field] = missing;
  if (!field) return undefined;
  if (missing.length > 1 || isList(value)) {
    const keys = Object.keys(objectAt(value) ?? {}).map((key) => key.toLowerCase());
    if (["apiversion", "kind", "metadata"].every((key) => keys.includes(key)))
      return notice(
        `has no ${listed(missing.map(formatPath))}, spelt so. kubectl rejects this document, and it was not checked`,
      );
    // Such as manifests below a line that reads as a whole document, or with a mark before each line.
    const hidesOne = typeof value === "string" || manifest.surprises.some(({ type }) => type === "rest-ignored");
    const meant = hidesOne ? looksLikeManifest(text) : standing === "named" && stringAt(value, 0, "kind") !== undefined;
    return meant
      ? notice("is no object, though it seems to hold one. kubectl rejects it, and it was not checked")
      : undefined;
  }
  const meant =
    standing === "named"
      ? field[0] !== "metadata" || knownKind(kindOf(value))
      : field[0] === "metadata"
        ? knownKind(kindOf(value)) && at(value, "metadata") !== undefined
        : ["spec", "data", "stringData", "rules", "roleRef"].some((name) => at(value, name));
  if (!meant) return undefined;
  const written = (at(value, ...field) ?? "") !== "";
  const fault = written ? `has a ${formatPath(field)} that is no string: quote it` : `has no ${formatPath(field)}`;
  return notice(
    `${fault}. kubectl rejects this document, and it was not checked${hintFor(text) ? `. ${hintFor(text)}` : ""}`,
  );
}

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
    for (const path of [
      [...metadata, "labels"],
      [...metadata, "annotations"],
    ])
      for (const [key, value] of Object.entries(objectAt(object.body, ...path) ?? {}))
        if (typeof value === "boolean" || typeof value === "number")
          note(
            "error",
            "not a string",
            [...path, key],
            `${formatPath([...path, key])} is read as a ${typeof value}, and kubectl rejects it: quote the value`,
          );
  }
  // Helm creates its objects itself, and keeps such keys.
  if (
    (isKind(object, CONFIG_MAP) || isKind(object, SECRET)) &&
    !document.file.text.startsWith("# Source:", document.start)
  )
    for (const [key, value] of Object.entries(objectAt(object.body, "data") ?? {}))
      if (value === null)
        note(
          "warning",
          "null value",
          ["data", key],
          `Key ${key} has no value, so a client-side kubectl apply drops it. Write "" to keep it`,
        );
  return notices;
}

export function objectNotice(
  { apiVersion, kind, namespace, name }: Resource,
  severity: Severity,
  subject: string,
  message: string,
  location: Location | undefined,
  field: FieldPath = [],
): Notice {
  const resource = { apiVersion, kind, namespace, name };
  return {
    code: severity === "info" ? "unverified" : "field-invalid",
    severity,
    resource,
    subject,
    message,
    location,
    field: field.length > 0 ? field : undefined,
  };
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
