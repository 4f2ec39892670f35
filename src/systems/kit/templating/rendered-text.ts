import { Unknown } from "../../../model/data.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import type { Trace } from "../../../model/trace.ts";
import { UNKNOWN_TEXT } from "../../../model/value.ts";
import { counted } from "../../../model/wording.ts";

/** A run's output for use as a name or an address. Whatever is unknown, secret or failed is ‹unknown› in it. */
export function renderedText({ output }: Trace): string {
  if (output?.state === "known") return output.text;
  return output?.state === "unknown" && !output.secret ? (output.partial ?? UNKNOWN_TEXT) : UNKNOWN_TEXT;
}

export function isCertain(text: string): boolean {
  return !text.includes(UNKNOWN_TEXT);
}

/** Rendered text as input for a further template. */
export function textData(text: string): string | Unknown {
  return isCertain(text) ? text : new Unknown("it is made from something that is not known");
}

export function isTemplated(text: string): boolean {
  return text.includes("{{");
}

/** " for cluster a and 3 more", or nothing when every input set has the fault. */
export function forInputSets({ inputSets }: TemplateField, failing: readonly number[]): string {
  if (failing.length === inputSets.length) return "";
  const more = failing.length > 1 ? ` and ${counted(failing.length - 1, "other")}` : "";
  return ` for ${inputSets[failing[0] ?? 0]?.label}${more}`;
}
