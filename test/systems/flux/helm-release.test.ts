import { describe, expect, it } from "vitest";
import {
  check,
  configMap,
  consumer,
  controller,
  external,
  failing,
  fetches,
  namespace,
  object,
  secret,
  store,
  summary,
} from "../external-secrets/objects.ts";
import { kustomization, release, source, URL } from "./repository.ts";

const values = (entry = {}, rest?) => release({ valuesFrom: [{ kind: "Secret", name: "db", ...entry }] }, rest);
const flux = (...objects) => check([namespace("flux-system"), source(), ...objects]);

describe("valuesFrom", () => {
  it("reads values.yaml by default", () => {
    expect(summary(check([values(), secret("db", { "values.yaml": "a: 1" })]))).toEqual([]);
    expect(check([values(), secret("db", { "x.yml": "a: 1" })]).roots).toMatchObject([
      { code: "key-missing", fixes: [{ status: "simulated" }, {}] },
    ]);
  });

  it("lets optional forgive the object and the key", () => {
    expect(summary(check([values({ optional: true })]))).toEqual([]);
    expect(summary(check([values({ optional: true }), secret("db", { x: "1" })]))).toEqual([]);
  });

  it("reads from its own namespace", () => {
    const elsewhere = release({ targetNamespace: "b", valuesFrom: [{ kind: "ConfigMap", name: "v" }] });
    expect(
      summary(check([namespace("b"), elsewhere, configMap("v", { "values.yaml": "" }, { namespace: "b" })])),
    ).toEqual(["object-missing HelmRelease/shop"]);
  });

  it.each([
    [{}, "plain-password", true],
    [{}, "a: [plain-password", true],
    [{ targetPath: "a" }, "plain-password", false],
    [{ targetPath: "a" }, "plain,password", true],
    [{ targetPath: "a" }, "plain\\,password", false],
    [{ targetPath: "a" }, "{plain,password}", false],
    [{ targetPath: "a", literal: true }, "plain,password", false],
  ])("judges %j with the value %s", (entry, value, isBad) => {
    const { roots, report } = check([values(entry), secret("db", { "values.yaml": value })]);
    expect(roots.map(({ code }) => code)).toEqual(isBad ? ["value-invalid"] : []);
    expect(JSON.stringify(report)).not.toContain(value.replace("a: [", ""));
  });

  it("leaves {{ }} in values to the chart, and warns of a key that a pod there will miss", () => {
    const env = (key) =>
      release({ values: { a: "{{ .Nope", env: { A: { valueFrom: { secretKeyRef: { name: "db", key } } } } } });
    expect(summary(check([env("user"), secret("db", { user: "x" })]))).toEqual([]);
    expect(check([env("usr"), secret("db", { user: "x" })]).roots).toMatchObject([
      { code: "key-missing", severity: "warning" },
    ]);
  });
});

it("works out the release's name and namespace", () => {
  const env = { A: { valueFrom: { secretKeyRef: { name: "{{ .Release.Name }}-env", key: "k" } } } };
  const lacking = (name) => secret(name, { other: "x" }, { namespace: "b" });
  const keyMissing = (spec, name) =>
    summary(check([namespace("b"), release({ targetNamespace: "b", values: { env }, ...spec }), lacking(name)]));
  expect(keyMissing({}, "b-shop-env")).toEqual(["key-missing HelmRelease/shop"]);
  expect(keyMissing({ releaseName: "own" }, "own-env")).toEqual(["key-missing HelmRelease/shop"]);
});

describe("what a chart may create", () => {
  it("excuses a Secret in the release's namespace", () => {
    expect(summary(check([release(), consumer(["k"], "shop-admin")]))).toEqual([]);
    expect(summary(check([release({ targetNamespace: "b" }), consumer(["k"], "shop-admin")]))).toEqual([
      "object-missing Deployment/web",
    ]);
  });

  it("does not excuse a near miss, or the release's own values", () => {
    expect(summary(check([release(), consumer(["k"], "login"), secret("logins", { k: "x" })]))).toEqual([
      "object-missing Deployment/web",
    ]);
    expect(summary(check([values()]))).toEqual(["object-missing HelmRelease/shop"]);
  });
});

describe("statuses and dependencies", () => {
  const waits = (name, on, rest?) => kustomization(name, { dependsOn: [{ name: on }] }, rest);
  const notReady = failing("DependencyNotReady", "dependency is not ready");

  it("follows DependencyNotReady to its cause", () => {
    const broken = kustomization("infra", {}, failing("ReconciliationFailed", "the server refused"));
    expect(summary(flux(broken, waits("apps", "infra", notReady), waits("more", "apps", notReady)))).toEqual([
      "not-ready Kustomization/infra",
    ]);
    expect(summary(flux(waits("apps", "infra", notReady)))).toEqual(["object-missing Kustomization/apps"]);
  });

  it.each([[{}], [notReady]])("reports a ring of dependsOn once", (rest) => {
    expect(flux(waits("a", "b", rest), waits("b", "a", rest)).roots.map(({ code }) => code)).toEqual([
      "dependency-cycle",
    ]);
  });

  it("follows a failed health check, and a failing source", () => {
    const unhealthy = failing("HealthCheckFailed", "timeout waiting for: [HelmRelease/app/shop status: 'InProgress']");
    expect(summary(flux(kustomization("apps", {}, unhealthy), release({}, failing("InstallFailed", "no"))))).toEqual([
      "not-ready HelmRelease/shop",
    ]);
    const user = kustomization(
      "apps",
      { sourceRef: { kind: "GitRepository", name: "git" } },
      failing("ArtifactFailed", "not ready"),
    );
    expect(summary(flux({ ...source("git"), ...failing("GitOperationFailed", "auth") }, user))).toEqual([
      "not-ready GitRepository/git",
    ]);
  });

  it("takes neither a suspended nor a progressing object for a failure", () => {
    const progressing = { status: { conditions: [{ type: "Ready", status: "Unknown", reason: "Progressing" }] } };
    expect(
      summary(
        flux(kustomization("a", { suspend: true }, failing("BuildFailed", "old")), kustomization("b", {}, progressing)),
      ),
    ).toEqual([]);
  });

  it("blocks a source in another namespace only under --no-cross-namespace-refs", () => {
    const across = release({
      chart: { spec: { sourceRef: { kind: "GitRepository", name: "flux-system", namespace: "flux-system" } } },
    });
    expect(summary(flux(across))).toEqual([]);
    expect(
      summary(
        flux(across, controller("r.example.com/fluxcd/helm-controller:v1.6.0", ["--no-cross-namespace-refs=true"])),
      ),
    ).toEqual(["access-denied HelmRelease/shop"]);
  });

  it("says where the lasting edit goes", () => {
    const caveat = (group, name, namespace) => {
      const labels = { [`${group}.toolkit.fluxcd.io/name`]: name, [`${group}.toolkit.fluxcd.io/namespace`]: namespace };
      return flux(kustomization("apps"), release(), secret("db", { user: "x" }), consumer(["usr"], "db", { labels }))
        .roots[0].fixes[0].caveat;
    };
    expect(caveat("kustomize", "apps", "flux-system")).toContain(`${URL}, under ./apps`);
    expect(caveat("helm", "shop", "app")).toContain("values of HelmRelease app/shop");
  });
});

it("makes one problem of SealedSecret → store → ExternalSecret → HelmRelease and pod", () => {
  const sealed = (rest) =>
    object("bitnami.com/v1alpha1", "SealedSecret", "token", {
      spec: { encryptedData: { t: Buffer.concat([Buffer.from([2, 0]), Buffer.alloc(560, 7)]).toString("base64") } },
      ...rest,
    });
  const unsealable = {
    status: { conditions: [{ type: "Synced", status: "False", message: "no key could decrypt secret (t)" }] },
  };
  const chain = [
    store({ vault: { auth: { tokenSecretRef: { name: "token", key: "t" } } } }),
    external({ data: fetches("values.yaml") }),
    values(),
    consumer(["values.yaml"]),
  ];
  expect(summary(check([sealed({}), ...chain]))).toEqual([]);

  const { roots, findings } = check([sealed(unsealable), ...chain]);
  expect(roots.map(({ resource }) => resource.kind)).toEqual(["SealedSecret"]);
  const effects = findings
    .filter(({ causedBy }) => causedBy.length > 0)
    .flatMap(({ resource, affected }) => [resource, ...affected]);
  expect(new Set(effects.map(({ kind }) => kind))).toEqual(
    new Set(["SecretStore", "ExternalSecret", "HelmRelease", "Deployment"]),
  );
});

it.each([
  "could not resolve Secret chart values reference 'app/db' with key 'pw': key \"tail7\" has no value",
  "unable to merge value from key 'pw' in Secret 'app/db' into target path 'a': key \"tail7\" has no value",
  "Secret/app/db dry-run failed: .stringData.pin: expected string, got &value.valueUnstructured{Value:tail7}",
])("hides the piece of a Secret in: %s", (message) => {
  const { roots, report } = check([release({}, failing("ValuesError", message))]);
  expect(roots[0].message).toContain("app/db");
  expect(JSON.stringify(report)).not.toContain("tail7");
});

it.each([
  ["ConfigMap", "object-missing"],
  ["secret", "field-invalid"],
])("corrects the kind %s of an entry", (kind, code) => {
  const { roots } = check([values({ kind }), secret("db", { "values.yaml": "a: 1" })]);
  expect(roots).toMatchObject([{ code }]);
  expect(roots[0].fixes[0]).toMatchObject({
    command: expect.stringContaining('"value":"Secret"'),
    status: "simulated",
  });
});
