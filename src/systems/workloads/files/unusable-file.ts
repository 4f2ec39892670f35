import { posix } from "node:path";
import { type Clue, findLine } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { mountAt } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import { fieldOfKey } from "../../../model/contents.ts";
import { stringAt } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { fileLinks, keyLinks, volumeLink } from "../links.ts";
import { mountCopy } from "./file-fixes.ts";
import { readerName } from "./script-sources.ts";

/** The log tells of a write into a mount that the kubelet keeps read-only. */
export function checkWrite(evidence: ContainerEvidence, path: string, { line }: Clue): CheckResult[] {
  const { workload, pod, view } = evidence;
  const { mount, volume } = mountAt(pod, view, path);
  if (!mount || !volume?.sources) return [];
  const fault: Fault = {
    code: "mount-conflict",
    field: [...mount.field, "mountPath"],
    subject: `write ${mount.path}`,
    title: `volume ${volume.name} is read-only`,
    message: `By its log, ${containerLabel(view.container)} writes to ${foreign(path)}. Volume ${volume.name} is mounted at ${mount.path}, and a ${volume.type} volume is always read-only.`,
    chain: [
      volumeLink(workload, volume, { status: "broken", detail: "is read-only" }),
      ...fileLinks(evidence, foreign(path)),
    ],
    fixes: mountCopy(evidence, mount),
    observed: true,
  };
  return [{ fault, explains: "run", line }];
}

/** A script with Windows line ends is reported as missing, since the kernel looks for an interpreter named `sh\r`. */
export function checkLineEnds(
  evidence: ContainerEvidence,
  read: Read,
  file: VolumeFile,
  clue: Clue | undefined,
): CheckResult[] {
  const { workload, view, crash } = evidence;
  if (!crash?.text || !file.key || !file.stored || !/^#!.*\r\n/.test(textOf(file.content) ?? "")) return [];
  const line = clue?.kind === "missing" ? clue.line : findLine(crash.text, (text) => /\\r'|\^M/.test(text));
  if (line === undefined) return [];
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
      ...fileLinks(evidence, read.path),
    ],
    fixes: [{ title: `Store ${key.key} with LF line ends`, status: "advice" }],
  };
  return [{ fault, explains: "run", line }];
}

/** A folder stands where the log or a template shows that a file is wanted. */
export function checkFolder(evidence: ContainerEvidence, read: Read, clue: Clue | undefined): CheckResult[] {
  const { view } = evidence;
  if (clue?.kind !== "folder" && !(read.by === "template" && read.isRequired)) return [];
  const mount = view.container.mounts.find(({ path }) => path === read.path);
  const subPath = stringAt(mount?.body, "subPath");
  const why = subPath
    ? ` Volume ${mount?.volume} had no ${subPath} when the container started, so the kubelet made a folder.`
    : "";
  const fault: Fault = {
    code: "mount-conflict",
    field: mount?.field ?? view.container.field,
    subject: read.path,
    title: `${foreign(posix.basename(read.path))} is a folder, not a file`,
    message: `${foreign(read.path)} is a folder, and ${read.by === "log" ? containerLabel(view.container) : readerName(view, read)} reads it as a file.${why}`,
    chain: fileLinks(evidence, foreign(read.path), { status: "broken", detail: "is a folder" }),
  };
  return [{ fault, explains: "run", line: clue?.line }];
}
