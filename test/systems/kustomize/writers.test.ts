import { expect, it } from "vitest";
import { stringify } from "yaml";
import { configMap, consumer, deployment, manifest } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";
import { kustomization, source } from "../flux/repository.ts";

const yaml = (...objects) => objects.map((object) => stringify(object)).join("---\n");
const WEB = consumer("shop/settings", "colour", "configMapKeyRef");
const SETTINGS = configMap("shop/settings", { colour: "blue", size: "big" });
const TARGET = { kind: "Deployment" };
const CONTAINER = "/spec/template/spec/containers/0";
const KEY = "spec.template.spec.containers.[name=app].env.0.valueFrom.configMapKeyRef.key";
const merge = (container) => ({
  ...WEB,
  spec: { template: { spec: { containers: [{ name: "app", ...container }] } } },
});

/** The one root cause, whose first fix must have been tried and must change `file` alone. */
async function expectMendedIn(file, files, added) {
  enterTree({ "base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": yaml(WEB, SETTINGS), ...files });
  const { roots } = await diagnoseFiles();
  expect(roots).toMatchObject([{ fixes: expect.arrayContaining([expect.objectContaining({ status: "simulated" })]) }]);
  const { diff } = roots[0].fixes.find(({ status }) => status === "simulated");
  expect(diff.match(/^\+\+\+ .*/gm)).toEqual([`+++ b/${file}`]);
  expect(diff).toMatch(added);
  return roots[0];
}
const overlay = (fields, files) => ({
  "prod/kustomization.yaml": yaml({ resources: ["../base"], ...fields }),
  ...files,
});

describeWith(["kustomize"], "a field is mended where it was written", () => {
  it("in a merge patch, when it is misspelt or mistyped", async () => {
    const files = overlay({ patches: [{ path: "p.yaml" }] }, { "prod/p.yaml": yaml(merge({ workingdir: "/" })) });
    const root = await expectMendedIn("prod/p.yaml", files, /^\+.*workingDir/m);
    expect(root.location.file).toBe("prod/p.yaml");
  });

  it("in an inline JSON patch, when it is no string", async () => {
    const patch = yaml([{ op: "add", path: `${CONTAINER}/ports`, value: [{ containerPort: "80" }] }]);
    await expectMendedIn(
      "prod/kustomization.yaml",
      overlay({ patches: [{ target: TARGET, patch }] }),
      /^\+.*Port: 80/m,
    );
  });

  it("in a Flux Kustomization's patch", async () => {
    const patch = yaml([{ op: "replace", path: `${CONTAINER}/env/0/valueFrom/configMapKeyRef/key`, value: "colur" }]);
    const files = { "sync.yaml": yaml(source(), kustomization("base", { patches: [{ target: TARGET, patch }] })) };
    const root = await expectMendedIn("sync.yaml", files, /^\+.*value: colour/m);
    expect(root.location.file).toBe("sync.yaml");
  });

  it("in the literal that a replacement copies", async () => {
    const replacement = {
      source: { name: "choices", fieldPath: "data.key" },
      targets: [{ select: TARGET, fieldPaths: [KEY] }],
    };
    const fields = { configMapGenerator: [{ name: "choices", literals: ["key=colur"] }], replacements: [replacement] };
    const root = await expectMendedIn("prod/kustomization.yaml", overlay(fields), /^\+.*key=colour/m);
    expect(root.location.file).toBe("prod/kustomization.yaml");
  });

  it("in the patch that removes a key", async () => {
    const patch = yaml(manifest("v1", "ConfigMap", "shop/settings", { data: { colour: null, size: "small" } }));
    const files = overlay({ patches: [{ path: "p.yaml" }] }, { "prod/p.yaml": patch });
    expect((await expectMendedIn("prod/p.yaml", files, /^-.*colour/m)).message).toContain("prod/p.yaml");
  });

  it("in the patch that replaces a list", async () => {
    const web = deployment(
      "shop/web",
      { volumeMounts: [{ name: "cache", mountPath: "/cache" }] },
      { volumes: [{ name: "cache", emptyDir: {} }] },
    );
    const patch = yaml([{ op: "add", path: "/spec/template/spec/volumes", value: [{ name: "tmp", emptyDir: {} }] }]);
    const files = overlay(
      { patches: [{ path: "p.yaml", target: TARGET }] },
      { "prod/p.yaml": patch, "base/a.yaml": yaml(web) },
    );
    const root = await expectMendedIn("prod/p.yaml", files, /^\+.*volumes\/-/m);
    expect(root.location).toMatchObject({ file: "prod/p.yaml", line: 2 });
  });
});

describeWith(["kustomize"], "an error of kustomize's says what is wrong", () => {
  it("in a part of a build that needs the network", async () => {
    enterTree({
      "kustomization.yaml": "resources: [https://example.invalid/a.yaml, web]",
      "web/kustomization.yaml": "resources: [a.yaml]\npatches: [{ path: b.yaml }]",
      "web/a.yaml": yaml(SETTINGS),
      "web/b.yaml": yaml(configMap("shop/gone", { size: "big" })),
      "more/other.yaml": yaml(configMap("shop/other")),
    });
    expect((await diagnoseFiles()).roots).toMatchObject([{ message: expect.stringMatching(/build web: .*gone/) }]);
  });

  it.each([
    [{ patches: [{ patch: yaml({ ...merge({}), metadata: { name: "gone" } }) }] }, /gone/],
    [
      { patches: [{ target: TARGET, patch: yaml([{ op: "replace", path: "/spec/nothing/here", value: 1 }]) }] },
      /nothing/,
    ],
    [{ patches: [{ target: TARGET, patch: yaml([{ op: "remove", path: "/spec/absent" }]) }] }, /absent/],
    [{ resources: ["../base", "../base/a.yaml"] }, /Deployment reader-of-settings.shop twice/],
    [{ replacements: [{ source: { name: "gone" }, targets: [{ select: TARGET, fieldPaths: [KEY] }] }] }, /gone/],
    [
      { replacements: [{ source: { name: "settings" }, targets: [{ select: TARGET, fieldPaths: ["spec.no.such"] }] }] },
      /spec\.no\.such/,
    ],
    [{ configMapGenerator: [{ name: "gone", behavior: "merge", literals: ["a=b"] }] }, /gone.*merge/],
    [{ configMapGenerator: [{ name: "settings", namespace: "shop", literals: ["a=b"] }] }, /settings.*behavior/],
    [{ resources: ["../base", "values.yaml"] }, /values\.yaml.*no kind/],
    [{ patches: [{ path: "values.yaml" }] }, /values\.yaml is no patch/],
    [{ replicas: [{ name: "gone", count: 1 }] }, /gone/],
  ])("%j", async (fields, expected) => {
    enterTree({
      "base/kustomization.yaml": "resources: [a.yaml]",
      "base/a.yaml": yaml(WEB, SETTINGS),
      ...overlay(fields, { "prod/values.yaml": "size: big", "other.yaml": yaml(configMap("shop/other")) }),
    });
    expect((await diagnoseFiles()).roots.map(({ message }) => message)).toEqual([expect.stringMatching(expected)]);
  });
});
