import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { HIDDEN_FOLDER } from "../../../src/containers/volumes.ts";
import { copyPod } from "../../support/pod.ts";
import { describeWith } from "../../support/programs.ts";
import { copyScript, FILES } from "./generate.ts";

const RUNS = Number(process.env.KT_SHELL_RUNS ?? 300);

/** As the kubelet lays a volume out. */
function writeVolume(folder) {
  for (const [path, text] of Object.entries(FILES)) {
    fs.mkdirSync(dirname(join(folder, HIDDEN_FOLDER, path)), { recursive: true });
    fs.writeFileSync(join(folder, HIDDEN_FOLDER, path), text);
  }
  fs.symlinkSync(HIDDEN_FOLDER, join(folder, "..data"));
  for (const name of fs.readdirSync(join(folder, HIDDEN_FOLDER))) fs.symlinkSync(`..data/${name}`, join(folder, name));
}

function realTree(path) {
  const stat = fs.lstatSync(path);
  if (stat.isSymbolicLink()) return { type: "link", target: fs.readlinkSync(path), changed: stat.ctimeMs };
  if (stat.isFile()) return { type: "file", text: fs.readFileSync(path, "utf8"), changed: stat.ctimeMs };
  const entries = Object.fromEntries(fs.readdirSync(path).map((name) => [name, realTree(join(path, name))]));
  return { type: "folder", entries, changed: stat.ctimeMs };
}

/** Where our tree claims something that is not so. What is unknown claims nothing. */
function contradictions(ours, real, path) {
  if (ours?.type === "unknown") return [];
  if (ours?.type !== real?.type) return [`${path}: ours is ${ours?.type}, the real one ${real?.type}`];
  if (ours.type === "link") return ours.target === real.target ? [] : [`${path} leads to ${real.target}`];
  if (ours.type === "file") return (ours.content.text ?? real.text) === real.text ? [] : [`${path} holds ${real.text}`];
  const names = new Set([...ours.entries.keys(), ...(ours.open === undefined ? Object.keys(real.entries) : [])]);
  return [...names].flatMap((name) => contradictions(ours.entries.get(name), real.entries[name], `${path}/${name}`));
}

const isCertain = (node) =>
  node.type === "folder"
    ? node.open === undefined && [...node.entries.values()].every(isCertain)
    : node.type !== "unknown";

describeWith(["dash", "cp"], "beside real sh and GNU cp", () => {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "kt-sh-")));
  const [from, to] = [join(scratch, "in"), join(scratch, "out")];
  afterAll(() => fs.rmSync(scratch, { recursive: true }));

  it(`the computed tree never contradicts the real one, in ${RUNS} generated scripts`, { timeout: 0 }, () => {
    let [compared, certain] = [0, 0];
    const agrees = (script) => {
      for (const folder of [from, to]) fs.rmSync(folder, { recursive: true, force: true });
      writeVolume(from);
      fs.mkdirSync(to);
      const volume = JSON.stringify(realTree(from));
      const variables = { I: from, O: to };
      const { status } = spawnSync("dash", ["-c", script], {
        cwd: scratch,
        env: { PATH: process.env.PATH, LC_ALL: "C", ...variables },
        stdio: "ignore",
      });
      // A real mount is read-only, and this folder is not.
      fc.pre(JSON.stringify(realTree(from)) === volume);
      const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
      const { run } = copyPod(script.replaceAll("$", "$$$$"), FILES, { from, to, env }).view.containers[0];
      if (run.code !== undefined && run.code !== 0) expect(status).not.toBe(0);
      // No container sees the files of an init container that failed.
      if (status !== 0) return;
      const tree = run.files.volumes.get("out");
      expect(contradictions(tree, realTree(to), "$O")).toEqual([]);
      compared++;
      certain += Number(isCertain(tree));
    };
    fc.assert(fc.property(copyScript, agrees), { seed: 3, numRuns: RUNS });
    expect(compared).toBeGreaterThan(RUNS / 4);
    expect(certain / compared).toBeGreaterThan(0.6);
  });
});
