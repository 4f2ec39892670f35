import type { Span } from "../../../model/field-path.ts";
import type { TemplateField } from "../../../model/template-field.ts";
import { maskedText, type Value } from "../../../model/value.ts";

/** The output to judge: real where it is known, even if secret, and with ‹unknown› in the gaps. */
export function outputText(value: Value): string {
  return value.state === "unknown" ? maskedText(value) : value.text;
}

/** The part of the template that wrote one character of the output. */
export function spanThatWrote(template: TemplateField, inputSet: number, outputOffset: number): Span | undefined {
  let rest = outputOffset;
  for (const { wrote, span, source } of template.inputSets[inputSet]?.run(template.text, true).steps ?? []) {
    if (!wrote) continue;
    const text = outputText(wrote);
    if (source) return undefined;
    if (rest < text.length) {
      const copied = template.text.slice(span.start, span.end).indexOf(text);
      return copied < 0 ? span : { start: span.start + copied + rest, end: span.start + copied + rest + 1 };
    }
    rest -= text.length;
  }
  return undefined;
}
