import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { textReport } from "../../../src/reports/text.ts";
import { describeWith } from "../../support/programs.ts";
import { configMap, diagnoseFiles, enterTree } from "../../support/tree.ts";

const web = (name, key) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web
          env:
            - name: ${name}
              valueFrom:
                configMapKeyRef: {name: settings, key: ${key}}
`;
const OPERATIONS = `- op: add
  path: /spec/template/spec/containers/0/env/-
  value:
    name: B
    valueFrom: {configMapKeyRef: {name: settings, key: colr}}
`;
const inline = (patch) => `patch: |\n${patch.replace(/^(?=.)/gm, "      ")}`;
const TARGET = "target: {kind: Deployment}\n    ";

describeWith(["kustomize", "git"], "a wrong key under an overlay", () => {
  it.each([
    ["a strategic merge patch", "color", "path: p.yaml", web("A", "colr"), "prod/p.yaml"],
    ["an inline one", "color", inline(web("B", "colr")), "", "prod/kustomization.yaml"],
    ["a JSON patch", "color", `${TARGET}path: p.yaml`, OPERATIONS, "prod/p.yaml"],
    ["an inline JSON patch", "color", TARGET + inline(OPERATIONS), "", "prod/kustomization.yaml"],
    ["the base, in a list that a patch shifts", "colr", "path: p.yaml", web("B", "color"), "base/web.yaml"],
  ])("is shown and mended in %s", async (_, baseKey, entry, patch, file) => {
    enterTree({
      "base/kustomization.yaml": "resources: [web.yaml, settings.yaml]\n",
      "base/web.yaml": web("A", baseKey),
      "base/settings.yaml": configMap("settings", "data: {color: red}\n"),
      "prod/kustomization.yaml": `namespace: prod\nnamePrefix: p-\nresources: [../base]\npatches:\n  - ${entry}\n`,
      "prod/p.yaml": patch,
    });
    const options = { kustomizations: ["prod"] };
    const { roots, diagnosis } = await diagnoseFiles(options);
    expect(roots).toMatchObject([{ code: "key-missing", location: { file } }]);
    const [line, carets] = textReport(diagnosis, false).split("\n").slice(2);
    expect(line.slice(carets.indexOf("^"), carets.length)).toBe("colr");
    expect(roots[0].fixes[0].status).toBe("simulated");
    execFileSync("git", ["apply"], { input: roots[0].fixes[0].diff });
    expect((await diagnoseFiles(options)).roots).toEqual([]);
  });
});
