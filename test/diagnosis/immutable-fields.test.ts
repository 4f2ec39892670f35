import { expect, it } from "vitest";
import { patchCommand } from "../../src/diagnosis/fixes/command.ts";
import { applyChanges } from "../../src/model/apply-change.ts";
import { at } from "../../src/model/json.ts";
import { toResource } from "../../src/model/resource.ts";
import { SERVER_PROGRAMS, useApiServer } from "../support/api-server.ts";
import { examine, expectRootCause } from "../support/diagnose.ts";
import { configMap, deployment, manifest, secret } from "../support/manifests.ts";
import { describeWith } from "../support/programs.ts";
import { diagnoseFiles, enterTree } from "../support/tree.ts";

const envOf = (key, ref = "secretKeyRef") => [{ name: "A", valueFrom: { [ref]: { name: "db", key } } }];
const podSpec = (container) => ({ restartPolicy: "Never", containers: [{ name: "app", image: "x", ...container }] });
const pod = (container, metadata) => manifest("v1", "Pod", "a/bare", { metadata, spec: podSpec(container) });
const job = (container) =>
  manifest("batch/v1", "Job", "a/migrate", { spec: { template: { spec: podSpec(container) } } });
const DB = secret("a/db", { password: "hunter2hunter2" });
const ACCOUNT = manifest("v1", "ServiceAccount", "a/default");
const set = (path, value) => ({ op: "set", path, value });
const { gate } = examine([]).diagnosis;

it("gives no command for a pod that its owner would make again", () => {
  const ownerReferences = [{ apiVersion: "example.com/v1", kind: "Runner", name: "r", controller: true }];
  const { fixes } = expectRootCause([DB, pod({ env: envOf("pasword") }, { ownerReferences })], { code: "key-missing" });
  expect(fixes[0]).toMatchObject({ status: "advice", caveat: expect.stringContaining("immutable") });
  expect(fixes[0].command).toBeUndefined();
});

it("never replaces a claim", () => {
  const claim = toResource(manifest("v1", "PersistentVolumeClaim", "a/data"), { type: "cluster" });
  expect(patchCommand(claim, [set(["spec", "storageClassName"], "fast")], [], gate).command).toBeUndefined();
  expect(patchCommand(claim, [set(["spec", "resources", "requests", "storage"], "2Gi")], [], gate).command).toContain(
    " patch ",
  );
});

it("says beside a Job's diff that applying it is not enough", async () => {
  enterTree({ "db.json": JSON.stringify(DB), "job.json": JSON.stringify(job({ env: envOf("pasword") }), null, 2) });
  const { roots } = await diagnoseFiles();
  expect(roots[0].fixes[0]).toMatchObject({ diff: expect.any(String), caveat: expect.stringContaining("replaced") });
});

describeWith([...SERVER_PROGRAMS, "jq"], "the API server", () => {
  const server = useApiServer();
  const create = async (...objects) => {
    await server.reset();
    const input = [manifest("v1", "Namespace", "a"), ACCOUNT, ...objects].map((object) => JSON.stringify(object));
    await server.kubectl(["create", "-f", "-"], { input: input.join("\n") });
  };
  const read = async (kinds) => JSON.parse(await server.kubectl(["-n", "a", "get", kinds, "-o", "json"]));
  const roots = async () =>
    examine((await read("secrets,configmaps,serviceaccounts,pods,jobs,deployments")).items).roots;

  it.each([
    ["a bare Pod", DB, pod({ env: envOf("pasword") })],
    ["a Job", DB, job({ env: envOf("pasword") })],
    ["an immutable Secret", { ...DB, immutable: true }, deployment("a/web", { env: envOf("api-token") })],
    [
      "an immutable ConfigMap",
      configMap("a/db", { a: "b" }, { immutable: true }),
      deployment("a/web", { env: envOf("colour", "configMapKeyRef") }),
    ],
  ])("takes the fix for %s", async (_, ...objects) => {
    await create(...objects);
    const [{ command, caveat }] = (await roots())[0].fixes;
    expect(caveat).toContain("immutable");
    await server.shell(command.replace("<VALUE>", "x"));
    expect(await roots()).toEqual([]);
    expect((await read(`${objects[0].kind}/db`)).data).toMatchObject(objects[0].data);
  });

  const { spec } = deployment("a/db", {});
  const claim = {
    metadata: { name: "data" },
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
  };
  const RBAC = "rbac.authorization.k8s.io";
  const script = `echo ${"long ".repeat(40)}\nexec serv`;
  const SCRIPT = ["spec", "template", "spec", "containers", 0, "args", 0];

  it.each([
    ["a Secret's type", DB, set(["type"], "kubernetes.io/basic-auth")],
    ["a key's name", { ...DB, immutable: true }, { op: "move", path: ["data", "password"], to: ["data", "pass"] }],
    [
      "a selector",
      deployment("a/web", {}, {}, { app: "web", tier: "front" }),
      { op: "remove", path: ["spec", "selector", "matchLabels", "tier"] },
    ],
    [
      "a claim template",
      manifest("apps/v1", "StatefulSet", "a/db", { spec: { ...spec, volumeClaimTemplates: [claim] } }),
      set(["spec", "volumeClaimTemplates", 0, "spec", "storageClassName"], "fast"),
    ],
    [
      "a binding's role",
      manifest(`${RBAC}/v1`, "RoleBinding", "a/read", { roleRef: { apiGroup: RBAC, kind: "Role", name: "raed" } }),
      set(["roleRef", "name"], "read"),
    ],
    [
      "a Job's long script",
      job({ args: [script] }),
      { op: "splice", path: SCRIPT, span: { start: script.length - 4, end: script.length }, text: "server" },
    ],
  ])("refuses a patch of %s, and takes the replacement", async (_, object, change) => {
    await create(object);
    const name = `${object.kind}/${object.metadata.name}`;
    const before = await read(name);
    const expected = applyChanges(before, [change]);
    const input = JSON.stringify(expected);
    await expect(server.kubectl(["replace", "-f", "-"], { input })).rejects.toThrow(/immutable|orbidden|cannot change/);
    const { command } = patchCommand(toResource(before, { type: "cluster" }), [change], [], gate);
    // No garbage collector runs here to release the pods of an object that is deleted without them.
    const release = `until kubectl -n a get ${name} -o json | grep -q deletionTimestamp; do sleep 0.1; done; kubectl -n a patch ${name} --type=merge -p '{"metadata":{"finalizers":null}}'`;
    await Promise.all([server.shell(command), command.includes("--cascade=orphan") && server.shell(release)]);
    expect(at(await read(name), ...change.path)).toEqual(at(expected, ...change.path));
  });
});
