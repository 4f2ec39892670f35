import type { Read } from "../../containers/reads.ts";
import type { VolumeFile } from "../../containers/volumes.ts";
import { malformedFile } from "./checks/malformed-values.ts";
import { accuse, type Subject } from "./examination.ts";

export function checkFileValue(subject: Subject, read: Read, file: VolumeFile | undefined): void {
  for (const result of malformedFile(subject, read, file))
    if ("fault" in result)
      accuse(subject, result.fault, { explains: result.explains !== undefined, line: result.line });
}
