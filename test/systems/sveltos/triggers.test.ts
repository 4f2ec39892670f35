import { describe, expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { outputsOf, templateOf } from "../../support/templates.ts";
import {
  base64,
  chart,
  cluster,
  content,
  controller,
  INSTANTIATE,
  manifest,
  policy,
  profile,
  report,
  SERVICE,
  secret,
  source,
  TEMPLATE,
  TYPE,
  trigger,
} from "./objects.ts";

const withEvent = (objects) => [cluster(), source(), report(), objects];
const manager = (version) => controller("event-manager", version);
const login = { resource: { apiVersion: "v1", kind: "Secret", name: "login" }, identifier: "login" };

describe("event data", () => {
  const other = { ...SERVICE, metadata: { name: "web-2", namespace: "shop" } };
  test.each([
    [true, "a: {{ .MatchingResource.Name }}/{{ .Cluster.metadata.name }}", ["a: web-1/a", "a: web-2/a"]],
    [false, "a: {{ range .Resources }}{{ .metadata.name }};{{ end }}", ["a: web-1;web-2;"]],
    [true, 'a: {{ getField .Resource "metadata.labels.a" }}{{ getField .Resource "no.ne" }}', ["a: b", "a: "]],
    [true, "a: {{`{{ .Cluster.metadata.name }}`}}-{{ .Resource.kind }}", ["a: a-Service", "a: a-Service"]],
  ])("oneForEvent: %s, %s", (oneForEvent, text, outputs) => {
    const objects = [cluster(), source(), report([SERVICE, other]), trigger({ oneForEvent, ...chart(text) })];
    expectHealthy(objects);
    expect(outputsOf(examine(objects), "EventTrigger", "values")).toEqual(outputs);
  });

  test("a matched Secret's data stays hidden, in outputs and in statuses", () => {
    const matched = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, data: { pw: base64("hunter2-Xk41") } };
    const status = { failureMessage: "cannot use hunter2-Xk41" };
    const objects = [
      cluster(),
      source(),
      report([matched], { status }),
      trigger(chart("a: {{ .Resource.data.pw | b64dec }}")),
    ];
    const { inputSets, text } = templateOf(examine(objects), "EventTrigger", "values");
    expect(inputSets[0].run(text, false).output).toMatchObject({ state: "hidden", text: "a: hunter2-Xk41" });
    expectRootCause(objects, { code: "not-ready", resource: "EventReport/any-name", mentions: "cannot use ‹hidden›" });
  });
});

describe("faults", () => {
  test.each([
    [
      "a list with oneForEvent",
      trigger(chart("a: {{ len .Resources }}")),
      { code: "template-eval", field: "spec.oneForEvent", mentions: "oneForEvent", fix: "oneForEvent = false" },
    ],
    [
      "one setting behind two fields",
      trigger({
        oneForEvent: false,
        ...chart("a: {{ .Resource.kind }}", { releaseName: "{{ .MatchingResource.Name }}" }),
      }),
      { code: "template-eval", field: "spec.oneForEvent", mentions: "oneForEvent", fix: "oneForEvent = true" },
    ],
    [
      "a lower-case field",
      trigger(chart("a: {{ .MatchingResource.name }}")),
      {
        code: "template-eval",
        field: "spec.helmCharts[0].values",
        mentions: "v1.ObjectReference",
        fix: "a: {{ .MatchingResource.Name }}",
      },
    ],
    [
      "a float",
      trigger(chart("a: {{ .Resource.spec.size }}")),
      {
        code: "template-output",
        field: "spec.helmCharts[0].values",
        mentions: "float64",
        fix: "a: {{ .Resource.spec.size | int64 }}",
      },
    ],
    [
      "a missing label",
      trigger(chart('a: {{ .Cluster.metadata.labels.zone | default "z" }}')),
      {
        code: "template-eval",
        field: "spec.helmCharts[0].values",
        mentions: "zone",
        fix: "index .Cluster.metadata.labels",
      },
    ],
    [
      "management data",
      [
        trigger({ templateResourceRefs: [login], ...chart('a: {{ (getResource "login").data.pw }}') }),
        secret("login", { pw: "abcdefghij" }),
      ],
      {
        code: "template-eval",
        field: "spec.helmCharts[0].values",
        mentions: "addon-controller",
        fix: "{{`{{ (getResource",
      },
    ],
    [
      "event data in a patch",
      trigger({ patches: [{ patch: "{{ .Resource.kind }}" }] }),
      { code: "template-eval", field: "spec.patches[0].patch" },
    ],
    [
      "event data in a chart's options",
      trigger(chart("", { options: { description: "{{ .Resource.kind }}" } })),
      { code: "template-eval", field: "spec.helmCharts[0].options.description" },
    ],
    [
      "a forgotten annotation",
      [trigger(policy()), content(manifest("'{{ .Resource.kind }}'"))],
      {
        code: "field-invalid",
        severity: "warning",
        resource: "ConfigMap/content",
        field: "metadata.annotations",
        fix: '"projectsveltos.io/instantiate":"ok"',
      },
    ],
    [
      "a name made from the event",
      trigger(policy({ name: "for-{{ .Resource.metadata.name }}" })),
      { code: "object-missing", field: "spec.policyRefs[0].name", mentions: "fleet/for-web-1" },
    ],
    [
      "a missing EventSource",
      trigger({ eventSourceName: "scr" }),
      {
        code: "object-missing",
        field: "spec.eventSourceName",
        mentions: "EventSource scr",
        fix: '"eventSourceName":"src"',
      },
    ],
    [
      "a generator's source",
      [trigger({ configMapGenerator: [{ name: "content", nameFormat: "out" }] }), content("{{ .Resource.nope }}")],
      { code: "template-eval", resource: "ConfigMap/content", field: "data.key", mentions: "nope" },
    ],
    [
      "a generator's Secret type",
      [trigger({ secretGenerator: [{ name: "s", nameFormat: "out" }] }), secret("s", { a: "b" })],
      {
        code: "field-invalid",
        resource: "Secret/s",
        field: "type",
        mentions: "unsupported secret type",
        fix: "addons.projectsveltos.io/cluster-profile",
      },
    ],
    [
      "cloudEventAction",
      trigger({ cloudEventAction: "{{ .Resource.kind }}" }),
      { code: "template-output", field: "spec.cloudEventAction", mentions: "Create or Delete" },
    ],
    [
      "patchesFrom",
      trigger({ patchesFrom: [{ kind: "ConfigMap", name: "x" }] }),
      { code: "field-invalid", severity: "warning", field: "spec.patchesFrom" },
    ],
    [
      "a failed delivery",
      trigger({}, { clusterInfo: [{ status: "Failed", failureMessage: "no route" }] }),
      { code: "not-ready", mentions: "no route" },
    ],
  ])("%s", (_, objects, expected) => expectRootCause(withEvent(objects), expected));

  test.each([
    [
      true,
      "a: {{ .Resource.metadata.name }}",
      {
        resource: "EventSource/src",
        field: "spec.collectResources",
        mentions: ".Resource",
        fix: '"collectResources":true',
      },
    ],
    [
      false,
      "{{ range .Resources }}a: b{{ end }}",
      {
        severity: "warning",
        resource: "EventSource/src",
        field: "spec.collectResources",
        mentions: ".Resources",
        fix: '"collectResources":true',
      },
    ],
  ])("without collectResources (%s)", (oneForEvent, text, expected) => {
    const objects = [
      cluster(),
      source({}),
      report([SERVICE], { collect: false }),
      trigger({ oneForEvent, ...chart(text) }),
    ];
    expectRootCause(objects, { code: "template-eval", ...expected });
  });

  test("root fields are checked before any event, and nothing else is", () => {
    expectRootCause([source(), trigger(chart("a: {{ .Resourc.kind }}"))], {
      code: "template-eval",
      field: "spec.helmCharts[0].values",
      mentions: "Resourc",
    });
    expectHealthy([
      source(),
      cluster(),
      trigger({ ...chart("a: {{ .Resource.any.thing }}"), ...policy({ name: "{{ .Resource.x }}" }) }),
    ]);
  });

  test("a fault in a generated profile is reported once, on its trigger", () => {
    const spec = { patches: [{ patch: "{{ .Nope }}" }] };
    const result = examine(
      withEvent([
        trigger(spec),
        profile(spec, { labels: { "eventtrigger.lib.projectsveltos.io/eventtriggername": "t" } }),
      ]),
    );
    expect(result.roots).toMatchObject([{ resource: { kind: "EventTrigger" } }]);
    expect(templateOf(result, "ClusterProfile", "patch").inputSets).toHaveLength(1);
  });
});

describe("what looks wrong but is fine", () => {
  const generated = {
    resource: {
      apiVersion: "v1",
      kind: "ConfigMap",
      namespace: "projectsveltos",
      name: "{{ .Resource.metadata.name }}-out",
    },
    identifier: "g",
  };
  test.each([
    [
      "both annotations",
      [
        trigger(policy()),
        content(manifest("{{ .Resource.kind }}-{{`{{ .Cluster.metadata.name }}`}}"), { ...INSTANTIATE, ...TEMPLATE }),
      ],
    ],
    [
      "what a generator will write",
      [
        trigger({
          configMapGenerator: [{ name: "content", nameFormat: "{{ .Resource.metadata.name }}-out" }],
          templateResourceRefs: [generated],
        }),
        content("x"),
      ],
    ],
    [
      "another destination",
      trigger({
        destinationClusterSelector: { matchLabels: { b: "c" } },
        patches: [{ patch: "{{ .Cluster.metadata.labels.b }}" }],
      }),
    ],
    [
      "a template in a Secret",
      [
        trigger(policy({ kind: "Secret", name: "s" })),
        secret("s", { k: manifest("{{ .Resource.kind }}") }, TYPE, INSTANTIATE),
      ],
    ],
  ])("%s", (_, objects) => expectHealthy(withEvent(objects)));

  test("CloudEvents are unverified", () => {
    const result = examine([
      cluster(),
      source({ messagingMatchCriteria: [{}] }),
      report([]),
      trigger(chart("a: {{ .CloudEvent.subject }}")),
    ]);
    expect(result.findings).toMatchObject([{ code: "unverified", message: expect.stringMatching(/CloudEvents/) }]);
  });

  test("a report that waits for confirmation", () =>
    expectHealthy(
      report([], { status: { failureMessage: "waiting for confirmation before removing ClusterProfiles" } }),
    ));
});

describe("the JSON encoding before v1.13.0", () => {
  const QUOTED = 'a: {{ .Resource.metadata.name | replace "-1" "" }}\n';
  test.each([
    [
      QUOTED,
      {
        field: "spec.helmCharts[0].values",
        mentions: 'unexpected "\\\\" in operand',
        fix: "{{ .Resource.metadata.name | replace `-1` `` }}",
      },
    ],
    ['a: {{ "x" }}', { field: "spec.helmCharts[0].values", mentions: "in command", fix: "a: {{ `x` }}" }],
    [
      "a: {{ .Resource.kind\n  | lower }}",
      { field: "spec.helmCharts[0].values", mentions: "bad character U+005C", fix: "{{ .Resource.kind | lower }}" },
    ],
    [
      "a: {{ .Resource.kind | quote }}",
      {
        field: "spec.helmCharts[0].values",
        mentions: "invalid character 'S' after object key:value pair",
        fix: 'a: \\"{{ .Resource.kind }}\\"',
      },
    ],
    [
      "a: {{ toYaml .Resource.metadata.labels | nindent 2 }}",
      { field: "spec.helmCharts[0].values", mentions: "invalid character '\\n' in string literal" },
    ],
    [
      "a: x{{ regexFind `\\d+` .Resource.metadata.name }}",
      {
        severity: "warning",
        field: "spec.helmCharts[0].values",
        fix: "a: x{{ regexFind `[[:digit:]]+` .Resource.metadata.name }}",
      },
    ],
    ["a: {{ len `<` }}", { severity: "warning", field: "spec.helmCharts[0].values" }],
  ])("%j fails on v1.9.0 and is healthy on v1.13.0", (text, expected) => {
    expectRootCause(withEvent([trigger(chart(text)), manager("v1.9.0")]), { code: "controller-bug", ...expected });
    expectHealthy(withEvent([trigger(chart(text)), manager("v1.13.0")]));
  });

  test.each([
    chart('a: "{{ .Resource.kind }}"\nb: {{ .Resource.kind | squote }}\n'),
    chart("a: 1\n{{- if .Resource }}\nb: 2\n{{- end }}\n"),
    chart("a: {{ $n }}", { releaseName: "{{ $n := .Resource.kind }}r" }),
    chart("", { options: { description: "{{ .Resource.kind }}" } }),
    policy({ name: '{{ "content" }}' }),
  ])("%j is fine on v1.12.0", (spec) =>
    expectHealthy(withEvent([trigger(spec), manager("v1.12.0"), content(manifest("x"))])),
  );

  test("the stepper shows the encoded text and where it breaks, and the upgrade comes second", () => {
    const result = examine(withEvent([trigger(chart(QUOTED)), manager("v1.12.0")]));
    const { inputSets, text } = templateOf(result, "EventTrigger", "values");
    const { source: encoded, span } = inputSets[0].run(text, true).steps.at(-1);
    expect(encoded.text).toBe(
      `[{"repositoryURL":"u","releaseName":"r","releaseNamespace":"n","values":${JSON.stringify(QUOTED)}}]`,
    );
    expect(encoded.text.slice(span.start)).toMatch(/^\\"-1/);
    expect(result.roots[0].fixes).toMatchObject([
      { status: "simulated" },
      { status: "advice", command: expect.stringContaining("event-manager:v1.13.0") },
    ]);
  });

  test("a real mistake is not blamed on the controller", () =>
    expectRootCause(withEvent([trigger(chart("a: {{ .Resource.nope }}")), manager("v1.12.0")]), {
      code: "template-eval",
      field: "spec.helmCharts[0].values",
      mentions: "nope",
    }));

  test("an instantiate object is affected only up to v1.0.0", () => {
    const objects = [trigger(policy()), content(manifest('{{ "x" }}'), INSTANTIATE)];
    expectRootCause(withEvent([objects, manager("v1.0.0")]), {
      code: "controller-bug",
      resource: "ConfigMap/content",
      field: "data.key",
      mentions: "v1.0.0",
      fix: "v: {{ `x` }}",
    });
    expectHealthy(withEvent([objects, manager("v1.0.1")]));
  });

  test("the version comes from the flag, else the log, else it is said to be unknown", () => {
    const object = trigger(chart(QUOTED));
    const log =
      'E0101 x.go:1] "failed to update ClusterProfile for EventTrigger t" err="template: n:1: unexpected \\"\\\\\\\\\\" in operand"';
    const logs = { "projectsveltos/event-manager-1-a/manager": log };
    expectRootCause(withEvent([object, controller("event-manager", "main", ["--version=v1.12.0"])]), {
      code: "controller-bug",
      field: "spec.helmCharts[0].values",
      mentions: "v1.12.0",
    });
    expectRootCause(
      withEvent([object, manager("main")]),
      { code: "controller-bug", field: "spec.helmCharts[0].values" },
      { logs },
    );
    expectRootCause(withEvent([trigger({}), manager("main")]), { code: "not-ready" }, { logs });
    expect(examine(withEvent(object)).findings).toMatchObject([
      { code: "unverified", message: expect.stringMatching(/version is not known/) },
    ]);
  });
});
