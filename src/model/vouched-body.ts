import { isCredentialName, isLiteral, isReferenceName } from "./credentials.ts";
import { type FieldPath, spliceText } from "./field-path.ts";
import type { Gate } from "./gate.ts";
import { isList, isObject, type Json } from "./json.ts";
import type { Resource } from "./resource.ts";
import { HIDDEN_TEXT, type Value } from "./value.ts";

/** Fields that name something, which may look like anything. */
const NAMING_FIELD = /^(?:name|key|image)$|Name$/;

/**
 * `gate.body`, for a person to read: of what an author wrote, it also hides odd words such as `Summer2024`, and
 * whatever stands below a credential's name. A file's excerpt hides the same.
 */
export function vouchedBody(resource: Resource, gate: Gate): Json {
  const vouched = (value: Json, path: FieldPath, isBelowCredential: boolean): Json => {
    const name = String(path.findLast((step) => typeof step === "string"));
    if (isList(value))
      return value.map((item, index) => vouched(item, [...path, index], isBelowCredential || isCredentialName(name)));
    if (isObject(value)) {
      const isBelow = isBelowCredential || isCredentialName(name);
      const entries = Object.entries(value);
      return Object.fromEntries(
        entries.map(([key, item = null]) => [key, vouched(item, [...path, key], isBelow && !isReferenceName(key))]),
      );
    }
    if (typeof value !== "string" || isWrittenByServer(path) || NAMING_FIELD.test(name)) return value;
    if (isBelowCredential && isLiteral(value) && !gate.isName(value)) return HIDDEN_TEXT;
    return withoutOddWords(value, gate);
  };
  return gate.showsSecrets ? gate.body(resource) : vouched(gate.body(resource), [], false);
}

/** A value that an author wrote, with the same words hidden as in its object's body. */
export function vouchedValue(value: Value, gate: Gate): Value {
  if (value.state !== "known" || gate.showsSecrets) return value;
  const masked = withoutOddWords(gate.foreign(value.text), gate);
  return masked.includes(HIDDEN_TEXT) ? { ...value, state: "hidden", masked } : value;
}

function withoutOddWords(text: string, gate: Gate): string {
  return gate.oddSpans(text).reduceRight((rest, span) => spliceText(rest, span, HIDDEN_TEXT), text);
}

/** Labels count, since controllers keep their hashes there. */
function isWrittenByServer([section, field]: FieldPath): boolean {
  return section === "status" || (section === "metadata" && field !== "annotations");
}
