import { expect, it } from "vitest";
import { applyFix, chartYaml, podOf } from "../../support/charts.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const chartIn = (folder) => ({
  [`${folder}/Chart.yaml`]: chartYaml("web"),
  [`${folder}/values.yaml`]: "login:\n  field: username\n",
  [`${folder}/templates/pod.yaml`]: podOf(
    "env:\n  - name: USER\n    valueFrom:\n      secretKeyRef:\n        name: db\n        key: {{ .Values.login.field }}",
  ),
});
const DB = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  username: shop\n";
const kustomization = (entry, rest = "") =>
  `namespace: shop\nnamePrefix: eu-\nresources: [db.yaml]\n${rest}helmCharts:\n- name: web\n${entry.replace(/^(?=.)/gm, "  ")}\n`;

describeWith(["kustomize"], "a kustomization's helmCharts", () => {
  it.each([
    ["valuesInline:\n  login:\n    field: usernam", "app/kustomization.yaml", 8],
    ["valuesFile: prod.yaml", "app/prod.yaml", 2],
    ["valuesInline: {login: {field: other}}\nadditionalValuesFiles: [prod.yaml]", "app/prod.yaml", 2],
  ])("are rendered, and a fault is mended in %j", async (entry, file, line) => {
    enterTree({
      ...chartIn("app/charts/web"),
      "app/db.yaml": DB,
      "app/prod.yaml": "login:\n  field: usernam\n",
      "app/kustomization.yaml": kustomization(entry),
    });
    const { roots } = await diagnoseFiles();
    expect(roots).toMatchObject([{ code: "key-missing", resource: { name: "eu-web" }, location: { file, line } }]);
    expect(applyFix(roots[0])).toContain("field: username");
    expect((await diagnoseFiles()).roots).toEqual([]);
  });

  it("report a chart that fails at the value that it cannot use", async () => {
    enterTree({
      ...chartIn("app/charts/web"),
      "app/db.yaml": DB,
      "app/kustomization.yaml": kustomization("valuesInline:\n  login: username"),
    });
    const { roots } = await diagnoseFiles();
    expect(roots).toMatchObject([{ code: "template-eval", location: { file: "app/kustomization.yaml", line: 7 } }]);
    expect(applyFix(roots[0])).toContain("field: username");
  });

  it("read no chart outside the checkout", async () => {
    enterTree({
      ...chartIn("outside/web"),
      "app/.git/HEAD": "",
      "app/db.yaml": DB,
      "app/kustomization.yaml": kustomization("releaseName: web", "helmGlobals: {chartHome: ../outside}\n"),
    });
    const { findings, diagnosis } = await diagnoseFiles({ paths: ["app"] });
    expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("outside its checkout"));
    expect([...diagnosis.objects()].map(({ kind }) => kind)).not.toContain("Pod");
  });
});
