import { describe, expect, it } from "vitest";
import * as library from "../../dist/index.js";
import { CASES, contentOf } from "../support/cases.ts";

describe("the package", () => {
  it("exports two functions and nothing more", () => {
    expect(Object.keys(library)).toEqual(["diagnose", "renderTemplate"]);
  });

  it("diagnoses objects with their logs, and leaves them as they were", async () => {
    const { objects, logs } = contentOf(CASES.find(({ name }) => name === "pod-mount-hides-image-directory"));
    const before = structuredClone(objects);
    const { findings } = await library.diagnose({
      objects: [{ apiVersion: "v1", kind: "List", items: objects }],
      logs,
      complete: true,
    });
    expect(findings[0].message).toContain("mime.types");
    expect(objects).toEqual(before);
  });

  it("says which entries are no objects, and judges the rest", async () => {
    const { summary, findings } = await library.diagnose({
      objects: [null, { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } }],
    });
    expect(summary).toMatchObject({ objects: 1, unverified: 1 });
    expect(findings[0].message).toContain("objects[0]");
    await expect(library.diagnose({})).rejects.toThrow("`objects` must be an array");
  });

  it("renders both languages, with steps and the engine's own error", () => {
    const go = library.renderTemplate({ language: "gotemplate", template: "{{ .a | upper }}", data: { a: "x" } });
    expect(go.output).toBe("X");
    expect(go.steps[0]).toEqual({
      span: { start: 3, end: 5 },
      expression: ".a",
      value: { state: "known", text: expect.stringContaining("x") },
    });
    const path = library.renderTemplate({ language: "jsonpath", template: "{.a.b}", data: { a: {} } });
    expect(path.error).toEqual({ stage: "exec", message: "b is not found", span: { start: 3, end: 5 } });
    expect(() => library.renderTemplate({ language: "erb", template: "", data: {} })).toThrow("`language`");
  });
});
