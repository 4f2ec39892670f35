import { posix } from "node:path";
import type { Clue } from "../../../containers/log-lines.ts";
import { mayRead, octal, processUserOf } from "../../../containers/permissions.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import type { VolumeFile } from "../../../containers/volumes.ts";
import type { Proposal } from "../../../model/fix.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import type { CheckResult } from "../check.ts";
import { admittedContext, type ContainerEvidence } from "../evidence.ts";
import { fileLinks, sourceLinks } from "../links.ts";

/** A mounted file whose mode keeps the container from reading or running it. */
export function checkMode(
  evidence: ContainerEvidence,
  read: Read,
  file: VolumeFile,
  mode: number | undefined,
  clue: Clue | undefined,
): CheckResult[] {
  const { workload, pod, view, crash, family, isRunning } = evidence;
  if (mode === undefined || isRunning) return [];
  const runsAs = processUserOf(pod.spec, view.container, admittedContext(family));
  const field =
    file.item?.mode === undefined
      ? [...file.volume.field, file.volume.type, "defaultMode"]
      : [...file.item.field, "mode"];
  const setMode = (value: number): Proposal =>
    proposeSetting(`Set the mode to ${octal(value)} (${value} in decimal)`, workload, field, value);
  const result = (problem: string, why: string, fixes: readonly Proposal[], observed: boolean): CheckResult[] => {
    const chain = [
      ...sourceLinks(evidence, file, { status: "broken", detail: `mode ${octal(mode)}` }),
      ...fileLinks(evidence, read.path, { detail: problem }),
    ];
    const message = `${read.path} ${problem} for ${containerLabel(view.container)}: volume ${file.volume.name} gives it mode ${octal(mode)}${why}.`;
    const title = `${posix.basename(read.path)} ${problem}`;
    const about = `${file.volume.name} ${problem}`;
    const fault: Fault = { code: "mount-unreadable", field, subject: about, title, message, chain, fixes, observed };
    const explains = clue !== undefined || read.isRequired || crash?.text === undefined;
    return [{ fault, explains: explains ? "run" : undefined, line: clue?.line }];
  };

  const group = runsAs.group ?? runsAs.user ?? 1000;
  const caveat = "The kubelet then also gives that group the files of the pod's other volumes";
  const groupField = [...pod.spec.field, "securityContext", "fsGroup"];
  const fsGroup = proposeSetting(`Set fsGroup to ${group}`, workload, groupField, group, { caveat });
  const isDenied = clue?.kind === "denied";
  const owner = file.item?.user ?? file.volume.defaultUser ?? 0;
  const may = mayRead(runsAs, mode, owner);
  const isRun =
    read.by === "script" ? read.access.how === "execute" : isDenied && may === true && /\.sh$/.test(read.path);
  if (isRun && (mode & 0o111) === 0)
    return result("is not executable", "", [setMode(mode | 0o111 | ((mode & 0o444) >> 2))], read.by === "log");
  if (clue?.kind === "too-open" && (mode & 0o037) !== 0) {
    // Any user but the file's owner must reach it through its group.
    const lacksGroup = runsAs.fsGroup === undefined && Boolean(runsAs.user) && runsAs.user !== owner;
    const closed = setMode(runsAs.fsGroup === undefined && !lacksGroup ? 0o600 : 0o640);
    const edits = [...(closed.edits ?? []), ...(fsGroup.edits ?? [])];
    const fix = lacksGroup ? { ...fsGroup, title: `${closed.title} and fsGroup to ${group}`, edits } : closed;
    return result("is too open", ", and the program refuses a key that others may read", [fix], true);
  }
  if (may === false || (may === undefined && isDenied)) {
    const user =
      runsAs.user === undefined ? "the image runs as another user" : `the container runs as user ${runsAs.user}`;
    const why = ` and owner ${owner || "root"}, ${user}, and the pod has no fsGroup`;
    return result("is unreadable", why, [fsGroup, setMode(mode | 0o044)], may === undefined);
  }
  return [];
}
