import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { manifest, namespace, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { AS_READER, account, input, template } from "./objects.ts";

const anything = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const spec = {
  type: "object",
  properties: {
    serviceAccountName: { type: "string" },
    inputResources: { type: "array", items: anything },
    template: anything,
  },
};
/** Unlike the permissive ones that cases are loaded with, this one prunes. */
const CRD = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "secrettemplates.secretgen.carvel.dev", {
  spec: {
    group: "secretgen.carvel.dev",
    scope: "Namespaced",
    names: { kind: "SecretTemplate", plural: "secrettemplates" },
    versions: [
      {
        name: "v1alpha1",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
      },
    ],
  },
});

describeWith(SERVER_PROGRAMS, "secretgen's fixes, pasted into a real cluster", () => {
  const server = useApiServer();
  async function apply(...items) {
    const file = join(server.dir, "objects.json");
    writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    await server.kubectl(["apply", "--validate=false", "-f", file]);
  }
  async function install(...items) {
    await server.reset();
    await apply(CRD, namespace("ci"), secret("ci/login", { password: "plum-harbor-kite" }));
    await server.kubectl(["wait", "--for=condition=Established", `crd/${CRD.metadata.name}`]);
    await apply(...items);
  }
  const problems = async () => (await server.doctor(["-n", "ci"])).roots;

  it("mends three wrong keys one after another", async () => {
    await server.loadCase("seed-secretgen-wrong-keys");
    const { roots } = await server.doctor([]);
    expect(roots).toHaveLength(3);
    for (const { fixes } of roots) await server.shell(fixes[0].command);
    expect((await server.doctor([])).roots).toEqual([]);
  });

  it("reads an input in the apiVersion that its reference names, not in the server's preferred one", async () => {
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
    const autoscaler = manifest("autoscaling/v1", "HorizontalPodAutoscaler", "ci/web", {
      spec: { scaleTargetRef, maxReplicas: 3, targetCPUUtilizationPercentage: 70 },
    });
    const reading = (apiVersion) =>
      template(
        [input("hpa", "web", autoscaler.kind, apiVersion)],
        { stringData: { cpu: "$(.hpa.spec.targetCPUUtilizationPercentage)" } },
        AS_READER,
      );
    await install(autoscaler, ...account(), reading("autoscaling/v1"));
    expect((await server.doctor(["-n", "ci"])).findings).toEqual([]);
    await apply(reading("autoscaling/v2"));
    expect(await problems()).toMatchObject([{ code: "template-eval" }]);
  });

  it("restores a block that the server dropped, without quoting it", async () => {
    const block = { data: { a: "$(.login.data.pasword)" }, stringData: { users: "ci:tangerine-9" } };
    await install(template([input("login")], undefined, {}, { template: block }));
    const roots = await problems();
    expect(roots.map(({ code }) => code).sort()).toEqual(["field-invalid", "key-missing"]);
    expect(JSON.stringify(roots)).not.toContain("tangerine");
    await server.shell(roots[0].fixes[0].command);
    expect(await problems()).toEqual([]);
    expect(await server.kubectl(["-n", "ci", "get", "secrettemplate/out", "-o", "json"])).toContain("tangerine");
  });

  it("renames a dropped field, and then grants the right that RBAC really lacks", async () => {
    const misspelt = template(
      [input("login")],
      { stringData: { a: "b" } },
      { serviceAcountName: AS_READER.serviceAccountName },
    );
    await install(manifest("v1", "ServiceAccount", "ci/reader"), misspelt);
    const read = () => server.kubectl(["-n", "ci", "--as=system:serviceaccount:ci:reader", "get", "secret/login"]);
    await expect(read()).rejects.toThrow("forbidden");
    for (const code of ["field-invalid", "access-denied"]) {
      const roots = await problems();
      expect(roots).toMatchObject([{ code }]);
      await server.shell(roots[0].fixes[0].command);
    }
    expect(await problems()).toEqual([]);
    expect(await read()).toContain("login");
  });
});
