import { Builder } from "../kustomize/builder.ts";
import type { Source } from "../source.ts";
import { isOfRepository, Repositories, type RepositoryMapping } from "./repositories.ts";
import { FileStore } from "./store.ts";

/** Lets a cluster answer file, tree and build wants from `--repo` checkouts. */
export function withRepositories(source: Source, mappings: readonly RepositoryMapping[]): Source {
  const store = new FileStore();
  const repositories = new Repositories(mappings, store, new Builder(store));
  return {
    label: source.label,
    snapshot: source.snapshot,
    get contexts(): Source["contexts"] {
      return source.contexts;
    },
    load: (scope, progress, signal) => source.load(scope, progress, signal),
    watch: source.watch?.bind(source),
    follow: source.follow?.bind(source),
    async fetch(wants, signal): Promise<void> {
      const local = wants
        .filter(isOfRepository)
        .map(async (want) => source.snapshot.answer(want, await repositories.answer(want, signal)));
      const others = wants.filter((want) => !isOfRepository(want));
      await Promise.all([...local, source.fetch(others, signal)]);
    },
  };
}
