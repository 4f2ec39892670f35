import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { resolve } from "node:path";
import { expect, it } from "vitest";
import { describeWith } from "../../support/programs.ts";
import { diagnoseFiles, enterTree } from "../../support/tree.ts";

const SEED = resolve("test/cases/seed-kustomize-auth-tls-namespace/broken");
const secret = (name, namespace) =>
  `{apiVersion: v1, kind: Secret, metadata: {name: ${name}${namespace ? `, namespace: ${namespace}` : ""}}, stringData: {k: v}}\n`;
const pod = (namespace = "shop") => `apiVersion: v1
kind: Pod
metadata: {name: web${namespace ? `, namespace: ${namespace}` : ""}}
spec:
  containers: [{name: web, image: web, envFrom: [{secretRef: {name: db}}]}]
`;
const TEMPLATE = `apiVersion: secretgen.carvel.dev/v1alpha1
kind: SecretTemplate
metadata: {name: url}
spec:
  inputResources:
  - name: db
    ref: {apiVersion: v1, kind: Secret, name: db}
  template: {data: {k: $(.db.data.k)}}
`;
const ingress = (reference) => `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations:
    nginx.ingress.kubernetes.io/auth-type: basic
    nginx.ingress.kubernetes.io/auth-secret: ${reference}
spec: {rules: [{host: example.com}]}
`;

const examine = (folder = ".", complete = true) => diagnoseFiles({ kustomizations: [folder], complete });
const apply = ({ diff }) => execFileSync("git", ["apply"], { input: diff, stdio: "pipe" });

describeWith(["kustomize", "git"], "stale references", () => {
  it("repairs the annotation that kustomize leaves behind", async () => {
    cpSync(SEED, enterTree({}), { recursive: true });
    const { roots, diagnosis } = await examine();
    expect(roots).toMatchObject([{ location: { file: "ingress.yaml", line: 8, column: 50 } }]);
    expect(roots[0].message).toContain(
      "`namespace` and `namePrefix` made this Secret bug-repro/some-prefix-some-ca-cert; kustomize does not rewrite this annotation",
    );
    const { text, inputSets } = diagnosis.findings[0].stepper.template;
    expect(inputSets[0].run(text, true).steps).toMatchObject([
      { value: { text: "default/some-ca-cert" } },
      {
        expression: "namespace: bug-repro",
        value: { text: "bug-repro/some-ca-cert" },
        note: expect.stringContaining("stays default/some-ca-cert"),
      },
      { expression: "namePrefix: some-prefix-", value: { text: "bug-repro/some-prefix-some-ca-cert" } },
      { error: expect.stringContaining("is not in the build") },
    ]);
    apply(roots[0].fixes[0]);
    expect(execFileSync("kustomize", ["build", "."]).toString()).toContain(
      "auth-tls-secret: bug-repro/some-prefix-some-ca-cert\n",
    );
  });

  it.each([
    [
      "a custom resource under a prefix",
      {
        "kustomization.yaml": "namespace: shop\nnamePrefix: p-\nresources: [a.yaml]\n",
        "a.yaml": `${secret("db")}---\n${TEMPLATE}`,
      },
      "`namePrefix` made this Secret shop/p-db; kustomize does not rewrite this field",
      [/nameReference/, /built name, p-db/],
    ],
    [
      "a custom resource under a hash",
      {
        "kustomization.yaml":
          "namespace: shop\r\nresources: [a.yaml]\r\nsecretGenerator:\r\n- name: db\r\n  envs: [e]\r\n",
        e: "k=v",
        "a.yaml": TEMPLATE,
      },
      "The hash suffix made this Secret shop/db-",
      [/nameReference/, /disableNameSuffixHash/],
    ],
    [
      "a renamed producer",
      {
        "kustomization.yaml": "namespace: shop\nnamePrefix: p-\nresources: [a.yaml]\n",
        "a.yaml": `{apiVersion: secretgen.k14s.io/v1alpha1, kind: Password, metadata: {name: db}, spec: {}}\n---\n${pod()}`,
      },
      "made its producer Password shop/p-db, which writes Secret shop/p-db",
      [/nameReference/, /built name/],
    ],
    [
      "a generator in another namespace",
      {
        "kustomization.yaml": "secretGenerator:\n- name: db\n  namespace: other\n  envs: [e]\nresources: [a.yaml]\n",
        e: "k=v",
        "a.yaml": pod(),
      },
      "the Secret is in other and the Pod is in shop",
      [/Put Secret db in namespace shop/],
    ],
    [
      "a workload with no namespace",
      {
        "kustomization.yaml": "secretGenerator:\n- {name: db, namespace: shop, envs: [e]}\nresources: [a.yaml]\n",
        e: "k=v",
        "a.yaml": pod(""),
      },
      "the Secret is in shop and the Pod has none",
      [/Set namespace: shop/],
    ],
    [
      "a generated Secret in an annotation, under two overlays",
      {
        "kustomization.yaml": "namespace: prod\nresources: [base]\n",
        "base/kustomization.yaml":
          "namespace: shop\nnameSuffix: -v2\nsecretGenerator:\n- name: users\n  envs: [e]\nresources: [a.yaml]\n",
        "base/e": "auth=user:$apr1$salt$hash",
        "base/a.yaml": ingress("shop/users"),
      },
      "`nameSuffix`, `namespace` and the hash suffix made this Secret prod/users-v2-",
      [/Add replacements/],
    ],
  ])("explains and repairs %s", async (_, files, message, titles) => {
    enterTree(files);
    const { roots } = await examine();
    expect(roots).toMatchObject([{ code: "object-missing", message: expect.stringContaining(message) }]);
    const simulated = roots[0].fixes.filter(({ status }) => status === "simulated");
    expect(simulated.map(({ title }) => title)).toEqual(titles.map((title) => expect.stringMatching(title)));
    for (const fix of simulated) {
      apply(fix);
      expect((await examine()).roots).toEqual([]);
      execFileSync("git", ["apply", "-R"], { input: fix.diff, stdio: "pipe" });
    }
  });

  it.each([
    [
      "{apiVersion: postgresql.cnpg.io/v1, kind: Cluster, metadata: {name: pg}, spec: {}}",
      pod().replace("name: db", "name: pg-app"),
    ],
    [
      "{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {}}",
      "apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\nspec: {ingressClassName: edge}\n",
    ],
  ])("follows a prefix on %s", async (renamed, referrer) => {
    enterTree({
      "kustomization.yaml": "namespace: shop\nnamePrefix: p-\nresources: [a.yaml, b.yaml]\n",
      "a.yaml": renamed,
      "b.yaml": referrer,
    });
    const { roots } = await examine(".", false);
    expect(roots).toMatchObject([{ message: expect.stringContaining("`namePrefix` made") }]);
    apply(roots[0].fixes[0]);
    expect((await examine()).roots).toEqual([]);
  });

  it("keeps a generator's literals out of the diff", async () => {
    enterTree({
      "kustomization.yaml": "resources: [a.yaml]\nsecretGenerator:\n- name: db\n  literals:\n  - k=hunter2\n",
      "a.yaml": pod(),
    });
    const { roots } = await examine();
    expect(JSON.stringify(roots)).not.toContain("hunter2");
    apply(roots[0].fixes[0]);
    expect((await examine()).roots).toEqual([]);
  });

  it("is a warning without --complete, and silent about what may be in the cluster", async () => {
    enterTree({
      "a/kustomization.yaml": "namespace: shop\nnamePrefix: p-\nresources: [a.yaml]\n",
      "a/a.yaml": `${secret("db")}---\n${TEMPLATE}`,
      "b/kustomization.yaml": "namePrefix: p-\nresources: [b.yaml]\n",
      "b/b.yaml": [secret("db", "one"), pod("one"), pod("two")].join("---\n"),
    });
    expect((await examine("a", false)).roots).toMatchObject([{ severity: "warning" }]);
    expect((await examine("b", false)).roots).toEqual([]);
  });
});
