import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause, REPO } from "../../support/diagnose.ts";
import { templateOf } from "../../support/templates.ts";
import {
  appSet,
  cluster,
  configMap,
  controller,
  fleet,
  GO,
  LOCAL,
  list,
  project,
  secret,
  settings,
} from "./objects.ts";

const one = list({ a: "x" });
const VALUES = "db:\n  pw: inline-Zq81kd\n  name: {{a}}\n  user: {{a}\n  other: inline-Yw72js\n";
const END_TAG = `Cannot find end tag="}}" in the template=${JSON.stringify(VALUES)} starting from ${JSON.stringify(VALUES.slice(VALUES.lastIndexOf("{{") + 2))}`;
const logs = (text) => ({ logs: { "argocd/pod/main": text } });
const failing = (message) => ({
  conditions: [
    { type: "ErrorOccurred", status: "True", reason: "RenderTemplateParamsError", message },
    { type: "ResourcesUpToDate", status: "False", message },
  ],
});
const application = (name, fields, metadata = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd", ...metadata },
  ...fields,
});
const generated = {
  ownerReferences: [{ apiVersion: "argoproj.io/v1alpha1", kind: "ApplicationSet", name: "set", controller: true }],
};

describe("a crashing controller", () => {
  const crashing = [appSet(one, { values: VALUES }), controller("2.7.4", true)];

  test("is tied to the field that its panic quotes, and no inline password shows", () => {
    const options = logs(`panic: ${END_TAG}\n`);
    const result = examine(crashing, options);
    expectRootCause(
      crashing,
      {
        code: "template-syntax",
        field: "spec.template.spec.source.helm.values",
        mentions: "v2.7.4",
        fix: "user: {{a}}",
      },
      options,
    );
    expect(result.findings.map(({ code }) => code)).toContain("pod-crashloop");
    expect(JSON.stringify(result.findings)).not.toMatch(/inline-/);
  });

  test("leads to its cause in a run narrowed to it", () => {
    const scope = { focus: { kind: "deployment", name: "argocd-applicationset-controller" } };
    expectRootCause(
      crashing,
      { code: "template-syntax", field: "spec.template.spec.source.helm.values" },
      { ...logs(`panic: ${END_TAG}\n`), scope },
    );
  });

  test("stays a root cause when it died of something else", () => {
    expect(
      examine(crashing, logs("panic: out of luck\n"))
        .roots.map(({ code }) => code)
        .sort(),
    ).toEqual(["pod-crashloop", "template-syntax"]);
  });

  test("is tied to an unknown option", () => {
    const objects = [appSet(one, { ...GO, goTemplateOptions: ["missingKey=error"] }), controller("2.9.0", true)];
    expectRootCause(
      objects,
      { code: "field-invalid", field: "spec.goTemplateOptions[0]", fix: "missingkey=error" },
      logs("panic: unrecognized option: missingKey=error\n"),
    );
  });

  test("is tied to namespaces without a limit on SCM providers", () => {
    const objects = [settings({ namespaces: "a,b" }), controller("2.9.0", true)];
    expectRootCause(
      objects,
      {
        code: "field-invalid",
        resource: "ConfigMap/argocd-cmd-params-cm",
        field: 'data["applicationsetcontroller.namespaces"]',
      },
      logs("When enabling applicationset in any namespace using x\n"),
    );
  });

  test.each([
    ["2.5.21", true],
    ["2.5.22", false],
    ["2.6.13", true],
    ["2.7.10", false],
    ["2.4.9", true],
    ["2.10.0", false],
  ])("v%s panics: %s", (version, panics) => {
    expect(examine([appSet(one, { values: VALUES }), controller(version)]).roots[0].message.includes("panics")).toBe(
      panics,
    );
  });
});

describe("statuses", () => {
  test.each([
    `invalid template: ${END_TAG}`,
    `failed to parse template ${VALUES}: template: base:4: bad character`,
    `error while converting template to json ${JSON.stringify(VALUES)}: yaml: line 2`,
  ])("one that nothing explains is reported once, without the field: %#", (message) => {
    const set = appSet(one, { status: failing(message) });
    const result = examine(set);
    expectRootCause(set, { code: "not-ready", mentions: "RenderTemplateParamsError" });
    expect(JSON.stringify(result.findings)).not.toMatch(/inline-/);
  });

  test("bad Helm values explain the Application's error, but not the ApplicationSet's", () => {
    const broken = application(
      "app",
      {
        status: {
          conditions: [
            {
              type: "ComparisonError",
              message: "`helm template . --set pw=inline-1234` failed: error converting YAML to JSON",
            },
          ],
        },
      },
      generated,
    );
    const result = examine([appSet(one, { values: "a: '{{a}}\n", status: failing("timeout") }), broken]);
    expect(result.roots.map(({ code, resource }) => `${code} ${resource.kind}`).sort()).toEqual([
      "not-ready ApplicationSet",
      "template-output ApplicationSet",
    ]);
    expect(result.findings).toHaveLength(3);
    expect(JSON.stringify(result.findings)).not.toMatch(/inline-/);
  });

  test("a degraded Application is a symptom of its crashing workload", () => {
    const resources = [
      { group: "apps", kind: "Deployment", namespace: "argocd", name: "argocd-applicationset-controller" },
    ];
    const degraded = application("a", {
      spec: { destination: { server: LOCAL } },
      status: { health: { status: "Degraded" }, resources },
    });
    expectRootCause([degraded, controller("3.0.0", true)], {
      code: "pod-crashloop",
      field: "spec.template.spec.containers[0]",
    });
    expectRootCause(degraded, { code: "not-ready", resource: "Application/a", mentions: "Degraded" });
  });
});

describe("settings", () => {
  const config = (key, value) => configMap("argocd-cm", { [key]: `clientSecret: ${value}\n` });
  const own = secret("argocd-secret", { "oidc.secret": "abcdefghij" });
  const elsewhere = appSet(one, { namespace: "team", project: "p" });
  const open = settings({ namespaces: "te*", "enable.scm.providers": "false" });
  test.each([
    [
      "a key of argocd-secret",
      [config("oidc.config", "$oidc.secrt"), own],
      {
        code: "key-missing",
        resource: "ConfigMap/argocd-cm",
        field: 'data["oidc.config"]',
        mentions: "oidc.secrt",
        fix: "oidc.secret",
      },
    ],
    [
      "a missing Secret",
      [config("dex.config", "$sso:key")],
      { code: "object-missing", resource: "ConfigMap/argocd-cm", field: 'data["dex.config"]', mentions: "sso" },
    ],
    [
      "a webhook's Secret without the label",
      [secret("argocd-secret", { "webhook.github.secret": "$hook:key" }), secret("hook", { key: "abcdefghij" })],
      {
        code: "access-denied",
        resource: "Secret/argocd-secret",
        field: 'stringData["webhook.github.secret"]',
        mentions: "part-of",
        fix: '"app.kubernetes.io/part-of":"argocd"',
      },
    ],
    [
      "argocd-cm without the label",
      [configMap("argocd-cm", {}, {})],
      {
        code: "field-invalid",
        resource: "ConfigMap/argocd-cm",
        field: "metadata.labels",
        mentions: "part-of",
        fix: '"app.kubernetes.io/part-of":"argocd"',
      },
    ],
    [
      "a namespace that is not watched",
      [configMap("argocd-cm", {}), settings({}), elsewhere, project("p", { sourceNamespaces: ["team"] })],
      { code: "access-denied", field: "metadata.namespace", mentions: "team" },
    ],
    [
      "a namespace that the project does not admit",
      [configMap("argocd-cm", {}), open, elsewhere, project("p")],
      { code: "access-denied", field: "spec.template.spec.project", mentions: "sourceNamespaces", fix: '["team"]' },
    ],
  ])("%s", (_, objects, expected) => expectRootCause(objects, expected));

  test.each([
    [config("oidc.config", "$oidc.secret")],
    [config("dex.config", "$FROM_THE_ENVIRONMENT")],
    [config("dex.config", "$2a$10$abc/def")],
    [config("oidc.config", "not$a-reference")],
    [config("resource.customizations", "$other")],
  ])("%# is fine", (object) => expectHealthy([object, own]));
});

test("a cluster's last-applied annotation stays hidden", () => {
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "{}" };
  const { inputSets } = templateOf(
    examine([appSet(fleet(), { ...GO, name: "{{.name}}" }), cluster("eu", {}, annotations)]),
    "ApplicationSet",
    "name",
  );
  expect(inputSets[0].run("{{ .metadata.annotations }}", false).output.state).toBe("hidden");
});

test("a fix says where the lasting edit goes", () => {
  const set = appSet(one, { name: "{{a}" });
  set.metadata.annotations = { "argocd.argoproj.io/tracking-id": "root:argoproj.io/ApplicationSet:argocd/set" };
  const root = application("root", { spec: { source: { repoURL: REPO, path: "sets", targetRevision: "main" } } });
  expect(examine([set, root]).roots[0].fixes[0].caveat).toContain(`${REPO}, path sets (main)`);
});
