import { expect, it, onTestFinished, vi } from "vitest";
import { Doctor } from "../../src/diagnosis/doctor.ts";
import { Session } from "../../src/sources/session.ts";
import { snapshotOf } from "../support/diagnose.ts";

const config = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "web", namespace: "shop" } };

async function watching() {
  const source = {
    label: "test",
    snapshot: snapshotOf([config]),
    async load(scope, progress) {
      progress({ reading: "pods", worthShowing: true });
      await new Promise((resolve) => setTimeout(resolve, 20));
      if (scope.namespace) throw new Error(`no namespace ${scope.namespace}`);
      return scope;
    },
    fetch: async () => {},
    watch(listener) {
      source.listener = listener;
    },
  };
  const session = new Session(source, { reopen: async () => source });
  onTestFinished(() => session.close());
  const reaches = (phase) => vi.waitFor(() => expect(session.state.phase).toBe(phase));
  await reaches("watching");
  return { session, source, reaches };
}

it("stays open, with no result, after switches that fail", async () => {
  const { session, reaches } = await watching();
  session.switchNamespace("one");
  session.switchNamespace("two");
  await reaches("stale");
  expect(session.state.detail).toContain("no namespace two");
  expect(session.state.diagnosis).toBeUndefined();
  session.switchNamespace(undefined);
  await reaches("watching");
});

it("is stale after a failed diagnosis until one succeeds, whatever the connection does", async () => {
  const { session, source, reaches } = await watching();
  const { listener } = source;
  vi.spyOn(Doctor.prototype, "diagnose").mockImplementationOnce(() => {
    throw new Error("a bug");
  });
  listener.changed();
  await reaches("stale");
  listener.stale(undefined);
  expect(session.state.phase).toBe("stale");
  listener.changed();
  await reaches("watching");
});
