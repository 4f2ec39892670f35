import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { deployment, manifest } from "../../support/manifests.ts";

const NOW = "2026-03-02T12:00:00Z";
const ago = (minutes) => new Date(Date.parse(NOW) - minutes * 60_000).toISOString().replace(".000", "");

const widget = (status, { kind = "Widget", name = "w", ...rest } = {}) =>
  manifest("example.com/v1", kind, `shop/${name}`, { spec: {}, status, ...rest });
/** `Ready=False/Reason` */
const condition = (text, rest = {}) => {
  const [type, status, reason] = text.split(/[=/]/);
  return { type, status, reason, ...rest };
};
const having = (...texts) => ({ conditions: texts.map((text) => (typeof text === "string" ? condition(text) : text)) });
const event = (minutesAgo, reason, message, type = "Warning") =>
  manifest("v1", "Event", `shop/w.${reason}${minutesAgo}`, {
    involvedObject: { kind: "Widget", namespace: "shop", name: "w" },
    type,
    reason,
    message,
    lastTimestamp: ago(minutesAgo),
  });
const CLOCK = event(0, "Tick", "", "Normal");
const severities = (...objects) => examine([...objects, CLOCK]).roots.map(({ severity }) => severity);

describe("conditions and phases", () => {
  it.each([
    having("Ready=False"),
    having("Ready=False/Odd"),
    having("Ready=Unknown/ReconcileError"),
    having("Ready=True", "Synced=False/ReconcileError"),
    having("Degraded=True"),
    having("NotReady=True"),
    having("DatabaseReady=False"),
    having("Watered=False/PumpFailed"),
    having("Progressing=False/ProgressDeadlineExceeded"),
    having(condition("Ready=False/Progressing", { message: "failed to fetch the index" })),
    having(condition("Ready=False", { message: "reading config: EOF" })),
    having(condition("Ready=False", { message: "Waiting for replicas", lastTransitionTime: ago(90) })),
    { conditions: [{ type: "Ready", status: false }] },
    { conditions: { Ready: { status: "False" } } },
    { parents: [having("Accepted=True"), having("ResolvedRefs=False/BackendNotFound")] },
    { phase: "Failed" },
    { state: "CREATE_FAILED" },
    { health: "red" },
    { updateStatus: "failed" },
    { applicationState: { state: "FAILED" } },
    { error: { message: "no such snapshot class" } },
  ])("relays %j", (status) => expect(severities(widget(status))).toEqual(["error"]));

  it.each([having("Ready=True", "Degraded=True"), having("Ready=True", "Archiving=False/ArchivingFailing")])(
    "warns of %j, which still works",
    (status) => expect(severities(widget(status))).toEqual(["warning"]),
  );

  it.each([
    having("Degraded=False/ReconcileFailed", "Stalled=False", "MemoryPressure=False"),
    having("Watered=False/NoErrors", "Active=False/ScalerNotActive", "Failover=True", "FailureDomainsReady=True"),
    having("Ready=True", "CronJobAvailable=False/OtherStrategy"),
    having("Ready=False/Creating"),
    having("Ready=Unknown"),
    having("Ready=False/ScaledToZero"),
    having("Ready=False/PodsNotReady", "Reconciling=True"),
    having(condition("Ready=False", { message: "Waiting for replicas", lastTransitionTime: ago(5) })),
    having(
      condition("Ready=True", { lastTransitionTime: ago(1) }),
      condition("Ready=False", { lastTransitionTime: ago(9) }),
    ),
    { phase: "Pending" },
    { phase: "Running", lastPhase: "Failed", history: [having("Ready=False")], errorMessage: "long ago" },
  ])("finds no fault in %j", (status) => expectHealthy([widget(status), CLOCK]));

  it("quotes the controller, once for each thing that it says", () => {
    const status = having(
      condition("Ready=False/Down", { message: "the pump is dry" }),
      condition("Synced=False/SyncError", { message: "no route to the well" }),
    );
    const { message } = expectRootCause([widget(status), event(1, "Failed", "the pump is dry")], {
      code: "not-ready",
      mentions: ["SyncError", "no route to the well"],
    });
    expect(message.split("the pump is dry")).toHaveLength(2);
  });

  it("survives a status of any shape", () => {
    const names = fc.constantFrom(
      "conditions",
      "type",
      "status",
      "reason",
      "message",
      "phase",
      "error",
      "observedGeneration",
    );
    const values = fc.constantFrom("Ready", "False", "Failed", null, 1, true, "");
    const status = fc.anything({ key: names, values: [values], maxDepth: 5 });
    fc.assert(
      fc.property(
        status,
        (value) => examine([widget(value), widget(having("Ready=False"), { name: "other" })]).roots.length > 0,
      ),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe("a failing status that is no fault", () => {
  const failing = having("Ready=False/SyncError");
  const generation = { metadata: { generation: 3 } };

  it.each([
    ["an earlier generation", widget({ ...failing, observedGeneration: 2 }, generation)],
    ["an earlier generation", widget(having(condition("Ready=False", { observedGeneration: 2 })), generation)],
    ["suspended", widget(failing, { spec: { suspend: true } })],
    ["suspended", widget(failing, { metadata: { annotations: { "example.com/paused": "true" } } })],
    ["hours ago", widget({ phase: "Failed", finishedAt: ago(600) })],
    [
      "hours ago",
      widget(having(condition("Succeeded=False/Failed", { lastTransitionTime: ago(600) })), { kind: "TestRun" }),
    ],
    ["more than an hour", widget(having(condition("Ready=False/Creating", { lastTransitionTime: ago(90) })))],
  ])("is listed as unverified: %s", (reason, object) => {
    expect(examine([object, CLOCK]).findings).toMatchObject([
      { code: "unverified", message: expect.stringContaining(reason) },
    ]);
  });

  it.each([
    widget({ phase: "Failed", finishedAt: ago(10) }),
    widget(having(condition("Ready=False/SyncError", { lastTransitionTime: ago(6000) }))),
    widget({ ...having(condition("Ready=False", { observedGeneration: 3 })), observedGeneration: 1 }, generation),
  ])("is not this one: %j", (object) => expect(severities(object)).toEqual(["error"]));
});

describe("Warning Events", () => {
  const readySince = (minutes) => widget(having(condition("Ready=True", { lastTransitionTime: ago(minutes) })));

  it.each([
    ["are relayed as the only sign", widget(undefined), event(5, "SyncFailed", "no such path"), ["error"]],
    ["warn beside an older Ready", readySince(60), event(5, "SyncFailed", "no such path"), ["warning"]],
    ["are over once it became ready", readySince(2), event(5, "SyncFailed", "no such path"), []],
    ["are over after half an hour", widget(undefined), event(40, "SyncFailed", "no such path"), []],
    ["leave out a lost update", widget(undefined), event(1, "UpdateFailed", "the object has been modified"), []],
  ])("%s", (_, object, warning, expected) => expect(severities(object, warning)).toEqual(expected));
});

describe("folding", () => {
  const failing = (message) => having(condition("Ready=False/Failed", { message }));
  const ownedBy = (kind, name) => ({
    ownerReferences: [{ apiVersion: "example.com/v1", kind, name, controller: true }],
  });

  it("takes a failing part for the cause of its owner's failure", () => {
    const part = widget(failing("quota exceeded"), { kind: "Bucket", name: "b", metadata: ownedBy("Widget", "w") });
    expectRootCause([widget(failing("a part is down")), part], { resource: "Bucket/b" });
  });

  it("takes the fault of a workload that it owns", () => {
    const workload = deployment("shop/w", { envFrom: [{ secretRef: { name: "gone" } }] });
    Object.assign(workload.metadata, ownedBy("Widget", "w"));
    expectRootCause([widget(failing("0 of 1 ready")), workload], { code: "object-missing", resource: "Deployment/w" });
  });

  it("makes one problem of many objects that say the same", () => {
    const root = expectRootCause(
      ["a", "b", "c"].map((name) => widget(failing("token expired"), { name })),
      { code: "not-ready" },
    );
    expect(root.affected).toHaveLength(2);
  });
});
