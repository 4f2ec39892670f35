// Does a text parse as JSON, YAML, TOML or PEM, and if not, where? Each parser loads on first use, as few runs need one.
import { jsonError } from "./json.ts";
import { pemError } from "./pem.ts";
import type { Format, ParseError } from "./syntax.ts";
import { tomlError } from "./toml.ts";
import { yamlError } from "./yaml.ts";

const FORMATS: Readonly<Record<Format, { name: RegExp; errorIn(text: string): ParseError | undefined }>> = {
  JSON: { name: /\.json$/i, errorIn: jsonError },
  YAML: { name: /\.ya?ml$/i, errorIn: yamlError },
  TOML: { name: /\.toml$/i, errorIn: tomlError },
  PEM: { name: /\.(?:pem|crt|cert?|key)$/i, errorIn: pemError },
};

/** The format that a file's name promises. */
export function formatOfFile(name: string): Format | undefined {
  return (Object.keys(FORMATS) as Format[]).find((format) => FORMATS[format].name.test(name));
}

/** Undefined when the text parses. */
export function parseErrorIn(format: Format, text: string): ParseError | undefined {
  return FORMATS[format].errorIn(text);
}
