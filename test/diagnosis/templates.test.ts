import { expect, it, vi } from "vitest";
import { renderField } from "../../src/diagnosis/render-field.ts";
import { toResource } from "../../src/model/resource.ts";
import { configMap } from "../support/manifests.ts";

it("a field that runs away is one fault, and is not run with all of 500 input sets", () => {
  const error = { stage: "exec", message: "stopped", span: { start: 0, end: 1 }, limit: "9 steps" };
  const run = vi.fn(() => ({ steps: [], error }));
  const inputSets = Array.from({ length: 500 }, (_, index) => ({ label: `set ${index}`, run }));
  const declaration = { field: ["data", "k"], text: "x", language: "gotemplate", inputSets };
  const { faults, traces } = renderField(declaration, toResource(configMap("a/b"), { type: "memory" }));
  expect(run).toHaveBeenCalledTimes(3);
  expect(faults).toMatchObject([{ title: "a template runs away" }]);
  expect(traces.at(-1).output.state).toBe("unknown");
});
