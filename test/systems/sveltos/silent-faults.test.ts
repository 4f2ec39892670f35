import { describe, expect, test } from "vitest";
import {
  chart,
  cluster,
  content,
  diagnose,
  expectFault,
  expectHealthy,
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
const check = (...objects) => {
  const result = diagnose([cluster(), LOGIN, objects]);
  expect(JSON.stringify(result.findings)).not.toMatch(/abcdefghij|YWJjZGVm/);
  return result;
};
const values = (text, fields = {}) => check(profile({ ...chart(text), ...reference(fields) }));
const deploying = (text) => check(content(text, TEMPLATE), profile({ ...policy(), ...reference() }));
const secretWith = (section, value) => `apiVersion: v1\nkind: Secret\n${section}:\n  password: ${value}\n`;

describe("a read of a management object", () => {
  test("prints nothing for an absent field", () =>
    expectFault(
      values('a: {{ getField "it" "data.pasword" }}'),
      "template-eval",
      /no such field; there is password/,
      /data.password/,
    ));
  test("prints nothing for an unknown identifier", () =>
    expectFault(deploying('{{ copy "It" }}'), "template-eval", /has only it/, /Use it/));
  test.each([
    'a: {{ getField "it" "data.user" | default "x" }}',
    '{{ if getField "it" "data.user" }}a: {{ getField "it" "data.user" }}{{ end }}',
    'a: {{ getField "it" "metadata.uid" }}',
    'a: {{ getField "it" "metadata.labels.tier" }}',
  ])("may be guarded, or filled in later: %s", (text) => expectHealthy(values(text)));
  test("is cut short by watchFields", () =>
    expectFault(
      values(`a: {{ ${PASSWORD} }}`, { watchFields: ["metadata.labels"] }),
      "template-eval",
      /keeps only metadata.labels/,
      /Add data to watchFields/,
    ));
});

describe("base64", () => {
  test("stays in Helm values and under stringData", () => {
    expectFault(values(`password: {{ ${PASSWORD} | quote }}`), "template-output", /prints base64/, /b64dec/);
    expectFault(deploying(secretWith("stringData", `{{ ${PASSWORD} }}`)), "template-output", /prints base64/, /b64dec/);
  });
  test("is right where the reader wants it", () => {
    expectHealthy(deploying(secretWith("data", `{{ ${PASSWORD} }}`)));
    expectHealthy(values(`caBundle: {{ ${PASSWORD} }}\ndata:\n  password: {{ ${PASSWORD} }}`));
  });
  test("is needed under a Secret's data", () =>
    expectFault(deploying(secretWith("data", `{{ ${PASSWORD} | b64dec }}`)), "template-output", /not base64/));
});

test("a cluster is a map, not a struct", () =>
  expectFault(values("a: {{ .Cluster.Name }}"), "template-eval", /under metadata.name/, /metadata.name/));

test("an action that is escaped for addon-controller needs the second annotation", () => {
  const escaped = content(manifest(`{{\`{{ ${PASSWORD} }}\`}}`), INSTANTIATE);
  const result = check(source(), report(), escaped, trigger({ ...policy(), ...reference() }));
  expectFault(result, "field-invalid", /without the annotation projectsveltos.io\/template/, /Annotate/);
});

test("a profile that is deployed as content keeps its own templates", () => {
  const inner = JSON.stringify(profile(chart("a: {{ .Cluster.metadata.name }}")));
  expectHealthy(check(content(inner), profile(policy())));
});

test("a generated object is looked for in its source's namespace", () => {
  const secretGenerator = [{ name: "model", nameFormat: "made" }];
  const objects = [secret("model", { a: "b" }, TYPE), trigger({ secretGenerator, ...reference({}, { name: "made" }) })];
  expectFault(
    check(source(), report(), objects),
    "object-missing",
    /writes to the namespace projectsveltos/,
    /projectsveltos/,
  );
});
