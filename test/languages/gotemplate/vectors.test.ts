import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { renderWithSprig } from "../../../src/languages/gotemplate/index.ts";
import { unmarked } from "../../../src/model/marks.ts";

const vectors = readFileSync("test/vectors/gotemplate.jsonl", "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line));

test("every recorded result of real Go is matched, with Go's error text", () => {
  const differences = vectors.flatMap(({ template, data, options, output, error, stage }) => {
    const trace = renderWithSprig({ template, data, options, name: "t" });
    const ours = trace.error ? `${trace.error.stage}: ${unmarked(trace.error.message)}` : trace.output.text;
    const theirs = error === undefined ? output : `${stage}: ${error}`;
    return ours === theirs ? [] : [{ template, ours, theirs }];
  });
  expect(vectors.length).toBeGreaterThan(600);
  expect(differences).toEqual([]);
});
