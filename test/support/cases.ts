import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseYamlStream } from "../../src/languages/yaml/parse.ts";

export const ALL_CASES = readdirSync("test/cases")
  .map((name) => ({ name, folder: resolve("test/cases", name) }))
  .filter(({ folder }) => existsSync(join(folder, "case.json")))
  .map((entry) => ({ ...entry, ...JSON.parse(readFileSync(join(entry.folder, "case.json"), "utf8")) }))
  .map((entry) => ({
    ...entry,
    /** A healthy look-alike has only the one side. */
    side: entry.expect.length > 0 ? "broken" : "fixed",
    needsKustomize:
      readdirSync(entry.folder, { recursive: true }).some((path) => path.endsWith("kustomization.yaml")) ||
      (entry.name.startsWith("flux-") && existsSync(join(entry.folder, "repo"))),
  }));

/** Those whose files are objects as they stand, which a chart's are not. */
export const CASES = ALL_CASES.filter(({ folder, side }) => !existsSync(join(folder, side, "chart")));

/** The case's own arguments, such as `--repo`. */
export function argumentsOf({ args = [], folder, side }) {
  return args.map((argument) => argument.replaceAll("{dir}", join(folder, side)));
}

/** A case's objects and logs, as `examine` and the library take them. */
export function contentOf({ folder, side }) {
  const files = readdirSync(join(folder, side), { recursive: true }).sort();
  const read = (file) => readFileSync(join(folder, side, file), "utf8");
  const documents = files.filter((file) => file.endsWith(".yaml")).flatMap((file) => parseYamlStream(read(file)));
  return {
    objects: documents.map(({ value }) => value).filter((value) => value?.metadata?.name),
    logs: Object.fromEntries(
      files
        .filter((file) => file.endsWith(".log"))
        .map((file) => [file.slice("logs/".length, -".log".length), read(file)]),
    ),
  };
}
