import { posix } from "node:path";
import { type FileSystem, isBelow, type MountPoint, namesOf } from "../languages/shell/file-system.ts";
import type { Write } from "../languages/shell/file-tree.ts";
import type { Access } from "../languages/shell/machine.ts";
import { didYouMean } from "../model/suggest.ts";
import type { Argument } from "./environment.ts";
import type { Volume } from "./pod-spec.ts";
import type { ContainerView, PodView } from "./pod-view.ts";
import { HIDDEN_FOLDER, type VolumeFile } from "./volumes.ts";

/** Why a file is not where a container looks for it. */
export type Gap =
  /** A copy took the kubelet's link and left its target behind. */
  | { readonly type: "dangling"; readonly write: Write; readonly file: VolumeFile | undefined }
  /** The script that would have put it there failed to read something. */
  | { readonly type: "stopped"; readonly init: ContainerView; readonly access: Access }
  /** An init container has it at `from`, and does not copy it to `to`. */
  | {
      readonly type: "not-copied";
      readonly init: ContainerView;
      readonly file: VolumeFile;
      readonly from: string;
      readonly to: string;
    }
  /** An init container would copy it from `path` in this volume. */
  | {
      readonly type: "not-projected";
      readonly init: ContainerView;
      readonly volume: Volume;
      readonly path: string;
      readonly test: Access;
    }
  /** An init container's command names the folder, and it does not mount the volume. */
  | { readonly type: "not-shared"; readonly init: ContainerView; readonly mount: MountPoint }
  /** An init container mounts the volume, and its command puts a file of this name outside every mount. */
  | {
      readonly type: "written-outside";
      readonly init: ContainerView;
      readonly argument: Argument;
      readonly at: string;
      readonly to: string;
    }
  /** The mounted volume has it under another name. `path` is the wanted one, inside the volume. */
  | { readonly type: "misnamed"; readonly file: VolumeFile; readonly path: string; readonly seenAt: string }
  /** Another volume has a file of that name. `seenAt` is set if this container mounts it. */
  | { readonly type: "elsewhere"; readonly file: VolumeFile; readonly seenAt: string | undefined }
  | { readonly type: "unexplained" };

export function explainGap(pod: PodView, view: ContainerView, files: FileSystem, path: string): Gap {
  const resolved = files.resolve(path);
  const link = resolved.state === "absent" ? resolved.link : undefined;
  const write = link?.origin.writes.at(-1);
  const name = posix.basename(path);
  const all = [...pod.volumes.values()].flatMap((built) => built.files);
  if (link?.target.startsWith("..data/") && write) {
    return { type: "dangling", write, file: all.find((file) => path.endsWith(`/${file.path}`)) };
  }
  const mount = files.mountOf(path);
  const inside = mount && pathInside(mount, path);
  const own = pod.volumes.get(mount?.volume ?? "")?.files ?? [];
  if (mount && inside !== undefined) {
    const isEmptyDir = pod.spec.volumes.some(({ name, type }) => name === mount.volume && type === "emptyDir");
    const earlier = pod.containers.slice(0, pod.containers.indexOf(view));
    for (const init of earlier.filter(({ container }) => container.role === "init").reverse()) {
      const gap = gapInInit(init, all, mount.volume, inside);
      if (gap) return gap;
      if (isEmptyDir && writesAlone(init, mount)) return { type: "not-shared", init, mount };
      const stray = isEmptyDir ? strayWrite(init, mount.volume, inside) : undefined;
      if (stray) return stray;
    }
    const paths = own.map((file) => file.path);
    const close = didYouMean(inside, paths);
    const file =
      own.find(({ key }) => key?.key === name) ??
      own.find((candidate) => posix.basename(candidate.path) === name) ??
      own.find((candidate) => candidate.path === close);
    const seenAt = file && pathIn(files, file);
    if (file && seenAt) return { type: "misnamed", file, path: inside, seenAt };
  }
  const namesakes = all.filter((file) => posix.basename(file.path) === name && !own.includes(file));
  const isUnused = ({ volume }: VolumeFile): boolean =>
    pod.spec.containers.every(({ mounts }) => mounts.every((other) => other.volume !== volume.name));
  const file = namesakes.find(isUnused) ?? namesakes.find((candidate) => pathIn(files, candidate)) ?? namesakes[0];
  return file ? { type: "elsewhere", file, seenAt: pathIn(files, file) } : { type: "unexplained" };
}

/** Where a path lies inside its mount's volume. */
export function pathInside(mount: MountPoint, path: string): string | undefined {
  return (
    mount.inside &&
    [...mount.inside, ...namesOf(path.slice(mount.path.length))].filter((name) => name !== HIDDEN_FOLDER).join("/")
  );
}

type PathInVolume = { readonly volume: Pick<Volume, "name">; readonly path: string };

/** Where a container sees a volume's file. */
export function pathIn(files: FileSystem, { volume, path }: PathInVolume): string | undefined {
  for (const mount of files.mounts) {
    const start = mount.volume === volume.name ? pathInside(mount, mount.path) : undefined;
    if (start === undefined || !(start === "" || `${path}/`.startsWith(`${start}/`))) continue;
    const seenAt = posix.join(mount.path, path.slice(start.length));
    if (files.mountOf(seenAt) === mount) return seenAt;
  }
  return undefined;
}

/** The image's folders are not known, so a write there shows only as the folder's name in the command. */
function writesAlone({ container, files, run, args }: ContainerView, mount: MountPoint): boolean {
  if (files.mountOf(mount.path)) return false;
  if (container.mounts.some(({ volume }) => volume === mount.volume)) return false;
  const words = [...args, ...(run?.scripts ?? [])].flatMap(({ text }) => text.split(/[\s"'=;>]+/));
  return words.some((word) => isBelow(word, mount.path));
}

function strayWrite(init: ContainerView, volume: string, inside: string): Gap | undefined {
  const to = pathIn(init.files, { volume: { name: volume }, path: inside });
  if (!to || init.args.some(({ text }) => text.includes(to))) return undefined;
  for (const argument of init.args) {
    const at = [...argument.text.matchAll(/>\s{0,8}["']?(\/[\w./-]{1,512})/g)]
      .map(([, path = ""]) => path)
      .find((path) => posix.basename(path) === posix.basename(inside) && !init.files.mountOf(path));
    if (at) return { type: "written-outside", init, argument, at, to };
  }
  return undefined;
}

function gapInInit(init: ContainerView, all: readonly VolumeFile[], volume: string, inside: string): Gap | undefined {
  const to = pathIn(init.files, { volume: { name: volume }, path: inside });
  if (!init.run || to === undefined || init.files.isReadOnly(to)) return undefined;
  const names = namesOf(inside);
  const failed = init.run.accesses.filter(({ files, path }) => files.resolve(path).state === "absent");
  const stop =
    failed.find(({ isFatal }) => isFatal) ??
    failed.find(({ how, isCertain, path }) => how === "read" && isCertain && names.includes(posix.basename(path)));
  if (stop) return { type: "stopped", init, access: stop };

  const within = (file: VolumeFile): boolean =>
    `/${inside}`.endsWith(`/${file.path}`) || file.path.endsWith(`/${inside}`);
  for (const file of all.filter(within).sort((a, b) => b.path.length - a.path.length)) {
    const from = pathIn(init.files, file);
    if (from) return { type: "not-copied", init, file, from, to };
  }
  const sourceOf = (test: Access, rest: readonly string[]): Gap | undefined => {
    const mount = test.files.mountOf(test.path);
    const source = all.find((file) => file.volume.name === mount?.volume)?.volume;
    const path = mount && pathInside(mount, posix.join(test.path, ...rest));
    return source && path ? { type: "not-projected", init, volume: source, path, test } : undefined;
  };
  // A test or a copy of one of the folders on the way shows where the script expects the file.
  for (const test of [...failed, ...init.run.accesses]) {
    const depth = names.indexOf(posix.basename(test.path));
    const gap = depth < 0 ? undefined : sourceOf(test, names.slice(depth + 1));
    if (gap) return gap;
  }
  return undefined;
}
