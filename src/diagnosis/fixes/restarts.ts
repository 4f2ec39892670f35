import type { Fix, Proposal } from "../../model/fix.ts";
import { printable } from "../../model/gate.ts";
import type { Resource } from "../../model/resource.ts";
import { sentences } from "../../model/wording.ts";
import type { Claim } from "../description.ts";

/** Past this, restarting them all at once is a decision of its own. */
const MOST_RESTARTS = 10;

/**
 * Ends a fix with the restarts that its symptoms need: in its command where it has one, and else in its caveat.
 * A proposal with no edits changes the object that its finding is about.
 */
export function withRestarts(
  fix: Pick<Fix, "command" | "caveat">,
  { edits = [], creates = [] }: Proposal,
  home: Resource,
  symptoms: readonly Claim[],
): Pick<Fix, "command" | "caveat"> {
  const edited = edits.length + creates.length > 0 ? edits.map(({ resource }) => resource) : [home];
  const restarts = [...new Set(symptoms.flatMap(({ fault }) => fault.restartAfter?.(edited) ?? []))].filter(
    (restart) => printable(restart) === restart && !fix.command?.includes(restart.replace(/ --ignore-not-found.*/, "")),
  );
  if (restarts.length === 0) return fix;
  if (restarts.length > MOST_RESTARTS)
    return { ...fix, caveat: sentences(fix.caveat, "Then restart the failing pods") };
  if (fix.command && home.origin.type === "cluster")
    return { ...fix, command: [fix.command, ...restarts].join(" &&\n") };
  return { ...fix, caveat: sentences(fix.caveat, `Once it is applied, run: ${restarts.join(" && ")}`) };
}
