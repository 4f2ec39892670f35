import { errorAt, type ParseError } from "./syntax.ts";

export function tomlError(text: string): ParseError | undefined {
  const { parse, TomlError } = require("smol-toml") as typeof import("smol-toml");
  try {
    parse(text, { integersAsBigInt: "asNeeded" });
    return undefined;
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    const lineStart = text.split("\n", thrown.line - 1).reduce((sum, line) => sum + line.length + 1, 0);
    // The message's first line is fixed wording, and the rest quotes the text.
    const problem = /^Invalid TOML document: (.*)/.exec(thrown.message)?.[1] ?? "a character is out of place";
    return errorAt(text, lineStart + thrown.column - 1, problem);
  }
}
