import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { parseChart } from "../../../src/cli/flags.ts";
import { applyFix, chartYaml, configMapOf, podOf } from "../../support/charts.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const URL = "https://git.example.com/deploy.git";
const stream = (...objects) =>
  objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join("---\n");
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name, namespace: "shop" }, ...rest });
const DB = object("v1", "Secret", "db", { stringData: { username: "shop", password: "Vole-81-quartz" } });

const CHART = {
  "charts/web/Chart.yaml": chartYaml("web"),
  "charts/web/values.yaml": "login:\n  field: username\n",
  "charts/web/templates/pod.yaml": podOf(
    "env:\n  - name: USER\n    valueFrom:\n      secretKeyRef:\n        name: db\n        key: {{ .Values.login.field }}",
  ),
};

const helmRelease = (spec = {}, chart = {}) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "web", {
    spec: {
      chart: { spec: { chart: "./charts/web", sourceRef: { kind: "GitRepository", name: "git" }, ...chart } },
      ...spec,
    },
  });
const GIT = object("source.toolkit.fluxcd.io/v1", "GitRepository", "git", { spec: { url: URL } });
const DESTINATION = { server: "https://kubernetes.default.svc", namespace: "shop" };
const application = (helm, rest = {}) =>
  object("argoproj.io/v1alpha1", "Application", "web", {
    spec: { project: "default", source: { repoURL: URL, path: "charts/web", helm }, destination: DESTINATION, ...rest },
  });
const controller = (name, image) =>
  object("apps/v1", "Deployment", name, {
    spec: {
      selector: { matchLabels: { app: name } },
      template: { metadata: { labels: { app: name } }, spec: { containers: [{ name, image }] } },
    },
  });

function scan(objects, files = {}, options = {}) {
  enterTree({ ...CHART, "apps.yaml": stream(...objects, GIT, DB), ...files });
  return () => diagnoseFiles(options);
}

async function dataOf(run) {
  const { diagnosis, roots } = await run();
  expect(roots).toEqual([]);
  return [...diagnosis.objects()].filter(({ name }) => name === "settings").map(({ body }) => body.data);
}

const WRONG = { login: { field: "usernam" } };
const valuesMap = (text) => object("v1", "ConfigMap", "values", { data: { "values.yaml": text } });
const showing = (lines) => ({ "charts/web/templates/settings.yaml": configMapOf(lines) });

describe("a wrong value is found and mended where it is written", () => {
  const inFile = { "envs/prod.yaml": stringify(WRONG) };
  const valuesFiles = ["charts/web/values.yaml", "envs/prod.yaml"];
  it.each([
    ["a HelmRelease's values", [helmRelease({ values: WRONG })], {}, "apps.yaml"],
    [
      "valuesFrom",
      [helmRelease({ valuesFrom: [{ kind: "ConfigMap", name: "values" }] }), valuesMap(stringify(WRONG))],
      {},
      "apps.yaml",
    ],
    ["valuesFiles", [helmRelease({}, { valuesFiles })], inFile, "envs/prod.yaml"],
    ["valuesObject", [application({ valuesObject: WRONG })], {}, "apps.yaml"],
    ["an Application's values", [application({ values: stringify(WRONG) })], {}, "apps.yaml"],
    ["parameters", [application({ parameters: [{ name: "login.field", value: "usernam" }] })], {}, "apps.yaml"],
    ["valueFiles", [application({ valueFiles: ["../../envs/prod.yaml"] })], inFile, "envs/prod.yaml"],
    [
      "an ApplicationSet's template",
      [
        object("argoproj.io/v1alpha1", "ApplicationSet", "webs", {
          spec: {
            generators: [{ list: { elements: [{ env: "prod" }] } }],
            template: { metadata: { name: "web-{{env}}" }, spec: application({ valuesObject: WRONG }).spec },
          },
        }),
      ],
      {},
      "apps.yaml",
    ],
  ])("in %s", async (_, objects, files, file) => {
    const run = scan(objects, files);
    const { roots } = await run();
    expect(roots).toMatchObject([{ code: "key-missing", location: { file } }]);
    const text = files[file] ?? stream(...objects);
    expect(text.split("\n")[roots[0].location.line - 1]).toContain("usernam");
    expect(applyFix(roots[0])).toMatch(/(?:field|value): username\n$/);
    expect((await run()).roots).toEqual([]);
  });

  it("in a remote chart's values, once --chart gives the chart", async () => {
    const remote = helmRelease({ values: WRONG }, { chart: "web", sourceRef: { kind: "HelmRepository", name: "hub" } });
    const without = await scan([remote], {}, { paths: ["apps.yaml"] })();
    expect(without.findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("--chart NAME=PATH"));
    const { roots } = await diagnoseFiles({ paths: ["apps.yaml"], repositories: [parseChart("web=charts/web")] });
    expect(roots).toMatchObject([{ code: "key-missing", location: { file: "apps.yaml" } }]);
    await expect(diagnoseFiles({ repositories: [parseChart("web=charts")] })).rejects.toThrow("is no chart");
  });
});

describeWith(["kustomize"], "values that a configMapGenerator takes from a file", () => {
  it("are mended in that file", async () => {
    const run = scan([], {
      "app/release.yaml": stream(helmRelease({ valuesFrom: [{ kind: "ConfigMap", name: "values" }] })),
      "app/prod.yaml": stringify(WRONG),
      "app/kustomization.yaml": stringify({
        namespace: "shop",
        resources: ["release.yaml"],
        configMapGenerator: [{ name: "values", files: ["values.yaml=prod.yaml"] }],
        generatorOptions: { disableNameSuffixHash: true },
      }),
    });
    const { roots } = await run();
    expect(roots).toMatchObject([{ code: "key-missing", location: { file: "app/prod.yaml", line: 2 } }]);
    expect(applyFix(roots[0])).toContain("field: username");
  });
});

describe("layers of values", () => {
  const lines = showing("abc: {{ .Values.a }}-{{ .Values.b }}-{{ .Values.c }}\nrelease: {{ .Release.Name }}");

  it("Flux puts valuesFrom below values, and a targetPath above", async () => {
    const valuesFrom = [
      { kind: "Secret", name: "db", valuesKey: "username", targetPath: "c" },
      { kind: "ConfigMap", name: "values" },
    ];
    const release = helmRelease({ valuesFrom, values: { b: "inline", c: "inline" }, targetNamespace: "shop" });
    const run = scan([release, valuesMap("{a: map, b: map, c: map}")], lines);
    expect(await dataOf(run)).toEqual([{ abc: "map-inline-shop", release: "shop-web" }]);
  });

  it("Argo CD lets valuesObject replace values, and parameters beat both", async () => {
    const helm = {
      releaseName: "front",
      valueFiles: ["prod.yaml"],
      values: "a: text",
      valuesObject: { b: "object", c: "object" },
      parameters: [{ name: "c", value: "x,y" }],
    };
    const run = scan([application(helm)], { ...lines, "charts/web/prod.yaml": "{a: file, b: file}" });
    expect(await dataOf(run)).toEqual([{ abc: "file-object-x,y", release: "front" }]);
  });

  it("leave a release unchecked while some are not known", async () => {
    const release = helmRelease({ valuesFrom: [{ kind: "Secret", name: "elsewhere" }], values: WRONG });
    const { roots, findings } = await scan([release])();
    expect(roots).toEqual([]);
    expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("valuesFrom are not known"));
  });

  it("hide what a Secret gives", async () => {
    const valuesFrom = [{ kind: "Secret", name: "db", valuesKey: "password", targetPath: "word" }];
    const { roots } = await scan([helmRelease({ valuesFrom })], showing("a: {{ fail .Values.word }}"))();
    expect(roots).toMatchObject([{ code: "template-eval", resource: { kind: "HelmRelease" } }]);
    expect(JSON.stringify(roots)).not.toContain("quartz");
  });
});

describe("a controller's render", () => {
  it("takes the place of the scan's, so a required value is an error and a fault is told once", async () => {
    const { roots, findings } = await scan([application({})], showing('a: {{ required "set a" .Values.a }}'))();
    expect(roots).toMatchObject([{ code: "template-eval", resource: { kind: "Application" } }]);
    expect(findings.filter(({ resource }) => resource.kind === "Chart")).toEqual([]);
  });

  it("knows all that its chart gives, so the chart is no excuse for a missing Secret", async () => {
    const run = scan([], { "apps.yaml": stream(helmRelease(), GIT) }, { complete: true });
    expect((await run()).roots).toMatchObject([{ code: "object-missing", resource: { kind: "Pod" } }]);
  });

  it("builds file:// dependencies", async () => {
    const run = scan([application({})], {
      "charts/web/Chart.yaml": chartYaml(
        "web",
        "dependencies:\n- {name: lib, version: 1.0.0, repository: file://../lib}",
      ),
      "charts/lib/Chart.yaml": chartYaml("lib", "type: library"),
      "charts/lib/templates/_lib.tpl": '{{ define "lib.word" }}shared{{ end }}',
      ...showing('a: {{ include "lib.word" . }}'),
    });
    expect(await dataOf(run)).toEqual([{ a: "shared" }]);
  });

  it.each([
    ["v1.4.5", "v3"],
    ["v1.5.0", "v4"],
  ])("by helm-controller %s is Helm %s's", async (tag, version) => {
    const flux = controller("helm-controller", `ghcr.io/fluxcd/helm-controller:${tag}`);
    const run = scan([helmRelease(), flux], showing("helm: {{ trunc 2 .Capabilities.HelmVersion.Version }}"));
    expect(await dataOf(run)).toEqual([{ helm: version }]);
  });

  it("by Argo CD 3.4 is Helm 3's", async () => {
    const argo = controller("applicationset-controller", "quay.io/argoproj/argocd:v3.4.1");
    const run = scan([application({}), argo], showing("helm: {{ trunc 2 .Capabilities.HelmVersion.Version }}"));
    expect(await dataOf(run)).toEqual([{ helm: "v3" }]);
  });

  it("answers lookup from the cluster under Flux", async () => {
    const lines = showing('found: "{{ not (empty (lookup "v1" "Secret" "shop" "db")) }}"');
    expect(await dataOf(scan([helmRelease()], lines, { complete: true }))).toEqual([{ found: "true" }]);
  });

  it("proves nothing by failing once the controller has succeeded", async () => {
    const ready = { ...helmRelease(), status: { conditions: [{ type: "Ready", status: "True" }] } };
    expect((await scan([ready], showing("a: {{ .Values.no.such }}"))()).roots).toEqual([]);
  });
});

it("a chart that nothing installs may give its objects to any namespace", async () => {
  const pod = parse(CHART["charts/web/templates/pod.yaml"].replace(/\{\{.*/, "username"));
  enterTree({
    "charts/db/Chart.yaml": chartYaml("db"),
    "charts/db/templates/db.yaml": stringify({ ...DB, metadata: { name: "db" } }),
    "pod.yaml": stringify({ ...pod, metadata: { name: "web", namespace: "shop" } }),
  });
  expect((await diagnoseFiles()).roots).toEqual([]);
});

it.each([
  ["values-{{ .Values.env }}.yaml", []],
  ["values-prod.yaml", ["field-invalid"]],
])("an Application that a scanned chart gives, with the absent file %s, has the faults %j", async (name, codes) => {
  const template = stringify(application({ valueFiles: [name] }));
  const files = { "apps/Chart.yaml": chartYaml("apps"), "apps/templates/web.yaml": template };
  expect((await scan([], files)()).roots.map(({ code }) => code)).toEqual(codes);
});

it("a scanned chart whose image lacks its tag needs values from its user", async () => {
  const files = { "charts/web/values.yaml": 'tag: ""', ...showing("image: web:{{ .Values.tag }}\nmore: text") };
  const { roots, findings } = await scan([], { ...files, "charts/web/templates/pod.yaml": "" })();
  expect(roots).toEqual([]);
  expect(findings.map(({ message }) => message)).toContainEqual(expect.stringContaining("needs values"));
});

it("a live object that Argo CD synced is traced to its Application's values file", async () => {
  const pod = parse(CHART["charts/web/templates/pod.yaml"].replace(/\{\{.*/, "usernam"));
  const annotations = { "argocd.argoproj.io/tracking-id": "web:/Pod:shop/web" };
  const synced = application({ valueFiles: ["prod.yaml"] });
  const live = [
    { ...pod, metadata: { name: "web", namespace: "shop", uid: "1", annotations } },
    { ...synced, metadata: { ...synced.metadata, uid: "2" } },
  ];
  const options = { paths: ["apps.yaml"], complete: true, repositories: [{ url: URL, folder: "." }] };
  const { roots } = await scan(live, { "charts/web/prod.yaml": stringify(WRONG) }, options)();
  expect(roots).toMatchObject([{ message: expect.stringContaining("`login.field` (charts/web/prod.yaml:2)") }]);
  expect(roots[0].fixes.find(({ title }) => title.startsWith("For good")).diff).toContain("+  field: username");
});

describe("a random password", () => {
  const secretWith = (key) => ({
    "charts/web/templates/secret.yaml": `apiVersion: v1\nkind: Secret\nmetadata:\n  name: made\ndata:\n  ${key}: {{ randAlphaNum 20 | b64enc }}\n`,
  });

  it("is made anew by Argo CD, until it is told to leave it", async () => {
    const run = scan([application({})], secretWith("password"));
    const { roots } = await run();
    expect(roots).toMatchObject([
      { severity: "warning", location: { file: "charts/web/templates/secret.yaml", line: 6 } },
    ]);
    expect(applyFix(roots[0])).toContain("RespectIgnoreDifferences=true");
    expect((await run()).roots).toEqual([]);
  });

  it.each([
    ["under Flux", helmRelease(), "password"],
    ["as a webhook's certificate", application({}), "tls.key"],
  ])("is no fault %s", async (_, installer, key) => {
    expect((await scan([installer], secretWith(key))()).roots).toEqual([]);
  });
});

describe("a chart that a scan renders with its defaults", () => {
  const failing = showing('on: {{ if eq .Values.enabled "true" }}a{{ else }}b{{ end }}');
  const files = { ...failing, "charts/web/values.yaml": "enabled: false\nlogin: { field: username }\n" };
  const setFor = (path) => {
    const source = { repoURL: URL, path, helm: { valuesObject: { enabled: "{{ .enabled }}" } } };
    const template = { metadata: { name: "web" }, spec: { project: "default", source, destination: DESTINATION } };
    const generators = [{ plugin: { configMapRef: { name: "plugin" } } }];
    return object("argoproj.io/v1alpha1", "ApplicationSet", "web", {
      spec: { goTemplate: true, generators, template },
    });
  };

  it.each([
    ["charts/web/", 0],
    ["charts/other", 1],
  ])("beside a plugin's ApplicationSet for %s, has %i failures", async (path, failures) => {
    const { roots } = await scan([setFor(path)], files)();
    expect(roots.filter(({ message }) => message.includes("eq compares"))).toHaveLength(failures);
  });

  it("shares one notice with the other charts whose dependencies are absent", async () => {
    const needing = (name) => `${chartYaml(name)}\ndependencies:\n  - { name: ${name}-db, version: 1.0.0 }\n`;
    const { findings } = await scan([], { "a/Chart.yaml": needing("a"), "b/Chart.yaml": needing("b") })();
    expect(findings.filter(({ message }) => message.includes("not in charts/"))).toMatchObject([
      { message: expect.stringContaining("2 Chart objects") },
    ]);
  });

  it("may give an object in any namespace", async () => {
    const reader = object("v1", "Pod", "reader", {
      spec: { containers: [{ name: "a", image: "a", envFrom: [{ configMapRef: { name: "settings" } }] }] },
    });
    expect((await scan([reader], showing("size: big"))()).roots).toEqual([]);
  });
});
