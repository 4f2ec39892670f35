import { objectLink } from "../../../model/graph.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import type { Cause, Fault, World } from "../../world.ts";

export interface FailingStatus {
  /** The condition that shows it, such as `Ready=False`. */
  readonly condition?: string | undefined;
  /** The controller's own word, such as `SecretSyncedError`. */
  readonly reason: string;
  /** Raw text from the status or an Event. */
  readonly message: string;
  readonly since?: string | undefined;
}

export interface StatusDetails extends Pick<Fault, "severity" | "explains" | "causeKey"> {
  /** Further failures of the same object, which the message quotes too. */
  readonly others?: readonly FailingStatus[];
}

/** `Ready=False (SyncError): no such path` */
function quote({ condition, reason, message }: FailingStatus): string {
  const name = condition && reason ? `${condition} (${reason})` : condition || reason || "a failure";
  return message ? `${foreign(name)}: ${foreign(message)}` : foreign(name);
}

/** Reports a failure that a controller shows on an object. Whatever blocks that object is its cause. */
export function reportStatus(
  world: World,
  object: Resource,
  status: FailingStatus,
  causes: readonly Cause[] = [],
  { others = [], ...details }: StatusDetails = {},
): Fault {
  const reason = foreign(status.reason || status.condition || "a failure");
  const said = quote(status);
  return world.report({
    ...details,
    code: "not-ready",
    resource: object,
    subject: "status",
    title: `its controller reports ${reason}`,
    message: `${labelOf(object)} reports ${[said, ...others.map(quote)].join("; and ")}`,
    chain: [objectLink(object, { status: "broken", detail: said })],
    causes: [{ on: object }, ...causes],
    since: status.since,
    observed: true,
  });
}
