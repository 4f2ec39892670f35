import { encodeBase64 } from "../../model/contents.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { addObjects } from "./add.ts";
import { deployment } from "./deployment.ts";

const LIB = "lib.projectsveltos.io/v1beta1";
const SOURCE = "control-planes";

const VALUES = `site: {{ .Resource.metadata.name | replace "-control-plane" "" }}
podCIDR: {{ .Resource.spec.podCIDR }}
`;

/** A valid template that an old event-manager cannot parse, while the trigger says Provisioned. */
export function addSveltosIncident(snapshot: Snapshot): void {
  const clusters = ["store-12", "store-31"];
  addObjects(snapshot, [...eventManager(), eventSource(), trigger(clusters), ...clusters.flatMap(cluster)]);
}

function eventManager(): JsonObject[] {
  const labels = { "control-plane": "event-manager" };
  const containers = [{ name: "manager", image: "projectsveltos/event-manager:v1.12.0" }];
  return deployment({ namespace: "projectsveltos", name: "event-manager", labels, spec: { containers } });
}

function eventSource(): JsonObject {
  const labelFilters = [{ key: "node-role.kubernetes.io/control-plane", operation: "Has" }];
  return {
    apiVersion: LIB,
    kind: "EventSource",
    metadata: { name: SOURCE },
    spec: { collectResources: true, resourceSelectors: [{ group: "", version: "v1", kind: "Node", labelFilters }] },
  };
}

function trigger(clusters: readonly string[]): JsonObject {
  const chart = {
    repositoryURL: "https://charts.example.com",
    chartName: "example/edge-agent",
    chartVersion: "0.9.2",
    releaseName: "edge-agent",
    releaseNamespace: "edge",
    values: VALUES,
  };
  return {
    apiVersion: LIB,
    kind: "EventTrigger",
    metadata: { name: "edge-agent" },
    spec: {
      sourceClusterSelector: { matchLabels: { role: "store" } },
      eventSourceName: SOURCE,
      oneForEvent: true,
      helmCharts: [chart],
    },
    status: {
      clusterInfo: clusters.map((name) => ({ cluster: { namespace: "stores", name }, status: "Provisioned" })),
    },
  };
}

function cluster(name: string, index: number): JsonObject[] {
  const namespace = "stores";
  const node = { apiVersion: "v1", kind: "Node", name: `${name}-control-plane` };
  const collected = {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name: node.name },
    spec: { podCIDR: `10.${40 + index}.0.0/24` },
  };
  return [
    {
      apiVersion: LIB,
      kind: "SveltosCluster",
      metadata: { name, namespace, labels: { role: "store" } },
      spec: { pullMode: true },
      status: { ready: true, connectionStatus: "Healthy" },
    },
    {
      apiVersion: LIB,
      kind: "EventReport",
      metadata: { name: `sveltos--${SOURCE}--${name}`, namespace },
      spec: {
        clusterNamespace: namespace,
        clusterName: name,
        clusterType: "Sveltos",
        eventSourceName: SOURCE,
        matchingResources: [node],
        resources: encodeBase64(`${JSON.stringify(collected)}\n---\n`),
      },
    },
  ];
}
