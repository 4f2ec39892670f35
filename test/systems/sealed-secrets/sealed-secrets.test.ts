import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { annotated, condition, consumer, manifest, secret } from "../../support/manifests.ts";

const CIPHERTEXT = Buffer.concat([Buffer.from([2, 0]), Buffer.alloc(512 + 30, 7)]).toString("base64");
const sealed = (template, rest = {}, encryptedData = { password: CIPHERTEXT }) =>
  manifest("bitnami.com/v1alpha1", "SealedSecret", "app/db", { spec: { encryptedData, template }, ...rest });
const scoped = (scope) => annotated({ [`sealedsecrets.bitnami.com/${scope}`]: "true" });
const UNOPENED = condition("Synced", "False", "no key could decrypt secret (password)");

it("writes the sealed keys and the template's, under its own name", () => {
  const object = sealed({
    metadata: { creationTimestamp: null },
    data: { url: "pg://u:{{ .password | urlquery }}@db" },
  });
  expectHealthy([object, consumer("app/db", ["password", "url"])]);
  expectHealthy([sealed(undefined), consumer("app/db", "password")]);
  expectRootCause([object, consumer("app/db", "user")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
  expectRootCause([sealed({ type: "kubernetes.io/tls" })], {
    code: "field-invalid",
    field: "spec.template.type",
    mentions: ["tls.crt", "tls.key"],
  });
});

it.each([
  ["{{ .pasword }}", "template-eval", "<no value>"],
  ['{{ index . "pasword" }}', "template-eval", "prints nothing"],
  ["{{ .pasword | b64enc }}", "template-eval", "pasword"],
  ['{{ env "HOME" }}', "template-syntax", "env"],
])(
  "finds the fault in %s",
  (url, code, says) =>
    void expectRootCause([sealed({ data: { url } })], { code, field: "spec.template.data.url", mentions: says }),
);

it("accepts a guarded lookup", () =>
  expectHealthy([sealed({ data: { user: '{{ if .user }}{{ .user }}{{ end }}{{ index . "u" | default "x" }}' } })]));

it.each([
  ["not base64!", "is not base64"],
  ["aHVudGVyMg==", "not kubeseal's output"],
  [CIPHERTEXT.slice(0, 400), "cut short"],
])(
  "judges a value's form without the key: %#",
  (password, says) =>
    void expectRootCause([sealed({}, {}, { password }), consumer("app/db", "password")], {
      code: "value-invalid",
      field: "spec.encryptedData.password",
      mentions: says,
    }),
);

describe("scope", () => {
  const moved = { metadata: { name: "db", namespace: "staging" } };
  const renamed = { metadata: { name: "old", namespace: "app" } };
  it("is a warning on evidence, and an error once the controller fails", () => {
    expect(
      expectRootCause([sealed(moved)], {
        code: "value-invalid",
        field: "spec.template.metadata.namespace",
        mentions: "staging/db",
      }).severity,
    ).toBe("warning");
    expect(
      expectRootCause([sealed(renamed, UNOPENED)], {
        code: "value-invalid",
        field: "spec.template.metadata.name",
        mentions: "app/old",
      }).severity,
    ).toBe("error");
    expectRootCause([sealed(moved, scoped("namespace-wide"))], {
      code: "value-invalid",
      field: "spec.template.metadata.namespace",
      mentions: "namespace-wide",
    });
  });
  it("allows what the annotations or a success allow", () => {
    expectHealthy([sealed(moved, scoped("cluster-wide"))]);
    expectHealthy([sealed(renamed, scoped("namespace-wide"))]);
    expectHealthy([sealed(moved, condition("Synced", "True"))]);
  });
  it("counts only on the SealedSecret itself", () => {
    expectRootCause([sealed(scoped("cluster-wide"))], {
      code: "field-invalid",
      field: 'metadata.annotations["sealedsecrets.bitnami.com/cluster-wide"]',
      fix: "cluster-wide",
    });
  });
});

it("reports a failure that it cannot explain", () =>
  void expectRootCause([sealed({}, UNOPENED)], { code: "not-ready", resource: "SealedSecret/db" }));

it("reads a failure from an Event while there is no Secret", () => {
  const involvedObject = { kind: "SealedSecret", namespace: "app", name: "db" };
  const event = manifest("v1", "Event", "app/e", {
    involvedObject,
    type: "Warning",
    reason: "ErrUnsealFailed",
    message: "Failed to unseal",
  });
  expectRootCause([sealed({}), event], { code: "not-ready", resource: "SealedSecret/db" });
  expectHealthy([sealed({}), event, secret("app/db", { password: "x" }, scoped("managed"))]);
});

it("leaves alone a Secret that it does not manage", () => {
  const existing = (rest) => secret("app/db", { other: "x" }, rest);
  expectRootCause([sealed({}), existing({})], { code: "ownership-conflict", field: "metadata.name", fix: "managed" });
  const ownerReferences = [{ apiVersion: "bitnami.com/v1alpha1", kind: "SealedSecret", name: "db" }];
  for (const rest of [scoped("managed"), { metadata: { ownerReferences } }])
    expectHealthy([sealed({}), existing(rest)]);
  expectHealthy([sealed({}), existing(scoped("patch")), consumer("app/db", ["other", "password"])]);
});

it("hides plain values under template.stringData", () => {
  const object = sealed({ stringData: { url: "plain-password" } }, condition("Synced", "False", "got plain-password"));
  expect(JSON.stringify(examine([object]).findings)).not.toContain("plain-password");
});
