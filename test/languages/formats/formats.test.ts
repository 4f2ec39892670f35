import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { formatOfFile, parseErrorIn } from "../../../src/languages/formats/index.ts";

const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });

test.each([
  ["JSON", '{"a": [1, 2]}'],
  ["YAML", "a: !Ref b\n---\nc: [1, 2]\nc: 3\n"],
  ["TOML", "[a]\nb = 9223372036854775807\n"],
  ["PEM", `a comment\n${key}`],
  ["PEM", "no block at all"],
])("%s parses", (format, text) => {
  expect(parseErrorIn(format, text)).toBeUndefined();
});

test.each([
  ["JSON", '{\n "a": "hunter2",\n}', { line: 2, replacement: "", isTolerated: true }],
  ["JSON", '{\n "a": "hunter2"\n "b": 1\n}', { line: 2, replacement: ",", isTolerated: false }],
  ["JSON", '{\n // hunter2\n "b": 1\n}', { line: 2, isTolerated: true }],
  ["JSON", '{"a": 1}\n{"a": 2}\n', { isTolerated: true }],
  ["JSON", '{\n "a": hunter2\n}', { line: 2, isTolerated: false }],
  ["JSON", '{\n "a": "hunter2"\n', { line: 2, problem: expect.stringContaining("never closed") }],
  ["JSON", "[".repeat(100_000), { line: 1 }],
  ["YAML", "a:\n\tb: hunter2\n", { line: 2, problem: expect.stringContaining("tab") }],
  ["YAML", "a: 1\nb: hunter2: x\n", { line: 2 }],
  ["YAML", 'a: 1\nb: "hunter2\n', { line: 2, isTolerated: false }],
  ["YAML", "a:\n  b: [1,\n2]\n", { isTolerated: true }],
  ["TOML", "[a]\nb = hunter2\n", { line: 2 }],
  ["PEM", key.slice(0, 100), { problem: expect.stringContaining("cut off") }],
  ["PEM", key.replaceAll("\n", "\\n"), { problem: expect.stringContaining("\\n") }],
  ["PEM", key.replace(/\n.{8}/, "\n"), { problem: expect.stringContaining("damaged") }],
])("%s does not parse, and none of it is quoted: %#", (format, text, expected) => {
  const error = parseErrorIn(format, text);
  expect(error).toMatchObject(expected);
  expect(JSON.stringify(error)).not.toContain("hunter2");
});

test("a file's name promises its format", () => {
  expect(["a.json", "a.YML", "tls.crt", "a.json.tmpl"].map(formatOfFile)).toEqual(["JSON", "YAML", "PEM", undefined]);
});
