import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { scan } from "../flux/repository.ts";
import { check, consumer, external, failing, fetches, namespace, object, secret, store, summary } from "./objects.ts";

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
const firstFix = ({ roots }) => `${roots[0].fixes[0].status}: ${roots[0].fixes[0].title}`;

describe("stores", () => {
  it("reads a reference with no kind as a SecretStore", () => {
    expect(firstFix(check([store(undefined, "ClusterSecretStore"), external({})]))).toBe(
      "simulated: Set kind: ClusterSecretStore",
    );
  });

  it("prefers an entry's own store", () => {
    const data = [{ ...fetches("a")[0], sourceRef: { storeRef: { name: "store" } } }];
    expect(summary(check([store(), external({ secretStoreRef: { name: "unused" }, data })]))).toEqual([]);
  });

  it("finds credentials, service accounts and CA bundles", () => {
    const provider = {
      vault: {
        caProvider: { type: "ConfigMap", name: "ca", key: "c" },
        auth: { tokenSecretRef: token(), kubernetes: { serviceAccountRef: { name: "sa" } } },
      },
    };
    const { roots } = check([store(provider), secret("token", { other: "x" })]);
    expect(roots.map(({ code }) => code).sort()).toEqual(["key-missing", "object-missing", "object-missing"]);
  });

  it("keeps a SecretStore in its namespace", () => {
    const result = check([store(vault(token({ namespace: "other" }))), secret("token", { t: "x" })]);
    expect(firstFix(result)).toBe("simulated: Read token from app");
  });

  it("reads a cluster store's credentials from each user's namespace, where the provider allows it", () => {
    const elsewhere = [namespace("eso"), secret("token", { t: "x" }, { namespace: "eso" })];
    expect(summary(check([store(vault(), "ClusterSecretStore"), secret("token", { t: "x" }), viaCluster]))).toEqual([]);
    expect(summary(check([store(vault(), "ClusterSecretStore"), ...elsewhere, viaCluster]))).toEqual([
      "object-missing ClusterSecretStore/store",
    ]);
    const doppler = store({ doppler: { auth: { secretRef: { dopplerToken: token() } } } }, "ClusterSecretStore");
    expect(firstFix(check([doppler, ...elsewhere, viaCluster]))).toBe("simulated: Read token from eso");
  });

  it.each([
    [[{ namespaces: ["app"] }], true],
    [[{ namespaces: ["x"] }, { namespaceRegexes: ["p+"] }], true],
    [[{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "app" } } }], true],
    [[{ namespaces: ["x"] }], false],
    [[{ namespaceSelector: { matchLabels: { team: "a" } } }], false],
  ])("applies the conditions %j", (conditions, admitted) => {
    const { roots } = check([store(undefined, "ClusterSecretStore", { conditions }), viaCluster]);
    expect(roots.map(({ code, fixes }) => `${code} ${fixes[0].status}`)).toEqual(
      admitted ? [] : ["access-denied simulated"],
    );
  });

  it("calls a store that feeds its own token a cycle only when nobody seeded it", () => {
    const loop = [store(vault()), external({ data: fetches("t") }, "token")];
    expect(summary(check(loop, { complete: false }))).toEqual([]);
    expect(summary(check([...loop, secret("token", { t: "x" })]))).toEqual([]);
    expect(check(loop).roots.map(({ code }) => code)).toEqual(["dependency-cycle"]);
  });
});

describe("creation policies", () => {
  it.each([
    ["two owners", [policy("Owner"), policy("Owner", "second")], ["ownership-conflict ExternalSecret/second"]],
    [
      "Merge into an owned Secret",
      [policy("Owner"), policy("Merge", "second")],
      ["ownership-conflict ExternalSecret/second"],
    ],
    [
      "Owner of another kind's Secret",
      [policy("Owner"), secret("db", {}, ownedBy("x.example.com/v1", "Database", "d"))],
      ["ownership-conflict ExternalSecret/db"],
    ],
    [
      "several Merge writers",
      [secret("db", { a: "1" }), policy("Merge"), policy("Merge", "second", "b"), consumer(["a", "b", "user"])],
      [],
    ],
    ["CreateOrMerge", [policy("CreateOrMerge"), consumer(["user"])], []],
    ["Orphan", [policy("Orphan"), consumer(["user"])], []],
    ["None", [policy("None"), consumer(["user"])], ["object-missing Deployment/web"]],
    ["Merge with no Secret", [policy("Merge")], ["object-missing ExternalSecret/db"]],
    ["Merge with no Secret, and a reader", [policy("Merge"), consumer(["user"])], ["object-missing ExternalSecret/db"]],
    [
      "a target.manifest",
      [external({ target: { manifest: { apiVersion: "v1", kind: "ConfigMap" } } }), consumer(["user"])],
      ["object-missing Deployment/web"],
    ],
  ])("%s", (_, objects, expected) => expect(summary(check([store(), ...objects]))).toEqual(expected));

  it("knows that Owner wipes the keys of a manifest", async () => {
    const objects = [store(), secret("db", { a: "1" }), policy("Owner"), consumer(["a"])];
    expect(summary(await scan({ "all.yaml": objects }))).toEqual(["key-missing Deployment/web"]);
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
    expect(summary(check([store(), restore, issuer, certificate, consumer(["tls.key"])]))).toEqual([]);
  });

  it("says when a reader uses the ExternalSecret's name for its target", () => {
    expect(firstFix(check([store(), external({ target: { name: "login" } }), consumer(["user"])]))).toBe(
      "simulated: Use the Secret login",
    );
  });

  it.each([
    [{ data: [] }, "either data or dataFrom"],
    [{ data: fetches("a", "a") }, "duplicate secretKey found: a"],
    [{ secretStoreRef: undefined }, "names no store"],
    [{ target: { creationPolicy: "None", deletionPolicy: "Merge" } }, "must not be used"],
  ])("rejects %j", (spec, words) => expect(check([store(), external(spec)]).roots[0].message).toContain(words));
});

describe("ClusterExternalSecret and PushSecret", () => {
  const parent = (where, spec = {}) =>
    object(V1, "ClusterExternalSecret", "db", {
      spec: { ...where, externalSecretSpec: { ...viaCluster.spec, ...spec } },
    });
  const run = (...objects) =>
    check([store(undefined, "ClusterSecretStore"), namespace("b", { team: "b" }), ...objects]);

  it("writes into the namespaces that it selects", () => {
    expect(summary(run(parent({ namespaces: ["app"] }), consumer(["user"])))).toEqual([]);
    const byLabel = parent({ namespaceSelectors: [{ matchLabels: { team: "b" } }] });
    expect(summary(run(byLabel, consumer(["user"], "db", { namespace: "b" })))).toEqual([]);
    expect(firstFix(run(byLabel, consumer(["user"])))).toBe("simulated: Add app to ClusterExternalSecret db");
  });

  it("gets its children's faults, once", () => {
    const { roots } = run(parent({ namespaceSelector: {} }, { target: { template: { data: { a: "{{ .usr }}" } } } }));
    expect(roots).toMatchObject([
      { resource: { kind: "ClusterExternalSecret" }, field: "spec.externalSecretSpec.target.template.data.a" },
    ]);
    expect(roots[0].fixes[0].status).toBe("simulated");
  });

  it("does not take over an ExternalSecret", () => {
    expect(summary(run(parent({ namespaces: ["app"] }), viaCluster))).toEqual([
      "ownership-conflict ClusterExternalSecret/db",
    ]);
  });

  it("knows that a PushSecret reads", () => {
    const push = object(V1, "PushSecret", "db", {
      spec: { selector: { secret: { name: "db" } }, data: [{ match: { secretKey: "a" } }] },
    });
    expect(summary(run(push, secret("db", { a: "1" })))).toEqual([]);
    expect(summary(run(push, secret("db", { b: "1" })))).toEqual(["key-missing PushSecret/db"]);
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
    const { findings } = check([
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
    expect(check([store(), external(spec, "db", broken), said]).roots).toMatchObject([
      { code: "template-eval", field: "spec.target.template.data.b" },
    ]);
  });

  it("knows that a Ready ExternalSecret may have deleted its Secret", () => {
    const deleted = { status: { conditions: [{ type: "Ready", status: "True", reason: "SecretDeleted" }] } };
    expect(check([store(), external({}, "db", deleted), consumer(["user"])]).roots[0].message).toContain("deleted it");
  });

  it("blames a failing store for its users", () => {
    const objects = [
      { ...store(), ...failing("InvalidProviderConfig", "unable to create client") },
      external({}, "db", broken),
      consumer(["user"]),
    ];
    expect(summary(check(objects))).toEqual(["not-ready SecretStore/store"]);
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
        JSON.stringify(check([object(V1, kind, "store", { spec }), consumer(["a"], "store")]).report),
      ).not.toContain("a bug in kt");
    }),
    { seed: 6, numRuns: 200 },
  );
});
