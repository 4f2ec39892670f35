import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import {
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
} from "../external-secrets/objects.ts";
import { kustomization, release, source, URL } from "./repository.ts";

const values = (entry = {}, rest?) => release({ valuesFrom: [{ kind: "Secret", name: "db", ...entry }] }, rest);
const flux = (...objects) => [namespace("flux-system"), source(), ...objects];

describe("valuesFrom", () => {
  it("reads values.yaml by default", () => {
    expectHealthy([values(), secret("db", { "values.yaml": "a: 1" })]);
    expect(examine([values(), secret("db", { "x.yml": "a: 1" })]).roots).toMatchObject([
      { code: "key-missing", fixes: [{ status: "simulated" }, {}] },
    ]);
  });

  it("lets optional forgive the object and the key", () => {
    expectHealthy([values({ optional: true })]);
    expectHealthy([values({ optional: true }), secret("db", { x: "1" })]);
  });

  it("reads from its own namespace", () => {
    const elsewhere = release({ targetNamespace: "b", valuesFrom: [{ kind: "ConfigMap", name: "v" }] });
    expectRootCause([namespace("b"), elsewhere, configMap("v", { "values.yaml": "" }, { namespace: "b" })], {
      code: "object-missing",
      resource: "HelmRelease/shop",
    });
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
    const { roots, report } = examine([values(entry), secret("db", { "values.yaml": value })]);
    expect(roots.map(({ code }) => code)).toEqual(isBad ? ["value-invalid"] : []);
    expect(JSON.stringify(report)).not.toContain(value.replace("a: [", ""));
  });

  it("leaves {{ }} in values to the chart, and warns of a key that a pod there will miss", () => {
    const env = (key) =>
      release({ values: { a: "{{ .Nope", env: { A: { valueFrom: { secretKeyRef: { name: "db", key } } } } } });
    expectHealthy([env("user"), secret("db", { user: "x" })]);
    expect(examine([env("usr"), secret("db", { user: "x" })]).roots).toMatchObject([
      { code: "key-missing", severity: "warning" },
    ]);
  });
});

it("works out the release's name and namespace", () => {
  const env = { A: { valueFrom: { secretKeyRef: { name: "{{ .Release.Name }}-env", key: "k" } } } };
  const lacking = (name) => secret(name, { other: "x" }, { namespace: "b" });
  const keyMissing = (spec, name) =>
    expectRootCause([namespace("b"), release({ targetNamespace: "b", values: { env }, ...spec }), lacking(name)], {
      code: "key-missing",
      resource: "HelmRelease/shop",
    });
  keyMissing({}, "b-shop-env");
  keyMissing({ releaseName: "own" }, "own-env");
});

describe("what a chart may create", () => {
  it("excuses a Secret in the release's namespace", () => {
    expectHealthy([release(), consumer(["k"], "shop-admin")]);
    expectRootCause([release({ targetNamespace: "b" }), consumer(["k"], "shop-admin")], {
      code: "object-missing",
      resource: "Deployment/web",
    });
  });

  it("does not excuse a near miss, or the release's own values", () => {
    expectRootCause([release(), consumer(["k"], "login"), secret("logins", { k: "x" })], {
      code: "object-missing",
      resource: "Deployment/web",
    });
    expectRootCause([values()], { code: "object-missing", resource: "HelmRelease/shop" });
  });
});

describe("statuses and dependencies", () => {
  const waits = (name, on, rest?) => kustomization(name, { dependsOn: [{ name: on }] }, rest);
  const notReady = failing("DependencyNotReady", "dependency is not ready");

  it("follows DependencyNotReady to its cause", () => {
    const broken = kustomization("infra", {}, failing("ReconciliationFailed", "the server refused"));
    expectRootCause(flux(broken, waits("apps", "infra", notReady), waits("more", "apps", notReady)), {
      code: "not-ready",
      resource: "Kustomization/infra",
    });
    expectRootCause(flux(waits("apps", "infra", notReady)), { code: "object-missing", resource: "Kustomization/apps" });
  });

  it.each([[{}], [notReady]])("reports a ring of dependsOn once", (rest) => {
    expectRootCause(flux(waits("a", "b", rest), waits("b", "a", rest)), { code: "dependency-cycle" });
  });

  it("follows a failed health check, and a failing source", () => {
    const unhealthy = failing("HealthCheckFailed", "timeout waiting for: [HelmRelease/app/shop status: 'InProgress']");
    expectRootCause(flux(kustomization("apps", {}, unhealthy), release({}, failing("InstallFailed", "no"))), {
      code: "not-ready",
      resource: "HelmRelease/shop",
    });
    const user = kustomization(
      "apps",
      { sourceRef: { kind: "GitRepository", name: "git" } },
      failing("ArtifactFailed", "not ready"),
    );
    expectRootCause(flux({ ...source("git"), ...failing("GitOperationFailed", "auth") }, user), {
      code: "not-ready",
      resource: "GitRepository/git",
    });
  });

  it("takes neither a suspended nor a progressing object for a failure", () => {
    const progressing = { status: { conditions: [{ type: "Ready", status: "Unknown", reason: "Progressing" }] } };
    expectHealthy(
      flux(kustomization("a", { suspend: true }, failing("BuildFailed", "old")), kustomization("b", {}, progressing)),
    );
  });

  it("blocks a source in another namespace only under --no-cross-namespace-refs", () => {
    const across = release({
      chart: { spec: { sourceRef: { kind: "GitRepository", name: "flux-system", namespace: "flux-system" } } },
    });
    expectHealthy(flux(across));
    expectRootCause(
      flux(across, controller("r.example.com/fluxcd/helm-controller:v1.6.0", ["--no-cross-namespace-refs=true"])),
      { code: "access-denied", resource: "HelmRelease/shop" },
    );
  });

  it("says where the lasting edit goes", () => {
    const caveat = (group, name, namespace) => {
      const labels = { [`${group}.toolkit.fluxcd.io/name`]: name, [`${group}.toolkit.fluxcd.io/namespace`]: namespace };
      return examine(
        flux(kustomization("apps"), release(), secret("db", { user: "x" }), consumer(["usr"], "db", { labels })),
      ).roots[0].fixes[0].caveat;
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
  expectHealthy([sealed({}), ...chain]);

  const { roots, findings } = examine([sealed(unsealable), ...chain]);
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
  const { roots, report } = examine([release({}, failing("ValuesError", message))]);
  expect(roots[0].message).toContain("app/db");
  expect(JSON.stringify(report)).not.toContain("tail7");
});

it.each([
  ["ConfigMap", "object-missing"],
  ["secret", "field-invalid"],
])("corrects the kind %s of an entry", (kind, code) => {
  const { roots } = examine([values({ kind }), secret("db", { "values.yaml": "a: 1" })]);
  expect(roots).toMatchObject([{ code }]);
  expect(roots[0].fixes[0]).toMatchObject({
    command: expect.stringContaining('"value":"Secret"'),
    status: "simulated",
  });
});
