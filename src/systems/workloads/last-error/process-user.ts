import { processUserOf } from "../../../containers/permissions.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { at } from "../../../model/json.ts";
import { proposeRemoval } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { admittedContext } from "../evidence.ts";
import { containerLink } from "../links.ts";
import { type Grounding, type LastError, logSays } from "./grounding.ts";

const ABOUT_ROOT = /\b(?:as|be|by) (?:the )?["']?(?:root|superuser)\b|"root" execution|\broot (?:user|privileges)/i;

/** The field that sets the container's user, if one does. */
export function userField({ workload, spec, view }: LastError): FieldPath | undefined {
  return [view.container.field, spec.field]
    .map((field) => [...field, "securityContext", "runAsUser"])
    .find((field) => at(workload.body, ...field) !== undefined);
}

/** The error speaks of root: the program refuses to be root, or must be. */
export function groundRoot(error: LastError): Grounding | undefined {
  const { workload, spec, view, family } = error;
  const line = error.lines.find(({ text, isComplaint }) => isComplaint && ABOUT_ROOT.test(text));
  const field = userField(error);
  if (!line || !field) return undefined;
  const { user } = processUserOf(spec, view.container, admittedContext(family));
  const who = user === 0 ? "root" : `user ${user}`;
  const fault: Fault = {
    code: "field-invalid",
    field,
    subject: "runAsUser",
    title: `the program will not run as ${who}`,
    message: `runAsUser makes ${containerLabel(view.container)} run as ${who}, which the program refuses. ${logSays(error, line)}`,
    chain: [containerLink(workload, view.container, { status: "broken", detail: `runs as ${who}`, field })],
    fixes: [proposeRemoval("Remove runAsUser, so that the image's own user runs it", workload, field)],
  };
  return { fault, line };
}
