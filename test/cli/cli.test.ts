import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { describe, expect, it, onTestFinished } from "vitest";
import { kt } from "../support/kt.ts";
import { describeWith } from "../support/programs.ts";

const cwd = "test/cases/seed-secretgen-wrong-keys";
const doctor = (...args) => kt(["doctor", ...args], { cwd });
const render = (...args) => kt(["render", "-f", "broken", ...args], { cwd });
const POD =
  "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: a}, spec: {containers: [{name: c, image: i, envFrom: [{secretRef: {name: db}}]}]}}";
const ELSEWHERE = "{apiVersion: v1, kind: Secret, metadata: {name: db, namespace: b}}";

describe.concurrent("exit codes", () => {
  it.each([
    ["info", POD, [0, 0, 1, 0]],
    ["warning", `${POD}\n---\n${ELSEWHERE}`, [0, 1, 1, 0]],
  ])("follow --fail-on when the worst finding is %s", async (_, input, codes) => {
    const runs = ["error", "warning", "info", "never"].map((level) =>
      kt(["doctor", "-f", "-", "--fail-on", level], { input }),
    );
    expect((await Promise.all(runs)).map(({ code }) => code)).toEqual(codes);
  });

  it("are 1 for an error, and 0 once it is repaired or silenced", async () => {
    expect((await doctor("-f", "broken")).code).toBe(1);
    expect((await doctor("-f", "fixed")).code).toBe(0);
    const silenced = await doctor("-f", "broken", "--ignore", "key-missing:secrettemplates/concourse-web");
    expect([silenced.code, silenced.stdout]).toEqual([0, "no problems · 3 ignored · 5 objects read\n"]);
  });

  it.each([
    [[], /--demo.*-f|-f.*--demo/],
    [["-f", "nowhere"], /nowhere/],
    [["-f", "case.json"], /no .*object/],
    [["-f", "broken", "-n", "concours"], /no object in namespace concours.*did you mean concourse/],
    [["-f", "broken", "sshkey/worker-kye"], /no SSHKey worker-kye.*did you mean worker-key/],
    [["-f", "broken", "deploymnet/x"], /no kind "deploymnet"; did you mean Deployment/],
    [["broken"], /not KIND\/NAME.*-f broken/],
    [["--ignore", "key-mising"], /CODE:KIND\/NAME/],
    [["-o", "yaml"], /text, json, sarif/],
    [["--request-timeout", "soon"], /10s/],
    [["--repo", "here"], /URL=DIR/],
    [["--demo", "-f", "broken"], /cannot be used with/],
    [["--complete"], /add -f or -k/],
    [["--nope"], /unknown option/],
  ])("are 2 for %j, with one line that says what to do", async (args, advice) => {
    const { code, stdout, stderr } = await doctor(...args);
    expect([code, stdout]).toEqual([2, ""]);
    expect(stderr).toMatch(/^kt: [^\n]+\n$/);
    expect(stderr).toMatch(advice);
  });
});

describe.concurrent("reports", () => {
  it("render prints no whole cluster", async () => {
    expect(await kt(["render", "--demo"])).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining("-f"),
    });
  });

  it("text points a caret at the wrong word of the user's file", async () => {
    const lines = (await doctor("-f", "broken")).stdout.split("\n");
    const index = lines.findIndex((line) => line.startsWith("  46 |"));
    expect(lines[index - 1]).toContain("--> broken/secrets.yaml:46:");
    expect(lines[index].slice(lines[index + 1].indexOf("^"), lines[index + 1].lastIndexOf("^") + 1)).toMatch(
      /^\.?privateKey$/,
    );
  });

  it("JSON has the members of the contract, and no others", async () => {
    const report = JSON.parse((await doctor("-f", "broken", "-o", "json")).stdout);
    expect(report).toMatchObject({
      schemaVersion: 1,
      summary: { objects: 5, errors: 3, warnings: 0, unverified: 0, ignored: 0 },
    });
    const [finding] = report.findings;
    expect(Object.keys(finding)).toEqual([
      "id",
      "code",
      "severity",
      "resource",
      "field",
      "location",
      "message",
      "causedBy",
      "affected",
      "evidence",
      "fixes",
    ]);
    expect(finding.location).toEqual({ file: "broken/secrets.yaml", line: 46, column: expect.any(Number) });
    expect(Object.keys(finding.fixes[0])).toEqual(["title", "status", "diff"]);
  });

  it.each([[["-f", "broken"]], [["--demo"]], [["-f", "../pod-env-key-renamed/broken"]]])(
    "SARIF for %j is valid against its schema",
    async (args) => {
      const schema = JSON.parse(
        readFileSync("node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json", "utf8"),
      );
      const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
      const sarif = JSON.parse((await doctor(...args, "-o", "sarif")).stdout);
      expect(validate(sarif) ? [] : validate.errors).toEqual([]);
      const { results, tool } = sarif.runs[0];
      expect(results.length).toBeGreaterThan(0);
      // GitHub refuses a whole upload for one location without a file.
      const places = results.flatMap(({ locations, relatedLocations }) => [...locations, ...relatedLocations]);
      expect(places.filter(({ physicalLocation }) => !physicalLocation?.artifactLocation.uri)).toEqual([]);
      expect(tool.driver.rules.filter(({ fullDescription }) => !fullDescription?.text)).toEqual([]);
    },
  );

  it("SARIF has real regions, and fingerprints that survive moved lines", async () => {
    const text = readFileSync(`${cwd}/broken/secrets.yaml`, "utf8");
    const firstOf = async (input) =>
      JSON.parse((await kt(["doctor", "-f", "-", "-o", "sarif"], { input })).stdout).runs[0].results[0];
    const [before, after] = await Promise.all([firstOf(text), firstOf(`# a\n# b\n${text}`)]);
    expect([before, after].map(({ locations }) => locations[0].physicalLocation.region.startLine)).toEqual([46, 48]);
    expect(after.partialFingerprints).toEqual(before.partialFingerprints);
  });

  it("the demo holds the five founding incidents, a crash and a Helm release, and needs no other program", async () => {
    const { findings } = JSON.parse((await kt(["doctor", "--demo", "-o", "json"], { env: { PATH: "" } })).stdout);
    const roots = findings.filter(({ causedBy, severity }) => causedBy.length === 0 && severity === "error");
    expect(new Set(roots.map(({ resource }) => resource.kind))).toEqual(
      new Set(["SecretTemplate", "GitLab", "ApplicationSet", "EventTrigger", "Ingress", "ConfigMap", "Deployment"]),
    );
    // Only the program can say whether it takes its mended settings.
    const statusFor = ({ resource }) => (resource.kind === "ConfigMap" ? "advice" : "simulated");
    expect(roots.map(({ fixes }) => fixes[0].status)).toEqual(roots.map(statusFor));
  });
});

describeWith(["git"], "the diffs of one report", () => {
  it("apply one after another, though their lines touch", async () => {
    const copy = mkdtempSync(join(tmpdir(), "kt-diffs-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    cpSync(`${cwd}/broken`, copy, { recursive: true });
    const { findings } = JSON.parse((await kt(["doctor", "-f", ".", "-o", "json"], { cwd: copy })).stdout);
    // The last wrong key stands right above a password, so its diff lacks context and comes inside a command.
    for (const { diff, command = "git apply -" } of findings.map(({ fixes }) => fixes[0]))
      execFileSync("sh", ["-c", command], { cwd: copy, input: diff });
    expect(readFileSync(join(copy, "secrets.yaml"), "utf8")).toBe(readFileSync(`${cwd}/fixed/secrets.yaml`, "utf8"));
  });
});

describe.concurrent("kt render", () => {
  it("walks one field to its failure", async () => {
    const { code, stdout } = await render("SecretTemplate/concourse-web", "spec.template.data.host-key", "-o", "json");
    const [only, ...rest] = JSON.parse(stdout).renders;
    expect([code, rest]).toEqual([1, []]);
    expect(only).toMatchObject({ field: "spec.template.data.host-key", status: "failed", error: { stage: "exec" } });
    expect(only.steps.slice(0, 3).map(({ expression }) => expression)).toEqual([
      ".tsa-host-key",
      ".data",
      ".privateKey",
    ]);
    expect(only.steps[2].error).toContain("privateKey is not found");
  });

  it("lists every templated field without one", async () => {
    const { stdout } = await render("secrettemplate.secretgen.carvel.dev/concourse-web");
    expect(stdout.match(/✗ failed/g)).toHaveLength(3);
  });

  it("hides a value unless asked", async () => {
    const args = [
      "render",
      "-f",
      "test/cases/seed-secretgen-pruned-in-cluster/fixed",
      "secrettemplate/concourse-web",
      "spec.template.data.host-key",
      "-o",
      "json",
    ];
    const outputOf = async (...more) => JSON.parse((await kt([...args, ...more])).stdout).renders[0].output;
    expect((await outputOf()).state).toBe("hidden");
    expect(await outputOf("--show-secrets")).toEqual({ state: "known", text: "ZHVtbXktaG9zdC1wcml2YXRlLWtleS00WnA5" });
  });

  it("says which field was meant", async () => {
    const { code, stderr } = await render("secrettemplate/concourse-web", "spec.template.data.hostkey");
    expect([code, stderr]).toEqual([2, expect.stringContaining("did you mean spec.template.data.host-key?")]);
  });
});
