import { spawnSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { readValuesFile } from "../../../src/languages/helm/layers.ts";
import { renderChart } from "../../../src/languages/helm/render.ts";
import { parseAssignments } from "../../../src/languages/helm/set-flag.ts";
import { parseYamlStream } from "../../../src/languages/yaml/parse.ts";
import { unmarked } from "../../../src/model/marks.ts";
import { chartYaml, configMapOf, enterChart } from "../../support/charts.ts";
import { describeWith } from "../../support/programs.ts";
import { CHARTS, REFUSED } from "./charts.ts";

const KUBE_VERSION = "1.33.0";

function render({ files, values = "", set = [], setString = [] }, request = {}, options = {}) {
  const fileOf = (path, text) => ({ path, text, patchable: true });
  const all = Object.entries({ "Chart.yaml": chartYaml("web"), ...files });
  const flags = [
    ...set.flatMap((text) => parseAssignments(text)),
    ...setString.flatMap((text) => parseAssignments(text, true)),
  ];
  return renderChart(
    {
      chart: { path: "web", files: new Map(all.map(([path, text]) => [path, fileOf(path, text)])) },
      layers: [...readValuesFile(fileOf("prod.yaml", values)), { label: "--set", assignments: flags }],
      release: { name: "r", namespace: "default" },
      capabilities: { kubeVersion: KUBE_VERSION },
      ...request,
    },
    options,
  );
}

const dataOf = (bodies) =>
  Object.fromEntries(
    bodies.map(({ metadata, data }) => [
      metadata.name,
      Object.fromEntries(Object.entries(data).map(([key, text]) => [key, JSON.parse(text)])),
    ]),
  );

describe("a chart", () => {
  it.each(CHARTS)("with $title renders alike with and without origins", (chart) => {
    for (const origins of [false, true]) {
      const { objects, failures } = render(chart, {}, { origins });
      expect(failures).toEqual([]);
      expect(dataOf(objects.map(({ body }) => body))).toEqual(chart.gives);
    }
  });

  it.each([['lookup "v1" "Secret" "a" "b"'], ['.Capabilities.APIVersions.Has "a/v1"']])(
    "that asks %s through one definition fails on a guess in each file",
    (question) => {
      const template = '{{ if not (include "has" .) }}{{ fail "absent" }}{{ end }}';
      const helper = `{{ define "has" }}{{ if ${question} }}yes{{ end }}{{ end }}`;
      const files = { "templates/_h.tpl": helper, "templates/a.yaml": template, "templates/b.yaml": template };
      expect(render({ files }).failures).toMatchObject([{ isGuess: true }, { isGuess: true }]);
    },
  );

  it.each(REFUSED)("with %j is refused", (template, message) => {
    expect(unmarked(render({ files: { "templates/a.yaml": template } }).failures[0].error.message)).toContain(message);
  });

  it("keeps a null default, and has no .Chart.name, only under Helm 3", () => {
    const files = {
      "values.yaml": "a: null",
      "templates/a.yaml": configMapOf('has: "{{ hasKey .Values "a" }}"'),
      "templates/b.yaml": "{{ .Chart.name }}",
    };
    const outcome = (helm) => {
      const { objects, failures } = render({ files }, { helm });
      return [objects[0].body.data.has, failures.length];
    };
    expect([outcome(3), outcome(4)]).toEqual([
      ["true", 1],
      ["false", 0],
    ]);
  });

  it("follows a random value's branches, and shows a placeholder for it", () => {
    const template = `{{ $p := randAlphaNum 8 }}{{ if eq (len $p) 8 }}${configMapOf("a: {{ $p | b64enc | quote }}\nb: {{ (genCA `x` 1).Cert | quote }}\nc: at {{ now | unixEpoch }}")}{{ end }}`;
    expect(render({ files: { "templates/a.yaml": template } }).objects[0].body.data).toEqual({
      a: "‹unknown›",
      b: "‹unknown›",
      c: "at ‹unknown›",
    });
  });

  it("reads the cluster through lookup", () => {
    const lookup = (...names) => ({ data: { asked: names.join(" ") } });
    const files = { "templates/a.yaml": configMapOf('a: {{ (lookup "v1" "Secret" "shop" "db").data.asked }}') };
    expect(render({ files }, { lookup }).objects[0].body.data.a).toBe("v1 Secret shop db");
  });
});

describeWith(["helm"], "real Helm", () => {
  function helm({ files, values = "", set = [], setString = [] }) {
    enterChart(files, values);
    const flags = [...set.flatMap((text) => ["--set", text]), ...setString.flatMap((text) => ["--set-string", text])];
    const env = { PATH: process.env.PATH, HOME: process.cwd(), KUBECONFIG: "no-kubeconfig" };
    return spawnSync("helm", ["template", "r", "web", "--kube-version", KUBE_VERSION, "-f", "prod.yaml", ...flags], {
      env,
      encoding: "utf8",
    });
  }

  it.each(CHARTS)("gives the same for $title", (chart) => {
    const { stdout, stderr, status } = helm(chart);
    expect(status, stderr).toBe(0);
    expect(dataOf(parseYamlStream(stdout).flatMap(({ value }) => value.items ?? value))).toEqual(chart.gives);
  });

  it.each(REFUSED)("refuses %j in the same words", (template, message) => {
    expect(helm({ files: { "templates/a.yaml": template } }).stderr).toContain(message);
  });
});
