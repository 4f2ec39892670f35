import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import {
  chart,
  cluster,
  content,
  INSTANTIATE,
  manifest,
  policy,
  profile,
  report,
  secret,
  source,
  TEMPLATE,
  TYPE,
  trigger,
} from "./objects.ts";

const LOGIN = secret("login", { password: "abcdefghij!" });
const PASSWORD = '(getResource "it").data.password';
const reference = (fields = {}, resource = {}) => ({
  templateResourceRefs: [
    { resource: { apiVersion: "v1", kind: "Secret", name: "login", ...resource }, identifier: "it", ...fields },
  ],
});
/** Whatever a test adds, the login's password must stay hidden. */
const withLogin = (...objects) => {
  const all = [cluster(), LOGIN, objects];
  expect(JSON.stringify(examine(all).findings)).not.toMatch(/abcdefghij|YWJjZGVm/);
  return all;
};
const values = (text, fields = {}) => withLogin(profile({ ...chart(text), ...reference(fields) }));
const deploying = (text) => withLogin(content(text, TEMPLATE), profile({ ...policy(), ...reference() }));
const secretWith = (section, value) => `apiVersion: v1\nkind: Secret\n${section}:\n  password: ${value}\n`;

describe("a read of a management object", () => {
  test("prints nothing for an absent field", () =>
    expectRootCause(values('a: {{ getField "it" "data.pasword" }}'), {
      code: "template-eval",
      severity: "warning",
      field: "spec.helmCharts[0].values",
      mentions: "password",
      fix: "data.password",
    }));
  test("prints nothing for an unknown identifier", () =>
    expectRootCause(deploying('{{ copy "It" }}'), {
      code: "template-eval",
      resource: "ConfigMap/content",
      field: "data.key",
      fix: '{{ copy \\"it\\" }}',
    }));
  test.each([
    'a: {{ getField "it" "data.user" | default "x" }}',
    '{{ if getField "it" "data.user" }}a: {{ getField "it" "data.user" }}{{ end }}',
    'a: {{ getField "it" "metadata.uid" }}',
    'a: {{ getField "it" "metadata.labels.tier" }}',
  ])("may be guarded, or filled in later: %s", (text) => expectHealthy(values(text)));
  test("is cut short by watchFields", () =>
    expectRootCause(values(`a: {{ ${PASSWORD} }}`, { watchFields: ["metadata.labels"] }), {
      code: "template-eval",
      field: "spec.templateResourceRefs[0].watchFields",
      mentions: "metadata.labels",
      fix: '"value":"data.password"',
    }));
});

describe("base64", () => {
  test("stays in Helm values and under stringData", () => {
    expectRootCause(values(`password: {{ ${PASSWORD} | quote }}`), {
      code: "template-output",
      severity: "warning",
      field: "spec.helmCharts[0].values",
      fix: "| b64dec | quote",
    });
    expectRootCause(deploying(secretWith("stringData", `{{ ${PASSWORD} }}`)), {
      code: "template-output",
      severity: "warning",
      resource: "ConfigMap/content",
      field: "data.key",
      fix: "| b64dec",
    });
  });
  test("is right where the reader wants it", () => {
    expectHealthy(deploying(secretWith("data", `{{ ${PASSWORD} }}`)));
    expectHealthy(values(`caBundle: {{ ${PASSWORD} }}\ndata:\n  password: {{ ${PASSWORD} }}`));
  });
  test("is needed under a Secret's data", () =>
    expectRootCause(deploying(secretWith("data", `{{ ${PASSWORD} | b64dec }}`)), {
      code: "template-output",
      resource: "ConfigMap/content",
      field: "data.key",
    }));
});

test("a cluster is a map, not a struct", () =>
  expectRootCause(values("a: {{ .Cluster.Name }}"), {
    code: "template-eval",
    field: "spec.helmCharts[0].values",
    mentions: "metadata.name",
    fix: "a: {{ .Cluster.metadata.name }}",
  }));

test("an action that is escaped for addon-controller needs the second annotation", () => {
  const escaped = content(manifest(`{{\`{{ ${PASSWORD} }}\`}}`), INSTANTIATE);
  const objects = withLogin(source(), report(), escaped, trigger({ ...policy(), ...reference() }));
  expectRootCause(objects, {
    code: "field-invalid",
    resource: "ConfigMap/content",
    field: "metadata.annotations",
    mentions: "projectsveltos.io/template",
    fix: '"projectsveltos.io/template":"ok"',
  });
});

test("a profile that is deployed as content keeps its own templates", () => {
  const inner = JSON.stringify(profile(chart("a: {{ .Cluster.metadata.name }}")));
  expectHealthy(withLogin(content(inner), profile(policy())));
});

test("a generated object is looked for in its source's namespace", () => {
  const secretGenerator = [{ name: "model", nameFormat: "made" }];
  const objects = [secret("model", { a: "b" }, TYPE), trigger({ secretGenerator, ...reference({}, { name: "made" }) })];
  expectRootCause(withLogin(source(), report(), objects), {
    code: "object-missing",
    field: "spec.templateResourceRefs[0].resource.name",
    mentions: "projectsveltos",
    fix: "projectsveltos",
  });
});
