import { posix } from "node:path";
import { findLine } from "../../../containers/log-lines.ts";
import { containerLabel, escapeOf, type Mount, type Volume, volumeNamed } from "../../../containers/pod-spec.ts";
import { subPathOf } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import { pathInside } from "../../../containers/why-missing.ts";
import { FileSystem, isBelow } from "../../../languages/shell/file-system.ts";
import { only } from "../../../model/collections.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { fileLinks, volumeLink } from "../links.ts";
import { setSubPath } from "./file-fixes.ts";

/** How a mount differs from what it seems to give. */
interface Mismatch extends Pick<Fault, "title" | "message" | "fixes"> {
  readonly field: "subPath" | "subPathExpr" | "mountPath";
  /** The container cannot even start. */
  readonly isFatal?: boolean;
}

export interface MountConflict extends Mismatch {
  readonly mount: Mount;
  readonly volume: Volume;
  /** The log line that complains of it. */
  readonly line: number | undefined;
}

export function conflictOf(
  evidence: ContainerEvidence,
  mount: Mount,
  reads: readonly Read[],
): MountConflict | undefined {
  const { pod, crash } = evidence;
  const volume = volumeNamed(pod.spec, mount.volume);
  if (!volume?.sources) return undefined;
  const clue = crash?.clues.find(
    ({ kind, name }) => kind !== "unset" && (name ? isBelow(name, mount.path) : kind === "folder"),
  );
  const refusal = findLine(crash?.text ?? "", (line) => /not a directory/i.test(line) && line.includes(mount.path));
  const isWantedAsFile =
    clue?.kind === "folder" || refusal !== undefined || reads.some(({ path }) => path === mount.path);
  const mismatch =
    emptySubPath(evidence, mount, volume) ??
    nestedFile(evidence, mount) ??
    (isWantedAsFile ? folderForFile(evidence, mount, clue?.name === mount.path) : undefined);
  return mismatch && { ...mismatch, mount, volume, line: clue?.line ?? refusal };
}

export function checkMount(evidence: ContainerEvidence, conflict: MountConflict): CheckResult[] {
  const { workload, crash, isRunning } = evidence;
  const { mount, volume, field, line, isFatal, ...wording } = conflict;
  // A running program has shown that it can do without the file.
  if (isRunning && field !== "subPath") return [];
  const isMentioned = crash?.text === undefined || crash.text.includes(posix.basename(mount.path));
  const broken = { status: "broken", detail: wording.title, field: mount.field } as const;
  const fault: Fault = {
    ...wording,
    code: "mount-conflict",
    severity: isRunning ? "warning" : "error",
    field: [...mount.field, field],
    subject: mount.path,
    mergeKey: mount.path,
    chain: [volumeLink(workload, volume), ...fileLinks(evidence, mount.path, broken)],
  };
  return [{ fault, explains: isFatal || line !== undefined || isMentioned ? "run" : undefined, line }];
}

function emptySubPath(evidence: ContainerEvidence, mount: Mount, volume: Volume): Mismatch | undefined {
  const { pod, view } = evidence;
  const subPath = subPathOf(mount, view.environment);
  const built = pod.volumes.get(volume.name);
  if (!subPath || escapeOf(subPath) || !built || built.mayLackFiles) return undefined;
  const whole = new FileSystem([{ path: "/", volume: volume.name, inside: [], readOnly: true }], view.files.volumes);
  if (whole.resolve(`/${subPath}`).state !== "absent") return undefined;
  const paths = built.files.map(({ path }) => path);
  const meant =
    built.files.find(({ key }) => key?.key === subPath)?.path ??
    didYouMean(subPath, paths) ??
    paths.find((path) => path === posix.basename(mount.path) || paths.length === 1);
  return {
    field: mount.body.subPathExpr ? "subPathExpr" : "subPath",
    title: `subPath ${subPath} names nothing`,
    message: `Volume ${volume.name} has no ${subPath}; it has ${listed(paths) || "no files"}. The kubelet mounts an empty folder at ${mount.path} in ${containerLabel(view.container)}.`,
    fixes: meant ? setSubPath(evidence, mount, meant) : [],
  };
}

function nestedFile({ pod, view }: ContainerEvidence, mount: Mount): Mismatch | undefined {
  const own = view.files.resolve(mount.path);
  const outer = view.files.mountOf(posix.dirname(mount.path));
  const isOuterWritten = pod.spec.volumes.some(({ name, sources }) => name === outer?.volume && sources);
  if (!outer || outer.path === mount.path || !isOuterWritten || own.state !== "present" || own.node.type !== "file")
    return undefined;
  // The runtime can mount a file over one that the outer volume has.
  const beneath = new FileSystem([outer], view.files.volumes).resolve(mount.path);
  if (beneath.state !== "absent") return undefined;
  return {
    field: "mountPath",
    title: `${posix.basename(mount.path)} is mounted inside ${outer.volume}`,
    message: `The file ${mount.path} is mounted inside volume ${outer.volume}, where the kubelet prepares a folder for it, so ${containerLabel(view.container)} fails with "not a directory".`,
    fixes: [{ title: `Join volumes ${outer.volume} and ${mount.volume} in one projected volume`, status: "advice" }],
    isFatal: true,
  };
}

function folderForFile(evidence: ContainerEvidence, mount: Mount, isLogged: boolean): Mismatch | undefined {
  const { pod, view } = evidence;
  const point = view.files.mountOf(mount.path);
  const paths = pod.volumes.get(mount.volume)?.files.map(({ path }) => path) ?? [];
  const name = posix.basename(mount.path);
  const looksLikeFile = paths.includes(name) && posix.extname(name) !== "";
  if (!point || pathInside(point, mount.path) !== "" || !(isLogged || looksLikeFile)) return undefined;
  const meant = paths.includes(name) ? name : (only(paths) ?? didYouMean(name, paths));
  return {
    field: "mountPath",
    title: `${name} is a folder, not a file`,
    message: `${mount.path} is a folder in ${containerLabel(view.container)}: a mount without subPath always is${meant ? `, and the file is at ${posix.join(mount.path, meant)}` : `, and it holds ${listed(paths) || "no files"}`}.`,
    fixes: meant ? setSubPath(evidence, mount, meant) : [],
  };
}
