import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { configMap, enterTree, load } from "../../support/tree.ts";

const soon = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

async function watching(files) {
  enterTree(files);
  const loaded = await load();
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const listener = { changed: vi.fn(), stale: vi.fn() };
  loaded.source.watch(listener, stop.signal);
  const { snapshot } = loaded.source;
  snapshot.takeChanges();
  return {
    ...loaded,
    snapshot,
    listener,
    names: () => [...snapshot.objects.byId.values()].map(({ name }) => name).sort(),
  };
}

it("follows saved, new and removed files, and touches no other object", async () => {
  const { snapshot, names, listener } = await watching({
    "a.yaml": configMap("a"),
    "k/kustomization.yaml": "resources: [b.yaml]",
    "k/b.yaml": configMap("b"),
  });
  writeFileSync("a.tmp", configMap("a2"));
  renameSync("a.tmp", "a.yaml");
  await soon(() => expect(listener.changed).toHaveBeenCalled());
  await soon(() => expect(names()).toEqual(["a2", "b"]));
  expect([...snapshot.takeChanges().ids].sort()).toEqual(["ConfigMap//a2@a.yaml", "ConfigMap//a@a.yaml"]);

  mkdirSync("new");
  writeFileSync("new/c.yaml", configMap("c"));
  writeFileSync("k/b.yaml", configMap("b2"));
  await soon(() => expect(names()).toEqual(["a2", "b2", "c"]));
  rmSync("new/c.yaml");
  await soon(() => expect(names()).toEqual(["a2", "b2"]));
});

it("is stale while nothing can be read, and comes back", async () => {
  const { names, listener } = await watching({ "a.yaml": configMap("a") });
  writeFileSync("a.yaml", configMap("a: b"));
  await soon(() => expect(listener.stale).toHaveBeenLastCalledWith(expect.stringContaining("a.yaml:4")));
  writeFileSync("a.yaml", configMap("b"));
  await soon(() => expect(listener.stale).toHaveBeenLastCalledWith(undefined));
  expect(names()).toEqual(["b"]);
});

it("follows a log that diagnosis has asked for", async () => {
  const { ask, snapshot } = await watching({ "a.yaml": configMap("a"), "logs/n/p/c.log": "one\n" });
  const want = { type: "log", namespace: "n", pod: "p", container: "c", previous: false };
  await ask(want);
  writeFileSync("logs/n/p/c.log", "two\n");
  await soon(() => expect(snapshot.answerTo(want).value).toBe("two\n"));
});
