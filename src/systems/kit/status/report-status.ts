import { objectLink } from "../../../model/graph.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, type Resource } from "../../../model/resource.ts";
import type { Cause, Fault, World } from "../../world.ts";

export interface FailingStatus {
  /** The controller's own word, such as `SecretSyncedError`. */
  readonly reason: string;
  /** Raw text from the status or an Event. */
  readonly message: string;
  readonly since?: string | undefined;
}

/** Reports a failure that a controller shows on an object. Whatever blocks that object is its cause. */
export function reportStatus(
  world: World,
  object: Resource,
  status: FailingStatus,
  causes: readonly Cause[] = [],
): Fault {
  const reason = foreign(status.reason || "a failure");
  const said = status.message ? `${reason}: ${foreign(status.message)}` : reason;
  return world.report({
    code: "not-ready",
    resource: object,
    subject: "status",
    title: `its controller reports ${reason}`,
    message: `${labelOf(object)} reports ${said}`,
    chain: [objectLink(object, { status: "broken", detail: said })],
    causes: [{ on: object }, ...causes],
    since: status.since,
    observed: true,
  });
}
