import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { renderJsonPath } from "../../../src/languages/jsonpath/index.ts";
import { unmarked } from "../../../src/model/marks.ts";

const vectors = readFileSync(new URL("../../vectors/jsonpath.jsonl", import.meta.url), "utf8")
  .split("\n")
  .filter(Boolean)
  .map((line) => JSON.parse(line, (_, value) => (Number.isInteger(value) ? BigInt(value) : value)));

test.each(vectors)("agrees with kubectl on $template", ({ template, data, output, error, stage }) => {
  const trace = renderJsonPath(template, data);
  expect({
    output: trace.output?.text,
    error: trace.error && unmarked(trace.error.message),
    stage: trace.error?.stage,
  }).toEqual({ output, error, stage });
});
