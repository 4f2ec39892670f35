import { beforeAll, expect, it } from "vitest";
import { Doctor } from "../../../src/diagnosis/doctor.ts";
import { POD } from "../../../src/model/kinds.ts";
import { keyOf, targetOf } from "../../../src/model/resource.ts";
import { jsonReport } from "../../../src/reports/json.ts";
import { diagnoseFully } from "../../../src/sources/rounds.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { condition, manifest } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { loaded } from "./open.ts";

const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, "");
const READY = { ready: true, restartCount: 0, state: { running: { startedAt: ago(3600) } } };
const BETWEEN_CRASHES = {
  ready: true,
  restartCount: 27,
  state: { running: { startedAt: ago(5) } },
  lastState: { terminated: { exitCode: 1, reason: "Error", startedAt: ago(500), finishedAt: ago(305) } },
};
const specOf = (env = []) => ({ containers: [{ name: "app", image: "app", env }] });
const READS_NOTHING = [{ name: "A", valueFrom: { secretKeyRef: { name: "absent", key: "a" } } }];
const ownedBy = ({ apiVersion, kind, metadata: { name } }) => [{ apiVersion, kind, name, uid: name, controller: true }];

const podOf = (id, metadata, spec, container = READY) =>
  manifest("v1", "Pod", id, {
    metadata,
    spec,
    status: {
      phase: "Running",
      ...condition("Ready", "True").status,
      containerStatuses: [{ name: "app", image: "app", imageID: "", ...container }],
    },
  });

/** A StatefulSet that calls all of its pods ready, with one pod for each container status. */
function replicas(id, statuses, spec = specOf()) {
  const labels = { app: id.split("/")[1] };
  const count = statuses.length;
  const owner = manifest("apps/v1", "StatefulSet", id, {
    spec: { replicas: count, selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
    status: { replicas: count, readyReplicas: count, availableReplicas: count },
  });
  const metadata = { labels: { ...labels, "controller-revision-hash": "1" }, ownerReferences: ownedBy(owner) };
  return [owner, ...statuses.map((status, index) => podOf(`${id}-${index}`, metadata, spec, status))];
}

describeWith(SERVER_PROGRAMS, "a report that reads pods as a table", () => {
  const server = useApiServer();
  beforeAll(() =>
    server.add([
      ...replicas("shop/many", Array(70).fill(READY)),
      ...replicas("shop/db", [READY, BETWEEN_CRASHES]),
      ...replicas("other/db", [READY, READY]),
      ...replicas("shop/doomed", [READY], specOf(READS_NOTHING)),
      podOf("shop/bare", {}, specOf(READS_NOTHING)),
      podOf("third/db-1", {}, specOf()),
    ]),
  );

  async function diagnose(forReport) {
    const { source, snapshot, signal, stored } = await loaded(server.kubeconfig, {}, { forReport });
    const { findings } = jsonReport(await diagnoseFully(source, new Doctor(snapshot), signal));
    return { findings, hasRead: (id) => stored(keyOf(targetOf(POD, ...id.split("/")))) !== undefined };
  }

  it("finds what reading every pod finds, and leaves the healthy ones unread", async () => {
    const [summarised, whole] = [await diagnose(true), await diagnose(false)];
    expect(whole.findings.map(({ code }) => code)).toEqual(expect.arrayContaining(["pod-crashloop", "object-missing"]));
    expect(summarised.findings).toEqual(whole.findings);
    expect(["shop/many-0", "shop/db-1", "shop/bare"].map(summarised.hasRead)).toEqual([false, true, true]);
    expect(whole.hasRead("shop/many-0")).toBe(true);
  });

  it("finds a failing orphan that is named like another namespace's replicas", async () => {
    await server.add([podOf("old/db-0", { labels: { "controller-revision-hash": "1" } }, specOf(), BETWEEN_CRASHES)]);
    const { findings } = await diagnose(true);
    expect(findings.map(({ resource }) => `${resource.namespace}/${resource.name}`)).toContain("old/db-0");
  });

  it("reads every pod when a replica's name leads to no owner", async () => {
    await server.add([podOf("shop/clone-x7k2p", { labels: { "pod-template-hash": "1" } }, specOf(), BETWEEN_CRASHES)]);
    const { findings, hasRead } = await diagnose(true);
    expect(findings.map(({ resource }) => resource.name)).toContain("clone-x7k2p");
    expect(hasRead("shop/many-0")).toBe(true);
  });
});
