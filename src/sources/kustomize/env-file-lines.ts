import { type Json, objectAt, stringAt } from "../../model/json.ts";
import { isValidKey } from "../../systems/kit/secrets/secret-rules.ts";

/** Invalid too, so that the fault is still reported. With the dots, no rename is offered for it. */
const STAND_IN = "...‹a line of the env file that is not KEY=VALUE›";
/** In base64: nothing, or the `=` that is left of a line's own padding. */
const NO_VALUE: readonly unknown[] = ["", "PQ=="];

/** kustomize makes a key of each further line of a value in an env file. Keys are shown freely, and these are secret. */
export function withoutStrayLines(generated: Json): Json {
  const entries = stringAt(generated, "kind") === "Secret" ? Object.entries(objectAt(generated, "data") ?? {}) : [];
  const strays = entries.filter(([key, value]) => NO_VALUE.includes(value) && !/^[A-Z][A-Z0-9_]*$/.test(key));
  if (strays.every(([key]) => isValidKey(key))) return generated;
  const kept = entries.filter((entry) => !strays.includes(entry));
  return { ...objectAt(generated), data: { ...Object.fromEntries(kept), [STAND_IN]: "" } };
}
