import { known, UNKNOWN_TEXT, type Value } from "../../model/value.ts";
import type { Machine } from "./machine.ts";

// A pattern is text in which a backslash makes the next character plain.

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|./gs;

export function escapePattern(text: string): string {
  return text.replace(/[\\*?[\]]/g, "\\$&");
}

export function hasWildcard(pattern: string): boolean {
  return /[*?[]/.test(pattern) && tokensOf(pattern).some((token) => token === "*" || token === "?" || isBracket(token));
}

/** Takes time in proportion to the two lengths multiplied, where a regular expression could take far longer. */
export function matches(pattern: string, text: string): boolean {
  const tokens = tokensOf(pattern);
  let [token, position, star, resume] = [0, 0, -1, 0];
  while (position < text.length) {
    if (tokens[token] === "*") [star, resume] = [token++, position];
    else if (accepts(tokens[token], text[position] ?? "")) [token, position] = [token + 1, position + 1];
    else if (star >= 0) [token, position] = [star + 1, ++resume];
    else return false;
  }
  return tokens.slice(token).every((rest) => rest === "*");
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
    paths = paths.flatMap((path) => {
      const folder = machine.resolve(known(path || "."));
      if (folder.state === "absent") return [];
      const node = folder.state === "present" ? folder.node : undefined;
      // Shells differ on whether `.*` matches `.` and `..`.
      const isOpen =
        !node || (node.type === "folder" && (node.open !== undefined || (part.startsWith(".") && matches(part, ".."))));
      if (isOpen) words.push(gapAfter(path));
      if (node?.type !== "folder") return [];
      const names = machine.state.files.list(folder.path, node);
      machine.spend(1 + Math.floor(names.length / 8));
      return names
        .filter((name) => (!name.startsWith(".") || part.startsWith(".")) && matches(part, name))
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

function tokensOf(pattern: string): string[] {
  return pattern.match(TOKEN) ?? [];
}

function isBracket(token: string): boolean {
  return token.length > 2 && token.startsWith("[");
}

const CLASSES: Readonly<Record<string, RegExp>> = {
  alpha: /[A-Za-z]/,
  digit: /\d/,
  alnum: /[A-Za-z\d]/,
  upper: /[A-Z]/,
  lower: /[a-z]/,
  space: /\s/,
  blank: /[ \t]/,
};

function accepts(token: string | undefined, character: string): boolean {
  if (token === undefined) return false;
  if (!isBracket(token)) return token === "?" || token.at(-1) === character;
  const isNegated = /^\[[!^]/.test(token);
  const members = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/\[:(\w+):\]|\\?(.)(?:-(.))?/gs)];
  const isMember = members.some(([, name, from = "", to = from]) =>
    name ? Object.hasOwn(CLASSES, name) && CLASSES[name]?.test(character) : from <= character && character <= to,
  );
  return isMember !== isNegated;
}
