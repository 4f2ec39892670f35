import { expect, it } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { consumer, object, secret } from "../external-secrets/objects.ts";

it("sends the lasting edit to the release's values", () => {
  const annotations = { "meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "app" };
  const { roots } = examine([secret("db", { user: "x" }), consumer(["usr"], "db", { annotations })]);
  expect(roots[0].fixes[0].caveat).toContain("values of the Helm release app/shop");
});

it("lets a hook create the Secret that it names", () => {
  const template = {
    spec: {
      restartPolicy: "Never",
      containers: [{ name: "c", image: "certgen:1", args: ["create", "--secret-name=db"] }],
    },
  };
  const job = (annotations) => object("batch/v1", "Job", "certgen", { spec: { template } }, { annotations });
  expectHealthy([job({ "helm.sh/hook": "pre-install" }), consumer(["cert"])]);
  expectRootCause([job({}), consumer(["cert"])], { code: "object-missing", resource: "Deployment/web" });
});
