import { type Functions, fn } from "../functions/define.ts";
import { spend } from "../limits.ts";

function segmentsOf(path: string): string[] {
  const segments = path.split("/");
  spend(segments.length / 16);
  return segments.filter((segment) => segment !== "");
}

function cleanPath(path: string): string {
  const rooted = path.startsWith("/");
  const kept: string[] = [];
  for (const segment of segmentsOf(path)) {
    if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (segment !== "." && !(segment === ".." && rooted)) kept.push(segment);
  }
  return (rooted ? "/" : "") + kept.join("/") || ".";
}

const base = fn(["string"], (path) => segmentsOf(path).at(-1) ?? (path === "" ? "." : "/"));
const dir = fn(["string"], (path) => cleanPath(path.slice(0, path.lastIndexOf("/") + 1)));
const clean = fn(["string"], cleanPath);
const ext = fn(["string"], (path) =>
  path.lastIndexOf(".") > path.lastIndexOf("/") ? path.slice(path.lastIndexOf(".")) : "",
);
const isAbs = fn(["string"], (path) => path.startsWith("/"));

/** Controllers run on Linux, where the `os` forms are the same. */
export const PATHS: Functions = {
  base,
  dir,
  clean,
  ext,
  isAbs,
  osBase: base,
  osDir: dir,
  osClean: clean,
  osExt: ext,
  osIsAbs: isAbs,
};
