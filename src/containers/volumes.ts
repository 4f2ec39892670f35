import { posix } from "node:path";
import { namesOf } from "../languages/shell/file-system.ts";
import {
  EMPTY_FOLDER,
  type Folder,
  type Node,
  openFolder,
  unknownNode,
  withNode,
} from "../languages/shell/file-tree.ts";
import { SECRET } from "../model/kinds.ts";
import { found } from "../model/lookup.ts";
import type { Resource } from "../model/resource.ts";
import { unknown, type Value } from "../model/value.ts";
import type { FindHolder, KeySource, Volume, VolumeItem, VolumeSource } from "./pod-spec.ts";

/** The kubelet keeps a volume's files in a hidden folder, named for the time of writing. */
export const HIDDEN_FOLDER = "..timestamp";
const DEFAULT_MODE = 0o644;
const DEEPEST_ITEM = 32;

/** A file that the kubelet writes into a volume. */
export interface VolumeFile {
  /** What a node's `origin.source` holds. */
  readonly id: string;
  readonly volume: Volume;
  readonly source: VolumeSource;
  /** Inside the volume. */
  readonly path: string;
  readonly item: VolumeItem | undefined;
  readonly key: KeySource | undefined;
  readonly stored: Resource | undefined;
  readonly content: Value;
}

export interface BuiltVolume {
  readonly root: Node;
  readonly files: readonly VolumeFile[];
  /** Something optional is absent, so its readers are expected to cope with missing files. */
  readonly mayLackFiles: boolean;
}

export function buildVolume(volume: Volume, find: FindHolder): BuiltVolume {
  if (!volume.sources) {
    const root =
      volume.type === "emptyDir" ? EMPTY_FOLDER : openFolder(`the contents of a ${volume.type} volume are not known`);
    return { root, files: [], mayLackFiles: false };
  }
  const files = new Map<string, VolumeFile>();
  const entries = new Map<string, Node>();
  let open: string | undefined;
  let mayLackFiles = false;
  const place = (path: string, node: Node): void => {
    const [first = "", ...rest] = namesOf(path).slice(0, DEEPEST_ITEM);
    entries.set(first, withNode(entries.get(first), rest, node) ?? node);
  };
  for (const source of volume.sources) {
    const { holder, items } = source;
    const lookup = holder && find(holder);
    const contents = found(lookup);
    const add = (path: string, item: VolumeItem | undefined, key: string | undefined, content: Value): void => {
      const id = `${volume.name}/${path}`;
      // The kubelet itself lets the pod's user read a token, a trust bundle or a pod certificate.
      const hasOwnMode = holder !== undefined || source.type === "downwardAPI";
      const mode = hasOwnMode ? (item?.mode ?? volume.defaultMode ?? DEFAULT_MODE) : undefined;
      const keySource = holder && key !== undefined ? { kind: holder.kind, name: holder.name, key } : undefined;
      files.set(path, { id, volume, source, path, item, key: keySource, stored: contents?.stored, content });
      place(path, { type: "file", content, mode, origin: { source: id, writes: [] } });
    };
    const unseen =
      lookup?.state === "unknown"
        ? `${holder?.kind.kind} ${holder?.name} is not known: ${lookup.reason}`
        : contents?.open;
    if (holder && items.length === 0) {
      for (const [key, value] of contents?.keys ?? []) add(key, undefined, key, value);
      mayLackFiles ||= holder.optional;
      // A required object that is missing is a fault of its own, and says nothing of the files.
      open ??=
        unseen ?? (contents || holder.optional ? undefined : `${holder.kind.kind} ${holder.name} does not exist`);
    }
    for (const item of items) {
      const value = contents?.keys.get(item.key ?? "");
      if (value || !holder?.optional) {
        const content = value ?? unknown(unseen ?? "written when the pod starts", holder?.kind === SECRET);
        add(item.path, item, item.key, content);
      } else if (unseen === undefined) mayLackFiles = true;
      else place(item.path, unknownNode(unseen));
    }
  }
  const link = (target: string): Node => ({ type: "link", target, origin: { writes: [] } });
  const top = new Map(
    [...entries].map(([name, node]) => [name, node.type === "unknown" ? node : link(posix.join("..data", name))]),
  );
  const inner: Folder = { type: "folder", entries, open };
  top.set(HIDDEN_FOLDER, inner).set("..data", link(HIDDEN_FOLDER));
  return { root: { type: "folder", entries: top, open }, files: [...files.values()], mayLackFiles };
}
