import { describe, expect, it } from "vitest";
import { diagnoseSnapshot } from "../../src/diagnosis/doctor.ts";
import { diagramOf } from "../../src/model/diagram/diagram.ts";
import { isFaulty, objectIdOf } from "../../src/model/graph.ts";
import { outerEdges } from "../../src/model/graph-neighbourhood.ts";
import { openDemo } from "../../src/sources/demo/index.ts";
import { CASES, contentOf } from "../support/cases.ts";
import { examine } from "../support/diagnose.ts";

const diagnoseDemo = async () => diagnoseSnapshot((await openDemo()).snapshot);
const INPUTS = [
  ["the demo", diagnoseDemo],
  ...CASES.filter(({ needsKustomize }) => !needsKustomize).map((entry) => {
    const { objects, logs } = contentOf(entry);
    return [entry.name, () => examine(objects, { logs }).diagnosis];
  }),
];

const isNode = ({ kind }) => kind !== "log" && kind !== "note";
const faultsOf = ({ findings }) => findings.filter(({ severity }) => severity !== "info");

/** Each property returns what contradicts it. */
const PROPERTIES = {
  "among faults only, a problem keeps every faulty link of its chain, and every failing pod": (graph, diagnosis) =>
    faultsOf(diagnosis).flatMap(({ object, chain, causedBy }) => {
      if (!object || causedBy.length > 0) return [];
      const { boxes } = diagramOf(graph, { centre: graph.nodes.get(object.key), faultsOnly: true });
      const shown = new Set(boxes.flatMap(({ rows }) => rows.flatMap(({ links }) => links.map(({ id }) => id))));
      const wanted = chain.filter(
        (link) => isNode(link) && (link.status === "broken" || (isFaulty(link) && !link.parent)),
      );
      const pods = boxes.flatMap(({ id }) => graph.parts(id)).filter((part) => part.kind === "pod" && isFaulty(part));
      return [...wanted, ...pods].filter(({ id }) => !shown.has(id));
    }),
  "the picture of a root cause says in words what is wrong": (graph, diagnosis) =>
    faultsOf(diagnosis).flatMap(({ object, causedBy }) => {
      if (!object || causedBy.length > 0) return [];
      const rows = diagramOf(graph, { centre: graph.nodes.get(object.key) }).boxes.flatMap((box) => box.rows);
      return rows.some((row) => isFaulty(row) && row.detail) ? [] : [object.key];
    }),
  "each object is one box": (graph) =>
    diagramOf(graph, {})
      .boxes.map(({ id }) => id)
      .filter((id, index, ids) => ids.indexOf(id) !== index),
  "a link has one status in the chains of the root causes and in the graph": (graph, diagnosis) => {
    const links = faultsOf(diagnosis).flatMap(({ causedBy, chain }) =>
      causedBy.length === 0 ? chain.filter(isNode) : [],
    );
    return links.filter(({ id }) => {
      const told = links.filter((link) => link.id === id).map(({ status }) => status);
      return !told.includes(graph.nodes.get(id)?.status);
    });
  },
  "nothing that a finding calls faulty has a tick": (graph, diagnosis) =>
    faultsOf(diagnosis).flatMap(({ chain }) =>
      chain.filter((link) => isNode(link) && isFaulty(link) && !isFaulty(graph.nodes.get(link.id))),
    ),
  "nothing is faulty without a finding": (graph, diagnosis) =>
    faultsOf(diagnosis).length > 0 ? [] : [...graph.nodes.values()].filter(isFaulty),
  "a broken part hangs from no sound key but by a broken edge": (graph) =>
    [...graph.nodes.values()]
      .filter(({ status, parent, kind }) => status === "broken" && parent && kind === "volume")
      .flatMap(({ id }) => graph.edges(id, "upstream"))
      .filter(({ from, status }) => from.kind === "key" && !isFaulty(from) && status !== "broken"),
  "what a missing or unwritten key should fill has no tick": (graph) =>
    [...graph.nodes.values()]
      .filter(({ kind, status, parent }) => kind === "key" && status !== "ok" && !graph.readership(parent)?.stored)
      .flatMap(({ id }) => graph.edges(id, "downstream"))
      .filter(({ to }) => to.parent && to.status === "ok"),
  "a key of a Secret that is not written has no tick": (graph) =>
    graph
      .objects()
      .filter((id) => graph.readership(id) && !graph.readership(id).stored && isFaulty(graph.nodes.get(id)))
      .flatMap((id) => graph.parts(id).filter(({ status }) => status === "ok")),
  "the objects of a root cause's chain are joined": (graph, diagnosis) =>
    faultsOf(diagnosis).flatMap(({ causedBy, chain }) => {
      const objects = chain.filter(isNode).map(({ id }) => objectIdOf(graph.nodes.get(id)));
      const reached = new Set(objects.slice(0, 1));
      for (const id of reached)
        for (const { from, to } of ["upstream", "downstream"].flatMap((direction) => outerEdges(graph, id, direction)))
          reached.add(objectIdOf(from)).add(objectIdOf(to));
      return causedBy.length === 0 ? objects.filter((id) => !reached.has(id)) : [];
    }),
};

const brief = (item) => (item.from ? `${item.from.id} → ${item.to.id}` : `${item.status ?? ""} ${item.id ?? item}`);

it.each(INPUTS)(
  "the graph of %s never contradicts the diagnosis, in whichever order it is opened",
  async (_, diagnose) => {
    const diagnosis = await diagnose();
    const [forwards, backwards] = [diagnosis.graph(), (await diagnose()).graph()];
    const seen = (graph, id) => [
      id,
      [graph.nodes.get(id) ?? [], graph.parts(id)].flat().map(brief).sort(),
      ["upstream", "downstream"]
        .flatMap((direction) => outerEdges(graph, id, direction).map((edge) => `${brief(edge)} ${edge.status}`))
        .sort(),
    ];
    const ids = forwards.objects();
    expect(
      ids
        .toReversed()
        .map((id) => seen(backwards, id))
        .reverse(),
    ).toEqual(ids.map((id) => seen(forwards, id)));

    const contradictions = Object.entries(PROPERTIES).flatMap(([name, check]) =>
      check(forwards, diagnosis).map((item) => `${name}: ${brief(item)}`),
    );
    expect(contradictions).toEqual([]);
  },
);

describe("the graph of a case", () => {
  const graphOf = (name) => {
    const { objects, logs } = contentOf(CASES.find((entry) => entry.name === name));
    return examine(objects, { logs }).diagnosis.graph();
  };

  it("leads from a failing database through its Service to its client, and leaves out the EndpointSlice", () => {
    const graph = graphOf("real-database-down-client-crashes");
    const next = (id) => outerEdges(graph, id, "downstream").map(({ to }) => objectIdOf(to));
    const [database, service, client] = ["Deployment.apps/*/db", "Service/*/db", "Deployment.apps/*/ledger"].map((id) =>
      id.replace("*", "database-down-client-crashes"),
    );
    expect([next(database), next(service)]).toEqual([[service], [client]]);
  });

  it("leads from a missing StorageClass through the claim to the workload that waits for it", () => {
    const graph = graphOf("real-unbound-claim");
    const { boxes } = diagramOf(graph, { centre: graph.nodes.get("Deployment.apps/unbound-claim/indexer") });
    expect(boxes.map(({ title }) => title)).toEqual(["Deployment", "PersistentVolumeClaim", "StorageClass"]);
    expect(JSON.stringify(boxes[1])).toContain("ProvisioningFailed");
  });

  it("says why a running pod is broken", () => {
    const { detail } = graphOf("real-oom-between-kills").nodes.get("Deployment.apps/oom-between-kills/leaky");
    expect(detail).toContain("out of memory");
  });

  it("breaks the edge from a selector that matches nothing", () => {
    const edges = outerEdges(graphOf("real-service-selector"), "Service/service-selector/web", "downstream");
    expect(edges).toMatchObject([{ status: "broken", from: { label: "selector" } }]);
  });

  it("gives no tick to the field that a finding blames", () => {
    const parts = graphOf("gateway-certificate-without-grant").parts("Gateway.gateway.networking.k8s.io/edge/public");
    expect(parts).toMatchObject([{ kind: "field", status: "effect" }]);
  });
});

describe("the demo's graph", () => {
  it("leads from the LDAP key, and from no other, to each volume that lacks it", async () => {
    const graph = (await diagnoseDemo()).graph();
    const volumes = [...graph.nodes.values()].filter(({ kind, status }) => kind === "volume" && status === "broken");
    expect(volumes.map(({ id }) => graph.edges(id, "upstream"))).toMatchObject(
      Array(3).fill([{ status: "broken", from: { label: "key bind_password" } }]),
    );
  });

  it("has a broken edge from the missing key to the field that asks for it", async () => {
    const graph = (await diagnoseDemo()).graph();
    expect(graph.edges("Secret/concourse/tsa-host-key#key privateKey", "downstream")).toMatchObject([
      { status: "broken", to: { label: "spec.template.data.host-key" } },
    ]);
  });

  it("counts a controller that selects a Secret as a reader of its keys", async () => {
    const { readings } = (await diagnoseDemo()).graph().readership("Secret/argocd/cluster-prod-eu");
    expect(readings.filter(({ key }) => key === "server").map(({ reader }) => reader.label)).toContain(
      "ApplicationSet argocd/billing",
    );
  });

  it("leaves out the Secrets that a chart might generate and nothing uses", async () => {
    const labels = [...(await diagnoseDemo()).graph().nodes.values()].map(({ label }) => label);
    expect(labels.filter((label) => /(?:ldap-bind|runner)-secret$/.test(label))).toEqual([
      "Secret gitlab-system/gitlab-ldap-bind-secret",
    ]);
  });
});
