import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it } from "vitest";
import { DEPLOYMENT, POD, SECRET } from "../../../src/model/kinds.ts";
import { SERVER_PROGRAMS, useApiServer } from "../../support/api-server.ts";
import { refuse, useFaultProxy } from "../../support/fault-proxy.ts";
import { describeWith } from "../../support/programs.ts";
import { eventually, loaded, object, objectWant } from "./open.ts";

const SECRETS = "/api/v1/namespaces/shop/secrets";
// Helm's releases have a list and a watch of their own.
const SECRET_WATCH = /\/secrets\?(?!labelSelector=owner).*watch=true/;
const SECRET_LIST = /\/secrets\?(?!labelSelector=owner).*limit=/;
/** A load that reads next to nothing, so that all else is fetched. */
const NARROW = { namespace: "shop", focus: { kind: DEPLOYMENT.kind, name: "none" } };

describeWith(SERVER_PROGRAMS, "watching a cluster", () => {
  const server = useApiServer();
  const proxy = useFaultProxy(server);
  const create = (name, labels) => server.send("POST", SECRETS, { metadata: { name, labels } });
  const label = (name, labels) => server.send("PATCH", `${SECRETS}/${name}`, { metadata: { labels } });
  const remove = (name) => server.send("DELETE", `${SECRETS}/${name}`);
  const expectSecrets = ({ snapshot }, names) =>
    eventually(() =>
      expect(
        snapshot.objects
          .under("in:Secret/shop")
          .map(({ name }) => name)
          .sort(),
      ).toEqual(names),
    );
  const opened = () => eventually(() => expect(proxy.matching(SECRET_WATCH)).not.toEqual([]));
  const expectRecovery = (heard) =>
    eventually(() => {
      expect(heard.stale[0]).toEqual(expect.any(String));
      expect(heard.stale.at(-1)).toBeUndefined();
    });

  beforeEach(async () => {
    await server.reset();
    await server.send("POST", "/api/v1/namespaces", { metadata: { name: "shop" } });
    await create("old", { tier: "db" });
  });

  it("follows what was listed, from the moment of the list", async () => {
    const cluster = await loaded(proxy.kubeconfig);
    await create("between");
    const heard = cluster.watch();
    await create("new");
    await remove("old");
    await label("new", { a: "b" });
    await expectSecrets(cluster, ["between", "new"]);
    await eventually(() => expect(cluster.stored("Secret/shop/new").body.metadata.labels).toEqual({ a: "b" }));
    expect(heard.changes).toBeGreaterThanOrEqual(4);
    expect(heard.stale).toEqual([]);
    expect(proxy.matching(SECRET_LIST)).toHaveLength(1);
  });

  it("keeps the answer about an object true as it comes and goes", async () => {
    for (const scope of [{}, NARROW]) {
      const cluster = await loaded(proxy.kubeconfig, scope);
      const heard = cluster.watch();
      const want = objectWant(SECRET, "shop", "late");
      expect((await cluster.fetch(want)).state).toBe("absent");
      await create("late");
      await eventually(() => expect(cluster.snapshot.answerTo(want).state).toBe("present"));
      await remove("late");
      await eventually(() => expect(cluster.stored("Secret/shop/late")).toBeUndefined());
      expect((await cluster.fetch(want)).state).toBe("absent");
      expect(heard.stale).toEqual([]);
    }
  });

  it("does not take a lost label for a deletion", async () => {
    const cluster = await loaded(proxy.kubeconfig, NARROW);
    await cluster.fetch({ type: "list", kind: SECRET, namespace: "shop", labelSelector: "tier=db" });
    cluster.watch();
    await create("doomed", { tier: "db" });
    await expectSecrets(cluster, ["doomed", "old"]);
    await label("old", { tier: "web" });
    await remove("doomed");
    await expectSecrets(cluster, ["old"]);
    await eventually(() => expect(cluster.stored("Secret/shop/old").body.metadata.labels.tier).toBe("web"));
  });

  it("forgets the logs of a pod that changes", async () => {
    const status = { containerStatuses: [{ name: "app", image: "app", imageID: "", ready: true, restartCount: 0 }] };
    const pod = object("Pod", "shop", "web", { spec: { containers: [{ name: "app", image: "app" }] }, status });
    await server.add([pod], { logs: { "shop/web/app": "hello\n" } });
    const cluster = await loaded(proxy.kubeconfig);
    cluster.watch();
    const want = { type: "log", namespace: "shop", pod: "web", container: "app", previous: false };
    expect((await cluster.fetch(want)).value).toBe("hello\n");
    await server.send("PATCH", "/api/v1/namespaces/shop/pods/web/status", { status: { phase: "Failed" } });
    await eventually(() => expect(cluster.snapshot.answerTo(want)).toBeUndefined());
  });

  it("resumes from a bookmark, with no new list", async () => {
    const { resourceVersion } = (await server.send("GET", "/api/v1/namespaces")).metadata;
    const bookmark = { type: "BOOKMARK", object: { metadata: { resourceVersion: `0${resourceVersion}` } } };
    proxy.spoil(SECRET_WATCH, ({ response }) => response.end(`${JSON.stringify(bookmark)}\n`), 1);
    const heard = (await loaded(proxy.kubeconfig)).watch();
    await eventually(() =>
      expect(proxy.matching(SECRET_WATCH)[1].url).toContain(`resourceVersion=0${resourceVersion}&`),
    );
    expect([proxy.matching(SECRET_LIST).length, heard.stale]).toEqual([1, []]);
  });

  it.each([
    ["a status", ({ response }) => refuse(response, 410)],
    ["an event", ({ response }) => response.end('{"type":"ERROR","object":{"kind":"Status","code":410}}\n')],
  ])("lists again after 410 as %s, and changes only what differs", async (_, fault) => {
    await create("same");
    const cluster = await loaded(proxy.kubeconfig);
    await remove("old");
    await create("new");
    cluster.snapshot.takeChanges();
    proxy.spoil(SECRET_WATCH, fault, 1);
    cluster.watch();
    await expectSecrets(cluster, ["new", "same"]);
    expect([...cluster.snapshot.takeChanges().ids].sort()).toEqual(["Secret/shop/new", "Secret/shop/old"]);
    expect(proxy.matching(SECRET_LIST)).toHaveLength(2);
  });

  it("backs off while a watch fails, and says that it is stale", async () => {
    const mend = proxy.spoil(SECRET_WATCH, ({ response }) => refuse(response, 500));
    const cluster = await loaded(proxy.kubeconfig);
    const heard = cluster.watch();
    await sleep(3000);
    expect(heard.stale).toEqual(["the server failed (HTTP 500)"]);
    expect(proxy.matching(SECRET_WATCH).length).toBeLessThan(8);
    await create("new");
    mend();
    await expectSecrets(cluster, ["new", "old"]);
    await expectRecovery(heard);
  });

  it("is stale while connections are refused, then catches up", async () => {
    const cluster = await loaded(proxy.kubeconfig);
    const heard = cluster.watch();
    await opened();
    proxy.close();
    await eventually(() => expect(heard.stale).toContain("the connection was refused"));
    await remove("old");
    await proxy.listen();
    await expectSecrets(cluster, []);
    await expectRecovery(heard);
  });

  it("notices a connection that has gone silent", async () => {
    const cluster = await loaded(proxy.kubeconfig);
    const mend = proxy.spoil(/./, ({ request, response }) => request.url.includes("watch") && response.flushHeaders());
    const heard = cluster.watch();
    await create("new");
    await eventually(() => expect(heard.stale[0]).toMatch(/no answer/));
    mend();
    await expectSecrets(cluster, ["new", "old"]);
    await expectRecovery(heard);
  });

  it("reads again what it may not watch, and what failed at first", async () => {
    proxy.spoil(SECRET_WATCH, ({ response }) => refuse(response, 403));
    const mend = proxy.spoil(/\/pods/, ({ response }) => refuse(response, 500));
    const cluster = await loaded(proxy.kubeconfig);
    expect(cluster.listAnswer(POD).state).toBe("unknown");
    mend();
    const heard = cluster.watch();
    await create("new");
    await expectSecrets(cluster, ["new", "old"]);
    await eventually(() => expect(cluster.listAnswer(POD).state).toBe("present"));
    expect(heard.stale).toEqual([]);
  });

  it("outlives a restart of the API server", async () => {
    const cluster = await loaded(server.kubeconfig);
    const heard = cluster.watch();
    await create("before");
    await expectSecrets(cluster, ["before", "old"]);
    await server.restart();
    await remove("old");
    await expectSecrets(cluster, ["before"]);
    await eventually(() => expect(heard.stale.at(-1)).toBeUndefined());
  });
});
