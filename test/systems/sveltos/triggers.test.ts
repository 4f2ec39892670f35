import { describe, expect, test } from "vitest";
import {
  base64,
  chart,
  cluster,
  content,
  controller,
  diagnose,
  expectFault,
  expectHealthy,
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

const check = (objects, options = {}) => diagnose([cluster(), source(), report(), objects], options);
const values = (result) => result.outputs("values", "EventTrigger");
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
    const result = diagnose([cluster(), source(), report([SERVICE, other]), trigger({ oneForEvent, ...chart(text) })]);
    expectHealthy(result);
    expect(values(result)).toEqual(outputs);
  });

  test("a matched Secret's data stays hidden, in outputs and in statuses", () => {
    const matched = { apiVersion: "v1", kind: "Secret", metadata: { name: "s" }, data: { pw: base64("hunter2-Xk41") } };
    const status = { failureMessage: "cannot use hunter2-Xk41" };
    const result = diagnose([
      cluster(),
      source(),
      report([matched], { status }),
      trigger(chart("a: {{ .Resource.data.pw | b64dec }}")),
    ]);
    const { inputSets, text } = result.template("values", "EventTrigger");
    expect(inputSets[0].run(text, false).output).toMatchObject({ state: "hidden", text: "a: hunter2-Xk41" });
    expectFault(result, "not-ready", /cannot use ‹hidden›/);
  });
});

describe("faults", () => {
  test.each([
    [
      "a list with oneForEvent",
      trigger(chart("a: {{ len .Resources }}")),
      "template-eval",
      /oneForEvent is true/,
      /false/,
    ],
    [
      "one setting behind two fields",
      trigger({
        oneForEvent: false,
        ...chart("a: {{ .Resource.kind }}", { releaseName: "{{ .MatchingResource.Name }}" }),
      }),
      "template-eval",
      /oneForEvent/,
      /true/,
    ],
    [
      "a lower-case field",
      trigger(chart("a: {{ .MatchingResource.name }}")),
      "template-eval",
      /v1.ObjectReference/,
      /Name/,
    ],
    ["a float", trigger(chart("a: {{ .Resource.spec.size }}")), "template-output", /float64/, /whole/],
    [
      "a missing label",
      trigger(chart('a: {{ .Cluster.metadata.labels.zone | default "z" }}')),
      "template-eval",
      /zone/,
      /index/,
    ],
    [
      "management data",
      [
        trigger({ templateResourceRefs: [login], ...chart('a: {{ (getResource "login").data.pw }}') }),
        secret("login", { pw: "abcdefghij" }),
      ],
      "template-eval",
      /only addon-controller/,
      /Leave/,
    ],
    [
      "event data in a patch",
      trigger({ patches: [{ patch: "{{ .Resource.kind }}" }] }),
      "template-eval",
      /passes it on as it is/,
    ],
    [
      "event data in a chart's options",
      trigger(chart("", { options: { description: "{{ .Resource.kind }}" } })),
      "template-eval",
      /passes it on/,
    ],
    [
      "a forgotten annotation",
      [trigger(policy()), content(manifest("'{{ .Resource.kind }}'"))],
      "field-invalid",
      /takes it as text/,
      /instantiate/,
    ],
    [
      "a name made from the event",
      trigger(policy({ name: "for-{{ .Resource.metadata.name }}" })),
      "object-missing",
      /fleet\/for-web-1/,
    ],
    ["a missing EventSource", trigger({ eventSourceName: "scr" }), "object-missing", /EventSource scr/, /src/],
    [
      "a generator's source",
      [trigger({ configMapGenerator: [{ name: "content", nameFormat: "out" }] }), content("{{ .Resource.nope }}")],
      "template-eval",
      /nope/,
    ],
    [
      "a generator's Secret type",
      [trigger({ secretGenerator: [{ name: "s", nameFormat: "out" }] }), secret("s", { a: "b" })],
      "field-invalid",
      /unsupported secret type/,
      /Recreate/,
    ],
    ["cloudEventAction", trigger({ cloudEventAction: "{{ .Resource.kind }}" }), "template-output", /Create or Delete/],
    ["patchesFrom", trigger({ patchesFrom: [{ kind: "ConfigMap", name: "x" }] }), "field-invalid", /does not copy/],
    [
      "a failed delivery",
      trigger({}, { clusterInfo: [{ status: "Failed", failureMessage: "no route" }] }),
      "not-ready",
      /no route/,
    ],
  ])("%s", (_, objects, ...expected) => expectFault(check(objects), ...expected));

  test.each([
    [true, "a: {{ .Resource.metadata.name }}", /reads .Resource, which is empty/],
    [false, "{{ range .Resources }}a: b{{ end }}", /silently renders nothing/],
  ])("without collectResources (%s)", (oneForEvent, text, message) => {
    const result = diagnose([
      cluster(),
      source({}),
      report([SERVICE], { collect: false }),
      trigger({ oneForEvent, ...chart(text) }),
    ]);
    expectFault(result, "template-eval", message, /collectResources/);
  });

  test("root fields are checked before any event, and nothing else is", () => {
    expectFault(diagnose([source(), trigger(chart("a: {{ .Resourc.kind }}"))]), "template-eval", /Resourc/);
    expectHealthy(
      diagnose([
        source(),
        cluster(),
        trigger({ ...chart("a: {{ .Resource.any.thing }}"), ...policy({ name: "{{ .Resource.x }}" }) }),
      ]),
    );
  });

  test("a fault in a generated profile is reported once, on its trigger", () => {
    const spec = { patches: [{ patch: "{{ .Nope }}" }] };
    const result = check([
      trigger(spec),
      profile(spec, { labels: { "eventtrigger.lib.projectsveltos.io/eventtriggername": "t" } }),
    ]);
    expect(result.roots).toMatchObject([{ resource: { kind: "EventTrigger" } }]);
    expect(result.template("patch", "ClusterProfile").inputSets).toHaveLength(1);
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
  ])("%s", (_, objects) => expectHealthy(check(objects)));

  test("CloudEvents are unverified", () => {
    const result = diagnose([
      cluster(),
      source({ messagingMatchCriteria: [{}] }),
      report([]),
      trigger(chart("a: {{ .CloudEvent.subject }}")),
    ]);
    expect(result.findings).toMatchObject([{ code: "unverified", message: expect.stringMatching(/CloudEvents/) }]);
  });

  test("a report that waits for confirmation", () =>
    expectHealthy(
      diagnose(report([], { status: { failureMessage: "waiting for confirmation before removing ClusterProfiles" } })),
    ));
});

describe("the JSON encoding before v1.13.0", () => {
  const QUOTED = 'a: {{ .Resource.metadata.name | replace "-1" "" }}\n';
  test.each([
    [QUOTED, /unexpected "\\\\" in operand/, /backquotes/],
    ['a: {{ "x" }}', /in command/, /backquotes/],
    ["a: {{ .Resource.kind\n  | lower }}", /bad character U\+005C/, /one line/],
    ["a: {{ .Resource.kind | quote }}", /invalid character 'S' after object key:value pair/, /no quote/],
    ["a: {{ toYaml .Resource.metadata.labels | nindent 2 }}", /invalid character '\\n' in string literal/],
    ["a: x{{ regexFind `\\d+` .Resource.metadata.name }}", /silently changes/, /./],
    ["a: {{ len `<` }}", /silently changes/],
  ])("%j fails on v1.9.0 and is healthy on v1.13.0", (text, message, fix) => {
    expectFault(check([trigger(chart(text)), manager("v1.9.0")]), "controller-bug", message, fix);
    expectHealthy(check([trigger(chart(text)), manager("v1.13.0")]));
  });

  test.each([
    chart('a: "{{ .Resource.kind }}"\nb: {{ .Resource.kind | squote }}\n'),
    chart("a: 1\n{{- if .Resource }}\nb: 2\n{{- end }}\n"),
    chart("a: {{ $n }}", { releaseName: "{{ $n := .Resource.kind }}r" }),
    chart("", { options: { description: "{{ .Resource.kind }}" } }),
    policy({ name: '{{ "content" }}' }),
  ])("%j is fine on v1.12.0", (spec) =>
    expectHealthy(check([trigger(spec), manager("v1.12.0"), content(manifest("x"))])),
  );

  test("the stepper shows the encoded text and where it breaks, and the upgrade comes second", () => {
    const result = check([trigger(chart(QUOTED)), manager("v1.12.0")]);
    const { inputSets, text } = result.template("values", "EventTrigger");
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
    expectFault(check([trigger(chart("a: {{ .Resource.nope }}")), manager("v1.12.0")]), "template-eval", /nope/));

  test("an instantiate object is affected only up to v1.0.0", () => {
    const objects = [trigger(policy()), content(manifest('{{ "x" }}'), INSTANTIATE)];
    expectFault(check([objects, manager("v1.0.0")]), "controller-bug", /v1.0.0/, /backquotes/);
    expectHealthy(check([objects, manager("v1.0.1")]));
  });

  test("the version comes from the flag, else the log, else it is said to be unknown", () => {
    const object = trigger(chart(QUOTED));
    const log =
      'E0101 x.go:1] "failed to update ClusterProfile for EventTrigger t" err="template: n:1: unexpected \\"\\\\\\\\\\" in operand"';
    const logs = { "projectsveltos/event-manager-1-a/manager": log };
    expectFault(
      check([object, controller("event-manager", "main", ["--version=v1.12.0"])]),
      "controller-bug",
      /v1.12.0/,
    );
    expectFault(check([object, manager("main")], { logs }), "controller-bug", /the installed event-manager/);
    expectFault(check([trigger({}), manager("main")], { logs }), "not-ready", /has no ClusterProfile/);
    expect(check(object).findings).toMatchObject([
      { code: "unverified", message: expect.stringMatching(/version is not known/) },
    ]);
  });
});
