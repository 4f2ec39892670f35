const LIB = "lib.projectsveltos.io/v1beta1";
export const TYPE = "addons.projectsveltos.io/cluster-profile";
export const INSTANTIATE = { "projectsveltos.io/instantiate": "" };
export const TEMPLATE = { "projectsveltos.io/template": "false" };
export const base64 = (text) => Buffer.from(text).toString("base64");

export const cluster = (name = "a", labels = {}, status = { ready: true }) => ({
  apiVersion: LIB,
  kind: "SveltosCluster",
  metadata: { name, namespace: "fleet", labels: { env: "x", ...labels } },
  spec: { pullMode: true, consecutiveFailureThreshold: 3 },
  status,
});

export const source = (spec = { collectResources: true }) => ({
  apiVersion: LIB,
  kind: "EventSource",
  metadata: { name: "src" },
  spec,
});

export const SERVICE = {
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "web-1", namespace: "shop", labels: { a: "b", c: "d" } },
  spec: { size: 1000000 },
};

export const report = (objects = [SERVICE], { collect = true, status = undefined } = {}) => ({
  apiVersion: LIB,
  kind: "EventReport",
  metadata: {
    name: "any-name",
    namespace: "fleet",
    labels: {
      "projectsveltos.io/eventsource-name": "src",
      "eventreport.projectsveltos.io/cluster-name": "a",
      "eventreport.projectsveltos.io/cluster-type": "sveltos",
    },
  },
  spec: {
    matchingResources: objects.map(({ apiVersion, kind, metadata: { name, namespace } }) => ({
      apiVersion,
      kind,
      name,
      namespace,
    })),
    resources: collect ? base64(objects.map((object) => `${JSON.stringify(object)}\n---`).join("\n")) : undefined,
  },
  status,
});

const selector = { matchLabels: { env: "x" } };

export const trigger = (spec, status = undefined) => ({
  apiVersion: LIB,
  kind: "EventTrigger",
  metadata: { name: "t" },
  spec: { sourceClusterSelector: selector, eventSourceName: "src", oneForEvent: true, ...spec },
  status,
});

export const profile = (spec, metadata = {}) => ({
  apiVersion: "config.projectsveltos.io/v1beta1",
  kind: metadata.namespace ? "Profile" : "ClusterProfile",
  metadata: { name: "p", ...metadata },
  spec: { clusterSelector: selector, ...spec },
});

export const chart = (values, fields = {}) => ({
  helmCharts: [{ repositoryURL: "u", releaseName: "r", releaseNamespace: "n", values, ...fields }],
});
export const policy = (fields = {}) => ({ policyRefs: [{ kind: "ConfigMap", name: "content", ...fields }] });
export const manifest = (value) => `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: x\ndata:\n  v: ${value}\n`;

export const content = (text, annotations = undefined) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "content", namespace: "fleet", annotations },
  data: { key: text },
});

export const secret = (name, stringData, type = "Opaque", annotations = undefined) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "fleet", annotations },
  type,
  stringData,
});

export function controller(name, version, args = undefined) {
  const labels = { "control-plane": name };
  const spec = { containers: [{ name: "manager", image: `projectsveltos/${name}:${version}`, args }] };
  const metadata = { name, namespace: "projectsveltos", labels };
  const owned = (own, kind, owner) => ({
    ...metadata,
    name: own,
    ownerReferences: [{ apiVersion: "apps/v1", kind, name: owner, controller: true }],
  });
  const workload = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  const status = { phase: "Running", containerStatuses: [{ name: "manager", ready: true, state: { running: {} } }] };
  return [
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: workload },
    { apiVersion: "apps/v1", kind: "ReplicaSet", metadata: owned(`${name}-1`, "Deployment", name), spec: workload },
    { apiVersion: "v1", kind: "Pod", metadata: owned(`${name}-1-a`, "ReplicaSet", `${name}-1`), spec, status },
  ];
}
