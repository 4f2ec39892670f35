import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { beforeEach, expect, it } from "vitest";
import { diagnoseOnce } from "../../../src/cli/diagnose-once.ts";
import { openSource } from "../../../src/cli/open-source.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { resultOf } from "../../support/diagnose.ts";
import { describeWith } from "../../support/programs.ts";
import { enterTree, writeTree } from "../../support/tree.ts";
import { loginKit } from "../cluster/logins.ts";
import { enterRepository, reader, secret, yaml } from "./manifests.ts";

const PASSWORD = "hunter2-hunter2";
const running = (deployment) => ({
  ...deployment,
  status: { replicas: 1, readyReplicas: 1, availableReplicas: 1, updatedReplicas: 1 },
});
const externalSecret = (key, target = "db") => ({
  apiVersion: "external-secrets.io/v1",
  kind: "ExternalSecret",
  metadata: { name: "db", namespace: "shop" },
  spec: {
    secretStoreRef: { name: "vault" },
    target: { name: target },
    data: [{ secretKey: key, remoteRef: { key: "db" } }],
  },
});
const STORE = {
  apiVersion: "external-secrets.io/v1",
  kind: "SecretStore",
  metadata: { name: "vault", namespace: "shop" },
  spec: { provider: { fake: { data: [{ key: "db", value: "x" }] } } },
};

describeWith([...SERVER_PROGRAMS, "git", "kustomize"], "--live", () => {
  const server = useApiServer();
  const READERS = ["web", "api", "worker"].map((name) => running(reader(name, ["password"])));
  beforeEach(() => server.reset());

  async function live(flags = {}) {
    const input = flags.kustomize ? {} : { filename: ["."] };
    const source = await openSource({ live: true, kubeconfig: server.kubeconfig, ...input, ...flags });
    const { report, roots } = resultOf(await diagnoseOnce(source, { scope: {} }));
    expect(JSON.stringify(report)).not.toContain("hunter2");
    return { ...report, roots };
  }
  async function contextIn(namespace) {
    const file = `${server.dir}/in-${namespace}`;
    writeTree({ [file]: await server.kubectl(["config", "view", "--raw"]) });
    await server.kubectl(["--kubeconfig", file, "config", "set-context", "--current", `--namespace=${namespace}`]);
    return { kubeconfig: file };
  }

  it("names the running readers of a removed key, counts other faults, and only reads", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS, reader("old", ["token"])]);
    enterTree({ "db.yaml": yaml(secret({ "db-password": PASSWORD })) });
    server.clearAudit();
    const { code, roots, report } = await server.doctor(["--live", "-f", process.cwd()]);
    expect(roots).toMatchObject([{ code: "key-missing", severity: "error", location: { file: resolve("db.yaml") } }]);
    expect(roots[0].message).toContain("3 running workloads read the key password, which this change removes");
    expect([code, roots[0].affected.length, report.summary.unchanged]).toEqual([1, 2, 1]);
    const verbs = new Set(server.audit().map(({ verb }) => verb));
    expect(["get", "list", "watch"]).toEqual(expect.arrayContaining([...verbs]));
    expect(verbs).toContain("list");
  });

  it("makes one problem of a deleted Secret that a build and the cluster both read", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS]);
    enterRepository({
      "kustomization.yaml": "resources: [db.yaml, web.yaml]",
      "db.yaml": yaml(secret({ password: PASSWORD })),
      "web.yaml": yaml(reader("web", ["password"])),
    });
    writeTree({ "kustomization.yaml": "resources: [web.yaml]" });
    const { roots } = await live({ kustomize: ["."], base: "HEAD" });
    expect(roots).toMatchObject([{ code: "object-missing", message: expect.stringContaining("3 running workloads") }]);
  });

  it("finds nothing in files that are already applied, and says what a change heals", async () => {
    await server.add([secret({ password: PASSWORD }), reader("web", ["pasword"])]);
    enterTree({ "web.yaml": yaml(reader("web", ["pasword"])) });
    expect(await live()).toMatchObject({ findings: [], summary: { unchanged: 1, healed: 0 } });
    writeTree({ "web.yaml": yaml(reader("web", ["password"])) });
    expect(await live()).toMatchObject({
      summary: { unchanged: 0, healed: 1 },
      healed: [{ code: "key-missing", resource: { name: "web" } }],
    });
  });

  it("settles by the cluster what the files leave unknown, in the context's namespace, with a tried diff", async () => {
    await server.add([secret({ password: PASSWORD })]);
    const web = yaml(reader("web", ["pasword"], { namespace: undefined }));
    enterTree({ "web.yaml": web, "kustomization.yaml": yaml({ resources: ["web.yaml"] }) });
    const context = await contextIn("shop");
    for (const input of [{ filename: ["web.yaml"] }, { kustomize: ["."] }]) {
      const { roots } = await live({ ...input, ...context });
      expect(roots).toMatchObject([{ code: "key-missing", resource: { namespace: "shop" } }]);
      expect(roots[0].fixes[0]).toMatchObject({ status: "simulated", diff: expect.stringContaining("key: password") });
    }
  });

  it("counts an object as deleted only with --base, and not when its file no longer parses", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS]);
    const db = yaml(secret({ password: PASSWORD }));
    enterRepository({ "db.yaml": db, "web.yaml": yaml(reader("web", ["password"])) });
    rmSync("db.yaml");
    expect((await live()).roots).toEqual([]);
    const { roots } = await live({ base: "HEAD" });
    expect(roots).toMatchObject([{ code: "object-missing", severity: "error" }]);
    expect(roots[0].message).toContain("3 running workloads read Secret shop/db, which this change deletes");
    writeTree({ "db.yaml": `${db}  bad: [\n` });
    expect((await live({ base: "HEAD" })).roots.map(({ code }) => code)).not.toContain("object-missing");
  });

  it.each([[[]], [["--server-side"]]])("keeps a key that another manager wrote, after apply %j", async (flags) => {
    await server.add([running(reader("web", ["password", "token"]))]);
    await server.kubectl(["apply", ...flags, "-f", "-"], { input: yaml(secret({ password: PASSWORD, user: "u" })) });
    await server.kubectl(["-n", "shop", "patch", "secret", "db", "-p", '{"data":{"token":"eA=="}}']);
    enterTree({ "db.yaml": yaml(secret({ password: PASSWORD })) });
    expect((await live()).roots).toEqual([]);
    writeTree({ "db.yaml": yaml(secret({ user: "u" })) });
    expect((await live()).roots).toMatchObject([{ message: expect.stringContaining("the key password") }]);
  });

  it("warns of a change to an immutable field", async () => {
    await server.add([reader("web", [])]);
    enterTree({ "web.yaml": yaml(reader("web", [])).replaceAll("app: web", "app: site") });
    expect((await live()).roots).toMatchObject([{ severity: "warning", field: "spec.selector.matchLabels.app" }]);
  });

  it("takes no ready pod for proof that a file can go", async () => {
    const web = reader("web", []);
    const { spec } = web.spec.template;
    spec.volumes = [{ name: "db", secret: { secretName: "db" } }];
    spec.containers[0].volumeMounts = [{ name: "db", mountPath: "/db" }];
    spec.containers[0].args = ["--password-file=/db/password"];
    await server.add([secret({ password: PASSWORD }), running(web)]);
    enterTree({ "db.yaml": yaml(secret({ passwd: PASSWORD })) });
    expect((await live()).roots).toMatchObject([{ severity: "error", resource: { name: "web" } }]);
  });

  it("reads the keys of a Secret that SOPS has encrypted", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS]);
    const sealed = (key) =>
      yaml({ ...secret({ [key]: "ENC[AES256_GCM,data:eA==,type:str]" }), sops: { version: "3.9.0" } });
    enterTree({ "db.yaml": sealed("password") });
    expect((await live()).roots).toEqual([]);
    writeTree({ "db.yaml": sealed("pass") });
    expect((await live()).roots).toMatchObject([{ code: "key-missing" }]);
  });

  it("foresees what a changed ExternalSecret will write", async () => {
    await server.add([STORE, externalSecret("password"), ...READERS]);
    const owner = await server.send("GET", "/apis/external-secrets.io/v1/namespaces/shop/externalsecrets/db");
    const ownerReferences = [
      { apiVersion: owner.apiVersion, kind: owner.kind, name: "db", uid: owner.metadata.uid, controller: true },
    ];
    await server.send("POST", "/api/v1/namespaces/shop/secrets", secret({ password: PASSWORD }, { ownerReferences }));
    enterRepository({ "db.yaml": yaml(externalSecret("password")), "store.yaml": yaml(STORE) });
    expect((await live()).roots).toEqual([]);
    writeTree({ "db.yaml": yaml(externalSecret("pass")) });
    expect((await live()).roots).toMatchObject([{ code: "key-missing", location: { file: "db.yaml" } }]);
    writeTree({ "db.yaml": yaml(externalSecret("password", "database")) });
    expect((await live()).roots).toMatchObject([{ code: "object-missing" }]);
    rmSync("db.yaml");
    expect((await live({ base: "HEAD" })).roots).toMatchObject([{ code: "object-missing" }]);
  });

  it("refuses to choose between overlays, and takes a new hashed name in its stride", async () => {
    const overlay = (name) => ({
      [`${name}/kustomization.yaml`]: yaml({
        namespace: "shop",
        resources: ["../base"],
        secretGenerator: [{ name: "db", literals: [`password=${name}`] }],
      }),
    });
    enterRepository({
      "base/kustomization.yaml": yaml({ resources: ["web.yaml"] }),
      "base/web.yaml": yaml(reader("web", ["password"])),
      ...overlay("prod"),
      ...overlay("staging"),
    });
    await server.add(await server.kubectl(["kustomize", `${process.cwd()}/prod`]));
    await expect(live()).rejects.toThrow("prod, staging");
    writeTree({ "prod/kustomization.yaml": Object.values(overlay("rotated"))[0] });
    expect(await live({ kustomize: ["prod"], base: "HEAD" })).toMatchObject({ findings: [] });
  });

  it("lays a chart over its release, and leaves alone one that a scan only finds", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS]);
    enterTree({
      "chart/Chart.yaml": "apiVersion: v2\nname: db\nversion: 1.0.0\n",
      "chart/values.yaml": "key: pass\n",
      "chart/templates/db.yaml":
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}\nstringData:\n  {{ .Values.key }}: {{ randAlphaNum 9 }}\n",
    });
    const chart = { filename: ["chart"], release: "db", ...(await contextIn("shop")) };
    expect((await live(chart)).roots).toMatchObject([{ location: { file: expect.stringMatching(/^chart/) } }]);
    expect((await live({ ...chart, set: ["key=password"] })).roots).toEqual([]);
    expect((await live()).roots).toEqual([]);
  });

  it("applies files as their Flux Kustomization does, with the cluster's variables", async () => {
    const flux = { namespace: "flux-system", name: "flux-system" };
    const sync = {
      apiVersion: "kustomize.toolkit.fluxcd.io/v1",
      kind: "Kustomization",
      metadata: { ...flux, name: "apps" },
      spec: {
        interval: "1m",
        prune: true,
        path: "./apps",
        targetNamespace: "shop",
        sourceRef: { kind: "GitRepository", name: "flux-system" },
        postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "settings" }] },
      },
    };
    await server.add([
      secret({ password: PASSWORD }),
      ...READERS,
      sync,
      {
        apiVersion: "source.toolkit.fluxcd.io/v1",
        kind: "GitRepository",
        metadata: flux,
        spec: { interval: "1m", url: "https://git.example.com/r" },
      },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { ...flux, name: "settings" }, data: { NAME: "db" } },
    ]);
    const db = (key) => yaml(secret({ [key]: PASSWORD }, { name: `\${NAME}`, namespace: undefined }));
    enterRepository({ "cluster/apps.yaml": yaml(sync), "apps/db.yaml": db("password") });
    for (const path of [".", "cluster", "apps"]) expect((await live({ filename: [path] })).roots).toEqual([]);
    writeTree({ "apps/db.yaml": db("pass") });
    for (const path of [".", "cluster", "apps"])
      expect((await live({ filename: [path] })).roots).toMatchObject([
        { code: "key-missing", location: { file: "apps/db.yaml" } },
      ]);
  });

  it("works for a viewer of one namespace, and says what those rights hide", async () => {
    await server.add([secret({ password: PASSWORD }), ...READERS]);
    const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/shop";
    const metadata = { name: "viewer" };
    const resources = ["pods", "configmaps", "events", "services", "deployments", "replicasets"];
    await server.send("POST", `${rbac}/roles`, {
      metadata,
      rules: [{ apiGroups: ["", "apps"], resources, verbs: ["get", "list"] }],
    });
    await server.send("POST", `${rbac}/rolebindings`, {
      metadata,
      roleRef: { kind: "Role", name: "viewer" },
      subjects: [{ kind: "ServiceAccount", namespace: "default", name: "viewer" }],
    });
    const kit = loginKit(server);
    const viewer = { kubeconfig: kit.kubeconfig({ token: await kit.token("viewer") }) };
    enterTree({ "db.yaml": yaml(secret({ pass: PASSWORD })) });
    const { roots, findings } = await live(viewer);
    expect(roots).toMatchObject([{ code: "key-missing", affected: [{}, {}] }]);
    const said = findings.map(({ message }) => message).join("\n");
    expect(said).toMatch(/Could not check Secret objects.*forbidden/);
    expect(said).toContain("Readers were looked for only in shop");
  });
});
