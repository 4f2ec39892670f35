import { REPO } from "../../support/diagnose.ts";

export const LOCAL = "https://kubernetes.default.svc";
export const GO = { goTemplate: true };
export const STRICT = { goTemplate: true, goTemplateOptions: ["missingkey=error"] };
export const list = (...elements) => ({ list: { elements } });
export const matrix = (...generators) => ({ matrix: { generators } });
export const merge = (mergeKeys, ...generators) => ({ merge: { mergeKeys, generators } });
export const git = (fields) => ({ git: { repoURL: REPO, revision: "main", ...fields } });

/** `probe` lands in an annotation and `values` in inline Helm values; other options go to the spec. */
export function appSet(generators, options = {}) {
  const { name = "app", probe, values, labels, project = "default", namespace = "argocd", status, ...rest } = options;
  const { destination = { server: LOCAL, namespace: "apps" }, source = {}, ...spec } = rest;
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name: "set", namespace },
    spec: {
      generators: [generators].flat(),
      template: {
        metadata: { name, labels, annotations: probe && { probe } },
        spec: {
          project,
          destination,
          source: { repoURL: REPO, path: ".", ...(values && { helm: { values } }), ...source },
        },
      },
      ...spec,
    },
    status,
  };
}

export const secret = (name, stringData, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "argocd", ...metadata },
  stringData,
});

export const cluster = (name, labels = {}, annotations = undefined) =>
  secret(
    `cluster-${name}`,
    { name, server: `https://${name}.example.com`, config: `{"bearerToken":"token-of-${name}-0123"}` },
    { labels: { "argocd.argoproj.io/secret-type": "cluster", fleet: "yes", ...labels }, annotations },
  );

export const fleet = (fields = {}) => ({ clusters: { selector: { matchLabels: { fleet: "yes" } }, ...fields } });

export const configMap = (name, data, labels = { "app.kubernetes.io/part-of": "argocd" }) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "argocd", labels },
  data,
});

export const settings = (entries) =>
  configMap(
    "argocd-cmd-params-cm",
    Object.fromEntries(Object.entries(entries).map(([key, value]) => [`applicationsetcontroller.${key}`, value])),
  );

export const project = (name, spec = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "AppProject",
  metadata: { name, namespace: "argocd" },
  spec: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }], ...spec },
});

export function controller(version, crashing = false) {
  const name = "argocd-applicationset-controller";
  const labels = { "app.kubernetes.io/name": name };
  const spec = { containers: [{ name: "main", image: `quay.io/argoproj/argocd:v${version}` }] };
  const workload = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } };
  const owned = (own, kind, owner) => ({
    name: own,
    namespace: "argocd",
    labels,
    ownerReferences: [{ apiVersion: "apps/v1", kind, name: owner, controller: true }],
  });
  const status = {
    name: "main",
    restartCount: 5,
    state: { waiting: { reason: "CrashLoopBackOff" } },
    lastState: { terminated: { reason: "Error", exitCode: 2 } },
  };
  const pods = [
    { apiVersion: "apps/v1", kind: "ReplicaSet", metadata: owned("rs", "Deployment", name), spec: workload },
    {
      apiVersion: "v1",
      kind: "Pod",
      metadata: owned("pod", "ReplicaSet", "rs"),
      spec,
      status: { phase: "Running", containerStatuses: [status] },
    },
  ];
  const metadata = { name, namespace: "argocd", labels };
  return [{ apiVersion: "apps/v1", kind: "Deployment", metadata, spec: workload }, ...(crashing ? pods : [])];
}
