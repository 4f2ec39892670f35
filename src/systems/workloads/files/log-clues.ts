import { posix } from "node:path";
import type { Clue } from "../../../containers/log-lines.ts";
import { absolutePath, type Container } from "../../../containers/pod-spec.ts";
import type { Read } from "../../../containers/reads.ts";
import { type FileSystem, isBelow } from "../../../languages/shell/file-system.ts";
import { only } from "../../../model/collections.ts";
import { at, type Json, listAt, stringAt, stringLeaves } from "../../../model/json.ts";
import type { ContainerEvidence } from "../evidence.ts";

/** The clue that speaks of a read. */
export function clueFor(clues: readonly Clue[], read: Read): Clue | undefined {
  const named = clues.find(({ name, isFinal }) => name === read.path && (isFinal || read.isRequired));
  if (named) return named;
  // Rust and Node name no path, so their complaint is taken for any read that fits it.
  const clue = clues.find(({ name, isFinal, kind }) => name === undefined && isFinal && kind !== "unset");
  if (!clue) return undefined;
  const found = read.files.resolve(read.path);
  if (read.by === "log") return clue;
  if (clue.kind === "missing") return found.state === "absent" && read.files.isReadOnly(read.path) ? clue : undefined;
  return clue.kind === "denied" || posix.extname(read.path) !== "" ? clue : undefined;
}

/** The last path under a mount that the lines before a nameless complaint mention. */
export function pathBefore({ crash, view }: ContainerEvidence, { line }: Clue): string | undefined {
  const lines = (crash?.text ?? "").split("\n").slice(Math.max(0, line - 4), line + 1);
  const before = lines.join("\n").slice(-8192);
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
  const mount = only(mounts.filter((candidate) => candidate.path.endsWith(ending)));
  return mount && (mount.path.slice(0, -ending.length) || "/");
}

/** The log's clues with absolute paths, less those about what has changed in the template since the pod was made. */
export function currentClues({ view: { container, files }, crash }: ContainerEvidence): Clue[] {
  if (!crash) return [];
  const folder = stringAt(container.body, "workingDir");
  return crash.clues.flatMap((clue) => {
    if (clue.kind === "unset" || clue.name === undefined) return [clue];
    const start = clue.name.startsWith("/") ? "/" : (folder ?? folderFor(container, clue.name));
    if (!start) return [];
    const path = throughRunLink(files, posix.resolve("/", start, clue.name));
    const { asRun } = crash;
    const hasChanged =
      asRun &&
      (mountsOver(asRun, path) !== mountsOver(container.body, path) ||
        (namesPath(asRun, path) && !namesPath(container.body, path)));
    return hasChanged ? [] : [{ ...clue, name: path }];
  });
}

/** The mounts above a path, as one text to compare. */
function mountsOver(container: Json, path: string): string {
  return listAt(container, "volumeMounts")
    .filter((mount) => isBelow(path, absolutePath(stringAt(mount, "mountPath") ?? "")))
    .map((mount) => ["name", "mountPath", "subPath"].map((name) => stringAt(mount, name)).join(" "))
    .sort()
    .join();
}

/** Whether the command line or a variable holds the path, and not only a longer name that starts with it. */
function namesPath(container: Json, path: string): boolean {
  const leaves = ["command", "args", "env"].flatMap((list) => [...stringLeaves(at(container, list))]);
  return leaves.flatMap(({ text }) => text.split(path).slice(1)).some((rest) => !/^[\w.-]/.test(rest));
}
