import type { Access } from "../../languages/shell/machine.ts";
import type { Fault } from "../world.ts";
import { type Examination, subjectOf } from "./examination.ts";
import { checkFiles } from "./files/check-files.ts";
import { checkCertificates, checkVariableValues } from "./values.ts";
import { checkReferences, checkUnset } from "./variables.ts";

/** Checks what each container reads against what it sees. */
export function checkContainers(examination: Examination): void {
  const stops = new Map<Access, Fault>();
  for (const view of examination.pod.containers) {
    const subject = subjectOf(examination, view);
    checkReferences(subject);
    checkVariableValues(subject);
    checkFiles(subject, stops);
    checkCertificates(subject);
    checkUnset(subject);
  }
}
