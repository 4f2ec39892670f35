import { type Clue, findLine } from "../../../containers/log-lines.ts";
import { volumeFileOf } from "../../../containers/pod-view.ts";
import { type Read, readsOf } from "../../../containers/reads.ts";
import { templatesOf } from "../../../containers/templates.ts";
import { explainGap, type Gap } from "../../../containers/why-missing.ts";
import { isBelow } from "../../../languages/shell/file-system.ts";
import type { Access } from "../../../languages/shell/machine.ts";
import type { Fault } from "../../world.ts";
import { type CheckResult, eachContainer } from "../check.ts";
import { malformedFile } from "../checks/malformed-values.ts";
import type { ContainerEvidence, Evidence } from "../evidence.ts";
import { checkMode } from "./file-modes.ts";
import { clueFor, currentClues, pathBefore } from "./log-clues.ts";
import { missingFileFault } from "./missing-file.ts";
import { checkMount, conflictOf } from "./mount-conflicts.ts";
import { filesPanel } from "./panels-and-graph.ts";
import { checkFolder, checkLineEnds, checkWrite } from "./unusable-file.ts";

const LOGGED_TEMPLATE = /(\/[\w./-]{1,256}\.erb):\d+/g;

/** What is known of a file that a container reads and does not have. */
interface MissingFile extends ContainerEvidence {
  readonly read: Read;
  readonly gap: Gap;
  readonly clue: Clue | undefined;
  /** The log line that names it. */
  readonly line: number | undefined;
}

/** How bad a missing file is, and whether it explains a crash. The first row that holds decides. */
const SEVERITIES: readonly { when(file: MissingFile): boolean; severity?: "error" | "warning"; explains?: "run" }[] = [
  { when: ({ clue }) => clue?.kind === "missing", severity: "error", explains: "run" },
  { when: ({ read }) => read.isRequired, severity: "error", explains: "run" },
  { when: mayBeWrittenFirst },
  { when: mayBeOptional },
  { when: fitsTheCrash, severity: "error", explains: "run" },
  { when: ({ gap }) => gap.type === "dangling" || gap.type === "misnamed", severity: "error" },
  { when: () => true, severity: "warning" },
];

/** The container may write there itself, unless it runs a script that we have followed up to the read. */
function mayBeWrittenFirst({ read, gap }: MissingFile): boolean {
  return !read.files.isReadOnly(read.path) && read.by !== "script" && gap.type !== "dangling";
}

/** The pods run without it, its source is optional, or the program may never open it. */
function mayBeOptional({ read, gap, pod, isRunning }: MissingFile): boolean {
  if (isRunning || pod.volumes.get(read.files.mountOf(read.path)?.volume ?? "")?.mayLackFiles) return true;
  if (read.by === "setting") return !read.isFile && gap.type === "unexplained";
  return read.by !== "script" || !read.access.isCertain;
}

/** The container crashed, and its log names the file or says nothing at all. */
function fitsTheCrash({ crash, line }: MissingFile): boolean {
  return crash !== undefined && (crash.text === undefined || line !== undefined);
}

/** The faults of the scripts' failed reads. A later container that lacks what a script never wrote shares its fault. */
type ScriptFaults = Map<Access, Fault>;

/** Checks each container's mounts, and every path that it reads. */
export function checkFiles(evidence: Evidence): CheckResult[] {
  const scriptFaults: ScriptFaults = new Map();
  return eachContainer((container) => checkContainerFiles(container, scriptFaults))(evidence);
}

function checkContainerFiles(evidence: ContainerEvidence, scriptFaults: ScriptFaults): CheckResult[] {
  const { view, crash } = evidence;
  if (view.container.mounts.length === 0 && !crash) return [];
  const logged = [...(crash?.text?.slice(-65_536).matchAll(LOGGED_TEMPLATE) ?? [])].map(([, path = ""]) => path);
  const reads = readsOf(view, templatesOf(view, logged)).sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
  const conflicts = view.container.mounts.flatMap((mount) => conflictOf(evidence, mount, reads) ?? []);
  const clues = currentClues(evidence);

  // A path is reported once, for its most certain reader, and not at all below a mount that is itself at fault.
  const faulty = new Set<string>();
  const checkOnce = (read: Read): CheckResult[] => {
    if (faulty.has(read.path) || conflicts.some(({ mount }) => isBelow(read.path, mount.path))) return [];
    const results = checkRead(evidence, read, clueFor(clues, read), scriptFaults);
    if (results.length > 0) faulty.add(read.path);
    return results;
  };
  // With nothing else to go on, the last complaint of the log stands by itself.
  const checkLastComplaint = (): CheckResult[] => {
    const last = clues.find(({ isFinal, kind }) => isFinal && kind !== "unset");
    const path = last && (last.name ?? pathBefore(evidence, last));
    if (!path) return [];
    if (last.kind === "read-only") return checkWrite(evidence, path, last);
    return checkOnce({ by: "log", path, files: view.files, isRequired: true });
  };
  return [
    ...conflicts.flatMap((conflict) => checkMount(evidence, conflict)),
    ...(view.isUnreached ? [] : reads.flatMap(checkOnce)),
    ...checkLastComplaint().map((result) => ({ ...result, isFallback: true })),
  ];
}

function checkRead(
  evidence: ContainerEvidence,
  read: Read,
  clue: Clue | undefined,
  scriptFaults: ScriptFaults,
): CheckResult[] {
  const found = read.files.resolve(read.path);
  if (found.state === "unknown" && clue?.kind !== "missing") return [];
  if (found.state !== "present") return checkMissingFile(evidence, read, clue, scriptFaults);
  if (found.node.type !== "file") return checkFolder(evidence, read, clue);
  const file = volumeFileOf(evidence.pod, found.node.origin.source);
  if (!file) return [];
  return [
    ...checkMode(evidence, read, file, found.node.mode, clue),
    ...checkLineEnds(evidence, read, file, clue),
    ...malformedFile(evidence, read, file),
  ];
}

function checkMissingFile(
  evidence: ContainerEvidence,
  read: Read,
  clue: Clue | undefined,
  scriptFaults: ScriptFaults,
): CheckResult[] {
  const { pod, view, crash, isRunning } = evidence;
  const gap = explainGap(pod, view, read.files, read.path);
  const line = clue?.line ?? findLine(crash?.text ?? "", (text) => text.includes(read.path));
  const file: MissingFile = { ...evidence, read, gap, clue, line };
  const { severity, explains } = SEVERITIES.find(({ when }) => when(file)) ?? {};
  if (!severity) return [];
  const shared = gap.type === "stopped" ? scriptFaults.get(gap.access) : undefined;
  if (shared) return [{ fault: shared, explains }];

  const described = missingFileFault(evidence, read, gap);
  const isUnseen = read.files.resolve(read.path).state === "unknown";
  const fault: Fault = {
    ...described,
    severity: isRunning ? "warning" : severity,
    message: described.message + (isRunning ? " Its pods are running, and may not survive a restart." : ""),
    observed: isUnseen ? gap.type !== "elsewhere" : read.by === "log" && described.code === "mount-conflict",
    panels: [filesPanel(pod, view, [read.path])],
  };
  if (read.by === "script") scriptFaults.set(read.access, fault);
  return [{ fault, explains, line }];
}
