import { describe, expect, test } from "vitest";
import { examine, expectRootCause } from "../../support/diagnose.ts";
import { configMap, manifest } from "../../support/manifests.ts";
import { app, crashStatus, logging, mounting, podOf, READY } from "./objects.ts";

const at = (minute) => `2024-01-01T00:${String(minute).padStart(2, "0")}:00Z`;
const web = (container) => mounting({ configMap: { name: "conf" } }, container);
const conf = (minute, data = { "app.conf": "a" }, annotations = {}) =>
  configMap("shop/conf", data, { metadata: { annotations, managedFields: [{ time: at(minute) }] } });
const ownedBy = (kind, name) => [{ apiVersion: "apps/v1", kind, name, controller: true }];
const failingFrom = (first, last = first) => ({
  ...crashStatus({ exitCode: 1, finishedAt: at(last) }),
  conditions: [{ type: "Ready", status: "False", lastTransitionTime: at(first) }],
});

/** A ReplicaSet and its one pod, both made at this minute. */
function revision(number, workload, status, minute) {
  const annotations = { "deployment.kubernetes.io/revision": String(number) };
  const metadata = { annotations, creationTimestamp: at(minute), ownerReferences: ownedBy("Deployment", "web") };
  const labels = { app: "app", "pod-template-hash": String(number) };
  return [
    manifest("apps/v1", "ReplicaSet", `shop/web-${number}`, { metadata, spec: workload.spec }),
    podOf(workload, status, `web-${number}-a`, {
      labels,
      creationTimestamp: at(minute),
      ownerReferences: ownedBy("ReplicaSet", `web-${number}`),
    }),
  ];
}

describe("what changed", () => {
  test("is named by its field, with the rollback, while the old pod serves", () => {
    const [old, current] = ["fast", "turbo"].map((value) => web({ env: [{ name: "MODE", value }] }));
    const objects = [current, conf(0), revision(1, old, READY, 1), revision(2, current, failingFrom(30), 30)];
    const root = expectRootCause(objects, {
      field: "spec.template.spec.containers[0].env[0].value",
      mentions: ["fast", "turbo"],
    });
    expect(root.fixes).toMatchObject([{ command: "kubectl -n shop rollout undo deployment/web --to-revision=1" }]);
    expect(examine(objects).diagnosis.findings[0].impact.outage).toContain("rollout stuck");
  });

  test("is the ConfigMap, where the template was only restarted", () => {
    const restarted = web();
    restarted.spec.template.metadata.annotations = { "kubectl.kubernetes.io/restartedAt": at(30) };
    const applied = {
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify({ data: { "app.conf": "a" } }),
    };
    const objects = [
      restarted,
      conf(5, { "app.conf": "b" }, applied),
      revision(1, web(), READY, 1),
      revision(2, restarted, failingFrom(30), 30),
    ];
    const root = expectRootCause(objects, { mentions: ["ConfigMap shop/conf", "app.conf"] });
    expect(root.message).not.toContain("annotations");
    expect(root.fixes).toMatchObject([{ command: expect.stringMatching(/patch configmap.*\n.*rollout restart/) }]);
  });

  test("is no cause where the revision before it fails too", () => {
    const current = web({ args: ["-v"] });
    const [set, pod] = revision(1, web(), failingFrom(1, 5), 1);
    const objects = [current, conf(0), set, revision(2, current, failingFrom(4, 5), 4)];
    expect(expectRootCause([objects, pod], { mentions: ["Cause not found", "fail too"] }).fixes).toEqual([]);
    expect(expectRootCause(objects, {}).fixes[0].command).toContain("rollout undo");
  });

  test("is no rollout that ran well for long", () => {
    const current = web({ args: ["-v"] });
    const [set] = revision(1, web(), READY, 1);
    expect(expectRootCause([current, conf(0), set, revision(2, current, failingFrom(50), 2)], {}).fixes).toEqual([]);
  });
});

describe("after a fix", () => {
  const fixed = conf(12, { "app.yaml": "a: 1" });
  const log = logging("yaml: line 1: did not find expected key in /etc/app/app.yaml:1");

  test("a pod that waits out its back-off is recovering, until it fails again", () => {
    expectRootCause(
      [web(), fixed, podOf(web(), failingFrom(5, 10))],
      { severity: "warning", mentions: "recovering" },
      log,
    );
    expectRootCause([web(), fixed, podOf(web(), failingFrom(5, 14))], { severity: "error" });
  });

  describe("a client that failed at minute 10 to reach db", () => {
    function severityOf({ url = "db:5432", dialled = url, readyAt = 12, exitCode = 1, written = {}, container = {} }) {
      const spec = { clusterIP: "10.96.0.7", selector: { app: "db" }, ports: [{ port: 5432 }] };
      const conditions = [{ type: "Ready", status: "True", lastTransitionTime: at(readyAt) }];
      const containerStatuses = [{ ...READY.containerStatuses[0], ...container }];
      const client = app({ env: [{ name: "STORE", value: `postgres://${url}` }] });
      const objects = [
        client,
        podOf(client, { ...failingFrom(5), ...crashStatus({ exitCode, finishedAt: at(10) }) }),
        manifest("v1", "Service", "shop/db", {
          spec,
          metadata: { managedFields: [{ time: at(12), fieldsV1: written }] },
        }),
        podOf(app(), { conditions, containerStatuses }, "db", { labels: { app: "db" } }),
      ];
      const { roots } = examine(objects, logging(`fatal: db: dial tcp ${dialled}: connection refused`));
      return roots.find(({ resource }) => resource.name === "web").severity;
    }
    const lastState = { terminated: { exitCode: 1, startedAt: at(6), finishedAt: at(7) } };

    test.each([
      {},
      { dialled: "10.96.0.7:5432" },
      { url: "db.shop.svc.cluster.local:5432" },
      { readyAt: 1, written: { "f:spec": {} } },
    ])("is recovering with %j", (story) => expect(severityOf(story)).toBe("warning"));

    test.each([
      { readyAt: 9 },
      { readyAt: 40 },
      { url: "db:5433" },
      { url: "store.example.com:5432" },
      { exitCode: 137 },
      { readyAt: 1, written: { "f:metadata": {} } },
      { container: { restartCount: 40, state: { running: { startedAt: at(12) } }, lastState } },
    ])("still fails with %j", (story) => expect(severityOf(story)).toBe("error"));
  });

  test("a pod whose last run ended long before the change is not waiting out a back-off", () => {
    const late = conf(40, { "app.yaml": "a: 1" });
    expectRootCause([web(), late, podOf(web(), failingFrom(5, 10))], { severity: "error" });
  });

  test("a file that is still malformed is no recovery", () => {
    const objects = [web(), conf(12, { "app.yaml": "a:\n\tb: 1" }), podOf(web(), failingFrom(5, 10))];
    expectRootCause(objects, { code: "value-invalid", severity: "error" }, log);
  });

  test("the pod of an older template is recovering while the new one starts", () => {
    const current = web({ args: ["-v"] });
    const objects = [
      current,
      conf(0),
      revision(1, web(), failingFrom(5, 10), 1),
      revision(2, current, { phase: "Pending", conditions: [] }, 11),
    ];
    expect(new Set(examine(objects).roots.map(({ severity }) => severity))).toEqual(new Set(["warning"]));
  });
});

test("the fix of a StatefulSet's template deletes its stuck pod", () => {
  const set = { ...mounting({ configMap: { name: "confg" } }), kind: "StatefulSet" };
  const pod = podOf(set, { phase: "Pending" }, "web-0", { ownerReferences: ownedBy("StatefulSet", "web") });
  const later = manifest("v1", "Event", "shop/later", { lastTimestamp: at(30) });
  expectRootCause([set, conf(0), pod, later], { code: "object-missing", fix: "delete pod web-0" });
});
