import { expect, it } from "vitest";
import { check, consumer, object, secret, summary } from "../external-secrets/objects.ts";

it("sends the lasting edit to the release's values", () => {
  const annotations = { "meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "app" };
  const { roots } = check([secret("db", { user: "x" }), consumer(["usr"], "db", { annotations })]);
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
  expect(summary(check([job({ "helm.sh/hook": "pre-install" }), consumer(["cert"])]))).toEqual([]);
  expect(summary(check([job({}), consumer(["cert"])]))).toEqual(["object-missing Deployment/web"]);
});
