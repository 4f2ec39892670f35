import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { configMap, deployment, manifest, secret } from "../../support/manifests.ts";

const object = (apiVersion, kind, spec, id = "app/x") => manifest(apiVersion, kind, id, { spec });
const selector = { name: "s", key: "k" };
const PAIR = ["tls.crt", "tls.key"];
const holding = (keys, id = "app/s") => secret(id, Object.fromEntries(keys.map((key) => [key, `value of ${key}`])));

describe("a reference that the table states", () => {
  it.each([
    ["monitoring.coreos.com/v1", "ServiceMonitor", { endpoints: [{ basicAuth: { password: selector } }] }, ["k"]],
    ["monitoring.coreos.com/v1", "ThanosRuler", { queryConfig: selector }, ["k"]],
    ["keda.sh/v1alpha1", "TriggerAuthentication", { secretTargetRef: [{ parameter: "p", ...selector }] }, ["k"]],
    ["postgresql.cnpg.io/v1", "Cluster", { certificates: { serverTLSSecret: "s" } }, PAIR],
    [
      "kafka.strimzi.io/v1",
      "KafkaConnect",
      { tls: { trustedCertificates: [{ secretName: "s", certificate: "k" }] } },
      ["k"],
    ],
    ["gateway.networking.k8s.io/v1", "Gateway", { listeners: [{ tls: { certificateRefs: [{ name: "s" }] } }] }, PAIR],
    ["traefik.io/v1alpha1", "ServersTransportTCP", { tls: { certificatesSecrets: ["s"] } }, PAIR],
    ["secrets.hashicorp.com/v1beta1", "VaultConnection", { caCertSecretRef: "s" }, ["ca.crt"]],
  ])("alarms with no status, in a %s %s", (apiVersion, kind, spec, keys) => {
    const asker = object(apiVersion, kind, spec);
    expectRootCause([asker], { code: "object-missing", mentions: "app/s" });
    expectRootCause([asker, holding([...keys.slice(1), "other"])], { code: "key-missing" });
    expectHealthy([asker, holding(keys)]);
  });

  it("lets Traefik take a Secret's only key for a CA, but not in a TLSOption", () => {
    const transport = object("traefik.io/v1alpha1", "ServersTransport", { rootCAsSecrets: ["s"] });
    const option = object("traefik.io/v1alpha1", "TLSOption", { clientAuth: { secretNames: ["s"] } });
    expectHealthy([transport, holding(["root.pem"])]);
    expectRootCause([transport, holding(["root.pem", "other"])], { code: "key-missing" });
    expectRootCause([option, holding(["root.pem"])], { code: "key-missing" });
  });

  it("reads a restricted KEDA's Secrets in its own namespace, and ConfigMaps beside the object", () => {
    const env = [{ name: "KEDA_RESTRICT_SECRET_ACCESS", value: "true" }];
    const objects = [
      deployment("keda/operator", { image: "example.com/kedacore/keda:2.20.0", env }),
      object("keda.sh/v1alpha1", "TriggerAuthentication", {
        secretTargetRef: [selector],
        configMapTargetRef: [selector],
      }),
      configMap("app/s", { k: "v" }),
    ];
    expectHealthy([objects, holding(["k"], "keda/s")]);
    expectRootCause([objects, holding(["k"])], { code: "object-missing", mentions: "keda/s" });
  });
});

describe("a template that the table knows", () => {
  const rule = (text) =>
    object("monitoring.coreos.com/v1", "PrometheusRule", {
      groups: [{ rules: [{ alert: "A", annotations: { text } }] }],
    });
  const transformation = (text) =>
    object("secrets.hashicorp.com/v1beta1", "SecretTransformation", { templates: { url: { text } } });
  const agent = (text) => {
    const workload = deployment("app/x", {});
    workload.spec.template.metadata.annotations = {
      "vault.hashicorp.com/agent-inject": "true",
      "vault.hashicorp.com/agent-inject-template-db": text,
    };
    return workload;
  };
  const workflow = (text) =>
    object("argoproj.io/v1alpha1", "WorkflowTemplate", {
      templates: [{ name: "t", inputs: { parameters: [{ name: "who" }] }, container: { args: [text] } }],
    });

  it.each([
    [rule, "{{ $value | humanize }}", "{{ $value | upper }}"],
    [transformation, '{{ get .Secrets "a" | upper }}', "{{ randAlpha 5 }}"],
    [agent, '{{ with secret "db" }}{{ .Data.a | sprig_upper }}{{ end }}', "{{ sprig_now }}"],
    [workflow, "{{inputs.parameters.who}}", "{{inputs.parameters.whom}}"],
  ])("is judged by its own engine (%#)", (make, good, bad) => {
    expectHealthy([make(good)]);
    expect(examine([make(bad)]).roots).toMatchObject([{ code: expect.stringMatching(/^template-/) }]);
  });
});

describe("a template error that an unknown controller reports", () => {
  const TEXT = "Dear\n  {{ shout .user.name }}";
  const ERROR = 'template: body:2:16: executing "body" at <.user.name>: nil pointer evaluating interface {}.name';
  const letter = (spec, message) =>
    manifest("example.com/v1", "Letter", "app/x", {
      spec,
      status: message && { conditions: [{ type: "Ready", status: "False", reason: "RenderFailed", message }] },
    });
  const event = manifest("v1", "Event", "app/x.1", {
    involvedObject: { kind: "Letter", namespace: "app", name: "x" },
    type: "Warning",
    reason: "RenderFailed",
    message: ERROR,
  });

  it.each([
    ["a status", [letter({ body: TEXT, subject: "{{ .title }}" }, ERROR)], "spec.body"],
    ["an Event", [letter({ body: TEXT }), event], "spec.body"],
    ["a quoted message", [letter({ body: TEXT }, `render: ${JSON.stringify(ERROR)}`)], "spec.body"],
    [
      "a status, about a ConfigMap",
      [letter({ configMapRef: { name: "t" } }, ERROR), configMap("app/t", { body: TEXT })],
      "data.body",
    ],
  ])("leads from %s to the text", (_, objects, field) => {
    expectRootCause(objects, { code: "template-eval", field, mentions: ["line 2", ".user.name"] });
  });

  it("finds an error of parsing", () => {
    expectRootCause([letter({ body: TEXT }, 'template: body:2: function "shout" not defined')], {
      field: "spec.body",
      mentions: "shout",
    });
  });

  it("is relayed as it is where no text fits, and braces alone are no fault", () => {
    expectRootCause([letter({ body: "{{ .other }}" }, ERROR)], { code: "not-ready" });
    expectHealthy([letter({ body: "{{ unclosed" })]);
  });
});
