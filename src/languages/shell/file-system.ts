import { posix } from "node:path";
import {
  childOf,
  disturbed,
  EMPTY_FOLDER,
  eitherNode,
  type File,
  type Folder,
  type Node,
  openFolder,
  type SymbolicLink,
  unknownNode,
  withNode,
} from "./file-tree.ts";

export interface MountPoint {
  /** Absolute, without a final slash. */
  readonly path: string;
  readonly volume: string;
  /** The part of the volume that is mounted; undefined when it may be any part. */
  readonly inside: readonly string[] | undefined;
  readonly readOnly: boolean;
}

/** `path` is the place that the name leads to, with links followed as far as they are known. */
export type Resolved =
  | { readonly state: "present"; readonly path: string; readonly node: File | Folder | SymbolicLink }
  /** `creatable`: the folder that would hold it is there. `link` is the last link of the name itself, which dangles. */
  | {
      readonly state: "absent";
      readonly path: string;
      readonly creatable: boolean;
      readonly link?: SymbolicLink | undefined;
    }
  | { readonly state: "unknown"; readonly path: string; readonly creatable: boolean; readonly reason: string };

const MOST_LINKS = 40;
const DEEPEST_PATH = 64;
const IMAGE = "";
const FROM_IMAGE = "it may come from the image";
const ANY_PART = "a mount names a part of the volume that is not known";
const IMAGE_MOUNT: MountPoint = { path: "/", volume: IMAGE, inside: [], readOnly: false };
const IMAGE_ROOT: Folder = { ...openFolder(FROM_IMAGE), entries: new Map([["tmp", openFolder(FROM_IMAGE)]]) };
/** Text that a later tool will replace, or that a shell left unexpanded. */
const PLACEHOLDER = /\$[{(]|\{\{/;

export function isBelow(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

export function namesOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** Volumes mounted over an image whose files are unknown. Every change gives a new file system. */
export class FileSystem {
  constructor(
    readonly mounts: readonly MountPoint[],
    readonly volumes: ReadonlyMap<string, Node>,
  ) {}

  /** The longest mount that covers an absolute path; undefined in the image. */
  mountOf(path: string): MountPoint | undefined {
    let best: MountPoint | undefined;
    for (const mount of this.mounts)
      if (isBelow(path, mount.path) && mount.path.length >= (best?.path.length ?? 0)) best = mount;
    return best;
  }

  isReadOnly(path: string): boolean {
    return this.mountOf(path)?.readOnly === true;
  }

  /** Walks an absolute path as the kernel does. */
  resolve(name: string, followLast = true): Resolved {
    const pending = namesOf(name).reverse();
    const wantsFolder = name.endsWith("/");
    let path = "/";
    let node: Node = this.nodeAt(path) ?? IMAGE_ROOT;
    let link: SymbolicLink | undefined;
    let links = 0;
    let isParentKnown = true;
    const rest = (): string => posix.join(path, ...pending.toReversed());
    if (PLACEHOLDER.test(name) || pending.length > DEEPEST_PATH) {
      return { state: "unknown", path: "/", creatable: false, reason: "the path is not final" };
    }
    for (let step = pending.pop(); step !== undefined; step = pending.pop()) {
      if (node.type === "file") return { state: "absent", path: posix.join(path, step), creatable: false };
      isParentKnown = node.type === "folder";
      const parent = path;
      path = posix.join(path, step);
      const next = this.nodeAt(path);
      if (!next) return { state: "absent", path: rest(), creatable: pending.length === 0, link };
      if (next.type === "unknown") {
        return {
          state: "unknown",
          path: rest(),
          creatable: isParentKnown && pending.length === 0,
          reason: next.reason,
        };
      }
      if (next.type === "link" && (pending.length > 0 || followLast || wantsFolder)) {
        if (++links > MOST_LINKS) return { state: "absent", path, creatable: false, link };
        if (!next.target.startsWith("..") || next.target.includes("/") || !link) link = next;
        pending.push(...namesOf(next.target).reverse());
        path = next.target.startsWith("/") ? "/" : parent;
        node = this.nodeAt(path) ?? EMPTY_FOLDER;
      } else node = next;
    }
    if (node.type === "unknown") return { state: "unknown", path, creatable: false, reason: node.reason };
    return wantsFolder && node.type === "file"
      ? { state: "absent", path, creatable: false }
      : { state: "present", path, node };
  }

  /** The names in a resolved folder, sorted, with the mount points below it. */
  list(path: string, folder: Folder): string[] {
    const depth = namesOf(path).length;
    const mounted = this.mounts.flatMap((mount) =>
      isBelow(mount.path, path) ? (namesOf(mount.path)[depth] ?? []) : [],
    );
    return [...new Set([...folder.entries.keys(), ...mounted])].sort();
  }

  /** Sets or removes what is at a resolved path. */
  put(path: string, node: Node | undefined): FileSystem {
    const { volume, inside, mount } = this.placeOf(path);
    const old = this.rootOf(volume);
    const root = mount.inside ? (withNode(old, inside, node) ?? EMPTY_FOLDER) : disturbed(old, ANY_PART);
    return new FileSystem(this.mounts, new Map(this.volumes).set(volume, root));
  }

  /** Whatever is writable at or below a resolved path may have been added to or rewritten. */
  disturb(path: string, reason: string): FileSystem {
    const places = [
      path,
      ...this.mounts.flatMap((mount) => (mount.path !== path && isBelow(mount.path, path) ? [mount.path] : [])),
    ];
    return places.reduce<FileSystem>((files, place) => {
      const node = files.nodeAt(place);
      if (files.isReadOnly(place) || (node?.type === "unknown" && files.placeOf(place).mount.inside)) return files;
      return files.put(place, node ? disturbed(node, reason) : unknownNode(reason));
    }, this);
  }

  either(other: FileSystem, reason: string): FileSystem {
    if (other.volumes === this.volumes) return this;
    const volumes = new Map<string, Node>();
    for (const name of new Set([...this.volumes.keys(), ...other.volumes.keys()])) {
      volumes.set(name, eitherNode(this.rootOf(name), other.rootOf(name), reason) ?? unknownNode(reason));
    }
    return new FileSystem(this.mounts, volumes);
  }

  /** What outlives the container. */
  sharedVolumes(): Map<string, Node> {
    return new Map([...this.volumes].filter(([name]) => name !== IMAGE));
  }

  private rootOf(volume: string): Node {
    return (
      this.volumes.get(volume) ?? (volume === IMAGE ? IMAGE_ROOT : unknownNode("the volume's contents are not known"))
    );
  }

  private placeOf(path: string): { volume: string; inside: string[]; mount: MountPoint } {
    const mount = this.mountOf(path) ?? IMAGE_MOUNT;
    return {
      volume: mount.volume,
      inside: [...(mount.inside ?? []), ...namesOf(path.slice(mount.path.length))],
      mount,
    };
  }

  /** The node at a path that holds no links. */
  private nodeAt(path: string): Node | undefined {
    const { volume, inside, mount } = this.placeOf(path);
    if (!mount.inside) return unknownNode(ANY_PART);
    let node: Node | undefined = this.rootOf(volume);
    for (const [depth, name] of inside.entries()) {
      node = node && childOf(node, name);
      if (node?.type === "link" && depth < mount.inside.length) node = unknownNode("the mount leads through a link");
    }
    // The runtime makes a folder for a mount that names nothing, and the folders above every mount.
    if (path === mount.path) return node ?? EMPTY_FOLDER;
    if (node?.type === "folder" || !this.mounts.some((other) => isBelow(other.path, path))) return node;
    return node?.type === "unknown" ? openFolder(node.reason) : (node ?? EMPTY_FOLDER);
  }
}
