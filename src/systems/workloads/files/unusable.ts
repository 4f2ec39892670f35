import { posix } from "node:path";
import { type Clue, findLine } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import { accuse, asEffects, type Subject } from "../examination.ts";
import { containerLink, insideLink, keyLinks, volumeLink } from "../links.ts";

/** The log tells of a write into a mount that the kubelet keeps read-only. */
export function reportWrite(subject: Subject, path: string, { line }: Clue): void {
  const { workload, pod, view } = subject;
  const point = view.files.mountOf(path);
  const mount = view.container.mounts.findLast((candidate) => candidate.path === point?.path);
  const volume = pod.spec.volumes.find(({ name }) => name === point?.volume);
  if (!mount || !volume?.sources) return;
  const fault: Fault = {
    code: "mount-conflict",
    field: [...mount.field, "mountPath"],
    subject: `write ${mount.path}`,
    title: `volume ${volume.name} is read-only`,
    message: `By its log, ${containerLabel(view.container)} writes to ${foreign(path)}. Volume ${volume.name} is mounted at ${mount.path}, and a ${volume.type} volume is always read-only.`,
    chain: [
      volumeLink(workload, volume, { status: "broken", detail: "is read-only" }),
      ...asEffects([
        insideLink(workload, view.container, "file", foreign(path)),
        containerLink(workload, view.container),
      ]),
    ],
    fixes: [{ title: "Copy the files to an emptyDir in an init container, and mount that", status: "advice" }],
    observed: true,
  };
  accuse(subject, fault, { explains: true, line });
}

/** A script with Windows line ends is reported as missing, since the kernel looks for an interpreter named `sh\r`. */
export function checkLineEnds(
  subject: Subject,
  read: Read,
  file: VolumeFile | undefined,
  clue: Clue | undefined,
): void {
  const { workload, view, crash } = subject;
  if (!crash?.text || !file?.key || !file.stored || !/^#!.*\r\n/.test(textOf(file.content) ?? "")) return;
  const line = clue?.kind === "missing" ? clue.line : findLine(crash.text, (text) => /\\r'|\^M/.test(text));
  if (line === undefined) return;
  const { key, stored } = file;
  const fault: Fault = {
    code: "value-invalid",
    resource: stored,
    field: fieldOfKey(stored, key.key),
    subject: key.key,
    title: `${posix.basename(file.path)} has Windows line ends`,
    message: `Key ${key.key} of ${labelOf(stored)} ends its lines in CR LF, so ${containerLabel(view.container)} in ${labelOf(workload)} cannot run it.`,
    chain: [
      ...keyLinks(workload, key, { status: "broken", detail: "has Windows line ends" }),
      ...asEffects([insideLink(workload, view.container, "file", read.path), containerLink(workload, view.container)]),
    ],
    fixes: [{ title: `Store ${key.key} with LF line ends`, status: "advice" }],
  };
  accuse(subject, fault, { explains: true, line });
}
