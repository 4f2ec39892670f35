import { posix } from "node:path";
import type { Clue } from "../../../containers/log-lines.ts";
import { identityOf, mayRead, octal } from "../../../containers/permissions.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { volumeFileOf } from "../../../containers/pod-view.ts";
import type { Read } from "../../../containers/reads.ts";
import type { File } from "../../../languages/shell/file-tree.ts";
import type { Proposal } from "../../../model/fix.ts";
import { accuse, type Subject } from "../examination.ts";
import { containerLink, insideLink } from "../links.ts";
import { sourceLinks } from "./missing-file.ts";

/** Reports a mounted file whose mode keeps the container from reading or running it. */
export function checkMode(subject: Subject, read: Read, node: File, clue: Clue | undefined): void {
  const { workload, pod, view, crash, admitted, isRunning } = subject;
  const file = volumeFileOf(pod, node.origin.source);
  const { mode } = node;
  if (!file || mode === undefined || isRunning) return;
  const identity = identityOf(pod.spec, view.container, admitted);
  const field =
    file.item?.mode === undefined
      ? [...file.volume.field, file.volume.type, "defaultMode"]
      : [...file.item.field, "mode"];
  const setMode = (value: number): Proposal => ({
    title: `Set the mode to ${octal(value)} (${value} in decimal)`,
    edits: [{ resource: workload, op: "set", path: field, value }],
  });
  const report = (problem: string, why: string, fixes: readonly Proposal[], observed: boolean): void => {
    const chain = [
      ...sourceLinks(subject, file, { status: "broken", detail: `mode ${octal(mode)}` }),
      insideLink(workload, view.container, "file", read.path, { status: "effect", detail: problem }),
      containerLink(workload, view.container, { status: "effect" }),
    ];
    const message = `${read.path} ${problem} for ${containerLabel(view.container)}: volume ${file.volume.name} gives it mode ${octal(mode)}${why}.`;
    const title = `${posix.basename(read.path)} ${problem}`;
    accuse(
      subject,
      {
        code: "mount-unreadable",
        field,
        subject: `${file.volume.name} ${problem}`,
        title,
        message,
        chain,
        fixes,
        observed,
      },
      { explains: clue !== undefined || read.isRequired || crash?.text === undefined, line: clue?.line },
    );
  };

  const group = identity.group ?? identity.user;
  const fsGroup: Proposal = {
    title: `Set fsGroup to ${group ?? 1000}`,
    edits: [
      {
        resource: workload,
        op: "set",
        path: [...pod.spec.field, "securityContext", "fsGroup"],
        value: group ?? 1000,
      },
    ],
    caveat: "The kubelet then also gives that group the files of the pod's other volumes",
  };
  const isDenied = clue?.kind === "denied";
  const owner = file.item?.user ?? file.volume.defaultUser ?? 0;
  const may = mayRead(identity, mode, owner);
  const isRun =
    read.by === "script" ? read.access.how === "execute" : isDenied && may === true && /\.sh$/.test(read.path);
  if (isRun && (mode & 0o111) === 0)
    report("is not executable", "", [setMode(mode | 0o111 | ((mode & 0o444) >> 2))], read.by === "log");
  else if (clue?.kind === "too-open" && (mode & 0o037) !== 0) {
    // Any user but the file's owner must reach it through its group.
    const lacksGroup = identity.fsGroup === undefined && Boolean(identity.user) && identity.user !== owner;
    const closed = setMode(identity.fsGroup === undefined && !lacksGroup ? 0o600 : 0o640);
    const edits = [...(closed.edits ?? []), ...(fsGroup.edits ?? [])];
    report(
      "is too open",
      ", and the program refuses a key that others may read",
      [lacksGroup ? { ...fsGroup, title: `${closed.title} and fsGroup to ${group}`, edits } : closed],
      true,
    );
  } else if (may === false || (may === undefined && isDenied)) {
    const user =
      identity.user === undefined ? "the image runs as another user" : `the container runs as user ${identity.user}`;
    report(
      "is unreadable",
      ` and owner ${owner || "root"}, ${user}, and the pod has no fsGroup`,
      [fsGroup, setMode(mode | 0o044)],
      may === undefined,
    );
  }
}
