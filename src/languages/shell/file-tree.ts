import type { Span } from "../../model/field-path.ts";
import { isSecret, unknown, type Value } from "../../model/value.ts";

/** Nodes never change, so that both sides of a branch, and every container of a pod, can share them. */
export type Node = File | Folder | SymbolicLink | UnknownNode;

export interface File {
  readonly type: "file";
  readonly content: Value;
  /** Set only while the file is as its volume gave it. */
  readonly mode?: number | undefined;
  readonly origin: FileOrigin;
}

export interface Folder {
  readonly type: "folder";
  readonly entries: ReadonlyMap<string, Node>;
  /** Why it may hold more. A name that is not listed is then unknown, not absent. */
  readonly open?: string | undefined;
}

export interface SymbolicLink {
  readonly type: "link";
  readonly target: string;
  readonly origin: FileOrigin;
}

/** Anything may be here, or nothing. */
export interface UnknownNode {
  readonly type: "unknown";
  readonly reason: string;
}

export interface FileOrigin {
  /** The caller's name for the file that this one began as. */
  readonly source?: string | undefined;
  /** The commands that brought it here, in order. */
  readonly writes: readonly Write[];
}

export interface Script {
  /** The caller's name for its text; undefined when the script was computed. */
  readonly source: string | undefined;
  readonly label: string;
  readonly text: string;
  readonly secret: boolean;
  readonly parent: Script | undefined;
}

/** A command in a script. */
export interface Site {
  readonly script: Script;
  readonly span: Span;
  /** Its index among the steps of the run. */
  readonly step: number;
}

export interface Write {
  readonly site: Site;
  /** The name of the run that made it. */
  readonly by: string;
  readonly from?: string | undefined;
}

export const EMPTY_FOLDER: Folder = { type: "folder", entries: new Map() };

export function openFolder(reason: string): Folder {
  return { ...EMPTY_FOLDER, open: reason };
}

export function unknownNode(reason: string): UnknownNode {
  return { type: "unknown", reason };
}

export function childOf(node: Node, name: string): Node | undefined {
  if (node.type !== "folder") return node.type === "unknown" ? node : undefined;
  return node.entries.get(name) ?? (node.open === undefined ? undefined : unknownNode(node.open));
}

/** Sets or removes the node at a path, making the folders above it. */
export function withNode(
  root: Node | undefined,
  [name, ...rest]: readonly string[],
  node: Node | undefined,
): Node | undefined {
  if (name === undefined) return node;
  const folder =
    root?.type === "folder"
      ? root
      : root
        ? openFolder(root.type === "unknown" ? root.reason : "behind a link")
        : EMPTY_FOLDER;
  const entries = new Map(folder.entries);
  const child = withNode(childOf(folder, name), rest, node);
  if (child) entries.set(name, child);
  else entries.delete(name);
  return { ...folder, entries };
}

/** The tree after a program that we cannot follow has had its way: it may have added or rewritten any file. */
export function disturbed(node: Node, reason: string): Node {
  if (node.type === "link") return unknownNode(reason);
  if (node.type === "unknown") return node;
  if (node.type === "file") {
    return node.content.state === "unknown" ? node : { ...node, content: unknown(reason, isSecret(node.content)) };
  }
  const entries = new Map([...node.entries].map(([name, child]) => [name, disturbed(child, reason)]));
  return { type: "folder", entries, open: node.open ?? reason };
}

export function eitherValue(a: Value, b: Value, reason: string): Value {
  const isSame = a === b || (a.state !== "unknown" && a.state === b.state && a.text === b.text);
  return isSame ? a : unknown(reason, isSecret(a) || isSecret(b));
}

/** What holds whichever of two trees is the real one. */
export function eitherNode(a: Node | undefined, b: Node | undefined, reason: string): Node | undefined {
  if (a === b) return a;
  if (a?.type === "file" && b?.type === "file") return { ...a, content: eitherValue(a.content, b.content, reason) };
  if (a?.type === "link" && b?.type === "link" && a.target === b.target) return a;
  if (a?.type !== "folder" || b?.type !== "folder") return unknownNode(reason);
  const entries = new Map<string, Node>();
  for (const name of new Set([...a.entries.keys(), ...b.entries.keys()])) {
    entries.set(name, eitherNode(childOf(a, name), childOf(b, name), reason) ?? unknownNode(reason));
  }
  return { type: "folder", entries, open: a.open ?? b.open };
}
