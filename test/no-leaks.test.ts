import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { Doctor } from "../src/diagnosis/doctor.ts";
import { safeDiff } from "../src/diagnosis/fixes/diff.ts";
import { toResource } from "../src/model/resource.ts";
import { CASES, contentOf } from "./support/cases.ts";
import { examine, snapshotOf } from "./support/diagnose.ts";
import { kt } from "./support/kt.ts";
import { formsOf, plantMarkers, tracesOf } from "./support/markers.ts";
import { everyOutput } from "./support/outputs.ts";
import { describeWith } from "./support/programs.ts";
import * as generated from "./support/secret-generators.ts";
import { diagnoseFiles, enterTree } from "./support/tree.ts";

const PLAIN_CASES = CASES.filter(({ input }) => input === undefined).map((entry) => [entry.name, entry]);
const ESCAPES = "\u001b]0;title\u0007\u001b[2J\u009b31m\u202e";

function expectNone(outputs, traces) {
  for (const [name, text] of Object.entries(outputs)) {
    const leaked = traces.find((trace) => text.includes(trace));
    expect(
      leaked && `${name}: ${text.slice(Math.max(0, text.indexOf(leaked) - 150), text.indexOf(leaked) + 60)}`,
    ).toBeUndefined();
  }
}

describe("no output shows", () => {
  it.each(PLAIN_CASES)("the secrets of %s", (_, entry) => {
    const { objects, logs } = contentOf(entry);
    expectNone(everyOutput(examine(objects, { logs }).diagnosis), (entry.secrets ?? []).flatMap(formsOf));
  });

  it.each(PLAIN_CASES)("a marker planted in %s", (_, entry) => {
    const property = fc.property(fc.record({ tail: generated.signs, wrap: generated.holder }), (style) => {
      const { markers, objects, logs } = plantMarkers(contentOf(entry), style);
      expectNone(everyOutput(examine(objects, { logs }).diagnosis), markers.flatMap(tracesOf));
    });
    fc.assert(property, { seed: entry.name.length, numRuns: 2, endOnFailure: true });
  });

  it.each(PLAIN_CASES)("an escape sequence from a name, message or log of %s", (_, entry) => {
    const { objects, logs } = contentOf(entry);
    const spoil = (key, value) =>
      ["name", "message", "reason", "key", "secretName", "image"].includes(key) && typeof value === "string"
        ? value + ESCAPES
        : value;
    const spoiltLogs = Object.fromEntries(
      Object.entries(logs).map(([key, text]) => [key, text.replaceAll("\n", `${ESCAPES}\n`)]),
    );
    for (const spoilt of [objects, JSON.parse(JSON.stringify(objects), spoil)]) {
      expectNone(everyOutput(examine(spoilt, { logs: spoiltLogs }).diagnosis), [
        "\u001b",
        "\u0007",
        "\u009b",
        "\u202e",
        "\ufdd0",
        "\ufdd2",
      ]);
    }
  });
});

const secretOf = (password) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", namespace: "shop" },
  stringData: { password },
});
const podOf = (key, env = [], status = undefined) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", namespace: "shop" },
  spec: {
    containers: [
      { name: "app", image: "web", env: [{ name: "A", valueFrom: { secretKeyRef: { name: "db", key } } }, ...env] },
    ],
  },
  status,
});
const crashingPod = (message) => {
  const lastState = { terminated: { exitCode: 1, reason: "Error", message } };
  const state = { waiting: { reason: "CrashLoopBackOff" } };
  return podOf("password", [], {
    phase: "Running",
    containerStatuses: [{ name: "app", restartCount: 5, state, lastState }],
  });
};

/** The line must be quoted, or the test would prove nothing. */
function expectHiddenInCrash(stored, line, traces) {
  const message = `FATAL refused ${line}`;
  const outputs = everyOutput(
    examine([secretOf(stored), crashingPod(message)], { logs: { "shop/web/app": `${message}\n` } }).diagnosis,
  );
  expect(outputs.text).toContain("FATAL refused");
  expectNone(outputs, traces);
}

describe("a crash report shows no word of", () => {
  it("a known value, however it is stored and quoted", () => {
    const property = fc.property(generated.password, generated.holder, generated.quoting, (value, hold, quote) => {
      const printed = quote(value.text);
      expectHiddenInCrash(hold(value.text), `${printed} at login`, [...value.words, printed]);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it("an unknown value that follows a credential's name", () => {
    const property = fc.property(
      generated.credentialName,
      generated.password,
      generated.assignment,
      (name, value, assign) => expectHiddenInCrash("unrelated-value", assign(name, value.text), value.words),
    );
    fc.assert(property, { seed: 2, numRuns: 200 });
  });

  it("a value that its Secret no longer holds", () => {
    const snapshot = snapshotOf([secretOf("sunflower"), podOf("password")]);
    const doctor = new Doctor(snapshot);
    doctor.diagnose();
    for (const body of [secretOf("another-one"), crashingPod("login with sunflower failed")])
      snapshot.put(toResource(body, { type: "cluster" }));
    const outputs = everyOutput(doctor.diagnose());
    expect(outputs.text).toContain("login with ‹hidden› failed");
    expectNone(outputs, ["sunflower"]);
  });
});

describeWith(["jq"], "a command for a dump", () => {
  it("reads a pruned credential from what was last applied, and does not quote it", async () => {
    const entry = CASES.find(({ name }) => name === "seed-secretgen-pruned-in-cluster");
    const { roots } = await diagnoseFiles({ paths: [join(entry.folder, "broken")], complete: true });
    expect(JSON.stringify(roots)).not.toContain(btoa("ci:changeme"));
    const [, filter] = /jq -c '(.*)' \| kubectl/.exec(roots[0].fixes[0].command);
    const input = JSON.stringify(contentOf(entry).objects.find(({ kind }) => kind === "SecretTemplate"));
    const [operation] = JSON.parse(execFileSync("jq", [filter], { input }));
    expect(operation.value.data["local-users"]).toBe(btoa("ci:changeme"));
  });
});

describe("a report on files", () => {
  const reportsOn = async (text) => {
    writeFileSync("web.yaml", text);
    const { diagnosis, roots } = await diagnoseFiles({ complete: true });
    const { text: report, json, sarif, markdown } = everyOutput(diagnosis);
    return { roots, outputs: { report, json, sarif, markdown } };
  };
  const NEIGHBOURS = [
    (name, value) => [secretOf("unrelated-value"), podOf("pasword", [{ name, value }])],
    (name, value) => [
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "c" }, data: { PORT: 587, [name]: value } },
    ],
    (name, value) => [
      secretOf("unrelated-value"),
      {
        apiVersion: "helm.toolkit.fluxcd.io/v2",
        kind: "HelmRelease",
        metadata: { name: "web", namespace: "shop" },
        spec: { valuesFrom: [{ kind: "Secret", name: "db", valuesKey: "pasword" }], values: { [name]: value } },
      },
    ],
  ];

  it("shows no value beside the faulty one that is odd or has a credential's name", async () => {
    enterTree({});
    const setting = fc.oneof(
      fc.tuple(generated.credentialName, generated.password),
      fc.tuple(generated.innocentName, generated.oddPassword),
    );
    const property = fc.asyncProperty(
      setting,
      fc.constantFrom(...NEIGHBOURS),
      generated.layout,
      async ([name, value], place, write) => {
        const { roots, outputs } = await reportsOn(write(place(name, value.text)));
        expect(roots).not.toEqual([]);
        expectNone(outputs, value.words);
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });

  it("gives the edit alone for a dump on one line", async () => {
    enterTree({});
    const others = Array.from({ length: 30 }, (_, index) => ({
      ...podOf("password"),
      metadata: { name: `other-${index}`, namespace: "shop" },
    }));
    const { roots } = await reportsOn(
      JSON.stringify({ apiVersion: "v1", kind: "List", items: [secretOf("x"), podOf("pasword"), ...others] }),
    );
    expect(roots[0].fixes[0]).toMatchObject({
      status: "simulated",
      caveat: expect.stringContaining("line 1: pasword → password"),
    });
    expect(JSON.stringify(roots)).not.toContain("other-");
  });

  it("keeps the literals of a secretGenerator out of a diff, however short", () => {
    const text = "secretGenerator:\n- name: db\n  literals:\n  - code=1234\nresources:\n- a.yaml\n";
    const file = { path: "kustomization.yaml", text, patchable: true };
    const diff = safeDiff({ file, text: `${text}namespace: shop\n` }, examine([]).diagnosis.gate).text;
    expect(diff).toContain("+namespace: shop");
    expect(diff).not.toContain("1234");
  });

  it.each([
    "patches:\n- patch: |\n    kind: Secret\n    stringData:\n      code: sunflower\n",
    "- op: add\n  path: /stringData/code\n  value: sunflower\n",
    "auth:\n  passwords:\n    alice: sunflower\n",
    "values: |\n  - name: DB_PASS\n    value: sunflower\n",
    "words: my tall yellow sunflower\n",
    "a: &shared sunflower\npassword: *shared\n",
    "a: [sunflower\n",
  ])("does not vouch for the plain word in %j", (text) => {
    const start = text.indexOf("sunflower");
    const line = { start: text.lastIndexOf("\n", start) + 1, end: text.indexOf("\n", start) };
    const hidden = examine([]).diagnosis.gate.hiddenInLine({ path: "values.yaml", text }, line);
    expect(hidden.some((span) => span.start <= start && span.end >= start + "sunflower".length)).toBe(true);
  });

  it("does not list the wrapped end of a value as a key", async () => {
    enterTree({});
    const secret = { ...secretOf("unrelated-value"), data: { Zq8wrappedAAAAAAAAAAAA: btoa("=") } };
    const { roots, outputs } = await reportsOn(
      [secret, podOf("absent")].map((each) => JSON.stringify(each)).join("\n---\n"),
    );
    expect(roots).toMatchObject([{ code: "key-missing" }]);
    expectNone(outputs, ["Zq8wrapped"]);
  });
});

describe("a file that is wrong beside a secret", () => {
  const folder = mkdtempSync(join(tmpdir(), "kt-leaks-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: db, namespace: a}\n";
  const pod = (key) =>
    `---\n{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: a}, spec: {containers: [{name: c, image: i, env: [{name: A, valueFrom: {secretKeyRef: {name: db, key: ${key}}}}]}]}}\n`;

  it.each([
    ["an unclosed quote", `${head}stringData:\n  pin: "zQ7x\n`],
    ["a bad alias", `${head}stringData:\n  pin: *zQ7x\n`],
    ["a tag", `${head}stringData:\n  pin: !!int zQ7x\n`],
    ["bad base64", `${head}data:\n  pin: zQ7x!\n`],
    ["a duplicate key", `${head}stringData:\n  pin: zQ7x\n  pin: zQ7x2\n`],
    ["a misspelt field", `${head}stringdata:\n  pin: zQ7x\n`],
    ["a key to rename", `${head}stringData: {pinn: zQ7x}\n`],
    ["a map as a value", `${head}stringData:\n  pin: {a: zQ7x}\n`],
    ["broken JSON", '{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"},"stringData":{"pin":"zQ7x" oops}}\n'],
  ])("does not print it: %s", async (title, text) => {
    const file = `${title.replaceAll(" ", "-")}.yaml`;
    writeFileSync(join(folder, file), text + pod("pin"));
    for (const format of ["text", "json", "sarif"]) {
      const { code, stdout, stderr } = await kt(["doctor", "-f", file, "--complete", "-o", format], { cwd: folder });
      expect(code).toBeLessThan(2);
      expect(stdout + stderr).not.toContain("zQ7x");
    }
  });
});
