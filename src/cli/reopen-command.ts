import type { Gate } from "../model/gate.ts";
import { foreign } from "../model/marks.ts";
import { isPlain } from "../model/plain-words.ts";
import { shellQuote } from "../model/shell-quote.ts";

const withPlainValues = (word: string): string =>
  word.replace(/(?<==)[^=,]+(?=,|=*$)/g, (value) => (isPlain(value) ? value : "<VALUE>"));

/** The command line, less its output format, so that it opens the same view in a terminal. Its values may be secret. */
export function reopenCommand(args: readonly string[], kubectlFlags: readonly string[], gate: Gate): string {
  const isFormat = (word: string, index: number): boolean =>
    /^(?:-o|--output)$/.test(args[index - 1] ?? "") || /^(?:-o|--output\b|--show-secrets$)/.test(word);
  const words = args.filter((word, index) => !isFormat(word, index));
  const context = kubectlFlags.indexOf("--context");
  const isNamed = context < 0 || words.some((word) => word.startsWith("--context"));
  return ["kt", ...words, ...(isNamed ? [] : kubectlFlags.slice(context, context + 2))]
    .map((word) => shellQuote(gate.text(word.includes("=") ? foreign(withPlainValues(word)) : word)))
    .join(" ");
}
