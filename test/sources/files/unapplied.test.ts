import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { annotated, configMap, consumer, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";
import { kustomization, release, source } from "../../systems/flux/repository.ts";

const yaml = (...objects) => objects.map((object) => stringify(object)).join("---\n");
const BAD = manifest("v1", "Secret", "shop/login", { data: { pin: "not base64!" } });
const GOOD = { "good.yaml": yaml(configMap("shop/good")) };
const scan = (files, options) => {
  enterTree(files);
  return diagnoseFiles(options);
};

describe("a file that nothing applies", () => {
  it.each([
    [{ "old/kustomization.yaml": "resources: []" }, "does not list"],
    [{ "kustomization.yaml": "resources:\n  - good.yaml\n  # - ./old/bad.yaml\n" }, "does not list"],
    [{ ".sourceignore": "/old/" }, ".sourceignore"],
  ])("is listed as not read, unless it is named: %j", async (files, reason) => {
    const { findings } = await scan({ ...GOOD, ...files, "old/bad.yaml": yaml(BAD) });
    expect(findings).toMatchObject([{ severity: "info", message: expect.stringContaining(reason) }]);
    expect((await diagnoseFiles({ paths: ["old/bad.yaml"] })).roots).toHaveLength(1);
  });

  it("is read after all when one kustomization has it in a comment and another lists it", async () => {
    const { roots } = await scan({
      "web/kustomization.yaml": "resources: [bad.yaml]",
      "web/bad.yaml": yaml(BAD),
      "staging/kustomization.yaml": "resources: []\n# - ../web\n",
      "prod/kustomization.yaml": "resources: [../web]",
    });
    expect(roots).toHaveLength(1);
  });

  it("may lie in an archive, which is read only for a build that includes it", async () => {
    const archive = { ".archive/web/kustomization.yaml": "resources: [bad.yaml]", ".archive/web/bad.yaml": yaml(BAD) };
    const { findings } = await scan({ ...GOOD, ...archive });
    expect(findings).toMatchObject([{ severity: "info", message: expect.stringContaining("out of use") }]);
    expect((await diagnoseFiles({ paths: [".archive"] })).roots).toHaveLength(1);
    const { roots } = await scan({ ...archive, "prod/kustomization.yaml": "resources: [../.archive/web]" });
    expect(roots).toHaveLength(1);
  });

  it("is named when a reader misses what it defines", async () => {
    const { roots } = await scan({
      "web/kustomization.yaml": "resources:\n  - web.yaml\n",
      "web/web.yaml": yaml(consumer("shop/settings", "size", "configMapKeyRef")),
      "web/settings.yaml": yaml(configMap("shop/settings", { size: "big" })),
    });
    const fix = { status: "simulated", diff: expect.stringContaining("+  - settings.yaml") };
    expect(roots).toMatchObject([{ code: "object-missing", severity: "warning", fixes: [fix] }]);
  });

  it.each(["{TENANT_ID}", "{TENANT_ID}-web", '"web-{TENANT_ID}"'])("may be a form, with the name %s", async (name) => {
    const form = `apiVersion: v1\nkind: Namespace\nmetadata:\n  labels:\n    tier: gold\n  name: ${name}\n`;
    const { findings } = await scan({ ...GOOD, "tenant.yaml": form });
    expect(findings).toMatchObject([{ severity: "info", message: expect.stringContaining("{PLACEHOLDER}") }]);
  });

  it("may be a starter for helm create", async () => {
    const { findings } = await scan({
      ...GOOD,
      "starter/Chart.yaml": "apiVersion: v2\nname: <CHARTNAME>\nversion: 1.0.0\n",
      "starter/templates/login.yaml": yaml(BAD),
    });
    expect(findings).toMatchObject([{ severity: "info", message: expect.stringContaining("1 starter (starter)") }]);
  });

  it("proves no key absent, when Flux skips it", async () => {
    const skipped = secret("shop/login", { a: "b" }, annotated({ "kustomize.toolkit.fluxcd.io/ssa": "Ignore" }));
    expect((await scan({ "a.yaml": yaml(skipped, consumer("shop/login", "pin")) })).roots).toEqual([]);
  });
});

it.each([
  ["curl -sL $URL > $ROOT/web/bundle.yaml", 0],
  ["cd ./web && helm template . \\\n > bundle.yaml", 0],
  ['- template:\n    dest: "{{ root }}/web/bundle.yaml"', 0],
  ["cat web/bundle.yaml", 1],
  ["cp a.yaml other/bundle.yaml", 1],
])("with the script %j, an absent file gives %i errors", async (script, errors) => {
  const { roots } = await scan({ ...GOOD, "web/kustomization.yaml": "resources: [bundle.yaml]", "ci/run.sh": script });
  expect(roots).toHaveLength(errors);
});

it("reports an absent file in a kustomization that also needs the network", async () => {
  const { roots } = await scan({
    ...GOOD,
    "web/kustomization.yaml": "resources: [https://example.invalid/a.yaml, gone.yaml]",
  });
  expect(roots).toMatchObject([{ message: expect.stringContaining("gone.yaml") }]);
});

describeWith(["kustomize"], "a build that Flux applies and that needs the network", () => {
  it("still reports a part that fails", async () => {
    const { roots } = await scan({
      "flux.yaml": yaml(source(), kustomization("apps")),
      "apps/kustomization.yaml": "resources: [https://example.invalid/a.yaml, web]",
      "apps/web/kustomization.yaml": "resources: [a.yaml, b.yaml]",
      "apps/web/a.yaml": GOOD["good.yaml"],
      "apps/web/b.yaml": GOOD["good.yaml"],
    });
    expect(roots).toMatchObject([{ severity: "error", message: expect.stringContaining("cannot build apps/web") }]);
  });
});

it("does not hold a Flux Kustomization's file to kubectl's rules", async () => {
  const text = yaml(kustomization("web")).replace("metadata:", "metadata:\n  labels: { shared: true }");
  expect((await scan({ "ks.yaml": text, "web/a.yaml": yaml(configMap("shop/a")) })).roots).toEqual([]);
});

describe("an object that Flux applies with no namespace", () => {
  const files = {
    "apps/flux.yaml": yaml(source(), kustomization("web", { path: "./apps/web" })),
    "apps/web/a.yaml": yaml(configMap("shop/a"), manifest("v1", "ConfigMap", "b", {})),
  };

  it("fails its Kustomization", async () => {
    const fixes = [{ diff: expect.stringContaining("targetNamespace: shop") }];
    expect((await scan(files)).roots).toMatchObject([{ severity: "error", field: "spec.targetNamespace", fixes }]);
  });

  it("may get one from a parent that lies outside the scanned folder", async () => {
    const root = { "clusters/prod/apps.yaml": yaml(kustomization("apps")) };
    expect((await scan({ ...files, ...root }, { paths: ["apps"] })).roots).toEqual([]);
  });
});

describe("a Secret that nothing reads, beside a reader whose Secret nothing makes", () => {
  const build = (...objects) => ({ "web/kustomization.yaml": "resources: [a.yaml]", "web/a.yaml": yaml(...objects) });
  const made = secret("shop/billing-credentials", { pin: "correct-horse" });

  it("is a near miss", async () => {
    const { roots } = await scan(build(made, consumer("shop/billing-login", "pin")));
    expect(roots).toMatchObject([
      { code: "object-missing", severity: "warning", fixes: [{ status: "simulated" }, {}] },
    ]);
  });

  it.each([
    [{ persistence: { login: { type: "secret", name: "billing-login" } } }, "persistence.login.name"],
    [{ auth: { existingAdminSecretName: "billing-login" } }, "auth.existingAdminSecretName"],
    [{ envFrom: [{ secret: "billing-login" }], persistence: { nfs: { server: "${NAS}" } } }, "envFrom[0].secret"],
  ])("is one in a release's values, though its chart might make the Secret: %j", async (values, field) => {
    const reader = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop/billing", { spec: { values } });
    expect((await scan(build(made, reader))).roots).toMatchObject([{ field: `spec.values.${field}` }]);
  });

  it.each([
    ["lacks the key", [consumer("shop/billing-login", "token")]],
    ["has an unrelated name", [consumer("shop/mail-credentials", "pin")]],
    ["is read", [consumer("shop/billing-login", "pin"), consumer("shop/billing-credentials", "pin")]],
    [
      "is in a chart's values",
      [consumer("shop/billing-login", "pin"), release({ values: { auth: made.metadata.name } })],
    ],
  ])("is none if it %s", async (_, readers) => expect((await scan(build(made, ...readers))).roots).toEqual([]));
});

describe("a variable that Flux will not substitute", () => {
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "settings" }] };
  const sync = (spec) =>
    yaml(
      source(),
      configMap("flux-system/settings", { DOMAIN: "example.com" }),
      kustomization("web", spec),
      kustomization("other", { postBuild }),
    );
  const route = (host, rest) =>
    manifest("example.com/v1", "Route", "shop/web", { spec: { hostnames: [host] }, ...rest });
  const rootsWith = async (spec, object) =>
    (await scan({ "sync.yaml": sync(spec), "web/a.yaml": yaml(object), "other/a.yaml": GOOD["good.yaml"] })).roots;

  it.each([
    [{}, configMap("shop/web", { url: "https://${DOMAIN}/" }), "substituteFrom"],
    [{ postBuild }, route("web.$DOMAIN"), "web.${DOMAIN}"],
    [
      { postBuild },
      route("web.${DOMAIN}", annotated({ "kustomize.toolkit.fluxcd.io/substitute": "disabled" })),
      "disabled",
    ],
  ])("is reported and mended: %#", async (spec, object, changed) => {
    const roots = await rootsWith(spec, object);
    expect(roots).toMatchObject([{ code: "template-eval" }]);
    expect(roots[0].fixes[0]).toMatchObject({ status: "simulated", diff: expect.stringContaining(changed) });
  });

  const webhookFor = (group) =>
    manifest("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "variables", {
      webhooks: [{ name: "variables.example.com", rules: [{ apiGroups: [group] }] }],
    });
  it.each([
    [webhookFor("kustomize.toolkit.fluxcd.io"), 0],
    [release({}, {}, "kustomize-mutating-webhook"), 0],
    [webhookFor("apps"), 1],
  ])("may be set on admission: %#", async (mutator, errors) => {
    const files = { "sync.yaml": sync({}), "web/a.yaml": yaml(route("web.${DOMAIN}")) };
    const { roots } = await scan({ ...files, "other/a.yaml": GOOD["good.yaml"], "admission.yaml": yaml(mutator) });
    expect(roots).toHaveLength(errors);
  });

  it.each([{ url: "https://${HOST}/" }, { "run.sh": "set -e\necho ${DOMAIN}\n" }])(
    "may be a program's own: %j",
    async (data) => expect(await rootsWith({}, configMap("shop/web", data))).toEqual([]),
  );
});

it.each([
  ["./apps/web", "warning"],
  ["./", "error"],
  ["./provision/other", "error"],
  ["./of-another-repository", "error"],
])("with Flux's path %s, a failed build in provision/ has the severity %s", async (path, severity) => {
  const { roots } = await scan({
    "apps/flux.yaml": yaml(source(), kustomization("web", { path })),
    "apps/web/a.yaml": GOOD["good.yaml"],
    "provision/nodes/kustomization.yaml": "resources: [gone.yaml]",
  });
  expect(roots.find(({ message }) => message.startsWith("kustomize cannot build"))).toMatchObject({ severity });
});
