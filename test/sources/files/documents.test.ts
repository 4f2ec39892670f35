import { expect, it } from "vitest";
import { holdsTooManyDocuments } from "../../../src/sources/files/count-documents.ts";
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
  expect([300_001, 300_002].map((count) => holdsTooManyDocuments(chunks(count)))).toEqual([false, true]);
});
