import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { configMap, consumer, deployment, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const URL = "https://git.example.com/shop/fleet.git";
const REMOTE = { ".git/config": '[remote "origin"]\n\turl = git@git.example.com:shop/fleet\n' };
const yaml = (...objects) => objects.map((object) => stringify(object)).join("---\n");
const specOf = (sources, namespace = "shop") => ({
  project: "default",
  destination: { server: "https://kubernetes.default.svc", namespace },
  ...(Array.isArray(sources)
    ? { sources: sources.map((source) => ({ repoURL: URL, ...source })) }
    : { source: { repoURL: URL, ...sources } }),
});
const application = (name, sources, namespace) =>
  manifest("argoproj.io/v1alpha1", "Application", `argocd/${name}`, { spec: specOf(sources, namespace) });
const unplaced = (object) => ({ ...object, metadata: { name: object.metadata.name } });
const scan = (files, options) => {
  enterTree({ ...REMOTE, ...files });
  return diagnoseFiles(options);
};
const deployed = ({ diagnosis }) =>
  [...diagnosis.objects()]
    .flatMap(({ yieldedBy, namespace, name }) => (yieldedBy ? [`${namespace}/${name}`] : []))
    .sort();
const settings = (name) => yaml(unplaced(configMap(`any/${name}`)));

describe("an Application's sources", () => {
  const broken = {
    "web/web.yaml": yaml(unplaced(consumer("any/login", "pasword"))),
    "secrets/login.yaml": yaml(secret("shop/login", { password: "correct-horse" })),
  };

  it("follows an app of apps to a key, in the destination's namespace, and tries the fix", async () => {
    const { roots } = await scan({
      ...broken,
      "apps/root.yaml": yaml(application("root", { path: "apps" }, "argocd")),
      "apps/web.yaml": yaml(unplaced(application("web", { path: "web" }))),
    });
    expect(roots).toMatchObject([
      { code: "key-missing", resource: { namespace: "shop" }, location: { file: "web/web.yaml" } },
    ]);
    expect(roots[0].fixes[0].status).toBe("simulated");
  });

  it("reads a repository that --repo names", async () => {
    const { roots } = await scan(
      { ...broken, "app.yaml": yaml(application("web", [{ path: "web" }, { path: "secrets" }])) },
      { paths: ["app.yaml"], repositories: [{ url: URL, folder: "." }] },
    );
    expect(roots).toMatchObject([{ code: "key-missing" }]);
  });

  it.each([
    [undefined, ["a", "b"]],
    [{ recurse: true }, ["a", "b", "c"]],
    [{ recurse: true, include: "*.yaml" }, ["a", "c"]],
    [{ recurse: true, exclude: "{a.yaml,inner/*}" }, ["b"]],
  ])("gathers a plain folder with %j", async (directory, names) => {
    const result = await scan({
      "app.yaml": yaml(application("web", { path: "./web/", directory })),
      "web/a.yaml": settings("a"),
      "web/b.yml": settings("b"),
      "web/inner/c.yaml": settings("c"),
      "web/d.yaml": `# +argocd:skip-file-rendering\n${settings("d")}`,
    });
    expect(deployed(result)).toEqual(names.map((name) => `shop/${name}`));
  });

  it("deploys what an ApplicationSet generates", async () => {
    const spec = {
      generators: [{ git: { repoURL: URL, revision: "HEAD", directories: [{ path: "apps/*" }] } }],
      template: { metadata: { name: "{{path.basename}}" }, spec: specOf({ path: "{{path}}" }, "{{path.basename}}") },
    };
    const result = await scan({
      "set.yaml": yaml(manifest("argoproj.io/v1alpha1", "ApplicationSet", "argocd/all", { spec })),
      "apps/one/a.yaml": settings("a"),
      "apps/two/a.yaml": settings("a"),
    });
    expect(deployed(result)).toEqual(["one/a", "two/a"]);
  });

  it.each([
    [{ path: "apps/wbe" }, "path: apps/web"],
    [{ path: "old/apps/web" }, "path: apps/web"],
    [{ path: "apps/web", helm: { valueFiles: ["values-prd.yaml"] } }, "- values-prod.yaml"],
    [
      [{ chart: "web", helm: { valueFiles: ["$own/apps/web/value-prod.yaml"] } }, { ref: "own" }],
      "- $own/apps/web/values-prod.yaml",
    ],
    [[{ chart: "web", helm: { valueFiles: ["$values/apps/web/values-prod.yaml"] } }, { ref: "own" }], "- $own/apps"],
  ])("reports and mends the absent path in %j", async (sources, line) => {
    const { roots } = await scan({
      "app.yaml": yaml(application("web", sources)),
      "apps/web/values-prod.yaml": "replicas: 1\n",
    });
    expect(roots).toMatchObject([{ code: "field-invalid", severity: "error", location: { file: "app.yaml" } }]);
    expect(roots[0].fixes[0].diff).toContain(line);
  });

  it.each([
    { path: "gone", targetRevision: "v1.2.0" },
    { path: "gone", repoURL: "https://git.example.com/other.git" },
    { path: "vendor/charts/web" },
    { path: "linked" },
    { path: "web", helm: { valueFiles: ["gone.yaml"], ignoreMissingValueFiles: true } },
    { path: "web", helm: { valueFiles: ["secrets://gone.yaml", "$ARGOCD_APP_NAME.yaml"] } },
  ])("does not call %j absent", async (source) => {
    const { roots } = await scan({
      "app.yaml": yaml(application("web", source)),
      ".gitmodules": '[submodule "charts"]\n\tpath = vendor/charts\n',
      "web/a.yaml": settings("a"),
      linked: { link: "web" },
    });
    expect(roots).toEqual([]);
  });

  it("takes a checkout with no remote for the source whose paths it has, and then only warns", async () => {
    const { roots } = await scan({
      ".git/config": "",
      "apps.yaml": yaml(application("web", { path: "apps/web" }), application("db", { path: "apps/db" })),
      "apps/web/a.yaml": settings("a"),
    });
    expect(roots).toMatchObject([{ severity: "warning", resource: { name: "db" } }]);
  });

  it.each([
    [{ source: { repoURL: URL } }, "spec.source"],
    [{ source: { repoURL: URL, path: "/web" } }, "spec.source.path"],
    [{ destination: { server: "in-cluster" } }, "spec.destination.server"],
    [{ destination: { server: "https://kubernetes.default.svc", name: "in-cluster" } }, "spec.destination.name"],
  ])("refuses %j", async (change, field) => {
    const web = application("web", { path: "web" });
    const { roots } = await scan({
      "app.yaml": yaml({ ...web, spec: { ...web.spec, ...change } }),
      "web/a.yaml": settings("a"),
    });
    expect(roots).toMatchObject([{ code: "field-invalid", severity: "error", field }]);
  });

  it("warns of a template's absent path, though a plugin gives its parameters", async () => {
    const template = { metadata: { name: "{{name}}" }, spec: specOf({ path: "gone" }) };
    const spec = { generators: [{ plugin: { configMapRef: { name: "plugin" } } }], template };
    const { roots } = await scan({
      "set.yaml": yaml(manifest("argoproj.io/v1alpha1", "ApplicationSet", "argocd/web", { spec })),
    });
    expect(roots).toMatchObject([{ severity: "warning", field: "spec.template.spec.source.path" }]);
  });

  it("warns of two files that define one object", async () => {
    const { roots } = await scan({
      "app.yaml": yaml(application("web", { path: "web" })),
      "web/a.yaml": settings("a"),
      "web/b.yaml": yaml(configMap("shop/a", { size: "big" })),
    });
    expect(roots).toMatchObject([{ code: "ownership-conflict", message: expect.stringContaining("web/b.yaml") }]);
  });

  it("says once that a kustomization names an absent file", async () => {
    const { roots } = await scan({
      "app.yaml": yaml(application("web", { path: "web" })),
      "web/kustomization.yaml": "resources: [gone.yaml]\n",
    });
    expect(roots).toMatchObject([{ location: { file: "web/kustomization.yaml" } }]);
  });
});

describeWith(["kustomize"], "an Application's kustomize options", () => {
  it("are laid over the folder's own", async () => {
    const kustomize = { namePrefix: "prod-", commonLabels: { team: "a" }, images: ["web=example.com/web:2"] };
    const web = unplaced(deployment("any/web", {}));
    web.spec.template.spec.containers[0].image = "web";
    const result = await scan({
      "app.yaml": yaml(application("web", { path: "web", kustomize })),
      "web/kustomization.yaml": "resources: [a.yaml]\n",
      "web/a.yaml": yaml(web),
    });
    expect(deployed(result)).toEqual(["shop/prod-web"]);
    const { body } = [...result.diagnosis.objects()].find(({ yieldedBy }) => yieldedBy);
    expect(body.spec.template.spec.containers[0].image).toBe("example.com/web:2");
    expect(body.metadata.labels).toEqual({ team: "a" });
  });
});
