import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { scan } from "../flux/repository.ts";
import { consumer, external, failing, fetches, namespace, object, secret, store } from "./objects.ts";

const V1 = "external-secrets.io/v1";
const token = (more = {}) => ({ name: "token", key: "t", ...more });
const vault = (selector = token()) => ({ vault: { auth: { tokenSecretRef: selector } } });
const viaCluster = external({ secretStoreRef: { kind: "ClusterSecretStore", name: "store" } });
const policy = (creationPolicy, name = "db", key = "user") =>
  external({ target: { name: "db", creationPolicy }, data: fetches(key) }, name);
const ownedBy = (apiVersion, kind, name) => ({
  uid: "1",
  ownerReferences: [{ apiVersion, kind, name, controller: true }],
});

describe("stores", () => {
  it("reads a reference with no kind as a SecretStore", () => {
    expectRootCause([store(undefined, "ClusterSecretStore"), external({})], {
      code: "object-missing",
      fix: "ClusterSecretStore",
    });
  });

  it("prefers an entry's own store", () => {
    const data = [{ ...fetches("a")[0], sourceRef: { storeRef: { name: "store" } } }];
    expectHealthy([store(), external({ secretStoreRef: { name: "unused" }, data })]);
  });

  it("finds credentials, service accounts and CA bundles", () => {
    const provider = {
      vault: {
        caProvider: { type: "ConfigMap", name: "ca", key: "c" },
        auth: { tokenSecretRef: token(), kubernetes: { serviceAccountRef: { name: "sa" } } },
      },
    };
    const { roots } = examine([store(provider), secret("token", { other: "x" })]);
    expect(roots.map(({ code }) => code).sort()).toEqual(["key-missing", "object-missing", "object-missing"]);
  });

  it("keeps a SecretStore in its namespace", () => {
    expectRootCause([store(vault(token({ namespace: "other" }))), secret("token", { t: "x" })], {
      code: "field-invalid",
      fix: "tokenSecretRef/namespace",
    });
  });

  it("reads a cluster store's credentials from each user's namespace, where the provider allows it", () => {
    const elsewhere = [namespace("eso"), secret("token", { t: "x" }, { namespace: "eso" })];
    expectHealthy([store(vault(), "ClusterSecretStore"), secret("token", { t: "x" }), viaCluster]);
    expectRootCause([store(vault(), "ClusterSecretStore"), ...elsewhere, viaCluster], {
      code: "object-missing",
      resource: "ClusterSecretStore/store",
    });
    const doppler = store({ doppler: { auth: { secretRef: { dopplerToken: token() } } } }, "ClusterSecretStore");
    expectRootCause([doppler, ...elsewhere, viaCluster], { code: "field-invalid", fix: '"eso"' });
  });

  it.each([
    [[{ namespaces: ["app"] }], true],
    [[{ namespaces: ["x"] }, { namespaceRegexes: ["p+"] }], true],
    [[{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "app" } } }], true],
    [[{ namespaces: ["x"] }], false],
    [[{ namespaceSelector: { matchLabels: { team: "a" } } }], false],
  ])("applies the conditions %j", (conditions, admitted) => {
    const { roots } = examine([namespace("app"), store(undefined, "ClusterSecretStore", { conditions }), viaCluster]);
    expect(roots.map(({ code, fixes }) => `${code} ${fixes[0].status}`)).toEqual(
      admitted ? [] : ["access-denied simulated"],
    );
  });

  it("calls a store that feeds its own token a cycle only when nobody seeded it", () => {
    const loop = [store(vault()), external({ data: fetches("t") }, "token")];
    expectHealthy(loop, { complete: false });
    expectHealthy([...loop, secret("token", { t: "x" })]);
    expect(examine(loop).roots.map(({ code }) => code)).toEqual(["dependency-cycle"]);
  });
});

describe("creation policies", () => {
  it.each([
    [
      "two owners",
      [policy("Owner"), policy("Owner", "second")],
      { code: "ownership-conflict", resource: "ExternalSecret/second" },
    ],
    [
      "Merge into an owned Secret",
      [policy("Owner"), policy("Merge", "second")],
      { code: "ownership-conflict", resource: "ExternalSecret/second" },
    ],
    [
      "Owner of another kind's Secret",
      [policy("Owner"), secret("db", {}, ownedBy("x.example.com/v1", "Database", "d"))],
      { code: "ownership-conflict", resource: "ExternalSecret/db" },
    ],
    [
      "several Merge writers",
      [secret("db", { a: "1" }), policy("Merge"), policy("Merge", "second", "b"), consumer(["a", "b", "user"])],
      undefined,
    ],
    ["CreateOrMerge", [policy("CreateOrMerge"), consumer(["user"])], undefined],
    ["Orphan", [policy("Orphan"), consumer(["user"])], undefined],
    ["None", [policy("None"), consumer(["user"])], { code: "object-missing", resource: "Deployment/web" }],
    ["Merge with no Secret", [policy("Merge")], { code: "object-missing", resource: "ExternalSecret/db" }],
    [
      "Merge with no Secret, and a reader",
      [policy("Merge"), consumer(["user"])],
      { code: "object-missing", resource: "ExternalSecret/db" },
    ],
    [
      "a target.manifest",
      [external({ target: { manifest: { apiVersion: "v1", kind: "ConfigMap" } } }), consumer(["user"])],
      { code: "object-missing", resource: "Deployment/web" },
    ],
  ])(
    "%s",
    (_, objects, expected) =>
      void (expected ? expectRootCause([store(), ...objects], expected) : expectHealthy([store(), ...objects])),
  );

  it("knows that Owner wipes the keys of a manifest", async () => {
    const objects = [store(), secret("db", { a: "1" }), policy("Owner"), consumer(["a"])];
    expect((await scan({ "all.yaml": objects })).roots).toMatchObject([
      { code: "key-missing", resource: { name: "web" } },
    ]);
  });

  it("lets an Orphan restore what a Certificate writes", () => {
    const restore = external({
      refreshPolicy: "CreatedOnce",
      target: { creationPolicy: "Orphan" },
      data: fetches("tls.crt"),
    });
    const issuer = object("cert-manager.io/v1", "Issuer", "self", { spec: { selfSigned: {} } });
    const certificate = object("cert-manager.io/v1", "Certificate", "db", {
      spec: { secretName: "db", dnsNames: ["a.example.com"], issuerRef: { name: "self" } },
    });
    expectHealthy([store(), restore, issuer, certificate, consumer(["tls.key"])]);
  });

  it("says when a reader uses the ExternalSecret's name for its target", () => {
    expectRootCause([store(), external({ target: { name: "login" } }), consumer(["user"])], {
      code: "object-missing",
      fix: '"login"',
    });
  });

  it.each([
    [{ data: [] }, "spec"],
    [{ data: fetches("a", "a") }, "spec.data[1].secretKey"],
    [{ secretStoreRef: undefined }, "spec.secretStoreRef"],
    [{ target: { creationPolicy: "None", deletionPolicy: "Merge" } }, "spec.target.deletionPolicy"],
  ])("rejects %j", (spec, field) => void expectRootCause([store(), external(spec)], { code: "field-invalid", field }));
});

describe("ClusterExternalSecret and PushSecret", () => {
  const parent = (where, spec = {}) =>
    object(V1, "ClusterExternalSecret", "db", {
      spec: { ...where, externalSecretSpec: { ...viaCluster.spec, ...spec } },
    });
  const withStore = (...objects) => [
    store(undefined, "ClusterSecretStore"),
    namespace("app"),
    namespace("b", { team: "b" }),
    ...objects,
  ];

  it("writes into the namespaces that it selects", () => {
    expectHealthy(withStore(parent({ namespaces: ["app"] }), consumer(["user"])));
    const byLabel = parent({ namespaceSelectors: [{ matchLabels: { team: "b" } }] });
    expectHealthy(withStore(byLabel, consumer(["user"], "db", { namespace: "b" })));
    expectRootCause(withStore(byLabel, consumer(["user"])), { code: "object-missing", fix: "/spec/namespaces" });
  });

  it("gets its children's faults, once", () => {
    const { roots } = examine(
      withStore(parent({ namespaceSelector: {} }, { target: { template: { data: { a: "{{ .usr }}" } } } })),
    );
    expect(roots).toMatchObject([
      { resource: { kind: "ClusterExternalSecret" }, field: "spec.externalSecretSpec.target.template.data.a" },
    ]);
    expect(roots[0].fixes[0].status).toBe("simulated");
  });

  it("does not take over an ExternalSecret", () => {
    expectRootCause(withStore(parent({ namespaces: ["app"] }), viaCluster), {
      code: "ownership-conflict",
      resource: "ClusterExternalSecret/db",
    });
  });

  it("knows that a PushSecret reads", () => {
    const push = object(V1, "PushSecret", "db", {
      spec: { selector: { secret: { name: "db" } }, data: [{ match: { secretKey: "a" } }] },
    });
    expectHealthy(withStore(push, secret("db", { a: "1" })));
    expectRootCause(withStore(push, secret("db", { b: "1" })), { code: "key-missing", resource: "PushSecret/db" });
  });
});

describe("statuses", () => {
  const event = (message) =>
    object("v1", "Event", "e", {
      type: "Warning",
      reason: "UpdateFailed",
      message,
      involvedObject: { kind: "ExternalSecret", namespace: "app", name: "db" },
    });
  const broken = failing("SecretSyncedError", "could not get secret data from provider");

  it("quotes the cause from the Event, and leaves pods on the old Secret alone", () => {
    const old = secret("db", { user: "x" }, ownedBy(V1, "ExternalSecret", "db"));
    const { findings } = examine([
      store(),
      external({}, "db", broken),
      event("err: permission denied"),
      old,
      consumer(["user"]),
    ]);
    expect(findings.filter(({ severity }) => severity !== "info")).toMatchObject([
      { code: "not-ready", message: expect.stringContaining("permission denied") },
    ]);
  });

  it("finds the template that reads a key which the store lacks", () => {
    const spec = {
      dataFrom: [{ extract: { key: "x" } }],
      target: { template: { data: { a: "{{ .ok }}", b: "{{ .gone }}" } } },
    };
    const said = event(
      'could not apply template: unable to execute template at key b: template: b:1:3: executing "b" at <.gone>: map has no entry for key "gone"',
    );
    expect(examine([store(), external(spec, "db", broken), said]).roots).toMatchObject([
      { code: "template-eval", field: "spec.target.template.data.b" },
    ]);
  });

  it("knows that a Ready ExternalSecret may have deleted its Secret", () => {
    const deleted = { status: { conditions: [{ type: "Ready", status: "True", reason: "SecretDeleted" }] } };
    expect(examine([store(), external({}, "db", deleted), consumer(["user"])]).roots[0].message).toContain(
      "deleted it",
    );
  });

  it("blames a failing store for its users", () => {
    const objects = [
      { ...store(), ...failing("InvalidProviderConfig", "unable to create client") },
      external({}, "db", broken),
      consumer(["user"]),
    ];
    expectRootCause(objects, { code: "not-ready", resource: "SecretStore/store" });
  });
});

it("takes any shape of spec", () => {
  const keys =
    "data dataFrom target template templateFrom extract rewrite regexp sourceRef generatorRef name key kind secretKey remoteRef provider fake conditions literal items configMap externalSecretSpec namespaces".split(
      " ",
    );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom(null, 1, true, "", "store", "{{"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 8 }),
    ),
  }));
  const kinds = fc.constantFrom("ExternalSecret", "SecretStore", "ClusterExternalSecret", "PushSecret");
  fc.assert(
    fc.property(kinds, fc.dictionary(fc.constantFrom(...keys), value), (kind, spec) => {
      expect(
        JSON.stringify(examine([object(V1, kind, "store", { spec }), consumer(["a"], "store")]).report),
      ).not.toContain("a bug in kt");
    }),
    { seed: 6, numRuns: 200 },
  );
});
