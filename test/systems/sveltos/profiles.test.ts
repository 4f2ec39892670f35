import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isSecret } from "../../../src/model/value.ts";
import {
  base64,
  chart,
  cluster,
  content,
  controller,
  diagnose,
  expectFault,
  expectHealthy,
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

const check = (objects) => diagnose([cluster("a", { plus: "1+1" }), objects]);
const reference = (kind, name, fields = {}) => ({
  templateResourceRefs: [{ resource: { apiVersion: "v1", kind, name }, identifier: "it", ...fields }],
});
const LOGIN = secret("login", { pw: "abcdefghij" });
const SERVICE = {
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web", namespace: "fleet", uid: "u", resourceVersion: "1" },
  spec: { port: 1000000, type: "X" },
  status: { up: true },
};
const summary = (status) => ({
  apiVersion: "config.projectsveltos.io/v1beta1",
  kind: "ClusterSummary",
  metadata: { name: "p-sveltos-a", namespace: "fleet", labels: { "projectsveltos.io/cluster-profile-name": "p" } },
  status,
});

describe("management data", () => {
  test.each([
    ['{{ (getResource "it").spec.port }} {{ eq .Cluster.spec.consecutiveFailureThreshold 3 }}', "1000000 true"],
    ['{{ getField "it" "spec.type" }}{{ getField "it" "spec.none" }}{{ copy "other" }}', "X"],
    ['{{ (copy "it" | fromYaml).metadata | toJson }}', '{"name":"web","namespace":"fleet"}'],
    [
      '{{ (setField "it" "spec.type" "Y" | fromYaml).spec.type }} {{ hasKey (removeField "it" "spec" | fromYaml) "spec" }}',
      "Y false",
    ],
    [
      '{{ (chainSetField (chainRemoveField (getResource "it") "spec.port") "spec.a" 1).spec | toJson }}',
      '{"a":1,"type":"X"}',
    ],
    ['{{ hasKey (fromJson "{") "Error" }}', "true"],
  ])("%s", (patch, output) => {
    expect(
      check([profile({ ...reference("Service", "web"), patches: [{ patch }] }), SERVICE]).outputs(
        "patch",
        "ClusterProfile",
      ),
    ).toEqual([output]);
  });

  test("a Secret's values are base64 and hidden", () => {
    const { inputSets } = check([
      profile({ ...reference("Secret", "login"), patches: [{ patch: "{{ 1 }}" }] }),
      LOGIN,
    ]).template("patch", "ClusterProfile");
    expect(inputSets[0].run('{{ (getResource "it").data.pw }}', false).output).toMatchObject({
      state: "hidden",
      text: base64("abcdefghij"),
    });
    expect(inputSets[0].run('{{ copy "it" }}', false).output).toSatisfy(isSecret);
  });
});

describe("faults", () => {
  const reads = (expression) => chart(`a: {{ ${expression} }}`);
  const credentials = { registryCredentialsConfig: { credentials: { name: "login", namespace: "fleet" } } };
  test.each([
    [
      "one cluster of two",
      [profile(reads(".Cluster.metadata.labels.plus")), cluster("b")],
      "template-eval",
      /cluster fleet\/b/,
    ],
    ["Helm's data", profile(chart("a: '{{ .Values.x }}'")), "template-eval", /meant for Helm/, /through as text/],
    ["event data", profile(reads(".Resource.kind")), "template-eval", /only an EventTrigger/],
    [
      "a misspelt identifier",
      [
        profile({ ...reference("Secret", "login", { identifier: "login" }), ...reads('(getResource "logn").data.pw') }),
        LOGIN,
      ],
      "template-eval",
      /has only login/,
      /login/,
    ],
    [
      "an absent optional object",
      profile({ ...reference("Secret", "login", { optional: true }), ...reads('(getResource "it").data.pw') }),
      "template-eval",
      /optional object does not exist/,
    ],
    [
      "a missing object",
      profile({ ...reference("Secret", "login"), ...reads('(getResource "it").data.pw') }),
      "object-missing",
      /Secret fleet\/login/,
    ],
    [
      "watchFields",
      [
        profile({
          ...reference("Service", "web", { watchFields: ["spec.port"] }),
          ...reads('(getResource "it").spec.type'),
        }),
        SERVICE,
      ],
      "template-eval",
      /"type"/,
    ],
    [
      "ignoreStatusChanges",
      [
        profile({
          ...reference("Service", "web", { ignoreStatusChanges: true }),
          ...reads('(getResource "it").status.up'),
        }),
        SERVICE,
      ],
      "template-eval",
      /"status"/,
    ],
    [
      "HTML escaping in a name",
      profile(policy({ name: "v{{ .Cluster.metadata.labels.plus }}" })),
      "object-missing",
      /v1&#43;1/,
    ],
    [
      "a Profile's own namespace",
      [profile(policy({ namespace: "fleet" }), { namespace: "team" }), content(manifest("x"))],
      "object-missing",
      /team\/content.*own namespace/,
    ],
    ["content that is no object", [profile(policy()), content("a: b")], "value-invalid", /no Kubernetes object/],
    [
      "rendered content that is no YAML",
      [profile(policy()), content(manifest("'{{ .Cluster.kind }}"), TEMPLATE)],
      "template-output",
      /never closed/,
      /Close/,
    ],
    [
      "a forgotten annotation",
      [profile(policy()), content(manifest("{{ .Cluster.metadata.name }}"))],
      "field-invalid",
      /not valid YAML/,
      /projectsveltos.io\/template/,
    ],
    ["values that are no map", profile(chart("- a")), "value-invalid", /not a YAML map/],
    [
      "a missing archive",
      [profile({ kustomizationRefs: [{ kind: "ConfigMap", name: "content" }] }), content("x")],
      "key-missing",
      /kustomize.tar.gz/,
    ],
    ["registry credentials", [profile(chart("", credentials)), LOGIN], "key-missing", /username/],
    ["a missing dependency", profile({ dependsOn: ["base"] }), "object-missing", /ClusterProfile base/],
    [
      "a missing kubeconfig",
      { ...cluster("b", {}, { connectionStatus: "Down" }), spec: {} },
      "object-missing",
      /b-sveltos-kubeconfig/,
    ],
  ])("%s", (_, objects, ...expected) => expectFault(check(objects), ...expected));

  test("a Secret's template does not leak through a ClusterSummary", () => {
    const text = manifest("ab12cd {{ .Nope }}");
    const failureMessage = `failed to instantiate policy from Data ${text}: error executing template ${JSON.stringify(text)}: template: n:6:1: boom`;
    const objects = [profile(policy({ kind: "Secret", name: "s" })), secret("s", { k: text }, TYPE, TEMPLATE)];
    const result = check([
      objects,
      summary({ featureSummaries: [{ featureID: "Resources", status: "Provisioning", failureMessage }] }),
    ]);
    expectFault(result, "template-eval", /data|Data/);
    expect(result.findings[1].message).toMatch(/boom/);
    expect(JSON.stringify(result.findings)).not.toContain("ab12cd");
  });

  test("a failure that nothing explains is a root cause", () =>
    expectFault(
      check([profile({}), summary({ helmReleaseSummaries: [{ releaseName: "r", conflictMessage: "taken" }] })]),
      "not-ready",
      /taken/,
    ));

  test("an edit to a generated object is sent to its source", () => {
    const labels = { "eventtrigger.lib.projectsveltos.io/eventtriggername": "gone" };
    expect(check(profile(chart("a: '{{ .Values.x }}'"), { labels })).roots[0].fixes[0].caveat).toMatch(
      /change EventTrigger gone/,
    );
  });
});

describe("what looks wrong but is fine", () => {
  const failing = chart("a: {{ .Cluster.metadata.labels.none }}");
  test.each([
    ["braces in plain content", [profile(policy()), content(manifest("'{{ $labels.x }} {{ .Values.y }}'"))]],
    ["Lua", [profile(policy()), content("function evaluate() end", { "projectsveltos.io/lua": "ok" })]],
    ["an optional reference", profile(policy({ optional: true }))],
    ["index", profile(chart('a: {{ index .Cluster.metadata.labels "x" | default "y" }}'))],
    ["an empty selector", profile({ ...failing, clusterSelector: {} })],
    [
      "a cluster that is not ready",
      [
        profile({ ...failing, clusterSelector: { matchLabels: { late: "1" } } }),
        cluster("b", { late: "1" }, { ready: false }),
      ],
    ],
    [
      "what local content will create",
      [
        profile({
          ...policy({ deploymentType: "Local" }),
          ...reference("ConfigMap", "x"),
          ...chart('a: {{ (getResource "it").data.v }}'),
        }),
        content(manifest("x")),
      ],
    ],
    [
      "a Docker config",
      [
        profile(chart("", { registryCredentialsConfig: { credentials: { name: "d" } } })),
        secret("d", { config: '{"auths":{}}' }),
      ],
    ],
  ])("%s", (_, objects) => expectHealthy(check(objects)));
});

describe("addon-controller's YAML encoding", () => {
  const LONG = `${"x ".repeat(34)}{{ printf "a b c d e f %s" .Cluster.kind }}`;
  const LABELS = "labels: {{ toYaml .Cluster.metadata.labels | nindent 2 }}\nb: 1\n";
  test.each([
    [chart('a: 1 \nb: {{ printf "%s" .Cluster.kind }}\n'), /unexpected "\\\\" in operand/, /spaces at the ends/],
    [chart('a: 😀\nb: {{ printf "%s" .Cluster.kind }}\n'), /in operand/, /backquotes/],
    [chart(LABELS), /silently changes/, /two more/],
    [chart("", { chartName: LONG }), /unterminated quoted string/],
    [chart("a: '{{`{{ $labels.x }}`}}'\n"), /renders values twice/],
  ])("%j", (spec, message, fix) => {
    expectFault(check([profile(spec), controller("addon-controller", "v1.14.0")]), "controller-bug", message, fix);
    expectHealthy(check(profile(spec)));
  });

  test.each([
    LABELS.replace("nindent 2", "nindent 4"),
    'a: {{ printf "%s" .Cluster.kind }}\n',
    "{{- if .Cluster }}\na: 1\n{{- end }}\n",
    "a: {{ .Cluster.kind }}",
  ])("%j is fine", (values) =>
    expectHealthy(check([profile(chart(values)), controller("addon-controller", "v1.14.0")])),
  );
});

test("no field of the wrong type throws", () => {
  const lists = [
    "helmCharts",
    "policyRefs",
    "kustomizationRefs",
    "templateResourceRefs",
    "patches",
    "configMapGenerator",
    "destinationCluster",
    "clusterRefs",
  ];
  const key = fc.constantFrom(
    "values",
    "valuesFrom",
    "name",
    "namespace",
    "kind",
    "resource",
    "path",
    "patch",
    "nameFormat",
    "watchFields",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, 1, "", "ConfigMap", "content", '{{ "a', "{{ .Cluster }}"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(key, tie("value")),
    ),
  }));
  const specs = fc.dictionary(
    fc.constantFrom(...lists),
    fc.oneof(value, fc.array(fc.dictionary(key, value), { maxLength: 2 })),
  );
  const old = [controller("event-manager", "v1.0.0"), controller("addon-controller", "v1.2.0")];
  fc.assert(
    fc.property(specs, (spec) => {
      const { findings } = check([profile(spec), trigger(spec), source(), report(), content("{{"), old]);
      expect(findings.every(({ message }) => message !== "")).toBe(true);
    }),
    { seed: 5, numRuns: 100 },
  );
});
