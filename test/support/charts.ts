import { readFileSync, writeFileSync } from "node:fs";
import { applyPatch, parsePatch } from "diff";
import { expect } from "vitest";
import { diagnoseFiles, enterTree } from "./tree.ts";

export const chartYaml = (name, rest = "") => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;

/** A template for a ConfigMap with these lines under `data`. */
export const configMapOf = (data, name = "settings") =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata:\n${data.replace(/^(?=.)/gm, "  ")}\n`;

/** A template for a Pod whose container has these further lines. They start at line 9. */
export const podOf = (lines) =>
  `apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: app\n      image: web\n${lines.replace(/^(?=.)/gm, "      ")}\n`;

/** Writes the chart `web` into a new current folder. `values` is the text of the user's prod.yaml. */
export function enterChart(files, values) {
  const chart = Object.entries({ "Chart.yaml": chartYaml("web"), ...files });
  enterTree({
    ...Object.fromEntries(chart.map(([path, text]) => [`web/${path}`, text])),
    ...(values === undefined ? {} : { "prod.yaml": values }),
  });
  return (flags = {}, options = {}) =>
    diagnoseFiles({
      paths: ["web"],
      complete: true,
      chart: { ...(values === undefined ? {} : { values: ["prod.yaml"] }), ...flags },
      ...options,
    });
}

/** Applies a finding's first simulated diff to the current folder, and returns its new lines. */
export function applyFix({ fixes }) {
  const { diff } = fixes.find((fix) => fix.status === "simulated" && fix.diff) ?? {};
  expect(diff, JSON.stringify(fixes)).toBeDefined();
  for (const patch of parsePatch(diff)) {
    const path = patch.newFileName.replace(/^b\//, "");
    writeFileSync(path, applyPatch(readFileSync(path, "utf8"), patch));
  }
  return diff.replace(/^(?!\+[^+]).*\n/gm, "");
}
