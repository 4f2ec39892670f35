import type { Proposal } from "../../../model/fix.ts";
import type { Miss } from "../../system.ts";
import { proposeSetting } from "../fixes/proposals.ts";

/** Points a reference that missed at another Secret of its namespace. None where the name cannot be rewritten. */
export function useSecret(
  { asker, need: { at, target, writtenIn = asker } }: Pick<Miss, "asker" | "need">,
  name: string,
): Proposal[] {
  const value = at.spell ? at.spell(name, target.namespace) : name;
  if (value === undefined || at.span) return [];
  return [proposeSetting(`Use the Secret ${name}`, writtenIn, at.field, value)];
}
