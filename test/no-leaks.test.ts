import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, it } from "vitest";
import { CASES, contentOf } from "./support/cases.ts";
import { examine } from "./support/diagnose.ts";
import { kt } from "./support/kt.ts";
import { formsOf, plantMarkers, tracesOf } from "./support/markers.ts";
import { everyOutput } from "./support/outputs.ts";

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
    const tail = fc.constantFrom("", "/+=", "&<b>?x", "$`é\\'\"");
    const wrap = fc.constantFrom(
      (marker) => marker,
      (marker) => JSON.stringify({ auth: { code: marker } }),
      (marker) => `user: app\ncode: ${marker}\nport: 1`,
      (marker) => `postgres://app:${encodeURIComponent(marker)}@db/orders`,
    );
    const property = fc.property(fc.record({ tail, wrap }), (style) => {
      const { markers, objects, logs } = plantMarkers(contentOf(entry), style);
      expectNone(everyOutput(examine(objects, { logs }).diagnosis), markers.flatMap(tracesOf));
    });
    fc.assert(property, { seed: entry.name.length, numRuns: 4, endOnFailure: true });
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
