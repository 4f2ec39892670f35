import type { Span } from "../../model/field-path.ts";
import { isList, isObject, type Json } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { hidden, isSecret, known, mapValue, unknown, type Value } from "../../model/value.ts";
import { percentEncode } from "../gotemplate/go/escape.ts";
import { parseYaml } from "../yaml/parse.ts";
import type { FileRead, Rendering } from "./rendering.ts";

/** The few kinds of Ruby object that matter for finding out which files a template reads. */
export type RubyObject =
  | { readonly type: "string"; readonly value: Value }
  /** Nil, a boolean, a number, or what YAML was read into. */
  | { readonly type: "data"; readonly json: Json; readonly secret?: boolean; readonly read?: FileRead | undefined }
  | { readonly type: "constant"; readonly name: string }
  | { readonly type: "opaque" };

export const OPAQUE: RubyObject = { type: "opaque" };

export function fromTruth(holds: boolean | undefined): RubyObject {
  return holds === undefined ? OPAQUE : { type: "data", json: holds };
}

export function fromText(value: Value): RubyObject {
  return { type: "string", value };
}

export function truthOf(object: RubyObject): boolean | undefined {
  if (object.type === "opaque") return undefined;
  return object.type !== "data" || (object.json !== null && object.json !== false);
}

export function textOfObject(object: RubyObject): Value {
  if (object.type === "string") return object.value;
  if (object.type !== "data" || (typeof object.json === "object" && object.json !== null))
    return unknown("Ruby that is not followed", true);
  return (object.secret ? hidden : known)(String(object.json ?? ""));
}

const TEXT_METHODS: ReadonlyMap<string, (text: string) => string> = new Map([
  ["strip", (text) => text.trim()],
  ["lstrip", (text) => text.trimStart()],
  ["rstrip", (text) => text.trimEnd()],
  ["chomp", (text) => text.replace(/\r?\n$|\r$/, "")],
  ["to_s", (text) => text],
  ["to_json", (text) => JSON.stringify(text)],
  ["downcase", (text) => text.toLowerCase()],
  ["upcase", (text) => text.toUpperCase()],
]);

const FILE_TESTS: ReadonlyMap<string, "file" | "folder" | undefined> = new Map([
  ["File.exist?", undefined],
  ["File.exists?", undefined],
  ["File.readable?", undefined],
  ["File.file?", "file"],
  ["File.directory?", "folder"],
  ["Dir.exist?", "folder"],
]);

export function callMethod(
  rendering: Rendering,
  receiver: RubyObject,
  method: string,
  args: readonly RubyObject[],
  span: Span,
): RubyObject {
  if (receiver.type === "constant") return callFunction(rendering, `${receiver.name}.${method}`, args, span);
  if (receiver.type === "opaque" || args.length > 0) return OPAQUE;
  if (method === "nil?") return fromTruth(receiver.type === "data" && receiver.json === null);
  if (receiver.type === "string") {
    const { value } = receiver;
    if (method === "empty?") return fromTruth(value.state === "unknown" ? undefined : value.text === "");
    const compute = TEXT_METHODS.get(method);
    return compute ? fromText(mapValue(value, compute)) : OPAQUE;
  }
  const { json, secret, read } = receiver;
  if (method === "to_json") return fromText((secret ? hidden : known)(JSON.stringify(json)));
  if (method === "first" && isList(json)) return { ...receiver, json: json[0] ?? null };
  if (method !== "flatten" || isObject(json)) return OPAQUE;
  if (isList(json)) return { ...receiver, json: json.flat() };
  if (read) read.unusable = "is not a YAML list";
  rendering.fail(span, () => `${where(rendering, span)}: undefined method \`flatten' (NoMethodError)`);
  return OPAQUE;
}

function where(rendering: Rendering, span: Span): string {
  return `${rendering.surroundings.name}:${rendering.lineAt(span.start)}`;
}

function callFunction(
  rendering: Rendering,
  name: string,
  [first = OPAQUE]: readonly RubyObject[],
  span: Span,
): RubyObject {
  const argument = textOfObject(first);
  const read = (): Value =>
    rendering.read(argument, name, span, (path, isFolder) =>
      isFolder
        ? `${where(rendering, span)}:in \`read': Is a directory @ io_fread - ${foreign(path)} (Errno::EISDIR)`
        : `${where(rendering, span)}:in \`read': No such file or directory @ rb_sysopen - ${foreign(path)} (Errno::ENOENT)`,
    );
  if (FILE_TESTS.has(name)) return fromTruth(rendering.exists(argument, FILE_TESTS.get(name)));
  switch (name) {
    case "File.read":
    case "File.binread":
    case "IO.read":
      return fromText(read());
    case "File.readlines":
      read();
      return OPAQUE;
    case "YAML.load_file":
    case "YAML.safe_load_file":
    case "YAML.unsafe_load_file": {
      const content = read();
      if (content.state === "unknown") return OPAQUE;
      const parsed = parseYaml(content.text);
      const last = rendering.fileReads.at(-1);
      if ("value" in parsed) return { type: "data", json: parsed.value ?? null, secret: isSecret(content), read: last };
      // Ruby accepts repeated keys and further documents, and has its own tags.
      if (/duplicate|unique|already|document|tag|limit/i.test(parsed.error.message)) return OPAQUE;
      if (last) last.unusable = `is not valid YAML (line ${parsed.error.line})`;
      rendering.fail(span, () => `${where(rendering, span)}: the file is not valid YAML (Psych::SyntaxError)`);
      return OPAQUE;
    }
    case "ENV.[]":
    case "ENV.fetch":
    case "ENV.key?":
    case "ENV.has_key?":
    case "ENV.include?": {
      const value = argument.state === "known" ? rendering.surroundings.variables.get(argument.text) : undefined;
      if (!value || value.state === "unknown") return OPAQUE;
      return name.endsWith("?") ? fromTruth(true) : fromText(value);
    }
    case "ERB::Util.url_encode":
      return fromText(mapValue(argument, (text) => percentEncode(text, /[^\w.~-]+/g)));
    default:
      return OPAQUE;
  }
}
