import { conceal, foreign } from "../../model/marks.ts";
import { type FunctionSet, functionSet } from "./functions/function-set.ts";
import type { Dialect } from "./syntax/lex.ts";

export type MissingKey = "default" | "zero" | "error";

export interface GoTemplateOptions {
  /** The name that Go's messages give the template. Empty by default. */
  readonly name?: string | undefined;
  readonly missingKey?: MissingKey | undefined;
  /** Whether to record steps. */
  readonly record?: boolean | undefined;
  readonly delimiters?: readonly [left: string, right: string] | undefined;
  /** The template's own text is secret, and so are its output and every quote of it. */
  readonly secret?: boolean | undefined;
  /** Escapes what each action prints, as html/template does outside tags. */
  readonly escapeHtml?: boolean | undefined;
  /** All of Sprig by default. */
  readonly functions?: FunctionSet | undefined;
}

const ALL_OF_SPRIG = functionSet();

export function functionsOf(options: GoTemplateOptions): FunctionSet {
  return options.functions ?? ALL_OF_SPRIG;
}

export function dialectOf({ delimiters, secret }: GoTemplateOptions): Dialect {
  return { left: delimiters?.[0] || "{{", right: delimiters?.[1] || "}}", quote: secret ? conceal : foreign };
}

const MISSING_KEY: ReadonlyMap<string, MissingKey> = new Map([
  ["missingkey=default", "default"],
  ["missingkey=invalid", "default"],
  ["missingkey=zero", "zero"],
  ["missingkey=error", "error"],
]);

/** Reads the strings that Go's `Template.Option` takes. The last one wins; the error is the text of Go's panic. */
export function parseGoOptions(options: readonly string[]): { missingKey: MissingKey } | { error: string } {
  const bad = options.find((option) => !MISSING_KEY.has(option));
  if (bad !== undefined) return { error: bad === "" ? "empty option string" : `unrecognized option: ${bad}` };
  return { missingKey: MISSING_KEY.get(options.at(-1) ?? "") ?? "default" };
}
