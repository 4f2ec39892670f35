import type { PodSpec } from "../../containers/pod-spec.ts";
import { TEMPLATE_FOLDER } from "../../containers/pod-view.ts";
import type { Access } from "../../languages/shell/machine.ts";
import { at, type Json, listAt, stringAt } from "../../model/json.ts";
import type { Fault } from "../world.ts";
import { type Examination, subjectOf } from "./examination.ts";
import { checkFiles } from "./files/check-files.ts";
import { checkUnset } from "./unset.ts";
import { checkCertificates, checkVariableValues } from "./values.ts";
import { checkLoggedReferences, checkReferences } from "./variables.ts";

/**
 * Whether a running pod could still hold a fault: a subPath, a `$(NAME)`, or a script or template that would fail at
 * the next start. Most have none, and working out what they see would be a third of a large cluster's diagnosis.
 */
export function mayHideFault({ containers }: PodSpec): boolean {
  const isTelling = (entry: Json): boolean =>
    at(entry, "name") === TEMPLATE_FOLDER || stringAt(entry, "value")?.includes("$(") === true;
  return containers.some(
    ({ body, mounts }) =>
      listAt(body, "env").some(isTelling) ||
      mounts.some((mount) => mount.body.subPath || mount.body.subPathExpr) ||
      (mounts.length > 0 && (body.command !== undefined || body.args !== undefined)),
  );
}

/** Checks what each container reads against what it sees. */
export function checkContainers(examination: Examination): void {
  const stops = new Map<Access, Fault>();
  for (const view of examination.pod.containers) {
    const subject = subjectOf(examination, view);
    checkReferences(subject);
    checkLoggedReferences(subject);
    checkVariableValues(subject);
    checkFiles(subject, stops);
    checkCertificates(subject);
    checkUnset(subject);
  }
}
