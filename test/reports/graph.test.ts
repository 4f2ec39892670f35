import { describe, expect, it } from "vitest";
import { graphReport } from "../../src/reports/graph-json.ts";
import { graphAsMermaid } from "../../src/reports/graph-mermaid.ts";
import { graphAsText } from "../../src/reports/graph-text.ts";
import { examine } from "../support/diagnose.ts";
import { kt } from "../support/kt.ts";
import { annotated, deployment, manifest, secret } from "../support/manifests.ts";

const [BEFORE, WRITTEN, AFTER] = ["09", "10", "11"].map((hour) => `2026-03-01T${hour}:00:00Z`);
const write = (time, ...keys) => ({
  time,
  fieldsV1: { "f:data": Object.fromEntries(keys.map((key) => [`f:${key}`, {}])) },
});
const db = (metadata = {}, rest = {}) =>
  secret(
    "shop/db",
    { password: "first-value", user: "second-value" },
    { metadata: { uid: "1", ...metadata }, ...rest },
  );

const variable = (key = "password") => ({ env: [{ name: "DB", valueFrom: { secretKeyRef: { name: "db", key } } }] });
const mount = (more = {}) => ({ volumeMounts: [{ name: "db", mountPath: "/db", ...more }] });
const VOLUME = { volumes: [{ name: "db", secret: { secretName: "db" } }] };
const script = (text) => ({ ...mount(), command: ["sh", "-c", text] });

function podOf(workload, name, startedAt, spec = workload.spec.template.spec) {
  const ownerReferences = [{ apiVersion: "apps/v1", kind: workload.kind, name: workload.metadata.name }];
  const containerStatuses = [{ name: "app", ready: true, state: { running: { startedAt } } }];
  const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }], containerStatuses };
  return manifest("v1", "Pod", `shop/${name}`, { metadata: { ownerReferences }, spec, status });
}
const statefulSet = (container, spec) => ({ ...deployment("shop/web", container, spec), kind: "StatefulSet" });

function reportOf(objects, options = {}, id = "Secret/shop/db") {
  const { diagnosis } = examine(objects, options);
  return graphReport(diagnosis.graph(), [diagnosis.graph().nodes.get(id)], diagnosis.gate);
}
const keyIn = ({ nodes }, key) => nodes.find(({ label }) => label === `key ${key}`);
const uptakes = (report, key) => keyIn(report, key).readers.map(({ uptake }) => uptake);

describe("how a change reaches a reader", () => {
  const init = {
    initContainers: [{ name: "copy", image: "busybox", ...script("cp -L /db/password /tmp/") }],
    ...VOLUME,
  };
  const cronJob = manifest("batch/v1", "CronJob", "shop/job", {
    spec: { jobTemplate: { spec: deployment("shop/job", variable()).spec } },
  });
  const reloaded = deployment("shop/web", variable());
  Object.assign(reloaded.metadata, annotated({ "secret.reloader.stakater.com/reload": "other, db" }).metadata);
  const items = { volumes: [{ name: "db", secret: { secretName: "db", items: [{ key: "password", path: "a/b" }] } }] };

  it.each([
    ["a variable", deployment("shop/web", variable()), "restart", undefined],
    ["envFrom", deployment("shop/web", { envFrom: [{ secretRef: { name: "db" } }] }), "restart", "restart"],
    ["a whole mount", deployment("shop/web", mount(), VOLUME), "in-place", "in-place"],
    ["a mount of one item", deployment("shop/web", mount(), items), "in-place", undefined],
    ["a subPath", deployment("shop/web", mount({ subPath: "password" }), VOLUME), "restart", undefined],
    ["a subPath that is a folder", deployment("shop/web", mount({ subPath: "a" }), items), "restart", undefined],
    ["an init container", deployment("shop/web", {}, init), "restart", "restart"],
    [
      "a start script",
      deployment("shop/web", script("export P=$(cat /db/password); exec app"), VOLUME),
      "restart",
      "in-place",
    ],
    [
      "a script's loop",
      deployment("shop/web", script("while true; do cat /db/password; done"), VOLUME),
      "in-place",
      "in-place",
    ],
    ["a variable beside a mount", deployment("shop/web", { ...variable(), ...mount() }, VOLUME), "restart", "in-place"],
    ["a volume that nothing mounts", deployment("shop/web", {}, VOLUME), undefined, undefined],
    ["an image pull", deployment("shop/web", {}, { imagePullSecrets: [{ name: "db" }] }), "next-use", "next-use"],
    ["a CronJob", cronJob, "next-use", undefined],
    ["a flag that names it", deployment("shop/web", { args: ["--auth-secret=shop/db"] }), "controller", "controller"],
    ["a word that only equals its name", deployment("shop/web", { args: ["--host=db"] }), undefined, undefined],
    [
      "a ServiceAccount",
      manifest("v1", "ServiceAccount", "shop/web", { imagePullSecrets: [{ name: "db" }] }),
      "controller",
      "controller",
    ],
    ["Reloader", reloaded, "reloader", undefined],
  ])("through %s", (_, workload, password, user) => {
    const report = reportOf([db(), workload]);
    expect([uptakes(report, "password")[0], uptakes(report, "user")[0]]).toEqual([password, user]);
  });

  it("counts a key that only running pods read", () => {
    const workload = statefulSet({});
    const report = reportOf([
      db(),
      workload,
      podOf(workload, "web-0", AFTER, statefulSet(variable("user")).spec.template.spec),
    ]);
    expect(keyIn(report, "user").readers).toMatchObject([{ id: "StatefulSet.apps/shop/web", uptake: "restart" }]);
  });

  it("gives the other readers of what a workload reads", () => {
    const readers = ["web", "api", "worker"].map((name) => deployment(`shop/${name}`, variable()));
    expect(keyIn(reportOf([db(), ...readers], {}, "Deployment.apps/shop/web"), "password").readers).toHaveLength(3);
  });

  it("says that nothing reads a key only of what was searched", () => {
    const objects = [db(), deployment("shop/web", variable())];
    const summaries = [true, false].map((complete) => keyIn(reportOf(objects, { complete }), "user").summary);
    expect(summaries).toEqual(["nothing reads it", "nothing in the files reads it"]);
  });

  it("does not say so of a Secret that nothing names, which a controller may know by heart", () => {
    expect(keyIn(reportOf([db()]), "user").summary).toBe("nothing refers to it");
  });
});

describe("an older value", () => {
  it.each([
    [
      "the key alone was written since",
      [write(BEFORE, "user"), write(WRITTEN, "password")],
      variable(),
      "yes",
      ["web-0"],
    ],
    ["it was written with another", [write(WRITTEN, "password", "user")], variable(), "perhaps", ["web-0"]],
    ["only another key was written", [write(BEFORE, "password"), write(WRITTEN, "user")], variable(), "no", []],
    ["the file is updated in place", [write(WRITTEN, "password")], mount(), "no", []],
    ["the file is a subPath", [write(WRITTEN, "password")], mount({ subPath: "password" }), "yes", ["web-0"]],
    ["nothing records the writes", undefined, variable(), "unknown", []],
  ])("where %s", (_, managedFields, container, older, olderPods) => {
    const workload = statefulSet(container, VOLUME);
    const report = reportOf([
      db({ managedFields }),
      workload,
      podOf(workload, "web-0", BEFORE),
      podOf(workload, "web-1", AFTER),
    ]);
    expect(keyIn(report, "password").readers).toMatchObject([{ older, olderPods }]);
  });
});

describe("the three formats", () => {
  it("give the same answers, and every edge joins two nodes", () => {
    const workload = statefulSet(variable());
    const report = reportOf([
      db({ managedFields: [write(WRITTEN, "password")] }, { immutable: true }),
      workload,
      podOf(workload, "web-0", BEFORE),
    ]);
    const ids = report.nodes.map(({ id }) => id);
    expect(report.edges.flatMap(({ from, to }) => [from, to]).filter((id) => !ids.includes(id))).toEqual([]);
    const mermaid = graphAsMermaid(report).replace(/#(\d+);/g, (_, code) => String.fromCodePoint(code));
    for (const output of [JSON.stringify(report), graphAsText(report, false), mermaid])
      for (const answer of ["needs a restart; 1 pod runs with an older value", "nothing reads it", "It is immutable"])
        expect(output).toContain(answer);
  });

  it("keep a user's text from being read as Mermaid", () => {
    const path = '/a"]; click n0 href\n%%{init}%% <b>`*x*` $$y$$ fa:fa-z #35; direction TB _i_';
    const mermaid = graphAsMermaid(reportOf([db(), deployment("shop/web", mount({ mountPath: path }), VOLUME)]));
    const labels = [...mermaid.matchAll(/"([^"]*)"/g)].map(([, label]) => label.replace(/<br>|#\d+;/g, "0"));
    expect(labels.join()).toContain("click n0 href");
    expect(labels.join()).not.toMatch(/[<>`*$%#:;[\]\n]|direction |\b_/);
    for (const line of mermaid.trimEnd().split("\n").slice(1))
      expect(line.replace(/"[^"]*"/g, "").trim()).toMatch(/^(?:(?:subgraph )?n\d+\[\]|end|n\d+ -->(?:\|\|)? n\d+)$/);
  });
});

describe("kt graph", () => {
  it("narrows to one key, and knows a Secret that is not written", async () => {
    const { code, stdout } = await kt(["graph", "--demo", "secret/concourse-web", "--key", "host-key", "-o", "json"]);
    const keys = JSON.parse(stdout).nodes.filter(({ parent }) => parent === "Secret/concourse/concourse-web");
    expect([code, keys]).toMatchObject([
      0,
      [{ label: "key host-key", status: "effect", readers: [{ uptake: "in-place" }] }],
    ]);
  });

  it("names a Secret that does not exist as a resource", () => {
    const { nodes } = reportOf([deployment("shop/web", variable())]);
    expect(nodes[0]).toMatchObject({
      status: "broken",
      resource: { apiVersion: "v1", kind: "Secret", namespace: "shop", name: "db" },
    });
  });

  it("names the key that was meant", async () => {
    const { code, stderr } = await kt(["graph", "--demo", "deploy/web", "--key", "hostkey"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("did you mean host-key?")]);
  });
});
