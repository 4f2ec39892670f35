import { stripVTControlCharacters } from "node:util";
import { locate, locateOffset } from "../../languages/yaml/locate.ts";
import type { Code, Severity } from "../../model/codes.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import type { Notice } from "../../model/finding.ts";
import { at, isList, objectAt, stringAt } from "../../model/json.ts";
import type { Location, SourceFile } from "../../model/origin.ts";
import { nameOf, type Resource } from "../../model/resource.ts";
import { listed } from "../../model/wording.ts";
import { type Broken, documentsOf, type Manifest } from "./documents.ts";
import type { Irregularity } from "./missing-separators.ts";
import { kindOf, knownKind } from "./objects.ts";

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

/** A notice of severity `info` says what was not checked. */
const codeFor = (severity: Severity): Code => (severity === "info" ? "unverified" : "field-invalid");

/** A notice about a file or a folder. */
export function fileNotice(
  path: string,
  severity: Severity,
  subject: string,
  message: string,
  location?: Location,
): Notice {
  const resource = { apiVersion: "", kind: "File", name: path };
  return { code: codeFor(severity), severity, resource, subject, message, location };
}

/** A notice about one line of a file. `problem` follows the file and line in a sentence. */
function lineNotice(location: Location, severity: Severity, subject: string, problem: string): Notice {
  return fileNotice(location.file, severity, subject, `${location.file}:${location.line} ${problem}`, location);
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
    return lineNotice(locateOffset(file, at), isExcused ? "info" : severity, type, problem);
  });
}

/** What a generator copies and fills in need not work where it lies. */
export function isNamedAsTemplate(path: string): boolean {
  return /(?:^|[/_.-])(?:templates?|tmpl|skeleton|scaffold(?:ing)?|boilerplate)(?:$|[/_.-])|\{\{/i.test(path);
}

function brokenDocument(file: SourceFile, broken: Broken, standing: Standing, subject: string): Notice {
  const location = locateOffset(file, broken.at);
  const notice = (severity: Severity, message: string): Notice => lineNotice(location, severity, subject, message);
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
  const notice = (message: string): Notice =>
    lineNotice(locate(document, []), "error", `document ${index + 1}`, message);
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

export function objectNotice(
  object: Resource,
  severity: Severity,
  subject: string,
  message: string,
  location: Location | undefined,
  path: FieldPath = [],
): Notice {
  const field = path.length > 0 ? path : undefined;
  return { code: codeFor(severity), severity, resource: nameOf(object), subject, message, location, field };
}
