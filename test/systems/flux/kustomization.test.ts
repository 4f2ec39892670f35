// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Flux variables
import { describe, expect, it } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { configMap, consumer, controller, failing, namespace, object, secret } from "../external-secrets/objects.ts";
import { FLUX, kustomization, scan, source } from "./repository.ts";

/** The root causes of a scan, each as "code Kind/name". */
const rootsOf = ({ roots }) => roots.map(({ code, resource }) => `${code} ${resource.kind}/${resource.name}`);
const base = [namespace("app"), namespace("flux-system"), source()];
/** One Kustomization that applies these objects. */
const applying = (spec, objects, beside = [], options?) =>
  scan({ "cluster/sync.yaml": [...base, kustomization("apps", spec), ...beside], "apps/all.yaml": objects }, options);
const sets = (substitute, more = {}) => ({ postBuild: { substitute, ...more } });
const from = (...names) => ({ postBuild: { substituteFrom: names.map((name) => ({ kind: "ConfigMap", name })) } });
const uses = (text, metadata?) => configMap("c", { k: text }, metadata);
const applied = ({ diagnosis }, name = "c") => [...diagnosis.objects()].find((each) => each.name === name).body;
const OFF = { "kustomize.toolkit.fluxcd.io/substitute": "disabled" };

describe("post-build substitution", () => {
  it("lets later sources win, inline values over all, and drops line feeds", async () => {
    const maps = [configMap("one", { A: "1", B: "1", C: "1" }, FLUX), configMap("two", { B: "x\ny", C: "2" }, FLUX)];
    const result = await applying(sets({ C: "3" }, from("one", "two").postBuild), [uses("v${A}${B}${C} $${D}")], maps);
    expect(applied(result).data.k).toBe("v1xy3 ${D}");
    expect(result.roots).toEqual([]);
  });

  it("reports an unset variable in its file, with a simulated fix", async () => {
    const { roots } = await applying(sets({ DOMAIN: "x" }), [uses("a.${DOMIAN}")]);
    expect(roots).toMatchObject([
      {
        code: "template-eval",
        severity: "error",
        field: "data.k",
        location: { file: expect.stringContaining("apps/all.yaml") },
      },
    ]);
    expect(roots[0].fixes[0]).toMatchObject({ title: expect.stringContaining("DOMAIN"), status: "simulated" });
  });

  it("escapes every use of a foreign placeholder", async () => {
    const { roots } = await applying(sets({ A: "x" }), [uses("${DS} ${A}\n${DS}")]);
    expect(roots[0].fixes[0]).toMatchObject({ title: expect.stringContaining("$${"), status: "simulated" });
  });

  it("makes one problem of a variable that several objects use", async () => {
    const result = await applying(sets({ A: "x" }), [configMap("a-${APP}", {}), configMap("b-${APP}", {})]);
    expect(rootsOf(result)).toEqual(["template-eval Kustomization/apps"]);
  });

  it.each(["pa${zk9qv}ss", "pa${zk9qv-ss}"])("keeps a password that looks like %s hidden", async (password) => {
    const { roots, report } = await applying(sets({ A: "x" }), [secret("db", { password })]);
    expect(roots).toHaveLength(1);
    expect(JSON.stringify(report)).not.toContain("zk9qv");
  });

  it.each([
    ["v1.8.5", [], "warning"],
    ["v1.8.5", ["--feature-gates=StrictPostBuildSubstitutions=true"], "error"],
    ["v1.9.0", [], "error"],
  ])("follows the controller %s %j", async (tag, args, severity) => {
    const installed = controller(`r.example.com/fluxcd/kustomize-controller:${tag}`, args);
    expect((await applying(sets({ A: "x" }), [uses("${B}")], [installed])).roots).toMatchObject([{ severity }]);
  });

  it.each([
    [{ version: "2.4.x" }, "warning"],
    [{ version: "2.x", artifact: "oci://r.example.com/flux-operator-manifests:v0.41.1" }, "warning"],
    [{ version: "2.x", artifact: "oci://r.example.com/flux-operator-manifests:v0.53.0" }, "error"],
  ])("follows the Flux that the files install: %j", async (distribution, severity) => {
    const metadata = { name: "flux", namespace: "flux-system" };
    const instance = {
      apiVersion: "fluxcd.controlplane.io/v1",
      kind: "FluxInstance",
      metadata,
      spec: { distribution },
    };
    expect((await applying(sets({ A: "x" }), [uses("${B}")], [instance])).roots).toMatchObject([{ severity }]);
  });

  it.each([
    ["no postBuild", {}, uses("${A} ${a-b}")],
    ["no variables", { postBuild: {} }, uses("${A}")],
    ["an opt-out annotation", sets({ B: "x" }), uses("${A}", { annotations: OFF })],
    ["an opt-out label", sets({ B: "x" }), uses("${A}", { labels: OFF })],
    ["a source that is not in the files", from("elsewhere"), uses("${A}")],
    ["a value that brings its quotes", sets({ P: '"8080"' }), uses("${P}")],
    ["a number in a script", sets({ P: "a: b" }), uses("x\n${P}")],
  ])("accepts %s", async (_, spec, body) => expect(rootsOf(await applying(spec, [body]))).toEqual([]));

  it.each([
    [
      "substituteStrategy Always",
      { postBuild: { substituteStrategy: "Always" } },
      uses("${A}"),
      "template-eval ConfigMap/c",
    ],
    ["a bad tag", sets({ A: "x" }), uses("${a.b}"), "template-syntax ConfigMap/c"],
    ["a bad inline name", sets({ "a-b": "x" }), uses("x"), "field-invalid Kustomization/apps"],
    ["a name that stays a variable", {}, configMap("${APP}", {}), "template-eval Kustomization/apps"],
  ])("reports %s", async (_, spec, body, root) => expect(rootsOf(await applying(spec, [body]))).toEqual([root]));

  it.each(["8080", "on", "a: b"])("repairs the quotes lost around %s", async (value) => {
    const { roots } = await applying(sets({ P: value }), [uses("${P}")]);
    expect(roots).toMatchObject([{ code: "template-output", fixes: [{ status: "simulated" }] }]);
  });

  it("reads sources from its own namespace, without binaryData, and checks unused keys", async () => {
    const spec = { targetNamespace: "app", ...from("vars") };
    const withSource = async (vars) => rootsOf(await applying(spec, [uses("v${A}")], [vars], { complete: true }));
    expect(await withSource(configMap("vars", { A: "x" }))).toEqual(["object-missing Kustomization/apps"]);
    expect(await withSource(configMap("vars", { A: "x", "a-b": "y" }, FLUX))).toEqual(["value-invalid ConfigMap/vars"]);
    expect(await withSource({ ...configMap("vars", { B: "x" }, FLUX), binaryData: { A: "eA==" } })).toEqual([
      "template-eval ConfigMap/c",
    ]);
  });

  it("judges names after substitution, and keeps secret values out of them", async () => {
    const objects = [secret("db-${S}", { user: "x" }), consumer(["usr"], "db-prod")];
    expect(rootsOf(await applying(sets({ S: "prod" }), objects))).toEqual(["key-missing Deployment/web"]);
    const spec = { postBuild: { substituteFrom: [{ kind: "Secret", name: "vars" }] } };
    const hidden = await applying(spec, [consumer(["k"], "db-${S}")], [secret("vars", { S: "hunter2" }, FLUX)], {
      complete: true,
    });
    expect(hidden.roots).toEqual([]);
    expect(JSON.stringify(hidden.report)).not.toContain("hunter2");
  });

  it("raises no alarm over variables in names when there is no build", async () => {
    const objects = [
      namespace("app"),
      secret("db-${S}", { "${K}": "x" }),
      consumer(["k"], "db-prod"),
      consumer(["k"], "x-${S}", { name: "other" }),
    ];
    expect(rootsOf(await scan({ "all.yaml": objects }, { complete: true }))).toEqual([]);
  });
});

describe("sources and paths", () => {
  it("finds a path that is not in the checkout", async () => {
    const { roots } = await applying({}, [uses("x")], [kustomization("typo", { path: "./apsp" })]);
    expect(roots).toMatchObject([{ field: "spec.path", fixes: [{ title: expect.stringContaining("./apps") }] }]);
  });

  it("does not take the checkout for somebody else's repository", async () => {
    const foreign = kustomization("deploy", {
      sourceRef: { kind: "GitRepository", name: "vendor" },
      ...sets({ A: "x" }),
    });
    const result = await scan({ "sync.yaml": [source("vendor"), foreign], "deploy/c.yaml": [uses("${B}")] });
    expect(result.roots).toEqual([]);
  });

  it("follows an artifact that is packed or generated from a folder", async () => {
    const artifacts = [{ name: "made", copy: [{ from: "@repo/kube/**", to: "@artifact/" }] }];
    const generator = object(
      "source.extensions.fluxcd.io/v1beta1",
      "ArtifactGenerator",
      "g",
      { spec: { artifacts } },
      FLUX,
    );
    for (const sourceRef of [
      { kind: "OCIRepository", name: "flux-system" },
      { kind: "ExternalArtifact", name: "made" },
    ]) {
      const sync = [generator, kustomization("apps", { sourceRef, ...sets({ A: "x" }) })];
      expect(rootsOf(await scan({ "sync.yaml": sync, "kube/apps/c.yaml": [uses("${B}")] }))).toEqual([
        "template-eval ConfigMap/c",
      ]);
    }
  });

  it("warns of a dependency that a whole tree lacks, but not of one that a part lacks", async () => {
    const apps = kustomization("apps", { dependsOn: [{ name: "platform" }] });
    const files = {
      "flux-system/sync.yaml": [...base, kustomization("flux-system"), apps],
      "apps/c.yaml": [uses("x")],
    };
    expect((await scan(files)).roots).toMatchObject([{ code: "object-missing", severity: "warning" }]);
    const vendor = kustomization("vendor", { sourceRef: { kind: "GitRepository", name: "vendor" } });
    expect((await scan({ ...files, "flux-system/more.yaml": [source("vendor"), vendor] })).roots).toEqual([]);
  });

  it("lets the bootstrap Kustomization apply itself, with objects that are in no file", async () => {
    const decryption = { provider: "sops", secretRef: { name: "sops-age" } };
    const objects = [
      namespace("flux-system"),
      source("flux-system", { secretRef: { name: "flux-system" } }),
      kustomization("flux-system", { decryption }),
    ];
    expect(rootsOf(await scan({ "flux-system/sync.yaml": objects }, { complete: true }))).toEqual([]);
  });
});

describe("SOPS", () => {
  const encrypted = {
    ...object("v1", "Secret", "db", { data: { user: "ENC[AES256_GCM,data:abc,type:str]" } }),
    sops: { mac: "ENC[AES256_GCM,data:m,type:str]" },
  };
  const decryption = { provider: "sops", secretRef: { name: "sops" } };

  it("knows an encrypted Secret's keys", async () => {
    expect(rootsOf(await applying({ decryption }, [encrypted, consumer(["user"])]))).toEqual([]);
    expect(rootsOf(await applying({ decryption }, [encrypted, consumer(["usr"])]))).toEqual([
      "key-missing Deployment/web",
    ]);
  });

  it("demands decryption", async () => {
    expect((await applying({}, [encrypted])).roots).toMatchObject([
      { field: "spec.decryption", fixes: [{ status: "simulated" }] },
    ]);
    expect((await applying({ decryption: { provider: "sops" } }, [encrypted])).roots).toEqual([]);
  });

  it("demands a key that Flux does not ignore", async () => {
    const withKey = (key) => applying({ decryption }, [encrypted], [secret("sops", { [key]: "x" }, FLUX)]);
    expect((await withKey("keys.txt")).roots).toMatchObject([
      { code: "key-missing", fixes: [{ status: "simulated" }] },
    ]);
    for (const key of ["a.agekey", "a.asc", "sops.aws-kms"]) expect((await withKey(key)).roots).toEqual([]);
  });
});

describeWith(["kustomize"], "Kustomizations that need kustomize", () => {
  const tree = (patch) => ({
    "cluster/root.yaml": [
      ...base,
      kustomization("children", patch ? { patches: [{ target: { kind: "Kustomization" }, patch }] } : {}),
    ],
    "children/apps.yaml": [kustomization("apps", sets({ A: "x" }))],
    "apps/all.yaml": [uses("${A}${B}")],
  });

  it("judges a child with its parent's patches", async () => {
    expect(rootsOf(await scan(tree("- {op: add, path: /spec/postBuild/substitute/B, value: z}")))).toEqual([]);
    expect(rootsOf(await scan(tree(undefined)))).toEqual(["template-eval ConfigMap/c"]);
  });

  it("fails a generated kustomization over a file that is no manifest", async () => {
    const files = {
      "sync.yaml": [...base, kustomization("apps")],
      "apps/c.yaml": [uses("x")],
      "apps/values.yaml": "replicas: 2\n",
    };
    expect(rootsOf(await scan(files))).toEqual(["field-invalid Kustomization/apps"]);
  });

  it("drops the sops_ lines of an encrypted env file", async () => {
    const result = await scan({
      "sync.yaml": [...base, kustomization("apps", { decryption: { provider: "sops" } })],
      "apps/kustomization.yaml":
        "secretGenerator: [{name: db, envs: [db.env], options: {disableNameSuffixHash: true}}]\n",
      "apps/db.env": "user=ENC[AES256_GCM,data:a,type:str]\nsops_mac=ENC[AES256_GCM,data:m,type:str]\nsops_version=3\n",
    });
    const made = [...result.diagnosis.objects()].find(({ name, yieldedBy }) => name === "db" && yieldedBy);
    expect(Object.keys(made.body.data)).toEqual(["user"]);
  });
});

describe("a Kustomization with no variables", () => {
  const ingress = (host) => object("networking.k8s.io/v1", "Ingress", "web", { spec: { rules: [{ host }] } });

  it.each([
    [{}, ingress("a.${DOMAIN}"), ["error"]],
    [{ postBuild: {} }, uses("${LEVEL:=info}"), ["warning"]],
    [{ postBuild: {} }, uses("run --level ${LEVEL:-info}"), []],
    [{ postBuild: {} }, uses("${LEVEL:=info}", { annotations: OFF }), []],
    [{}, uses("${LEVEL:=info}"), []],
  ])("leaves placeholders as written: %#", async (spec, body, severities) => {
    expect((await applying(spec, [body])).roots.map(({ severity }) => severity)).toEqual(severities);
  });

  it("can be told to fill in defaults", async () => {
    const { roots } = await applying({}, [ingress("a.${DOMAIN:=example.com}")]);
    expect(roots[0].fixes[0]).toMatchObject({ status: "simulated", title: expect.stringContaining("Always") });
  });
});

it("does not offer to escape a Secret's whole value", async () => {
  const { roots } = await applying(sets({ A: "x" }), [secret("db", { password: "${DB_PASSWORD}" })]);
  expect(roots[0].fixes.map(({ title }) => title)).toEqual([expect.stringContaining("DB_PASSWORD")]);
});

it("calls a variable source that it applies itself a cycle, on the controller's word", async () => {
  const own = [configMap("vars", { A: "x" }, FLUX)];
  const status = failing("BuildFailed", `substitute from 'ConfigMap/vars' error: configmaps "vars" not found`);
  const stuck = await scan({
    "cluster/a.yaml": [...base, kustomization("apps", from("vars"), status)],
    "apps/a.yaml": own,
  });
  expect(rootsOf(stuck)).toEqual(["dependency-cycle Kustomization/apps"]);
  expect(rootsOf(await applying(from("vars"), own))).toEqual([]);
});

it.each([
  [object("v1", "ConfigMap", "c", { sops: { mac: "ENC[]" } }), ["field-invalid Kustomization/apps"]],
  [object("v1", "Secret", "s", { data: { sops_mac: "eA==" } }), ["field-invalid Kustomization/apps"]],
  [object("isindir.github.com/v1alpha3", "SopsSecret", "s", { sops: { mac: "ENC[]" } }), []],
])("demands decryption only for what Flux must decrypt: %#", async (body, roots) => {
  expect(rootsOf(await applying({}, [body]))).toEqual(roots);
});

it.each([
  ["db", []],
  ["other", ["object-missing Pod/web"]],
])("explains a pod that misses the Secret %s only if the failing build holds it", async (name, more) => {
  const waiting = { reason: "CreateContainerConfigError", message: `secret "${name}" not found` };
  const pod = object("v1", "Pod", "web", {
    spec: { containers: [{ name: "web", image: "web", envFrom: [{ secretRef: { name } }] }] },
    status: { phase: "Pending", containerStatuses: [{ name: "web", state: { waiting } }] },
  });
  const sync = kustomization("apps", sets({ A: "x" }), failing("BuildFailed", "post build failed"));
  const result = await scan({
    "cluster/a.yaml": [...base, sync, pod],
    "apps/a.yaml": [secret("db", { k: "${UNSET}" })],
  });
  expect(rootsOf(result).sort()).toEqual([...more, "template-eval Secret/db"]);
});
