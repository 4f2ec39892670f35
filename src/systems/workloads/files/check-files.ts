import { posix } from "node:path";
import { explainGap, type Gap } from "../../../containers/gaps.ts";
import { type Clue, findLine } from "../../../containers/log-lines.ts";
import { absolutePath, type Container, containerLabel } from "../../../containers/pod-spec.ts";
import { volumeFileOf } from "../../../containers/pod-view.ts";
import { type Read, readsOf } from "../../../containers/reads.ts";
import { templatesOf } from "../../../containers/templates.ts";
import { type FileSystem, isBelow } from "../../../languages/shell/file-system.ts";
import type { Access } from "../../../languages/shell/machine.ts";
import { at, type Json, listAt, stringAt, stringLeaves } from "../../../model/json.ts";
import { foreign } from "../../../model/marks.ts";
import type { Fault } from "../../world.ts";
import { accuse, isExplained, type Subject } from "../examination.ts";
import { containerLink, insideLink } from "../links.ts";
import { checkFileValue } from "../values.ts";
import { missingFileFault } from "./missing-file.ts";
import { checkMode } from "./modes.ts";
import { checkMounts } from "./mounts.ts";
import { filesPanel } from "./pictures.ts";
import { readerName } from "./texts.ts";
import { checkLineEnds, reportWrite } from "./unusable.ts";

const LOGGED_TEMPLATE = /(\/[\w./-]{1,256}\.erb):\d+/g;

/** Checks every path that a container reads. `stops` gathers the faults of failed script reads across the pod. */
export function checkFiles(subject: Subject, stops: Map<Access, Fault>): void {
  const { view, crash } = subject;
  if (view.container.mounts.length === 0 && !crash) return;
  const logged = [...(crash?.text?.slice(-65_536).matchAll(LOGGED_TEMPLATE) ?? [])].map(([, path = ""]) => path);
  const reads = readsOf(view, templatesOf(view, logged));
  const spoiled = checkMounts(subject, reads);
  const clues = currentClues(subject);
  const judged = new Set<string>();
  const judge = (read: Read): void => {
    if (judged.has(read.path) || spoiled.some((mount) => isBelow(read.path, mount))) return;
    const clue =
      clues.find(({ name, isFinal }) => name === read.path && (isFinal || read.isRequired)) ??
      namelessClue(subject, clues, read);
    if (checkRead(subject, read, clue, stops)) judged.add(read.path);
  };
  if (!view.isUnreached)
    for (const read of reads.toSorted((a, b) => Number(b.isRequired) - Number(a.isRequired))) judge(read);

  // With nothing else to go on, the last complaint of the log stands by itself.
  const last = clues.find(({ isFinal, kind }) => isFinal && kind !== "unset");
  if (!last || isExplained(subject)) return;
  const path = last.name ?? pathBefore(subject, last);
  if (path && last.kind === "read-only") reportWrite(subject, path, last);
  else if (path) judge({ by: "log", path, files: view.files, isRequired: true });
}

/** Returns whether it found a fault. */
function checkRead(subject: Subject, read: Read, clue: Clue | undefined, stops: Map<Access, Fault>): boolean {
  const { pod, view, crash, isRunning, suspects } = subject;
  const found = read.files.resolve(read.path);
  const before = suspects.length;
  if (found.state === "present") {
    if (found.node.type === "file") {
      checkMode(subject, read, found.node, clue);
      checkLineEnds(subject, read, volumeFileOf(pod, found.node.origin.source), clue);
      checkFileValue(subject, read, volumeFileOf(pod, found.node.origin.source));
    } else if (clue?.kind === "folder" || (read.by === "template" && read.isRequired))
      reportFolder(subject, read, clue);
    return suspects.length > before;
  }
  const isLogged = clue?.kind === "missing";
  if (found.state === "unknown" && !isLogged) return false;
  const mount = read.files.mountOf(read.path);
  const gap: Gap = explainGap(pod, view, read.files, read.path);
  const stop = gap.type === "stopped" ? stops.get(gap.access) : undefined;
  if (stop) {
    if (read.isRequired || isLogged) suspects.push({ fault: stop, stage: "run", container: view.container.name });
    return true;
  }

  // The container may write there itself, unless it is a script or a template that we have followed up to the read.
  const isSettled = mount?.readOnly === true || read.by === "script" || gap.type === "dangling";
  const isUnguarded =
    read.by === "setting" ? read.isFile || gap.type !== "unexplained" : read.by === "script" && read.access.isCertain;
  const isSuspicious = isSettled && isUnguarded && !isRunning && !pod.volumes.get(mount?.volume ?? "")?.hasGap;
  if (!isLogged && !read.isRequired && !isSuspicious) return false;
  const isSure = isLogged || read.isRequired || gap.type === "dangling" || gap.type === "misnamed";
  const line = clue?.line ?? findLine(crash?.text ?? "", (text) => text.includes(read.path));
  const explains =
    isLogged || read.isRequired || (crash !== undefined && (crash.text === undefined || line !== undefined));
  const fault = missingFileFault(subject, read, gap);
  const reported = accuse(
    subject,
    {
      ...fault,
      severity: (isSure || explains) && !isRunning ? "error" : "warning",
      message: isRunning ? `${fault.message} Its pods are running, and may not survive a restart.` : fault.message,
      observed:
        found.state === "unknown" ? gap.type !== "elsewhere" : read.by === "log" && fault.code === "mount-conflict",
      panels: [filesPanel(pod, view, [read.path])],
    },
    { explains, line },
  );
  if (read.by === "script") stops.set(read.access, reported);
  return true;
}

function reportFolder(subject: Subject, read: Read, clue: Clue | undefined): void {
  const { workload, view } = subject;
  const mount = view.container.mounts.find(({ path }) => path === read.path);
  const subPath = stringAt(mount?.body, "subPath");
  const why = subPath
    ? ` Volume ${mount?.volume} had no ${subPath} when the container started, so the kubelet made a folder.`
    : "";
  const chain = [
    insideLink(workload, view.container, "file", foreign(read.path), { status: "broken", detail: "is a folder" }),
    containerLink(workload, view.container, { status: "effect" }),
  ];
  const fault: Fault = {
    code: "mount-conflict",
    field: mount?.field ?? view.container.field,
    subject: read.path,
    title: `${foreign(posix.basename(read.path))} is a folder, not a file`,
    message: `${foreign(read.path)} is a folder, and ${read.by === "log" ? containerLabel(view.container) : readerName(view, read)} reads it as a file.${why}`,
    chain,
  };
  accuse(subject, fault, { explains: true, line: clue?.line });
}

/** Rust and Node name no path. Such a line speaks of a path that is the only one to fit it. */
function namelessClue({ crash }: Subject, clues: readonly Clue[], read: Read): Clue | undefined {
  const clue = clues.find(({ name, isFinal, kind }) => name === undefined && isFinal && kind !== "unset");
  if (!clue || !crash) return undefined;
  const found = read.files.resolve(read.path);
  if (read.by === "log") return clue;
  if (clue.kind === "missing") return found.state === "absent" && read.files.isReadOnly(read.path) ? clue : undefined;
  return clue.kind === "denied" || posix.extname(read.path) !== "" ? clue : undefined;
}

/** The last path under a mount that the lines before a nameless complaint mention. */
function pathBefore({ crash, view }: Subject, { line }: Clue): string | undefined {
  const before = (crash?.text ?? "")
    .split("\n")
    .slice(Math.max(0, line - 4), line + 1)
    .join("\n")
    .slice(-8192);
  return before.match(/(?:\/[\w.@+-]+){2,}/g)?.findLast((path) => view.files.mountOf(path) !== undefined);
}

/** In nearly every image /var/run is a link to /run, so a mount under one name is seen under both. */
function throughRunLink(files: FileSystem, path: string): string {
  const other = path.startsWith("/run/") ? `/var${path}` : path.replace(/^\/var(?=\/run\/)/, "");
  return !files.mountOf(path) && files.mountOf(other) ? other : path;
}

/** The image's working folder is not known. For `config/a.yaml`, the one mount that ends in `/config` shows it. */
function folderFor({ mounts }: Container, path: string): string | undefined {
  const ending = `/${posix.dirname(posix.normalize(path))}`;
  const [mount, other] = mounts.filter((candidate) => candidate.path.endsWith(ending));
  return mount && !other ? mount.path.slice(0, -ending.length) || "/" : undefined;
}

/** The log's clues with absolute paths, less those about what has changed in the template since the pod was made. */
function currentClues({ view: { container, files }, crash }: Subject): Clue[] {
  if (!crash) return [];
  const folder = stringAt(container.body, "workingDir");
  const mountFor = (body: Json | undefined, path: string): string =>
    listAt(body, "volumeMounts")
      .filter((mount) => isBelow(path, absolutePath(stringAt(mount, "mountPath") ?? "")))
      .map((mount) => ["name", "mountPath", "subPath"].map((name) => stringAt(mount, name)).join(" "))
      .sort()
      .join();
  const names = (body: Json | undefined, path: string): boolean =>
    ["command", "args", "env"].some((list) =>
      [...stringLeaves(at(body, list))].some(({ text }) =>
        text
          .split(path)
          .slice(1)
          .some((rest) => !/^[\w.-]/.test(rest)),
      ),
    );
  return crash.clues.flatMap((clue) => {
    if (clue.kind === "unset" || clue.name === undefined) return [clue];
    const start = clue.name.startsWith("/") ? "/" : (folder ?? folderFor(container, clue.name));
    if (!start) return [];
    const path = throughRunLink(files, posix.resolve("/", start, clue.name));
    const { asRun } = crash;
    const hasChanged =
      asRun &&
      (mountFor(asRun, path) !== mountFor(container.body, path) ||
        (names(asRun, path) && !names(container.body, path)));
    return hasChanged ? [] : [{ ...clue, name: path }];
  });
}
