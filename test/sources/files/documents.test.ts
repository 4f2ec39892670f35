import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { limitPassedBy, limitPassedByFile } from "../../../src/sources/files/count-documents.ts";
import { documentsOf } from "../../../src/sources/files/documents.ts";

const LONG = "H4sI".repeat(5000);

it.each([
  { data: { release: LONG, other: "x" } },
  { data: { release: `a"\n${LONG}` } },
  { spec: { data: { release: LONG } }, data: { release: "own" } },
  { spec: { data: { release: LONG } }, data: { release: "" } },
])("reads a long item of a dump as JSON.parse does (%#)", (rest) => {
  const item = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, ...rest };
  for (const indent of [0, 2]) {
    const text = JSON.stringify({ apiVersion: "v1", kind: "List", items: [item] }, null, indent);
    expect(documentsOf({ path: "a.json", text }).manifests.map(({ value }) => value)).toEqual([item]);
  }
});

it.each([
  "---\na: b\n",
  "- apiVersion: v1\n  rules:\n  - a\n",
  '        {\n            "apiVersion": "v1"\n        },\n',
])("counts each %j once, wherever the chunks end", (document) => {
  const chunks = (count) => {
    const bytes = Buffer.from(`\n${document.repeat(count)}`);
    return Array.from({ length: Math.ceil(bytes.length / 997) }, (_, n) => bytes.subarray(n * 997, (n + 1) * 997));
  };
  expect(limitPassedBy(chunks(300_001))).toBeUndefined();
  expect(limitPassedBy(chunks(300_002))).toContain("more than 300000 documents");
});

it.each([
  ["apiVersion: v1\nkind: ConfigMap\ndata: {k: v}\n", true],
  ['{"kind":"ConfigMap","apiVersion":"v1"}', true],
  ['{"apiVersion":"v1","kind":"PodList","items":[{"metadata":{}}]}', false],
  ["apiVersion: v1\nkind: Secret\napiVersion: v1\nkind: Secret\n", false],
  ["apiVersion: v1\nkind: Secret\n---\n# a\n---\n# b\n", false],
  ["a\0p\0i\0", false],
])("refuses large input unread only if it is a single object: %j", (text, isRefused) => {
  const chunks = [...Buffer.from(text)].map((byte) => Buffer.of(byte));
  expect(limitPassedBy(chunks)?.includes("one object") ?? false).toBe(isRefused);
});

it.each([
  ["are far from the limit", 1000, undefined],
  ["pass the limit only near the end", 300_010, "more than 300000 documents"],
])("judges a large file whose documents %s", (_, count, reason) => {
  const file = join(mkdtempSync(join(tmpdir(), "kt-count-")), "large.yaml");
  const document = (padding) => `---\napiVersion: v1\n#${"-".repeat(padding)}\n`;
  writeFileSync(file, document(100_000).repeat(200) + document(40).repeat(count));
  const descriptor = openSync(file);
  expect(limitPassedByFile(descriptor)).toEqual(reason && expect.stringContaining(reason));
  closeSync(descriptor);
  rmSync(dirname(file), { recursive: true });
});
