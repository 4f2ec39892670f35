import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Doctor } from "../../../src/diagnosis/doctor.ts";
import { ABSENT, present } from "../../../src/model/lookup.ts";
import { toResource } from "../../../src/model/resource.ts";
import { Snapshot } from "../../../src/model/snapshot.ts";
import { impactText } from "../../../src/reports/text.ts";
import { Session } from "../../../src/sources/session.ts";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { manifest } from "../../support/manifests.ts";

const NOW = Date.parse("2024-05-01T12:00:00Z");
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const ago = (seconds) => new Date(NOW - seconds * 1000).toISOString().replace(".000", "");
const spec = { containers: [{ name: "app", image: "app:1" }] };

/** Something that happened just now, which shows when a dump was taken. */
const CLOCK = manifest("v1", "Event", "shop/clock", { type: "Normal", lastTimestamp: ago(0) });

function pod(status, { ready = true, since = 0, age = 30 * DAY, metadata = {} } = {}) {
  return manifest("v1", "Pod", "shop/web-0", {
    metadata: { creationTimestamp: ago(age), ...metadata },
    spec,
    status: {
      phase: "Running",
      startTime: ago(age),
      conditions: [{ type: "Ready", status: ready ? "True" : "False", lastTransitionTime: ago(since) }],
      containerStatuses: [{ name: "app", ready, ...status }],
    },
  });
}

/** Up for `up` seconds, after a run of `ran` and a back-off of `waited`. */
function restarted({ restarts, up, ran = 90, waited = 300, exitCode = 1, reason = "Error", ...rest }) {
  const terminated = { exitCode, reason, startedAt: ago(up + waited + ran), finishedAt: ago(up + waited) };
  const status = { restartCount: restarts, state: { running: { startedAt: ago(up) } }, lastState: { terminated } };
  return pod(status, { since: up, ...rest });
}

const slowStart = (age, metadata) =>
  pod({ state: { running: { startedAt: ago(age - 2) } } }, { ready: false, since: age, age, metadata });

describe("a container that is up between crashes", () => {
  it.each([
    [{ restarts: 27, up: 3 }, "error"],
    [{ restarts: 28, up: 60, exitCode: 137, reason: "OOMKilled" }, "error"],
    [{ restarts: 9, up: 25 * MINUTE, ran: 9 * MINUTE }, "error"],
    [{ restarts: 9, up: 20, ran: 30, exitCode: 0, reason: "Completed" }, "error"],
    [{ restarts: 2, up: 5, ran: 1, waited: 10 }, "warning"],
    [{ restarts: 12, up: 2 * HOUR, ran: 3 * HOUR, waited: 1, exitCode: 137, reason: "OOMKilled" }, "warning"],
  ])("%j is failing", (history, severity) => {
    expectRootCause([restarted(history), CLOCK], { code: "pod-crashloop", severity });
  });

  it.each([
    { restarts: 1, up: 3 * DAY },
    { restarts: 1, up: 3 },
    { restarts: 27, up: HOUR },
    { restarts: 4, up: 2 * MINUTE, ran: 1, waited: 40 },
    { restarts: 5, up: HOUR, ran: 40 * DAY },
    { restarts: 5, up: 10, exitCode: 255, reason: "Unknown" },
    { restarts: 50, up: 10, ran: HOUR, waited: 1, exitCode: 0, reason: "Completed" },
  ])("%j is not", (history) => expectHealthy([restarted(history), CLOCK]));

  it("is only unready once its crashes are long past", () => {
    expectRootCause([restarted({ restarts: 27, up: DAY, ready: false }), CLOCK], { code: "not-ready" });
  });

  it("counts its age from the first failure", () => {
    const sinceOf = (...objects) => examine(objects).diagnosis.findings[0].impact.since;
    expect(sinceOf(restarted({ restarts: 27, up: 3, age: 3 * HOUR }))).toBe(ago(3 * HOUR));
    const backOff = manifest("v1", "Event", "shop/e", {
      involvedObject: { apiVersion: "v1", kind: "Pod", namespace: "shop", name: "web-0" },
      type: "Warning",
      reason: "BackOff",
      message: "Back-off restarting failed container app in pod web-0_shop(1)",
      firstTimestamp: ago(2 * HOUR),
    });
    expect(sinceOf(restarted({ restarts: 27, up: 3 }), backOff)).toBe(ago(2 * HOUR));
  });
});

describe("a dump", () => {
  it("is judged at its newest timestamp, whatever the real time", () => {
    const now = NOW + 1000 * DAY * 1000;
    expectRootCause([restarted({ restarts: 27, up: 3 })], { severity: "error" }, { now });
    expectRootCause([slowStart(MINUTE), CLOCK], { severity: "warning" }, { now });
    expectRootCause([slowStart(6 * MINUTE), CLOCK], { severity: "error" }, { now });
  });

  it("tells how long a failure had lasted when it was taken", () => {
    const { diagnosis } = examine([slowStart(20 * MINUTE), CLOCK]);
    expect(impactText(diagnosis.findings[0].impact, diagnosis)).toContain("failing for 20m");
  });

  it("without Events cannot tell a few crashes at the start from a loop", () => {
    expectRootCause([restarted({ restarts: 4, up: 0, ran: 1, waited: 40 })], { severity: "warning" });
  });

  it("takes no deadline for its time", () => {
    const status = { notAfter: ago(-90 * DAY), renewalTime: ago(-60 * DAY) };
    const other = manifest("example.org/v1", "Thing", "shop/t", { metadata: { deletionTimestamp: ago(-DAY) }, status });
    expectRootCause([restarted({ restarts: 27, up: 3 }), other], { code: "pod-crashloop" });
  });

  it("gives no grace period to a failure that it states", () => {
    const lostReadiness = pod({ state: { running: { startedAt: ago(DAY) } } }, { ready: false });
    expectRootCause([lostReadiness], { code: "not-ready", severity: "error" });
    const conditions = [{ type: "Available", status: "False", lastTransitionTime: ago(0) }];
    expectRootCause([workload("Deployment", { conditions })], { code: "not-ready", severity: "error" });
  });

  it("shows a pod that has been starting for too long, though its Events have expired", () => {
    const creating = (age) =>
      pod({ state: { waiting: { reason: "ContainerCreating" } } }, { ready: false, since: age });
    expectHealthy([creating(MINUTE), CLOCK]);
    expectRootCause([creating(2 * HOUR), CLOCK], { code: "pod-blocked", severity: "error" });
  });
});

function workload(kind, status, metadata = {}) {
  const labels = { app: "web" };
  return manifest("apps/v1", kind, "shop/web", {
    metadata,
    spec: { replicas: 3, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    status: { observedGeneration: 2, ...status },
  });
}

describe.each([
  workload("StatefulSet", { replicas: 3, readyReplicas: 2, currentRevision: "1", updateRevision: "2" }),
  workload("DaemonSet", {
    desiredNumberScheduled: 3,
    currentNumberScheduled: 3,
    numberReady: 2,
    updatedNumberScheduled: 1,
  }),
  workload(
    "Deployment",
    {
      replicas: 3,
      readyReplicas: 2,
      conditions: [
        { type: "Available", status: "False" },
        { type: "Progressing", status: "True", reason: "ReplicaSetUpdated" },
      ],
    },
    { annotations: { "deployment.kubernetes.io/revision": "2" } },
  ),
])("a $kind that rolls out", (rolling) => {
  const labels = { app: "web" };
  const leaving = (overdue) => pod({}, { ready: false, metadata: { labels, deletionTimestamp: ago(overdue) } });

  it("may wait for an old pod to go and for a new one to start", () => {
    expectHealthy([rolling, leaving(-20), CLOCK]);
    expectHealthy([rolling, slowStart(30, { labels }), CLOCK]);
  });

  it("may not wait for ever", () => {
    expectRootCause([rolling, leaving(HOUR), CLOCK], { code: "not-ready", severity: "error" });
    expectRootCause([rolling, slowStart(HOUR, { labels }), CLOCK], { code: "not-ready", severity: "error" });
  });
});

describe("an open screen", () => {
  async function watching(body) {
    vi.useFakeTimers({ now: NOW, toFake: ["Date", "setTimeout", "clearTimeout"] });
    const snapshot = new Snapshot("cluster");
    snapshot.put(toResource(body, { type: "cluster" }));
    const fetch = async (wants) => {
      for (const want of wants) snapshot.answer(want, want.type === "list" ? present(true) : ABSENT);
    };
    const session = new Session({ label: "test", snapshot, load: async (scope) => scope, fetch, watch() {} }, {});
    onTestFinished(() => {
      session.close();
      vi.useRealTimers();
      vi.restoreAllMocks();
    });
    await vi.advanceTimersByTimeAsync(0);
    return async (seconds) => {
      await vi.advanceTimersByTimeAsync(seconds * 1000);
      return session.state.diagnosis.summary;
    };
  }

  it("turns a warning into an error when its grace period ends, and does not poll", async () => {
    const after = await watching(slowStart(MINUTE));
    const diagnose = vi.spyOn(Doctor.prototype, "diagnose");
    expect(await after(4 * MINUTE - 1)).toMatchObject({ warnings: 1, errors: 0 });
    expect(diagnose).not.toHaveBeenCalled();
    expect(await after(2)).toMatchObject({ warnings: 0, errors: 1 });
    await after(DAY);
    expect(diagnose).toHaveBeenCalledOnce();
  });

  it("warns of a first crash until the next run has outlived it", async () => {
    const after = await watching(restarted({ restarts: 1, up: 0, ran: 20, waited: 1 }));
    expect(await after(69)).toMatchObject({ warnings: 1, errors: 0 });
    expect(await after(2)).toMatchObject({ warnings: 0, errors: 0 });
  });

  it("raises no alarm in a workload's first minute", async () => {
    const unavailable = { type: "Available", status: "False", reason: "MinimumReplicasUnavailable" };
    const conditions = [{ ...unavailable, lastTransitionTime: ago(5) }];
    const after = await watching(workload("Deployment", { conditions }, { creationTimestamp: ago(5) }));
    expect(await after(54)).toMatchObject({ warnings: 0, errors: 0, unverified: 1 });
    expect(await after(2)).toMatchObject({ warnings: 1, errors: 0, unverified: 0 });
  });

  it("clears a crash loop once the container has outlived its failed run and its back-off", async () => {
    const after = await watching(restarted({ restarts: 27, up: 0, ran: 90, waited: 300 }));
    expect(await after(569)).toMatchObject({ errors: 1 });
    expect(await after(2)).toMatchObject({ warnings: 0, errors: 0 });
  });
});

describe("a sidecar", () => {
  const ended = (name, exitCode) => ({ name, state: { terminated: { exitCode, reason: "Error" } } });
  const withSidecar = (restartPolicy, phase, main) =>
    manifest("v1", "Pod", "shop/web-0", {
      spec: { ...spec, restartPolicy, initContainers: [{ name: "proxy", image: "proxy:1", restartPolicy: "Always" }] },
      status: { phase, initContainerStatuses: [ended("proxy", 143)], containerStatuses: [main] },
    });

  it.each(["Failed", "Running"])("is stopped when the work has ended, in phase %s", (phase) => {
    expectRootCause([withSidecar("Never", phase, ended("app", 1))], { field: "spec.containers[0]" });
  });

  it("fails when it ends while the work goes on", () => {
    const main = { name: "app", ready: true, state: { running: {} } };
    expectRootCause([withSidecar("Never", "Running", main)], { field: "spec.initContainers[0]" });
  });
});
