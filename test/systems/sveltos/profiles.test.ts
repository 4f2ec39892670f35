import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isSecret } from "../../../src/model/value.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { outputsOf, templateOf } from "../../support/templates.ts";
import {
  base64,
  chart,
  cluster,
  content,
  controller,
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

const withCluster = (objects) => [cluster("a", { plus: "1+1" }), objects];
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
      outputsOf(
        examine(withCluster([profile({ ...reference("Service", "web"), patches: [{ patch }] }), SERVICE])),
        "ClusterProfile",
        "patch",
      ),
    ).toEqual([output]);
  });

  test("an object that a dump holds in another apiVersion has unknown fields", () => {
    const reading = profile({
      ...reference("Service", "web"),
      patches: [{ patch: '{{ getField "it" "spec.type" }}' }],
    });
    const result = examine(withCluster([reading, { ...SERVICE, apiVersion: "v2" }]));
    expect(result.roots).toEqual([]);
    expect(outputsOf(result, "ClusterProfile", "patch")).not.toEqual(["X"]);
  });

  test("a Secret's values are base64 and hidden", () => {
    const { inputSets } = templateOf(
      examine(withCluster([profile({ ...reference("Secret", "login"), patches: [{ patch: "{{ 1 }}" }] }), LOGIN])),
      "ClusterProfile",
      "patch",
    );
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
      { code: "template-eval", field: "spec.helmCharts[0].values", mentions: "cluster fleet/b" },
    ],
    [
      "Helm's data",
      profile(chart("a: '{{ .Values.x }}'")),
      { code: "template-eval", field: "spec.helmCharts[0].values", mentions: "Helm", fix: "{{`{{ .Values.x }}`}}" },
    ],
    [
      "event data",
      profile(reads(".Resource.kind")),
      { code: "template-eval", field: "spec.helmCharts[0].values", mentions: "EventTrigger" },
    ],
    [
      "a misspelt identifier",
      [
        profile({ ...reference("Secret", "login", { identifier: "login" }), ...reads('(getResource "logn").data.pw') }),
        LOGIN,
      ],
      {
        code: "template-eval",
        field: "spec.helmCharts[0].values",
        mentions: "login",
        fix: 'a: {{ (getResource \\"login\\").data.pw }}',
      },
    ],
    [
      "an absent optional object",
      profile({ ...reference("Secret", "login", { optional: true }), ...reads('(getResource "it").data.pw') }),
      { code: "template-eval", field: "spec.helmCharts[0].values" },
    ],
    [
      "a missing object",
      profile({ ...reference("Secret", "login"), ...reads('(getResource "it").data.pw') }),
      { code: "object-missing", field: "spec.templateResourceRefs[0].resource.name", mentions: "Secret fleet/login" },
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
      { code: "template-eval", field: "spec.templateResourceRefs[0].watchFields", mentions: '"type"' },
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
      { code: "template-eval", field: "spec.templateResourceRefs[0].ignoreStatusChanges", mentions: '"status"' },
    ],
    [
      "HTML escaping in a name",
      profile(policy({ name: "v{{ .Cluster.metadata.labels.plus }}" })),
      { code: "object-missing", field: "spec.policyRefs[0].name", mentions: "v1&#43;1" },
    ],
    [
      "a Profile's own namespace",
      [profile(policy({ namespace: "fleet" }), { namespace: "team" }), content(manifest("x"))],
      { code: "object-missing", severity: "warning", field: "spec.policyRefs[0].name", mentions: "team/content" },
    ],
    [
      "content that is no object",
      [profile(policy()), content("a: b")],
      { code: "value-invalid", resource: "ConfigMap/content", field: "data.key" },
    ],
    [
      "rendered content that is no YAML",
      [profile(policy()), content(manifest("'{{ .Cluster.kind }}"), TEMPLATE)],
      { code: "template-output", resource: "ConfigMap/content", field: "data.key", fix: ".Cluster.kind }}'\\''" },
    ],
    [
      "a forgotten annotation",
      [profile(policy()), content(manifest("{{ .Cluster.metadata.name }}"))],
      {
        code: "field-invalid",
        resource: "ConfigMap/content",
        field: "metadata.annotations",
        fix: '"projectsveltos.io/template":"ok"',
      },
    ],
    ["values that are no map", profile(chart("- a")), { code: "value-invalid", field: "spec.helmCharts[0].values" }],
    [
      "a missing archive",
      [profile({ kustomizationRefs: [{ kind: "ConfigMap", name: "content" }] }), content("x")],
      { code: "key-missing", field: "spec.kustomizationRefs[0].name", mentions: "kustomize.tar.gz" },
    ],
    [
      "registry credentials",
      [profile(chart("", credentials)), LOGIN],
      {
        code: "key-missing",
        field: "spec.helmCharts[0].registryCredentialsConfig.credentials.name",
        mentions: "username",
      },
    ],
    [
      "a missing dependency",
      profile({ dependsOn: ["base"] }),
      { code: "object-missing", field: "spec.dependsOn[0]", mentions: "ClusterProfile base" },
    ],
    [
      "a missing kubeconfig",
      { ...cluster("b", {}, { connectionStatus: "Down" }), spec: {} },
      {
        code: "object-missing",
        resource: "SveltosCluster/b",
        field: "spec.kubeconfigName",
        mentions: "b-sveltos-kubeconfig",
      },
    ],
  ])("%s", (_, objects, expected) => expectRootCause(withCluster(objects), expected));

  test("a Secret's template does not leak through a ClusterSummary", () => {
    const text = manifest("ab12cd {{ .Nope }}");
    const failureMessage = `failed to instantiate policy from Data ${text}: error executing template ${JSON.stringify(text)}: template: n:6:1: boom`;
    const objects = [profile(policy({ kind: "Secret", name: "s" })), secret("s", { k: text }, TYPE, TEMPLATE)];
    const all = withCluster([
      objects,
      summary({ featureSummaries: [{ featureID: "Resources", status: "Provisioning", failureMessage }] }),
    ]);
    const result = examine(all);
    expectRootCause(all, { code: "template-eval", resource: "Secret/s", field: "stringData.k" });
    expect(result.findings[1].message).toMatch(/boom/);
    expect(JSON.stringify(result.findings)).not.toContain("ab12cd");
  });

  test("a failure that nothing explains is a root cause", () =>
    expectRootCause(
      withCluster([profile({}), summary({ helmReleaseSummaries: [{ releaseName: "r", conflictMessage: "taken" }] })]),
      { code: "not-ready", resource: "ClusterSummary/p-sveltos-a", mentions: "taken" },
    ));

  test("an edit to a generated object is sent to its source", () => {
    const labels = { "eventtrigger.lib.projectsveltos.io/eventtriggername": "gone" };
    expect(examine(withCluster(profile(chart("a: '{{ .Values.x }}'"), { labels }))).roots[0].fixes[0].caveat).toMatch(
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
  ])("%s", (_, objects) => expectHealthy(withCluster(objects)));
});

describe("addon-controller's YAML encoding", () => {
  const LONG = `${"x ".repeat(34)}{{ printf "a b c d e f %s" .Cluster.kind }}`;
  const LABELS = "labels: {{ toYaml .Cluster.metadata.labels | nindent 2 }}\nb: 1\n";
  test.each([
    [
      chart('a: 1 \nb: {{ printf "%s" .Cluster.kind }}\n'),
      { field: "spec.helmCharts[0].values", mentions: 'unexpected "\\\\" in operand', fix: "a: 1\\nb: {{ printf" },
    ],
    [
      chart('a: 😀\nb: {{ printf "%s" .Cluster.kind }}\n'),
      { field: "spec.helmCharts[0].values", mentions: "in operand", fix: "{{ printf `%s` .Cluster.kind }}" },
    ],
    [
      chart(LABELS),
      {
        severity: "warning",
        field: "spec.helmCharts[0].values",
        fix: "{{ toYaml .Cluster.metadata.labels | nindent 4 }}",
      },
    ],
    [chart("", { chartName: LONG }), { field: "spec.helmCharts[0].chartName", mentions: "unterminated quoted string" }],
    [chart("a: '{{`{{ $labels.x }}`}}'\n"), { field: "spec.helmCharts[0].values" }],
  ])("%j", (spec, expected) => {
    expectRootCause(withCluster([profile(spec), controller("addon-controller", "v1.14.0")]), {
      code: "controller-bug",
      ...expected,
    });
    expectHealthy(withCluster(profile(spec)));
  });

  test.each([
    LABELS.replace("nindent 2", "nindent 4"),
    'a: {{ printf "%s" .Cluster.kind }}\n',
    "{{- if .Cluster }}\na: 1\n{{- end }}\n",
    "a: {{ .Cluster.kind }}",
  ])("%j is fine", (values) =>
    expectHealthy(withCluster([profile(chart(values)), controller("addon-controller", "v1.14.0")])),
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
      const { findings } = examine(withCluster([profile(spec), trigger(spec), source(), report(), content("{{"), old]));
      expect(findings.every(({ message }) => message !== "")).toBe(true);
    }),
    { seed: 5, numRuns: 100 },
  );
});
