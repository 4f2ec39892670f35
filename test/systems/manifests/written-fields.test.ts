import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { builtInModels } from "../../../scripts/built-in-models.mjs";
import listing from "../../../src/systems/kit/schemas/built-in-models.json" with { type: "json" };
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { deployment, manifest } from "../../support/manifests.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const web = (container, pod) => deployment("shop/web", container, pod);
const service = (spec, rest) => manifest("v1", "Service", "shop/web", { spec, ...rest });
const widget = (spec, rest) => manifest("example.com/v1", "Widget", "shop/w", { spec, ...rest });
const POD = "spec.template.spec";

it("lists the fields of the installed client-node", () => expect(listing).toEqual(builtInModels()));

describe("a built-in kind", () => {
  it.each([
    [service({ ports: [{ port: 80, targetport: 8080 }] }), "spec.ports[0].targetPort"],
    [service({}, { metadata: { clusterIP: "None" } }), "spec.clusterIP"],
    [service({}, { type: "NodePort" }), "spec.type"],
    [web({}, { volumes: [{ name: "v", persistentVolumeClaim: { name: "c" } }] }), "persistentVolumeClaim.claimName"],
    [web({}, { imagePullPolicy: "Always" }), `${POD}.containers[0].imagePullPolicy`],
    [web({ nodeSelector: { disk: "ssd" } }), `${POD}.nodeSelector`],
    [web({ limits: { cpu: 1 } }), `${POD}.containers[0].resources.limits`],
    [web({ securityContext: { fsGroup: 1 } }), `${POD}.securityContext.fsGroup`],
    [web({}, { securityContext: { privileged: false } }), `${POD}.containers[0].securityContext.privileged`],
  ])("has its slip moved: %#", (object, home) =>
    expectRootCause([object], { code: "field-invalid", severity: "error", mentions: home, fix: "move" }),
  );

  it.each([
    [web({ ports: [{ containerPort: "80" }] }), "containerPort", '"value":80'],
    [web({ command: "/run" }), "command", '["/run"]'],
    [web({}, { hostNetwork: "true" }), "hostNetwork", "true"],
    [service({ selector: { version: 2 } }), "version", '"2"'],
    [web({ env: { A: "b" } }), "env", undefined],
  ])("has its value retyped: %#", (object, name, fix) =>
    expectRootCause([object], { code: "field-invalid", field: expect.stringContaining(name), fix }),
  );

  it("keeps the spelling of what it quotes", async () => {
    enterTree({ "a.yaml": stringify(service({ selector: { version: "V" } })).replace(": V", ": 1.10") });
    expect((await diagnoseFiles()).roots).toMatchObject([
      { fixes: [{ diff: expect.stringMatching(/["']1\.10["']/) }] },
    ]);
  });

  it("takes numbers as quantities, and placeholders as anything", () =>
    expectHealthy([
      web({ resources: { limits: { cpu: 1 } }, ports: [{ containerPort: "${PORT}" }, { containerPort: "__PORT__" }] }),
      service({ ports: [{ port: 80, targetPort: "http" }] }),
    ]));

  it("may have a field that is newer than the list", () => {
    const newer = web({}, { schedulingGang: { name: "a" }, hostnameSuffix: "b" });
    expect(examine([newer]).findings).toMatchObject([{ code: "unverified" }]);
  });
});

describe("a kind of Argo CD or Flux, without its CRD", () => {
  const application = (source, rest) =>
    manifest("argoproj.io/v1alpha1", "Application", "argocd/web", {
      spec: { project: "default", source: { repoURL: "https://charts.example.com", chart: "web", ...source }, ...rest },
    });
  const release = (spec) => manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop/web", { spec });
  const inFiles = { complete: false };

  it.each([
    [application({ helm: { valuesFiles: ["a.yaml"] } }), "belongs at spec.source.helm.valueFiles"],
    [application({}, { syncOptions: ["CreateNamespace=true"] }), "belongs at spec.syncPolicy.syncOptions"],
    [application({ helm: { values: { size: 1 } } }), "is a map where a string belongs"],
    [application({ targetRevision: 1.2 }), "is a number where a string belongs"],
    [release({ chart: { spec: { chart: "web" }, version: "1.0.0" } }), "belongs at spec.chart.spec.version"],
    [release({ dependsOn: ["db"] }), "is a string where a map belongs"],
  ])("has its slip found: %#", (object, mentions) =>
    expectRootCause([object], { code: "field-invalid", severity: "error", mentions }, inFiles),
  );

  it("may have a newer field", () => expectHealthy([release({ rolloutWindow: "1h" })], inFiles));
});

describe("a kind that nothing knows", () => {
  it("has the usual metadata", () =>
    expectRootCause([widget({}, { metadata: { annotation: { a: "b" } } })], { mentions: "metadata.annotations" }));

  it("may have any other field", () => expectHealthy([widget({ volumes: [{ name: "a", size: 1 }] }, { labels: {} })]));

  it.each([
    [{ template: { spec: { containers: [{ name: "a", image: "a", volumeMount: [] }] } } }, "volumeMounts"],
    [{ server: { volumeMounts: [{ name: "a", mountpath: "/a" }] } }, "mountPath"],
  ])("gets a warning for a slip in a part of a pod: %j", (spec, mentions) =>
    expectRootCause([widget(spec)], { code: "field-invalid", severity: "warning", mentions, fix: "move" }),
  );

  it.each([
    [{ replica: 1 }, "spec.replicas"],
    [{ replicas: "1" }, "number"],
  ])("is held to its CRD: %j", (spec, mentions) => {
    const openAPIV3Schema = { properties: { spec: { properties: { replicas: { type: "integer" } } } } };
    const crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "widgets.example.com", {
      spec: { versions: [{ name: "v1", schema: { openAPIV3Schema } }] },
    });
    expectRootCause([crd, widget(spec)], { severity: "error", mentions, fix: "replicas" }, { complete: false });
  });
});
