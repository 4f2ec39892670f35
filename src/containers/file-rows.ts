import { posix } from "node:path";
import type { FileOrigin } from "../languages/shell/file-tree.ts";
import type { FileRow } from "../model/finding.ts";
import { foreign } from "../model/marks.ts";
import { volumeNamed } from "./pod-spec.ts";
import { type ContainerView, type PodView, volumeFileOf } from "./pod-view.ts";

const MOST_ROWS = 2000;
const DEEPEST = 16;

/** What lies under a container's mounts when it starts, with the `wanted` paths that are not there. */
export function fileRows(pod: PodView, { files }: ContainerView, wanted: readonly string[]): FileRow[] {
  const rows = new Map<string, FileRow>();
  const visit = (path: string, depth: number): void => {
    if (rows.has(path) || rows.size >= MOST_ROWS) return;
    const found = files.resolve(path);
    const add = (type: FileRow["type"], origin: string, extras?: Partial<FileRow>): unknown =>
      rows.set(path, { path, type, origin, ...extras });
    if (found.state === "unknown") add("unknown", found.reason);
    else if (found.state === "absent") {
      if (found.link)
        add("link", `dangling link to ${foreign(found.link.target)}; ${describeOrigin(pod, found.link.origin)}`);
      else add("missing", "nothing provides it");
    } else if (found.node.type === "file") {
      add("file", describeOrigin(pod, found.node.origin), { mode: found.node.mode, content: found.node.content });
    } else if (found.node.type === "folder") {
      const mount = files.mounts.find((candidate) => candidate.path === path);
      const type = volumeNamed(pod.spec, mount?.volume)?.type;
      const said = [
        mount && `volume ${mount.volume}${type ? ` (${type})` : ""}`,
        found.node.open && `may hold more: ${found.node.open}`,
      ];
      add("folder", said.filter(Boolean).join("; "));
      if (depth >= DEEPEST) return;
      for (const name of files.list(found.path, found.node))
        if (!name.startsWith("..")) visit(posix.join(path, name), depth + 1);
    }
  };
  for (const path of [...wanted, ...files.mounts.map((mount) => mount.path)]) visit(path, 0);
  const order = ({ path }: FileRow): string => path.replaceAll("/", "\0");
  return [...rows.values()].sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

function describeOrigin(pod: PodView, { source, writes }: FileOrigin): string {
  const file = volumeFileOf(pod, source);
  const start = file && (file.key ? `${file.key.kind.kind} ${file.key.name}, key ${file.key.key}` : file.source.type);
  const steps = writes.map(({ by, from }) => `${from ? "copied" : "written"} by ${by}`);
  return [...new Set([start, ...steps])].filter(Boolean).join("; ");
}
