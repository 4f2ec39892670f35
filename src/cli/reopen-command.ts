import type { Gate } from "../model/gate.ts";
import { foreign } from "../model/marks.ts";
import { shellQuote } from "../model/shell-quote.ts";

const SETS_A_VALUE = /^--set(?:-string)?(?:=|$)/;
/** A switch, a small count or a version. Any other value, even one plain word, may flow into a Secret. */
const HARMLESS_VALUE = /^(?:true|false|null|\d{1,2}|v\d{1,2}|v?\d{1,2}(?:\.\d{1,3}){1,2}|)$/;

function isSetting(word: string, previous: string): boolean {
  return SETS_A_VALUE.test(word) || (SETS_A_VALUE.test(previous) && !previous.includes("="));
}

function withoutValues(word: string): string {
  const [flag = ""] = SETS_A_VALUE.exec(word) ?? [];
  const settings = word.slice(flag.length);
  const shown = (value: string): string => (HARMLESS_VALUE.test(value) ? value : "<VALUE>");
  return flag + settings.replace(/(?<==)(?:\{[^}]*\}|\\.|[^,])*/gs, shown);
}

/** The command line, less its output format, so that it opens the same view in a terminal. Its values may be secret. */
export function reopenCommand(args: readonly string[], kubectlFlags: readonly string[], gate: Gate): string {
  const isFormat = (word: string, index: number): boolean =>
    /^(?:-o|--output)$/.test(args[index - 1] ?? "") || /^(?:-o|--output\b|--show-secrets$)/.test(word);
  const words = args.filter((word, index) => !isFormat(word, index));
  const context = kubectlFlags.indexOf("--context");
  const isNamed = context < 0 || words.some((word) => word.startsWith("--context"));
  return ["kt", ...words, ...(isNamed ? [] : kubectlFlags.slice(context, context + 2))]
    .map((word, index, all) => (isSetting(word, all[index - 1] ?? "") ? withoutValues(word) : word))
    .map((word) => shellQuote(gate.text(word.includes("=") ? foreign(word) : word)))
    .join(" ");
}
