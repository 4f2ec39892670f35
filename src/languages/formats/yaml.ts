import type { ErrorCode } from "yaml";
import { errorAt, type ParseError } from "./syntax.ts";

const INDENTATION = "the indentation does not match the lines around it";
const PROBLEMS: Readonly<Partial<Record<ErrorCode, string>>> = {
  TAB_AS_INDENT: "a tab is used to indent",
  BAD_INDENT: INDENTATION,
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": " without quotes, or the next line is indented too far',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its ": ", or the next line is indented too far',
  MISSING_CHAR: "a quote, bracket, colon or dash is missing",
  BAD_SCALAR_START: "a value that starts with this character needs quotes",
  BAD_DQ_ESCAPE: "a backslash in double quotes starts no escape",
};

export function yamlError(text: string): ParseError | undefined {
  const { parseAllDocuments } = require("yaml") as typeof import("yaml");
  // Readers differ on repeated keys, and looking for them takes quadratic time.
  const documents = parseAllDocuments(text, { uniqueKeys: false, prettyErrors: false, strict: false });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (!error) return undefined;
  // libyaml and its ports accept a bracket or a quote that goes on at any indentation.
  const isTolerated = /^Flow .* sufficiently indented|^Missing closing .quote/.test(error.message) && isClosed(text);
  return { ...errorAt(text, error.pos[0], PROBLEMS[error.code] ?? "a character is out of place"), isTolerated };
}

function isClosed(text: string): boolean {
  const count = (character: string): number => text.split(character).length - 1;
  return count("[") === count("]") && count("{") === count("}") && count('"') % 2 === 0 && count("'") % 2 === 0;
}
