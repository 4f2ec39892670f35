import { expect } from "vitest";
import { diagnoseSnapshot } from "../../../src/diagnosis/doctor.ts";
import { present } from "../../../src/model/lookup.ts";
import { jsonReport } from "../../../src/reports/json.ts";
import { snapshotOf } from "../../support/diagnose.ts";

export const REPO = "https://git.example.com/r.git";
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
        spec: { project, destination, source: { repoURL: REPO, ...(values && { helm: { values } }), ...source } },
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

/** Diagnoses objects, with `files` as the checkout of REPO. */
export function diagnose(objects, { files, ...options } = {}) {
  const snapshot = snapshotOf(JSON.parse(JSON.stringify([objects].flat(Infinity))), options);
  if (files) snapshot.answer({ type: "tree", repository: REPO }, present(Object.keys(files)));
  for (const [path, text] of Object.entries(files ?? {}))
    snapshot.answer({ type: "file", repository: REPO, path }, present(text));
  const diagnosis = diagnoseSnapshot(snapshot, options);
  const { findings } = jsonReport(diagnosis);
  expect(JSON.stringify(findings)).not.toContain("a bug in kt");
  const roots = findings.filter(({ severity, causedBy }) => severity !== "info" && causedBy.length === 0);
  const template = (lastStep, kind = "ApplicationSet") =>
    [...diagnosis.objects()]
      .filter((object) => object.kind === kind)
      .flatMap((object) => diagnosis.templates(object))
      .find(({ field }) => field.at(-1) === lastStep);
  const outputs = (...args) => {
    const { inputSets, text } = template(...args);
    return inputSets
      .map((inputSet) => inputSet.run(text, false).output)
      .map((value) => value?.text ?? value?.partial ?? value?.state);
  };
  return { diagnosis, findings, roots, template, outputs };
}

/** Exactly one root cause, with this code and wording, and with a simulated fix of this title if one is given. */
export function expectFault(result, code, message, fix = undefined) {
  expect(result.roots.map((root) => `${root.code}: ${root.message}`)).toEqual([expect.stringMatching(message)]);
  expect(result.roots[0].code).toBe(code);
  if (fix)
    expect(result.roots[0].fixes).toContainEqual(
      expect.objectContaining({ status: "simulated", title: expect.stringMatching(fix) }),
    );
}

export function expectHealthy({ roots }) {
  expect(roots.map(({ message }) => message)).toEqual([]);
}
