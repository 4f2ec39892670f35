import { expect, it } from "vitest";
import { configMap, manifest } from "../../support/manifests.ts";
import { enterTree, load } from "../../support/tree.ts";

const podOf = (name, phase) =>
  manifest("v1", "Pod", `shop/${name}`, {
    metadata: { uid: name, annotations: { spec: '"spec": {' } },
    spec: { containers: [{ name: "app", image: name, args: ["}", { spec: {} }] }] },
    status: { phase },
  });

it.each([undefined, 4])("a large dump's pods read as they are written, at indent %s", async (indent) => {
  const items = [podOf("up", "Running"), podOf("down", "Pending"), configMap("shop/big", { a: "a".repeat(300_000) })];
  enterTree({ "dump.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }, null, indent) });
  const { objects } = await load();
  expect(objects.map(({ body }) => ({ ...body }))).toEqual(items);
});
