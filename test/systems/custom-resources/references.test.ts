import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { condition, configMap, consumer, manifest, secret } from "../../support/manifests.ts";

const widget = (spec, rest = {}, id = "shop/w") => manifest("example.com/v1", "Widget", id, { spec, ...rest });
const fails = (message = "it does not work") => condition("Ready", "False", message, "Failed");
const DB = secret("shop/db", { password: "tulip-harbour-61", username: "shopkeeper" });
const pod = (container, volumes) => ({ template: { spec: { containers: [{ name: "app", ...container }], volumes } } });

const WIDGET = "Widget.example.com/shop/w";
const sourcesOf = (graph, id) =>
  graph.edges(id, "upstream").flatMap(({ from }) => [from.id, ...sourcesOf(graph, from.id)]);

describe("a key that the Secret lacks", () => {
  it.each([
    [{ passwordSecretRef: { name: "db", key: "pasword" } }, "spec.passwordSecretRef.key"],
    [{ a: [{ tokenSecretKeyRef: { name: "db", key: "pasword" } }] }, "spec.a[0].tokenSecretKeyRef.key"],
    [{ login: { name: "db", key: "pasword" } }, "spec.login.key"],
    [{ auth: { secretName: "db", key: "pasword" } }, "spec.auth.key"],
    [{ existingSecret: "db", existingSecretKey: "pasword" }, "spec.existingSecretKey"],
    [{ loginSecret: { name: "db", usernameKey: "username", passwordKey: "pasword" } }, "spec.loginSecret.passwordKey"],
    [{ from: { kind: "Secret", name: "db", key: "pasword" } }, "spec.from.key"],
    [
      pod({}, [{ name: "v", secret: { secretName: "db", items: [{ key: "pasword", path: "p" }] } }]),
      "spec.template.spec.volumes[0].secret.items[0].key",
    ],
  ])("needs no other support in %j", (spec, field) => {
    expectRootCause([widget(spec), DB], { code: "key-missing", field, fix: '"password"' });
  });

  it("is looked for in a ConfigMap, and in the namespace that is given", () => {
    const spec = { configMapKeyRef: { name: "conf", namespace: "other", key: "a.yml" } };
    expectRootCause([widget(spec), configMap("other/conf", { "a.yaml": "" })], { code: "key-missing", fix: "a.yaml" });
  });

  it("takes the failure under it, and shows both", () => {
    const { roots, findings } = examine([
      widget({ secretRef: { name: "db", key: "token" } }, fails("login refused")),
      DB,
    ]);
    expect(roots).toMatchObject([{ code: "key-missing" }]);
    expect(findings[1]).toMatchObject({ causedBy: [roots[0].id], message: expect.stringContaining("login refused") });
  });

  it("is only a warning while the object works", () => {
    const object = widget({ secretRef: { name: "db", key: "token" } }, condition("Ready", "True"));
    expectRootCause([object, DB], { severity: "warning" });
  });

  it.each([
    [{ secretRef: { name: "db", key: "tulip-harbour-61" } }, "tulip-harbour-61"],
    [{ secretRef: { name: "db", key: "Summer2024!x" } }, "Summer2024"],
    [{ passwordSecret: { secretName: "db", password: "correct-horse" } }, "correct-horse"],
    [{ passwordSecret: { secretName: "gone", password: "correct-horse" } }, "correct-horse"],
  ])("is never printed where it may be a password: %j", (spec, password) => {
    const { roots, report, diagnosis } = examine([widget(spec, fails()), DB]);
    expect(roots).toMatchObject([{ code: expect.stringMatching(/-missing$/) }]);
    expect(JSON.stringify(report)).not.toContain(password);
    expect(sourcesOf(diagnosis.graph(), WIDGET).join()).not.toContain(password);
  });
});

describe("an object that is missing", () => {
  it.each([
    { credentialsSecretRef: { name: "dbs" } },
    { secretRef: "shop/dbs" },
    { tls: { secretName: "dbs" } },
    pod({ envFrom: [{ secretRef: { name: "dbs" } }] }),
  ])("alarms only once the object fails: %j", (spec) => {
    expectHealthy([widget(spec), DB]);
    expectRootCause([widget(spec, fails("cannot read the secret")), DB], { code: "object-missing", severity: "error" });
  });

  it.each([
    [{ login: "db" }, 'secrets "db" not found', "spec.login"],
    [{ configSecret: "db" }, "failed to get secret shop/db: not found", "spec.configSecret"],
    [{ login: "db", tls: { secretName: "made-later" } }, 'secrets "db" not found', "spec.login"],
    [{ pumpRef: { name: "p" } }, 'Pump.example.com "p" not found', "spec.pumpRef.name"],
    [{ pumpRef: { kind: "Pump", apiGroup: "example.com", name: "p" } }, "it does not work", "spec.pumpRef.name"],
    [{ serviceAccountName: "runner" }, 'serviceaccount "runner" not found', "spec.serviceAccountName"],
  ])("is found in %j by the message %s", (spec, message, field) => {
    expectRootCause([widget(spec, fails(message))], { code: "object-missing", field });
  });

  it("is proved by the message where the files are partial", () => {
    const object = widget({ secretRef: { name: "db" } }, fails('Secret "db" not found'));
    expectRootCause([object], { code: "object-missing", severity: "error" }, { complete: false });
  });

  it("is found where an object in progress says that it waits for it", () => {
    const waiting = condition("Ready", "False", "waiting for Secret db", "Pending");
    expectRootCause([widget({ secretRef: { name: "db" } }, waiting)], {
      code: "object-missing",
      mentions: "waiting for",
    });
    expectHealthy([widget({ secretName: "db" }, waiting)]);
  });

  it.each([
    ["may be an output", { secretName: "db" }, []],
    ["may be read in the controller's namespace", { secretRef: { name: "db" } }, [secret("system/db")]],
  ])("is a warning beside an unrelated failure where it %s", (_, spec, others) => {
    expect(examine([widget(spec, fails()), ...others]).roots).toMatchObject([
      { code: "not-ready", severity: "error" },
      { code: "object-missing", severity: "warning" },
    ]);
  });

  it.each([
    { clientSecret: "hunter2" },
    { writeConnectionSecretToRef: { name: "out" } },
    { passwordSecretKeyRef: { name: "made", key: "password", generate: true } },
    { secretRef: { name: "maybe", optional: true } },
    { secretRef: { name: "{{ .name }}" }, secretName: "$(params.name)" },
    { imagePullSecrets: [{ name: "registry" }] },
    { subjects: [{ kind: "ServiceAccount", name: "anyone" }] },
    { manifest: { apiVersion: "v1", kind: "Pod", spec: { secretRef: { name: "remote" } } } },
    { values: { existingSecret: "for-the-chart" } },
  ])("is not blamed for a failure in %j", (spec) => {
    expectRootCause([widget(spec, fails())], { code: "not-ready" });
  });
});

describe("other objects", () => {
  it("finds a cluster-scoped object's Secret where there is only one", () => {
    const object = widget({ secretRef: { name: "db", key: "pasword" } }, fails(), "w");
    expectRootCause([object, DB], { code: "key-missing" });
  });

  it("looks in the namespace that the controller quotes", () => {
    const object = widget(
      { secretRef: { name: "dns", key: "token" } },
      fails('key "token" not found in secret system/dns'),
    );
    expectRootCause([object, secret("system/dns", { tokn: "x" })], { code: "key-missing" });
  });

  it("folds a failure under that of the object that it names", () => {
    const pump = manifest("example.com/v1", "Pump", "shop/main-pump", fails("dry"));
    expectRootCause([widget({ pumpRef: { name: "main-pump" } }, fails("main-pump is not ready")), pump], {
      resource: "Pump/main-pump",
    });
    const database = manifest("example.com/v1", "SQLInstance", "shop/pg", fails("no quota"));
    const user = widget({ instanceRef: { name: "pg" } }, fails("reference SQLInstance shop/pg is not ready"));
    expectRootCause([user, database], { resource: "SQLInstance/pg" });
  });

  it("makes the reader of an output wait for the object that fails to write it", () => {
    const objects = (rest) => [
      widget({ writeConnectionSecretToRef: { name: "out" } }, rest),
      consumer("shop/out", "url"),
    ];
    expectHealthy(objects());
    expectRootCause(objects(fails()), { resource: "Widget/w" });
  });

  it("allows that a manifest of an unknown kind writes its own name, until a cluster shows otherwise", () => {
    expectHealthy([widget({}), consumer("shop/w-admin", "password")]);
    expectHealthy([widget({ secretName: "login" }), consumer("shop/login", "password")]);
    expectRootCause([widget({}, condition("Ready", "True")), consumer("shop/w-admin", "password")], {
      code: "object-missing",
    });
    expectRootCause([manifest("example.com/v1", "NetPolicy", "shop/w"), consumer("shop/w-admin", "password")], {
      code: "object-missing",
    });
  });

  it("joins the graph", () => {
    const pump = manifest("example.com/v1", "Pump", "shop/p");
    const graph = examine([
      widget({ secretRef: { name: "db", key: "password" }, pumpRef: { name: "p" } }),
      DB,
      pump,
    ]).diagnosis.graph();
    expect(sourcesOf(graph, WIDGET)).toEqual(
      expect.arrayContaining(["Pump.example.com/shop/p", "Secret/shop/db#key password"]),
    );
  });
});
