import { posix } from "node:path";
import { messageOf, pathsIn } from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import { processUserOf } from "../../../containers/permissions.ts";
import { containerLabel, type Mount, volumeNamed } from "../../../containers/pod-spec.ts";
import { mountAt } from "../../../containers/pod-view.ts";
import { namesOf } from "../../../languages/shell/file-system.ts";
import { only } from "../../../model/collections.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import type { Proposal } from "../../../model/fix.ts";
import { at } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import { appendItem, proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { admittedContext } from "../evidence.ts";
import { fileLinks } from "../links.ts";
import { type Grounding, type LastError, logSays } from "./grounding.ts";
import { userField } from "./process-user.ts";

const READ_ONLY = /read-only file ?system|EROFS/i;
const DENIED = /permission denied|EACCES|AccessDenied|operation not permitted|EPERM|not writable|wrong ownership/i;
const NOT_EMPTY = /not empty|lost\+found/i;
const WRITING = /mkdir|creat|writ|chown|chmod|touch|lock|\.pid\b|\.log\b|\btmp|temp|cache/i;

const JUDGES = [
  [READ_ONLY, readOnlyFault],
  [DENIED, deniedFault],
  [NOT_EMPTY, volumeRootFault],
] as const;

export function isAboutAccess({ text }: ErrorLine): boolean {
  return READ_ONLY.test(text) || DENIED.test(text);
}

/** Looks a refused path up in the mounts, and in the settings that decide who may write where. */
export function groundWrite(error: LastError): Grounding | undefined {
  for (const line of error.lines) {
    const judge = JUDGES.find(([words]) => words.test(line.text))?.[1];
    if (!judge) continue;
    const message = messageOf(line.text);
    // The path nearest to the complaint is its subject. One with a line number is the code that complains.
    const paths = pathsIn(message).filter(({ path, line: number }) => path.startsWith("/") && number === undefined);
    const path =
      paths.at(-1)?.path ?? (/bind|listen|socket|port\b/i.test(message) ? undefined : only(storageOf(error))?.path);
    const fault = path === undefined ? undefined : judge(error, posix.normalize(path), line);
    if (fault) return { fault: { ...fault, message: `${fault.message} ${logSays(error, line)}` }, line };
  }
  return undefined;
}

/** The mounts of volumes that outlive the pod. */
function storageOf({ view, spec }: LastError): Mount[] {
  return view.container.mounts.filter(({ volume }) => {
    const declared = volumeNamed(spec, volume);
    // A StatefulSet's claim template is not among the volumes.
    return !declared || (!declared.sources && declared.type !== "emptyDir");
  });
}

function faultAbout(error: LastError, path: string, field: FieldPath, title: string): Omit<Fault, "message"> {
  const chain = fileLinks(error, foreign(path), { status: "broken", detail: "cannot be written", field });
  return { code: "mount-unreadable", field, subject: `write ${field.at(-1)}`, title, chain };
}

function readOnlyFault(error: LastError, path: string): Fault | undefined {
  const { workload, pod, view } = error;
  const who = containerLabel(view.container);
  const { mount } = mountAt(pod, view, path);
  if (mount) {
    if (mount.body.readOnly !== true || pod.volumes.get(mount.volume)?.files.length) return undefined;
    const field = [...mount.field, "readOnly"];
    return {
      ...faultAbout(error, path, field, `${mount.path} is mounted read-only`),
      message: `Volume ${mount.volume} is mounted at ${mount.path} with readOnly, and ${who} writes there.`,
      fixes: [proposeSetting(`Mount volume ${mount.volume} writable`, workload, field, false)],
    };
  }
  const field = [...view.container.field, "securityContext", "readOnlyRootFilesystem"];
  if (at(workload.body, ...field) !== true) return undefined;
  return {
    ...faultAbout(error, path, field, "the root file system is read-only"),
    message: `readOnlyRootFilesystem is set, and ${who} writes to ${foreign(path)}, where no volume is mounted.`,
    fixes: [...emptyDirFor(error, path), proposeSetting("Set readOnlyRootFilesystem to false", workload, field, false)],
  };
}

function deniedFault(error: LastError, path: string, line: ErrorLine): Fault | undefined {
  const { pod, view, spec, family } = error;
  const who = containerLabel(view.container);
  const { user, group, fsGroup } = processUserOf(spec, view.container, admittedContext(family));
  const { mount, volume } = mountAt(pod, view, path);
  const runAsUser = userField(error);
  const as = user === undefined ? "the image's user" : `user ${user}`;
  if (user === 0) return undefined;
  if (!mount) {
    if (!runAsUser || !WRITING.test(line.text)) return undefined;
    return {
      ...faultAbout(error, path, runAsUser, `${as} may not write ${foreign(posix.basename(path))}`),
      message: `runAsUser makes ${who} run as ${as}, who may not write to ${foreign(path)} in the image.`,
      fixes: emptyDirFor(error, path),
    };
  }
  if (!storageOf(error).includes(mount) || (fsGroup !== undefined && volume?.type !== "hostPath")) return undefined;
  const owner = group ?? user ?? 1000;
  const isOnNode = volume?.type === "hostPath";
  const fix: Proposal = isOnNode
    ? { title: `Give ${as} the folder on the node, or use a claim`, status: "advice" }
    : proposeSetting(`Set fsGroup to ${owner}`, error.workload, [...spec.field, "securityContext", "fsGroup"], owner, {
        caveat: "The kubelet then gives that group every file of the pod's volumes",
      });
  return {
    ...faultAbout(error, path, mount.field, `${mount.path} is not writable`),
    message: `Volume ${mount.volume} at ${mount.path} is closed to ${who}, which runs as ${as}: ${isOnNode ? "a hostPath keeps the owner that it has on the node" : "a new volume belongs to root, and the pod has no fsGroup"}.`,
    fixes: [fix],
  };
}

/** The root of a new file system holds lost+found, so it is never empty. */
function volumeRootFault(error: LastError, path: string): Fault | undefined {
  const mount = storageOf(error).find((each) => each.path === path.replace(/\/lost\+found$/, ""));
  if (!mount || mount.body.subPath || mount.body.subPathExpr || !error.log.includes("lost+found")) return undefined;
  const title = "Mount a folder of the volume, with subPath";
  const caveat = "Whatever is in the volume's root is then out of sight";
  return {
    code: "mount-conflict",
    field: mount.field,
    subject: mount.path,
    title: `${posix.basename(mount.path)} is a volume's root`,
    message: `The root of volume ${mount.volume} is mounted at ${mount.path}. It holds lost+found, and ${containerLabel(error.view.container)} wants an empty folder there.`,
    chain: fileLinks(error, mount.path, { status: "broken", detail: "holds lost+found", field: mount.field }),
    fixes: [proposeSetting(title, error.workload, [...mount.field, "subPath"], "data", { caveat })],
  };
}

/** Mounts an emptyDir on the folder that holds the path, unless that would hide programs or their settings. */
function emptyDirFor({ workload, spec, view }: LastError, path: string): Proposal[] {
  const folder = namesOf(path)[0] === "tmp" ? "/tmp" : namesOf(path).length > 1 ? posix.dirname(path) : path;
  const mountPath = /^\/var(?:\/(?:lib|log|cache))?$/.test(folder) ? path : folder;
  if (/^\/(?:etc|usr|bin|lib|app|opt)(?:\/[^/]+)?$|^\/$/.test(mountPath) && !/data|cache|tmp|log/.test(mountPath))
    return [];
  const name = namesOf(mountPath)
    .join("-")
    .toLowerCase()
    .replace(/[^a-z\d-]/g, "")
    .slice(-63)
    .replace(/^-+|-+$/g, "");
  if (!name || volumeNamed(spec, name)) return [];
  const edits = [
    appendItem(workload, [...view.container.field, "volumeMounts"], { name, mountPath }),
    appendItem(workload, [...spec.field, "volumes"], { name, emptyDir: {} }),
  ];
  const caveat = "It hides what the image has there, and the program may write to other folders too";
  return [{ title: `Mount an emptyDir at ${foreign(mountPath)}`, edits, caveat }];
}
