import { expect, it } from "vitest";
import { expectHealthy } from "../../support/diagnose.ts";
import { annotated, consumer, expectProblem, expectSimulated, manifest, secret } from "../../support/manifests.ts";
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
  expectSimulated(
    expectProblem([object, consumer("ci/g", variable)], "key-missing", `variable; the key is ${key}`),
    key,
  );
});

it("does not take cert-manager's keys for its own", () => {
  const ca = generator("Certificate", "g", { isCA: true });
  expectProblem([ca, consumer("ci/g", "tls.crt")], "key-missing", "under the key crt.pem");
  expectProblem([ca, consumer("ci/g", "ca.crt")], "key-missing", "no CA key");
});

it("has no username in a Password, and needs none", () => {
  expectProblem([generator("Password", "g"), consumer("ci/g", "username")], "key-missing", "no username");
});

it("replaces all default keys with stringData", () => {
  expectProblem(
    [generator("Password", "g", renamed({ pw: "$(value)" })), consumer("ci/g", "password")],
    "key-missing",
    "the key pw",
  );
  const key = generator("SSHKey", "g", renamed({ privateKey: "$(privateKey)" }));
  expectHealthy([key, template([input("g")], { data: { k: "$(.g.data.privateKey)" } })]);
});

it.each([
  ["SSHKey", "ssh-privatekey"],
  ["Password", "username or password"],
])("keeps %s's default type, which demands %s", (kind, demand) => {
  const object = generator(kind, "g", { secretTemplate: { stringData: { mine: "x" } } });
  expectSimulated(expectProblem([object], "field-invalid", demand), "Opaque");
});

it("leaves an unknown variable in the output", () => {
  expectSimulated(
    expectProblem(
      [generator("Password", "g", renamed({ pw: "$(password)" }))],
      "template-eval",
      "no variable password",
    ),
    "$(value)",
  );
});

it("takes braces, $$ and a script's own $( ) as plain text", () => {
  expectHealthy([
    generator("Password", "g", renamed({ a: '{"pw": "$(value)"} ${HOME} $$(value) at $(date) $(DB_PASSWORD)' })),
  ]);
});

it("makes an empty password without a spec, while keys need none", () => {
  const bare = (kind) => manifest("secretgen.k14s.io/v1alpha1", kind, "ci/g");
  expectSimulated(expectProblem([bare("Password")], "field-invalid", "empty password"), "spec");
  expectHealthy([bare("Password"), secret("ci/g", { password: "made-by-hand" })]);
  expectHealthy([bare("SSHKey")]);
});

it("writes once, so an existing Secret outranks the prediction", () => {
  const objects = [generator("Password", "g", renamed({ pw: "$(value)" })), secret("ci/g", { password: "old" })];
  expectHealthy([...objects, consumer("ci/g", "password")]);
  const finding = expectProblem(
    [...objects, consumer("ci/g", "pw")],
    "key-missing",
    "never changes a Secret that exists",
  );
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
  expectProblem([leaf], "object-missing", "Secret ci/ca");
  expectProblem(
    [
      leaf,
      generator("Certificate", "ca", {
        isCA: true,
        ...renamed({ "tls.crt": "$(certificate)", "key.pem": "$(privateKey)" }),
      }),
    ],
    "key-missing",
    "crt.pem",
  );
  expectProblem([generator("Certificate", "leaf")], "field-invalid", "Missing required CA name");
});

it.each([`\${value}`, "$value", "{{ .value }}"])("does not fill in %s", (text) => {
  expectSimulated(
    expectProblem([generator("Password", "pw", renamed({ a: text }))], "template-eval", "only $(value)"),
    "$(value)",
  );
});

it("cannot be its own CA", () => {
  const own = generator("Certificate", "ca", { isCA: true, caRef: { name: "ca" } });
  expectSimulated(expectProblem([own], "dependency-cycle", "its own Secret"), "caRef");
});

it("cannot be the CA of its CA", () => {
  const signedBy = (name, ca) => generator("Certificate", name, { caRef: { name: ca } });
  expectProblem([signedBy("a", "b"), signedBy("b", "a")], "dependency-cycle", "Certificate");
});
