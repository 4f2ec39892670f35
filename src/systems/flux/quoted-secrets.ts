import { itemsAt, stringAt } from "../../model/json.ts";
import { conceal } from "../../model/marks.ts";
import type { SecretField } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";

/** Errors that quote a piece of a Secret's value, which scrubbing for whole values would miss. The piece comes last. */
const QUOTING: readonly RegExp[] = [
  /(Secret chart values reference '[^']*' with key '[^']*': )(?!key not found$|secrets "[^"]*" (?:not found|is forbidden))(.+)/s,
  /(unable to (?:merge value|read values) from key '[^']*' in Secret '[^']*'(?: into target path '[^']*')?: )(.+)/s,
  /(\bSecret\/.*?expected string, got )(.+)/s,
];

export function concealQuoted(message: string): string {
  const pattern = QUOTING.find((each) => each.test(message));
  return pattern ? message.replace(pattern, (_, lead: string, piece: string) => lead + conceal(piece)) : message;
}

/** So that the object's YAML and the context of a diff do not show them either. */
export function quotingConditions({ body }: Resource): SecretField[] {
  return itemsAt(body, "status", "conditions")
    .filter(({ item }) => QUOTING.some((pattern) => pattern.test(stringAt(item, "message") ?? "")))
    .map(({ path }) => ({ field: [...path, "message"], values: [] }));
}
