import { known, UNKNOWN_TEXT, type Value } from "../../model/value.ts";
import { Glob } from "../glob.ts";
import type { Machine } from "./machine.ts";

// A pattern is text in which a backslash makes the next character plain.

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern) && new Glob(pattern).hasWildcard;
}

/** The paths that a pattern matches. One unknown word stands for whatever an open folder may add. */
export function glob(machine: Machine, pattern: string): Value[] {
  const words: Value[] = [];
  let paths = [""];
  const parts = pattern.split("/");
  for (const [index, part] of parts.entries()) {
    const slash = index < parts.length - 1 ? "/" : "";
    if (!hasWildcard(part)) {
      paths = paths.map((path) => path + part.replace(/\\(.)/gs, "$1") + slash);
      continue;
    }
    const wanted = new Glob(part);
    paths = paths.flatMap((path) => {
      const folder = machine.resolve(known(path || "."));
      if (folder.state === "absent") return [];
      const node = folder.state === "present" ? folder.node : undefined;
      // Shells differ on whether `.*` matches `.` and `..`.
      const isOpen =
        !node ||
        (node.type === "folder" && (node.open !== undefined || (part.startsWith(".") && wanted.matches(".."))));
      if (isOpen) words.push(gapAfter(path));
      if (node?.type !== "folder") return [];
      const names = machine.state.files.list(folder.path, node);
      machine.spend(1 + Math.floor(names.length / 8));
      return names
        .filter((name) => (!name.startsWith(".") || part.startsWith(".")) && wanted.matches(name))
        .map((name) => path + name + slash);
    });
  }
  const matched = paths.flatMap((path): Value[] => {
    const { state } = machine.resolve(known(path), false);
    return state === "absent"
      ? []
      : [state === "present" ? known(path) : gapAfter(path.slice(0, path.lastIndexOf("/") + 1))];
  });
  return [...matched, ...words];
}

function gapAfter(start: string): Value {
  return { state: "unknown", reason: "the folder may hold more", partial: start + UNKNOWN_TEXT };
}
