#!/usr/bin/env node
// Runs cases (format: ../cases/README.md) against the built `kt`, from the project's root.
//   run-cases.mjs [--kt "COMMAND"] [--fixes] [FOLDER-OR-CASE ...]
// --fixes also applies each root cause's first simulated diff with `git apply` and checks that the finding goes away.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const { values: flags, positionals } = parseArgs({
  options: { kt: { type: "string" }, fixes: { type: "boolean" } },
  allowPositionals: true,
});

function ktCommand() {
  if (flags.kt) return flags.kt.split(" ").map((word) => (existsSync(word) ? resolve(word) : word));
  const entry = existsSync("package.json") && JSON.parse(readFileSync("package.json", "utf8")).bin?.kt;
  if (entry && existsSync(entry)) return [process.execPath, resolve(entry)];
  console.error("no built kt here: run from the project's root after a build, or pass --kt");
  process.exit(2);
}
const [program, ...programArgs] = ktCommand();

const run = (file, args, cwd) =>
  new Promise((done) =>
    execFile(
      file,
      args,
      { cwd, timeout: 30_000, maxBuffer: 1 << 28, env: { ...process.env, KUBECONFIG: "/dev/null" } },
      (error, stdout, stderr) => done({ status: error ? (error.code ?? "killed") : 0, stdout, stderr }),
    ),
  );

async function doctor(root, spec, side, mode = ["--complete"]) {
  const extra = (spec.args ?? []).map((arg) => arg.replaceAll("{dir}", join(root, side)));
  const input = spec.input === "kustomize" ? "-k" : "-f";
  const result = await run(program, [...programArgs, "doctor", input, side, ...mode, "-o", "json", ...extra], root);
  if (result.status !== 0 && result.status !== 1)
    throw new Error(`${side}: exit ${result.status}: ${result.stderr.trim().split("\n")[0]}`);
  const { findings } = JSON.parse(result.stdout);
  const expected = findings.some((finding) => finding.severity === "error") ? 1 : 0;
  if (result.status !== expected)
    throw new Error(`${side}: exit ${result.status}, but the findings call for ${expected}`);
  for (const secret of spec.secrets ?? []) {
    const forms = [secret, Buffer.from(secret).toString("base64")];
    if (forms.some((form) => (result.stdout + result.stderr).includes(form)))
      throw new Error(`${side}: printed a secret value`);
  }
  return findings.filter((finding) => finding.severity !== "info");
}

const nameOf = ({ kind, namespace, name }) => [kind, namespace, name].filter(Boolean).join("/");
const describe = (finding) => `${finding.code} on ${nameOf(finding.resource)}: ${finding.message}`;
const rootCauses = (findings) => findings.filter((finding) => finding.causedBy.length === 0);

/** An entry names the file to edit, or else the object. */
function isAt({ file, line, resource }, { location, resource: found }) {
  if (!file) return [resource].flat().includes(nameOf(found));
  const isFile = [file].flat().some((path) => location?.file.endsWith(`/${path}`));
  return isFile && (line === undefined || Math.abs(location.line - line) <= 1);
}

const matches = (entry, finding) =>
  [entry.code].flat().includes(finding.code) &&
  isAt(entry, finding) &&
  (entry.mentions ?? []).every((text) => JSON.stringify(finding).includes(JSON.stringify(text).slice(1, -1)));

function checkRootCauses(spec, roots) {
  const missed = spec.expect.find((entry) => !roots.some((finding) => matches(entry, finding)));
  if (missed)
    throw new Error(`missed ${JSON.stringify(missed)}; root causes: ${roots.map(describe).join(" | ") || "none"}`);
  const sameFault = (entry, finding) => matches({ ...entry, mentions: [], line: undefined }, finding);
  const stray = roots.find(
    (finding) => finding.severity === "error" && !spec.expect.some((entry) => sameFault(entry, finding)),
  );
  if (stray) throw new Error(`stray root cause: ${describe(stray)}`);
}

/** Returns whether the finding offers a simulated diff; throws if that diff does not do its job. */
async function checkFix(root, spec, finding) {
  const fix = finding.fixes.find((candidate) => candidate.status === "simulated" && candidate.diff);
  if (!fix) return false;
  const copy = mkdtempSync(join(tmpdir(), "kt-case-"));
  try {
    cpSync(root, copy, { recursive: true });
    await run("chmod", ["-R", "u+w", copy]);
    writeFileSync(join(copy, "fix.diff"), fix.diff);
    const applied = await run("git", ["apply", "fix.diff"], copy);
    if (applied.status !== 0) throw new Error(`fix "${fix.title}" does not apply: ${applied.stderr.trim()}`);
    const after = await doctor(copy, spec, "broken");
    if (after.some(({ id }) => id === finding.id)) throw new Error(`fix "${fix.title}" leaves its finding in place`);
    return true;
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

const tally = { passed: 0, failed: 0, faults: 0, repaired: 0 };

async function checkCase(root) {
  const spec = JSON.parse(readFileSync(join(root, "case.json"), "utf8"));
  if (spec.expect.length > 0) {
    tally.faults++;
    const roots = rootCauses(await doctor(root, spec, "broken"));
    checkRootCauses(spec, roots);
    if (flags.fixes) {
      let repaired = false;
      for (const finding of roots) repaired = (await checkFix(root, spec, finding)) || repaired;
      if (repaired) tally.repaired++;
    }
  }
  for (const mode of [["--complete"], []]) {
    const [alarm] = await doctor(root, spec, "fixed", mode);
    if (alarm) throw new Error(`false alarm on fixed/ ${mode.join("")}: ${describe(alarm)}`);
  }
}

const isCase = (folder) => existsSync(join(folder, "case.json"));
const queue = (positionals.length > 0 ? positionals : [fileURLToPath(new URL("../cases", import.meta.url))])
  .map((path) => resolve(path))
  .flatMap((path) =>
    isCase(path)
      ? [path]
      : readdirSync(path)
          .map((name) => join(path, name))
          .filter(isCase),
  );

async function worker() {
  for (let root = queue.shift(); root; root = queue.shift()) {
    try {
      await checkCase(root);
      tally.passed++;
    } catch (error) {
      tally.failed++;
      console.log(`FAIL ${basename(root)}: ${error.message.slice(0, 600)}`);
    }
  }
}
await Promise.all(Array.from({ length: availableParallelism() }, worker));

if (flags.fixes) console.log(`simulated diffs for ${tally.repaired} of ${tally.faults} faults`);
console.log(`cases: ${tally.passed} passed, ${tally.failed} failed`);
process.exit(tally.failed === 0 && tally.passed > 0 ? 0 : 1);
