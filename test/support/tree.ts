import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { Doctor } from "../../src/diagnosis/doctor.ts";
import { jsonReport } from "../../src/reports/json.ts";
import { openFiles } from "../../src/sources/files/index.ts";
import { diagnoseFully } from "../../src/sources/rounds.ts";

export const NEVER = new AbortController().signal;

/** Writes files into a new folder, which is the current one until the test ends. `{ link }` makes a symbolic link. */
export function enterTree(files) {
  const [before, root] = [process.cwd(), realpathSync(mkdtempSync(join(tmpdir(), "kt-tree-")))];
  onTestFinished(() => {
    process.chdir(before);
    rmSync(root, { recursive: true });
  });
  process.chdir(root);
  writeTree(files);
  return root;
}

export function writeTree(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content.link === "string") symlinkSync(content.link, path);
    else writeFileSync(path, content);
  }
}

/** Loads `-f .`, unless the options say otherwise. */
export async function load(options = {}) {
  const paths = options.kustomizations ? [] : ["."];
  const source = openFiles({ paths, kustomizations: [], complete: false, repositories: [], ...options });
  await source.load({}, () => {}, NEVER);
  const objects = [...source.snapshot.objects.byId.values()];
  const ask = async (want) => {
    await source.fetch([want], NEVER);
    return source.snapshot.answerTo(want);
  };
  return {
    source,
    objects,
    keys: objects.map(({ key }) => key).sort(),
    notices: [...source.snapshot.notices.values()],
    ask,
  };
}

export async function diagnoseFiles(options) {
  const { source } = await load(options);
  const diagnosis = await diagnoseFully(source, new Doctor(source.snapshot, {}), NEVER);
  const { findings } = jsonReport(diagnosis);
  return {
    diagnosis,
    findings,
    roots: findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0),
  };
}

export const configMap = (name, rest = "") => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n${rest}`;
