import { Glob } from "../../languages/glob.ts";

/** Helm's own rule, which keeps an editor's hidden files from being rendered. */
const ALWAYS = "templates/.?*";

/**
 * Whether `.helmignore` leaves out a path, counted from the chart. It is not Git's format: a rule that starts with `!`
 * leaves out everything that it does not match.
 */
export function ignoreRules(text: string): (path: string, isFolder: boolean) => boolean {
  const lines = [...text.split("\n").map((line) => line.trim()), ALWAYS];
  const rules = lines
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => {
      const pattern = line.replace(/^!|\/$/g, "");
      const glob = new Glob(pattern.replace(/^\//, ""), { strictBrackets: true, stopsAtSlash: true });
      return (path: string, isFolder: boolean): boolean => {
        const isMatch =
          (isFolder || !line.endsWith("/")) && glob.matches(pattern.includes("/") ? path : path.replace(/.*\//s, ""));
        return isMatch !== line.startsWith("!");
      };
    });
  return (path, isFolder) => rules.some((rule) => rule(path, isFolder));
}
