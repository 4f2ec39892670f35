import { onTestFinished, vi } from "vitest";
import { openCluster } from "../../../src/sources/cluster/index.ts";

export const eventually = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 50 });

/** A loaded cluster source, which stops when the test ends. */
export async function loaded(kubeconfig, scope = {}, options = {}) {
  const source = await openCluster({ kubeconfig, asGroups: [], allNamespaces: false, ...options });
  const { snapshot } = source;
  const controller = new AbortController();
  const { signal } = controller;
  onTestFinished(() => controller.abort());
  const updates = [];
  const onProgress = (update) => {
    updates.push(update);
    options.onProgress?.(update, source, signal);
  };
  return {
    snapshot,
    updates,
    source,
    signal,
    scope: await source.load(scope, onProgress, signal),
    stored: (id) => snapshot.objects.byId.get(id),
    listAnswer: (kind, namespace) => snapshot.answerTo({ type: "list", kind, namespace }),
    async fetch(want) {
      await source.fetch([want], signal);
      return snapshot.answerTo(want);
    },
    /** Returns what the listener has heard so far. */
    watch() {
      const heard = { changes: 0, stale: [] };
      source.watch({ changed: () => heard.changes++, stale: (reason) => heard.stale.push(reason) }, signal);
      return heard;
    },
  };
}

export const objectWant = ({ group, kind }, namespace, name) => ({
  type: "object",
  target: { group, kind, namespace, name },
});

export const object = (kind, namespace, name, fields = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { namespace, name, ...metadata },
  ...fields,
});
