import { expect, it } from "vitest";
import { expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { annotated, consumer, manifest, secret } from "../../support/manifests.ts";
import { generator, input, template } from "./objects.ts";

const renamed = (stringData, type = "Opaque") => ({ secretTemplate: { type, stringData } });

it.each([
  ["Password", "value", "password"],
  ["SSHKey", "privateKey", "ssh-privatekey"],
  ["SSHKey", "authorizedKey", "ssh-authorizedkey"],
  ["RSAKey", "privateKey", "key.pem"],
  ["RSAKey", "publicKey", "pub.pem"],
  ["Certificate", "certificate", "crt.pem"],
  ["Certificate", "privateKey", "key.pem"],
])("%s's variable %s is written as %s", (kind, variable, key) => {
  const object = generator(kind, "g", kind === "Certificate" ? { isCA: true } : {});
  expectHealthy([object, consumer("ci/g", key)]);
  expectRootCause([object, consumer("ci/g", variable)], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
    mentions: [variable, key],
    fix: key,
  });
});

it("does not take cert-manager's keys for its own", () => {
  const ca = generator("Certificate", "g", { isCA: true });
  expectRootCause([ca, consumer("ci/g", "tls.crt")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
    mentions: "crt.pem",
  });
  expectRootCause([ca, consumer("ci/g", "ca.crt")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
});

it("has no username in a Password, and needs none", () => {
  expectRootCause([generator("Password", "g"), consumer("ci/g", "username")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
});

it("replaces all default keys with stringData", () => {
  expectRootCause([generator("Password", "g", renamed({ pw: "$(value)" })), consumer("ci/g", "password")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
  const key = generator("SSHKey", "g", renamed({ privateKey: "$(privateKey)" }));
  expectHealthy([key, template([input("g")], { data: { k: "$(.g.data.privateKey)" } })]);
});

it.each([
  ["SSHKey", "ssh-privatekey"],
  ["Password", "username or password"],
])("keeps %s's default type, which demands %s", (kind, demand) => {
  const object = generator(kind, "g", { secretTemplate: { stringData: { mine: "x" } } });
  expectRootCause([object], {
    code: "field-invalid",
    field: "spec.secretTemplate.type",
    mentions: demand,
    fix: "Opaque",
  });
});

it("leaves an unknown variable in the output", () => {
  expectRootCause([generator("Password", "g", renamed({ pw: "$(password)" }))], {
    code: "template-eval",
    field: "spec.secretTemplate.stringData.pw",
    fix: "$(value)",
  });
});

it("takes braces, $$ and a script's own $( ) as plain text", () => {
  expectHealthy([
    generator("Password", "g", renamed({ a: '{"pw": "$(value)"} ${HOME} $$(value) at $(date) $(DB_PASSWORD)' })),
  ]);
});

it("makes an empty password without a spec, while keys need none", () => {
  const bare = (kind) => manifest("secretgen.k14s.io/v1alpha1", kind, "ci/g");
  expectRootCause([bare("Password")], { code: "field-invalid", field: "spec", fix: "spec" });
  expectHealthy([bare("Password"), secret("ci/g", { password: "made-by-hand" })]);
  expectHealthy([bare("SSHKey")]);
});

it("writes once, so an existing Secret outranks the prediction", () => {
  const objects = [generator("Password", "g", renamed({ pw: "$(value)" })), secret("ci/g", { password: "old" })];
  expectHealthy([...objects, consumer("ci/g", "password")]);
  const finding = expectRootCause([...objects, consumer("ci/g", "pw")], {
    code: "key-missing",
    field: "spec.template.spec.containers[0].env[0].valueFrom.secretKeyRef.key",
  });
  expect(finding.fixes[0].command).toContain("delete secret g");
});

it("ignores the generator's last-applied annotation on its Secret", () => {
  const applied = JSON.stringify(generator("Password", "g", { length: 20 }));
  expectHealthy([
    generator("Password", "g"),
    secret("ci/g", { password: "x" }, annotated({ "kubectl.kubernetes.io/last-applied-configuration": applied })),
  ]);
});

it("needs a CA with the default keys", () => {
  const leaf = generator("Certificate", "leaf", { caRef: { name: "ca" } });
  expectHealthy([leaf, generator("Certificate", "ca", { isCA: true })]);
  expectRootCause([leaf], { code: "object-missing", field: "spec.caRef.name", mentions: "ci/ca" });
  expectRootCause(
    [
      leaf,
      generator("Certificate", "ca", {
        isCA: true,
        ...renamed({ "tls.crt": "$(certificate)", "key.pem": "$(privateKey)" }),
      }),
    ],
    { code: "key-missing", field: "spec.caRef.name", mentions: "crt.pem" },
  );
  expectRootCause([generator("Certificate", "leaf")], { code: "field-invalid", field: "spec.caRef" });
});

it.each([`\${value}`, "$value", "{{ .value }}"])("does not fill in %s", (text) => {
  expectRootCause([generator("Password", "pw", renamed({ a: text }))], {
    code: "template-eval",
    field: "spec.secretTemplate.stringData.a",
    mentions: "$(value)",
    fix: "$(value)",
  });
});

it("cannot be its own CA", () => {
  const own = generator("Certificate", "ca", { isCA: true, caRef: { name: "ca" } });
  expectRootCause([own], { code: "dependency-cycle", field: "spec.caRef.name", fix: "caRef" });
});

it("cannot be the CA of its CA", () => {
  const signedBy = (name, ca) => generator("Certificate", name, { caRef: { name: ca } });
  expectRootCause([signedBy("a", "b"), signedBy("b", "a")], {
    code: "dependency-cycle",
    field: "spec.caRef.name",
    mentions: "Certificate",
  });
});
