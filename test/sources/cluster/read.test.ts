import { beforeAll, expect, it } from "vitest";
import { CONFIG_MAP, DEPLOYMENT, NAMESPACE, POD, SECRET } from "../../../src/model/kinds.ts";
import { UserError } from "../../../src/model/user-error.ts";
import { LISTED_KINDS } from "../../../src/systems/index.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { useFaultProxy } from "../../support/fault-proxy.ts";
import { describeWith } from "../../support/programs.ts";
import { eventually, loaded, object, objectWant } from "./open.ts";

const WIDGET = { group: "example.com", kind: "Widget" };
const HELM_RELEASE = "sh.helm.release.v1.shop.v1";
const AWKWARD = { text: '{"a":1,"managedFields":[{"b":"\\"}]}', managedFields: "]" };
const env = [{ name: 'a"]}\\', value: "x" }];
const containers = [{ name: "app", image: "app", env }];
const crashed = { name: "app", image: "app", imageID: "", ready: false, restartCount: 3 };
const pod = (name, phase, containerStatuses, metadata) =>
  object("Pod", "shop", name, { spec: { containers }, status: { phase, containerStatuses } }, metadata);
const event = (name, type) =>
  object("Event", "shop", name, {
    type,
    reason: "BackOff",
    involvedObject: { kind: "Pod", namespace: "shop", name: "crashing" },
  });
const deployment = (namespace) => ({
  ...object("Deployment", namespace, "web"),
  apiVersion: "apps/v1",
  spec: { selector: { matchLabels: { a: "b" } }, template: { metadata: { labels: { a: "b" } }, spec: { containers } } },
});
const logWant = (name, previous) => ({ type: "log", namespace: "shop", pod: name, container: "app", previous });
const lines = (count, width) => Array.from({ length: count }, (_, i) => `${i} ${"x".repeat(width)}\n`).join("");

describeWith(SERVER_PROGRAMS, "reading a cluster", () => {
  const server = useApiServer();
  const proxy = useFaultProxy(server);

  beforeAll(async () => {
    const terminated = [{ ...crashed, lastState: { terminated: { exitCode: 1 } } }];
    const ownerReferences = [{ apiVersion: "apps/v1", kind: "Deployment", name: "web", uid: "1" }];
    await server.add(
      [
        ...Array.from({ length: 260 }, (_, i) =>
          object("ConfigMap", "many", `c${i}`, { data: { a: "x".repeat(900) } }),
        ),
        object("Secret", "shop", "db", { stringData: { password: "hunter2" } }, { labels: { tier: "db" } }),
        object("Secret", "shop", HELM_RELEASE, { type: "helm.sh/release.v1" }, { labels: { owner: "helm" } }),
        { ...object("Widget", "shop", "w", { spec: { from: 1, unknown: [true] } }), apiVersion: "example.com/v1" },
        deployment("shop"),
        deployment("many"),
        pod("crashing", "Running", terminated, { annotations: AWKWARD }),
        pod("wordy", "Running", terminated),
        pod("pending", "Pending", [{ ...crashed, state: { waiting: { reason: "X" } } }], { ownerReferences }),
        event("warning", "Warning"),
        event("normal", "Normal"),
      ],
      { logs: { "shop/crashing/app": lines(2000, 10), "shop/wordy/app": lines(600, 4000) } },
    );
  });

  it("answers every listed kind, and sends only GETs", async () => {
    const { listAnswer, stored } = await loaded(proxy.kubeconfig);
    for (const kind of LISTED_KINDS) {
      const builtIn = !kind.group.includes(".") || kind.group.endsWith(".k8s.io");
      if (builtIn && !/gateway|secrets-store/.test(kind.group))
        expect(listAnswer(kind)?.state, kind.kind).toBe("present");
      else expect(listAnswer(kind)?.state, kind.kind).toBe("absent");
    }
    expect(stored("Deployment.apps/shop/web").body).toMatchObject({ apiVersion: "apps/v1", kind: "Deployment" });
    expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(["GET"]));
  });

  it("lists in gzipped pages, over a few kept connections", async () => {
    const encodings = [];
    proxy.spoil(/configmaps/, async ({ upstream, response }) => {
      const reply = await upstream();
      encodings.push(reply.headers["content-encoding"]);
      reply.pipe(response.writeHead(200, reply.headers));
    });
    const { snapshot, fetch } = await loaded(proxy.kubeconfig);
    await fetch({ type: "list", kind: CONFIG_MAP });
    expect(snapshot.objects.under("in:ConfigMap/many")).toHaveLength(260);
    expect(proxy.matching(/configmaps/).map(({ url }) => url.includes("continue="))).toEqual([false, true]);
    expect(encodings[0]).toBe("gzip");
    expect(proxy.mostAtOnce).toBeLessThanOrEqual(10);
    expect(proxy.connections).toBeLessThanOrEqual(10);
    expect(proxy.matching(/^[^?]*$/).filter(({ url }) => !url.includes("/namespaces/"))).toHaveLength(2);
  });

  it("leaves out the payloads of Helm releases, Normal Events and managedFields", async () => {
    const { stored, fetch } = await loaded(proxy.kubeconfig);
    expect(stored(`Secret/shop/${HELM_RELEASE}`).body).not.toHaveProperty("type");
    expect([stored("Event/shop/warning")?.name, stored("Event/shop/normal")]).toEqual(["warning", undefined]);
    expect(stored("Pod/shop/crashing").body.metadata).not.toHaveProperty("managedFields");
    expect(stored("Pod/shop/crashing").body).toMatchObject({
      metadata: { annotations: AWKWARD },
      spec: { containers },
    });
    expect(stored("Secret/shop/db").body.metadata.managedFields).toEqual([
      { time: expect.stringMatching(/^20/), fieldsV1: expect.anything() },
    ]);
    await fetch({ type: "object", target: { ...SECRET, namespace: "shop", name: HELM_RELEASE } });
    expect(stored(`Secret/shop/${HELM_RELEASE}`).body.type).toBe("helm.sh/release.v1");
  });

  it("shows failing pods and their owners, and fetches, while the list of pods is unanswered", async () => {
    let release = null;
    proxy.spoil(/\/pods\?limit=500/, ({ pass }) => (release = pass));
    let early = null;
    const onProgress = async ({ worthShowing }, source, signal) => {
      const { snapshot } = source;
      if (!worthShowing || early || !snapshot.objects.byId.has("Pod/shop/pending")) return;
      early = { ids: [...snapshot.objects.byId.keys()] };
      await eventually(() => expect(release).not.toBeNull());
      await source.fetch([logWant("crashing", true)], signal);
      early.log = snapshot.answerTo(logWant("crashing", true));
      early.pods = snapshot.answerTo({ type: "list", kind: POD });
      release();
    };
    await loaded(proxy.kubeconfig, {}, { onProgress });
    expect(early.ids).toEqual(expect.arrayContaining(["Pod/shop/crashing", "Deployment.apps/shop/web"]));
    expect(early).toMatchObject({ log: { state: "present" }, pods: undefined });
  });

  it("reads one namespace and no more", async () => {
    const { snapshot, listAnswer } = await loaded(proxy.kubeconfig, { namespace: "shop" });
    expect(new Set([...snapshot.objects.byId.values()].map(({ namespace }) => namespace))).toEqual(new Set(["shop"]));
    expect([listAnswer(POD, "shop")?.state, listAnswer(POD)]).toEqual(["present", undefined]);
  });

  it("does not take a mistyped namespace for a healthy one", async () => {
    await expect(loaded(proxy.kubeconfig, { namespace: "shpo" })).rejects.toThrow(/has no namespace shpo/);
    await expect(loaded(proxy.kubeconfig, { namespace: "a/b" })).rejects.toThrow(UserError);
  });

  it("reads only the focused workload", async () => {
    const focus = { kind: DEPLOYMENT.kind, name: "web" };
    const one = await loaded(proxy.kubeconfig, { namespace: "shop", focus });
    expect([...one.snapshot.objects.byId.keys()]).toEqual(["Deployment.apps/shop/web"]);
    expect(proxy.requests).toHaveLength(3);
    const all = await loaded(proxy.kubeconfig, { focus });
    expect([...all.snapshot.objects.byId.values()].map(({ namespace }) => namespace).sort()).toEqual(["many", "shop"]);
  });

  it("takes the kind of a focus from discovery", async () => {
    const { snapshot, stored } = await loaded(proxy.kubeconfig, { focus: { kind: "widgets.example.com", name: "w" } });
    expect(stored("Widget.example.com/shop/w")).toBeDefined();
    expect(snapshot.kinds.named("no")).toMatchObject([{ kind: "Node", clusterScoped: true }]);
    const mistyped = loaded(proxy.kubeconfig, { focus: { kind: "widgit", name: "w" } });
    await expect(mistyped).rejects.toThrow(/no kind "widgit"; did you mean Widget/);
  });

  it("reads the namespace of any other focus", async () => {
    const { listAnswer, stored } = await loaded(proxy.kubeconfig, { focus: { kind: SECRET.kind, name: "db" } });
    expect(listAnswer(POD, "shop").state).toBe("present");
    expect(stored("Deployment.apps/many/web")).toBeUndefined();
  });

  it("fetches objects and lists of any served kind, with every field", async () => {
    const { fetch, stored } = await loaded(proxy.kubeconfig, { namespace: "many" });
    expect((await fetch(objectWant(WIDGET, "shop", "w"))).state).toBe("present");
    expect(stored("Widget.example.com/shop/w").body.spec).toEqual({ from: 1, unknown: [true] });
    expect((await fetch(objectWant(WIDGET, "shop", "other"))).state).toBe("absent");
    expect((await fetch(objectWant(WIDGET, "nowhere", "w"))).state).toBe("absent");
    expect((await fetch(objectWant(NAMESPACE, "ignored", "shop"))).state).toBe("present");
    expect((await fetch(objectWant(SECRET, undefined, "db"))).state).toBe("unknown");
    expect((await fetch({ type: "list", kind: { group: "example.com", kind: "Gadget" } })).state).toBe("absent");
    expect((await fetch({ type: "list", kind: SECRET, labelSelector: "tier=db" })).state).toBe("present");
    expect(stored("Secret/shop/db")).toBeDefined();
    expect((await fetch({ type: "list", kind: SECRET, labelSelector: "in in (" })).state).toBe("unknown");
  });

  it("never lets a name reach another path", async () => {
    const { fetch } = await loaded(proxy.kubeconfig, { namespace: "shop" });
    const before = proxy.requests.length;
    for (const name of ["", "..", "crashing/log", "%2e%2e", "\ud800"])
      expect((await fetch(objectWant(POD, "shop", name))).state).toBe("absent");
    expect(proxy.requests).toHaveLength(before);
    expect((await fetch(objectWant(POD, "shop", "crashing?watch=1 {{x}}"))).state).toBe("absent");
  });

  it("reads the end of a log, however long its lines", async () => {
    const { fetch } = await loaded(proxy.kubeconfig, { namespace: "shop" });
    expect((await fetch(logWant("crashing", true))).value).toMatch(/^1500 .*\n1999 x+\n$/s);
    expect((await fetch(logWant("wordy", false))).value).toMatch(/\n599 x{4000}\n$/);
    expect((await fetch(logWant("pending", true))).state).toBe("absent");
    expect((await fetch(logWant("gone", false))).state).toBe("absent");
  });

  it("reads a server without aggregated discovery", async () => {
    proxy.spoil(/^\/apis?$/, ({ pass }) => pass({ headers: { accept: "application/json" } }));
    const { stored, fetch } = await loaded(proxy.kubeconfig);
    expect(stored("Deployment.apps/shop/web")).toBeDefined();
    expect((await fetch(objectWant(WIDGET, "shop", "w"))).state).toBe("present");
    expect(proxy.matching(/^\/apis\/apps\/v1$/)).toHaveLength(1);
    expect(proxy.matching(/^\/apis\/example.com\/v1\/widgets/)).toHaveLength(1);
  });

  it("points kubectl at the same cluster", async () => {
    const { snapshot } = await loaded(proxy.kubeconfig, { namespace: "shop" });
    expect(snapshot.kubectlFlags).toEqual(["--kubeconfig", proxy.kubeconfig, "--context", "local"]);
    expect(await server.kubectl([...snapshot.kubectlFlags, "get", "-n", "shop", "deploy", "-o", "name"])).toContain(
      "web",
    );
  });
});
