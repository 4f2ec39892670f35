import { expect, it } from "vitest";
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
