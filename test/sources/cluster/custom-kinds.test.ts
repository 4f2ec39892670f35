import { once } from "node:events";
import { createServer } from "node:net";
import { beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { openCluster } from "../../../src/sources/cluster/index.ts";
import { Session } from "../../../src/sources/session.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { refuse, useFaultProxy } from "../../support/fault-proxy.ts";
import { consumer, manifest, secret } from "../../support/manifests.ts";
import { describeWith } from "../../support/programs.ts";
import { eventually, loaded } from "./open.ts";

const DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const ANYTHING = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
const failing = (message) => ({ conditions: [{ type: "Ready", status: "False", reason: "Stuck", message }] });
const unchecked = ({ findings }) => findings.filter(({ code }) => code === "unverified");

describeWith(SERVER_PROGRAMS, "kinds that no system knows", () => {
  const server = useApiServer();
  const proxy = useFaultProxy(server);
  const pathOf = (kind, group = "zoo.example.com") => `/apis/${group}/v1/namespaces/shop/${kind.toLowerCase()}s`;
  const create = (kind, name, rest, group = "zoo.example.com") =>
    server.send("POST", pathOf(kind, group), manifest(`${group}/v1`, kind, `shop/${name}`, rest));

  async function install(kind, { group = "zoo.example.com", shortNames } = {}) {
    const plural = `${kind.toLowerCase()}s`;
    const versions = [{ name: "v1", served: true, storage: true, schema: ANYTHING }];
    const spec = { group, scope: "Namespaced", names: { kind, plural, shortNames }, versions };
    await server.send("POST", DEFINITIONS, { metadata: { name: `${plural}.${group}` }, spec });
    await eventually(() => server.send("GET", pathOf(kind, group)));
  }

  async function openSession() {
    const source = await openCluster({ kubeconfig: proxy.kubeconfig, asGroups: [], allNamespaces: false });
    const session = new Session(source, {});
    onTestFinished(() => session.close());
    await eventually(() => expect(session.state.phase).toBe("watching"));
    const errors = () => session.state.diagnosis.findings.filter(({ severity }) => severity === "error");
    return () => errors().map(({ resource }) => resource.name);
  }

  beforeAll(() => install("Aviary", { shortNames: ["avy"] }));
  beforeEach(async () => {
    await server.reset();
    await server.send("POST", "/api/v1/namespaces", { metadata: { name: "shop" } });
  });

  it("folds a failing object under its missing key, takes its output for no fault, and opens it by its short name", async () => {
    await server.add([secret("shop/feed", { "api-token": "s3cret-seed" }), consumer("shop/nest", "url")]);
    const spec = { tokenSecretRef: { name: "feed", key: "token" }, writeConnectionSecretToRef: { name: "nest" } };
    await create("Aviary", "north", { spec, status: failing("cannot log in") });
    for (const args of [[], ["-n", "shop"], ["avy/north"]]) {
      const { roots, findings, code } = await server.doctor(args);
      expect(code).toBe(1);
      expect(roots).toMatchObject([
        { code: "key-missing", resource: { kind: "Aviary" }, field: "spec.tokenSecretRef.key" },
      ]);
      const relayed = findings.find(({ message }) => message.includes("cannot log in"));
      expect(relayed).toMatchObject({ code: "not-ready", causedBy: [roots[0].id] });
      expect(findings.map(({ code }) => code)).not.toContain("object-missing");
    }
  });

  it("opens built-in kinds by kubectl's names, and relays their failures", async () => {
    const scaleTargetRef = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
    const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const blind = { type: "ScalingActive", status: "False", reason: "FailedGetResourceMetric" };
    for (const [short, kind, path, spec, status] of [
      ["pvc", "PersistentVolumeClaim", "/api/v1/namespaces/shop/persistentvolumeclaims", claim, { phase: "Lost" }],
      ["node", "Node", "/api/v1/nodes", {}, failing("the network plugin is down")],
      [
        "hpa",
        "HorizontalPodAutoscaler",
        "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers",
        { scaleTargetRef, maxReplicas: 2 },
        { conditions: [blind], desiredReplicas: 1 },
      ],
    ]) {
      await server.send("POST", path, { metadata: { name: "x" }, spec });
      await server.send("PATCH", `${path}/x/status`, { status });
      const { findings, code } = await server.doctor([`${short}/x`, "-n", "shop"]);
      expect(code).toBe(1);
      expect(findings).toContainEqual(
        expect.objectContaining({ code: "not-ready", resource: expect.objectContaining({ kind }) }),
      );
    }
  });

  it("passes over a kind of many reports, and says so", async () => {
    await install("ScanReport");
    await Promise.all(
      Array.from({ length: 51 }, (_, index) => create("ScanReport", `r${index}`, { status: failing("old") })),
    );
    const whole = await server.doctor();
    expect(whole.roots).toEqual([]);
    expect(unchecked(whole)).toMatchObject([
      { resource: { kind: "ScanReport" }, message: expect.stringContaining("passed over") },
    ]);
    expect((await server.doctor(["scanreport/r7"])).roots).toMatchObject([
      { code: "not-ready", resource: { name: "r7" } },
    ]);
  });

  it("loses only the kind whose conversion webhook is dead", async () => {
    const reserved = createServer((socket) => socket.destroy());
    await once(reserved.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => reserved.close());
    await install("Fossil");
    await create("Fossil", "old");
    await create("Aviary", "south", { status: failing("no seed") });
    const version = (name) => ({ name, served: true, storage: name === "v1", schema: ANYTHING });
    const clientConfig = { url: `https://127.0.0.1:${reserved.address().port}/convert` };
    const conversion = { strategy: "Webhook", webhook: { clientConfig, conversionReviewVersions: ["v1"] } };
    const definition = `${DEFINITIONS}/fossils.zoo.example.com`;
    await server.send("PATCH", definition, { spec: { versions: [version("v1"), version("v2")], conversion } });
    onTestFinished(() => server.send("PATCH", definition, { spec: { versions: [version("v1")], conversion: null } }));
    await eventually(async () => {
      const result = await server.doctor();
      expect(result.roots).toMatchObject([{ code: "not-ready", resource: { name: "south" } }]);
      expect(unchecked(result)).toMatchObject([
        { resource: { kind: "Fossil" }, message: expect.stringContaining("conversion webhook") },
      ]);
    });
  });

  it("notices a CRD that is installed while it watches, and one that is removed", async () => {
    const failingNames = await openSession();
    await install("Burrow", { group: "new.example.com" });
    await create("Burrow", "deep", { status: failing("flooded") }, "new.example.com");
    await eventually(() => expect(failingNames()).toEqual(["deep"]), 10_000);
    await server.send("DELETE", `${DEFINITIONS}/burrows.new.example.com`);
    await eventually(() => expect(failingNames()).toEqual([]));
    expect(proxy.matching(/^\/apis$/).at(-1).headers["if-none-match"]).toBeDefined();
  });

  it("holds a bounded number of watches, first for the kinds that have objects, and folds their refusals", async () => {
    const kinds = Array.from({ length: 45 }, (_, index) => `Cage${index}x`);
    await Promise.all(kinds.map((kind) => install(kind, { group: "many.example.com" })));
    await create("Cage9x", "last", {}, "many.example.com");
    (await loaded(proxy.kubeconfig)).watch();
    const watches = () => proxy.matching(/example\.com.*watch=true/).map(({ url }) => url.split("?")[0]);
    await eventually(() => expect(new Set(watches()).size).toBe(40));
    expect(watches()).toContain("/apis/many.example.com/v1/cage9xs");

    proxy.spoil(/many\.example\.com/, ({ response }) => refuse(response, 403));
    const [folded, ...others] = unchecked(await server.doctor(["--kubeconfig", proxy.kubeconfig]));
    expect(others).toEqual([]);
    expect(folded.message).toContain("many.example.com");
    expect(folded.affected.map(({ kind }) => kind).sort()).toEqual(kinds.sort());
  });
});
