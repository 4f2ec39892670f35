import { type FileOptions, openFiles } from "../files/index.ts";
import { FileStore } from "../files/store.ts";
import type { Source } from "../source.ts";
import { ChartLookups } from "./chart-lookups.ts";
import { EarlierFiles } from "./earlier-files.ts";
import { LiveChange } from "./live.ts";

/** Files, with the same files at an earlier revision as their baseline. */
export function openSince(options: FileOptions, revision: string): Source {
  const store = new FileStore();
  const files = openFiles(options, store);
  const earlier = new EarlierFiles(revision, options, store);
  files.snapshot.baseline = earlier.snapshot;
  return {
    label: `${files.label} since ${earlier.label}`,
    snapshot: files.snapshot,
    async load(scope, progress, signal): ReturnType<Source["load"]> {
      await files.load(scope, progress, signal);
      return earlier.load(scope, progress, signal);
    },
    async fetch(wants, signal): Promise<void> {
      await files.fetch(wants, signal);
      await earlier.fetch(wants, signal);
    },
    watch: files.watch?.bind(files),
  };
}

/** Files over a cluster. `namespace` is for the objects that name none, as in `kubectl apply`. */
export function openLive(given: FileOptions, revision: string | undefined, cluster: Source, namespace: string): Source {
  const lookups = new ChartLookups(cluster);
  const options = { ...given, chart: { ...given.chart, namespace, lookup: lookups.lookup } };
  const store = new FileStore();
  const earlier = revision === undefined ? undefined : new EarlierFiles(revision, options, store);
  return new LiveChange(cluster, openFiles(options, store), earlier, namespace, lookups);
}
