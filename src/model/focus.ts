import type { Json } from "./json.ts";
import { formatSelector } from "./selector.ts";

/** Objects that the user names, as kubectl takes them. */
export interface Choice {
  /** As typed. Only the snapshot's catalogue can tell which kinds the word means. Undefined means every kind. */
  readonly kind?: string | undefined;
  readonly name?: string | undefined;
  readonly selector?: Json | undefined;
}

export function choicesOf({ focus = [] }: { readonly focus?: Choice | readonly Choice[] | undefined }): Choice[] {
  return [focus].flat();
}

/** "deploy/web", "pods -l app=web" */
export function choiceText({ kind, name, selector }: Choice): string {
  return [name === undefined ? kind : `${kind}/${name}`, selector && `-l ${formatSelector(selector)}`]
    .filter(Boolean)
    .join(" ");
}
