import { expect, test } from "vitest";
import { examine, expectHealthy, expectRootCause } from "../../support/diagnose.ts";
import { deployment, manifest } from "../../support/manifests.ts";
import { podOf, READY } from "./objects.ts";

const ports = [{ name: "http", containerPort: 8080 }];
const running = (labels, name = "web") => ({
  ...deployment(`shop/${name}`, { ports }, {}, labels),
  status: { replicas: 1, readyReplicas: 1 },
});
const service = (name, selector, targets = [8080]) =>
  manifest("v1", "Service", `shop/${name}`, {
    spec: { selector, ports: targets.map((targetPort) => ({ port: 80, targetPort })) },
  });

test.each([
  ["web", { app: "website" }],
  ["front", { app: "storefornt" }],
  ["front", { App: "storefront" }],
])("Service %s misses its pods with %j", (name, selector) => {
  const objects = [running({ app: "storefront" }), service(name, selector)];
  expectRootCause(objects, { code: "field-invalid", resource: `Service/${name}`, fix: "storefront" });
});

test("a Service with no pods is ordinary", () => {
  const web = running({ app: "web", role: "replica" });
  expectHealthy([web, service("cache", { app: "cache" })]);
  expectHealthy([web, service("web", { app: "web", role: "primary" })]);
  expectHealthy([web, service("web", { app: "other" }), service("front", { app: "web" })]);
  expectHealthy([running({ app: "shard-1" }), service("second", { app: "shard-2" })]);
  expectHealthy([
    web,
    service("web", { app: "website" }),
    podOf(web, READY, "operated", { labels: { app: "website" } }),
  ]);
});

test("a targetPort must name a port", () => {
  const web = running({ app: "web" });
  expectRootCause([web, service("web", { app: "web" }, ["web"])], { severity: "error", fix: '"http"' });
  expectHealthy([web, service("web", { app: "web" }, ["http", "metrics", 9090])]);
  const injected = podOf(web, READY);
  injected.spec = { containers: [{ name: "proxy", image: "proxy", ports: [{ name: "proxy", containerPort: 1 }] }] };
  expect(examine([web, injected, service("web", { app: "web" }, ["proxy"])]).roots).toEqual([]);
});
