import { join, relative, resolve } from "node:path";
import { type ChartFiles, withChanges } from "../../languages/helm/chart.ts";
import { getOrAdd } from "../../model/collections.ts";
import { ABSENT, type Lookup, present, unanswered } from "../../model/lookup.ts";
import { UserError } from "../../model/user-error.ts";
import type {
  Answers,
  Build,
  BuildRequest,
  BuildWant,
  FileWant,
  SourceFiles,
  TreeWant,
  Want,
} from "../../model/wants.ts";
import { loadWithDependencies } from "../helm/local-dependencies.ts";
import { chartNamedBy } from "../helm/scan.ts";
import type { Builder } from "../kustomize/builder.ts";
import { isInCheckout } from "./checkout.ts";
import { gatherManifests } from "./gather-manifests.ts";
import { type Entry, type FileStore, isText, isWithin, shownPath, withSlashes } from "./store.ts";
import { type Listing, listFolder } from "./walk.ts";

export interface RepositoryMapping {
  readonly url: string;
  readonly folder: string;
  /** It comes from `--chart`, and may be an archive. */
  readonly isChart?: boolean;
}

/** Stands for the checkout that `-f` scans. */
const SCANNED = ".";
const NO_CHECKOUT = unanswered("its Git source has no local checkout: pass --repo URL=DIR");

type RepositoryWant = FileWant | TreeWant | BuildWant;

export function isOfRepository(want: Want): want is RepositoryWant {
  return (
    want.type === "file" || want.type === "tree" || (want.type === "build" && want.request.repository !== undefined)
  );
}

/** One spelling for every form of a Git URL: https, ssh and scp, with or without a user, a port and `.git`. */
export function canonicalUrl(url: string): string {
  const text = url.trim().toLowerCase();
  const address = text.includes("://")
    ? text.replace(/^[^/]*\/\/(?:[^/]*@)?([^/:]*)(?::\d+(?=\/|$))?:?\/*/, "$1/")
    : text.replace(/^(?:[^/]*@)?([^/:]*):\/*/, "$1/");
  return address.replace(/\/+$/, "").replace(/\.git$/, "");
}

/** The canonical URLs of a checkout's remotes. */
export function remotesOf(root: string, store: FileStore): string[] {
  const config = store.entry(join(root, ".git", "config"));
  const file = config && isWithin(root, config.real) ? store.read(config) : undefined;
  const remotes = file && isText(file) ? file.text.matchAll(/^\s*\[remote "[^"]*"\][^[]*?^\s*url\s*=\s*(\S+)/gm) : [];
  return Array.from(remotes, ([, remote = ""]) => canonicalUrl(remote));
}

/** Local checkouts that stand for Git sources. Nothing outside a checkout is read on its behalf. */
export class Repositories {
  private readonly roots: Map<string, string> = new Map();
  private readonly listings: Map<string, Listing> = new Map();
  private readonly charts: Map<string, Promise<ChartFiles | string>> = new Map();

  constructor(
    mappings: readonly RepositoryMapping[],
    private readonly store: FileStore,
    private readonly builder: Builder,
  ) {
    for (const { url, folder, isChart } of mappings) {
      const entry = store.entry(resolve(folder));
      if (isChart && !(entry && chartNamedBy(entry, store)?.real === entry.real))
        throw new UserError(`--chart names ${folder}, which is no chart; give a folder with a Chart.yaml, or a .tgz`);
      if (!entry || (entry.type !== "folder" && !isChart))
        throw new UserError(`--repo names ${folder}, which is no folder; give the path of a checkout`);
      this.roots.set(canonicalUrl(url), entry.real);
    }
  }

  /** Lets a scanned checkout stand for its own remotes, and the first one for ".". */
  addScanned(root: string): void {
    for (const url of [SCANNED, ...remotesOf(root, this.store)]) if (!this.roots.has(url)) this.roots.set(url, root);
  }

  async answer(want: RepositoryWant, signal: AbortSignal): Promise<Lookup<Answers[RepositoryWant["type"]]>> {
    const root = this.roots.get(canonicalUrl((want.type === "build" ? want.request : want).repository ?? ""));
    if (root === undefined) return NO_CHECKOUT;
    if (want.type === "tree") return present(this.tree(root));
    return want.type === "file" ? this.file(root, want.path) : this.build(root, want.request, signal);
  }

  /** The folders whose contents have been listed. */
  folders(): string[] {
    return [...this.listings.values()].flatMap(({ folders }) => folders);
  }

  refresh(): void {
    this.listings.clear();
    this.charts.clear();
  }

  private file(root: string, path: string): Lookup<string> {
    const entry = this.inside(root, path);
    if (entry.state !== "present") return entry;
    if (entry.value.type !== "file") return ABSENT;
    const file = this.store.read(entry.value);
    return isText(file) ? present(file.text) : unanswered(`a file of its Git source ${file.reason}`);
  }

  private async build(root: string, request: BuildRequest, signal: AbortSignal): Promise<Lookup<Build>> {
    const entry = this.inside(root, request.path);
    if (entry.state !== "present") return entry;
    if (request.read) return this.sources(root, entry.value, request);
    if (entry.value.type !== "folder") return ABSENT;
    if (request.files) return present(gatherManifests(request, entry.value.real, root, this.store));
    return this.builder.answer(
      { request, folder: entry.value.real, checkout: root, namespace: request.namespace },
      signal,
    );
  }

  private async sources(
    root: string,
    entry: Entry,
    { read, path, changes = [] }: BuildRequest,
  ): Promise<Lookup<Build>> {
    if (read === "file" && entry.type !== "file") return ABSENT;
    const loaded = read === "chart" ? await this.chart(root, entry) : this.oneFile(entry, path);
    if (typeof loaded === "string") return unanswered(`${shownPath(entry.real)} ${loaded}`);
    const files = [...loaded.files.values()].map((file) => file.path);
    return present({ objects: [], files, sources: withChanges(loaded, changes) });
  }

  private chart(root: string, entry: Entry): Promise<ChartFiles | string> {
    return getOrAdd(this.charts, entry.real, () => loadWithDependencies(entry, root, this.store));
  }

  private oneFile(entry: Entry, name: string): SourceFiles | string {
    const file = this.store.read(entry);
    return isText(file) ? { path: file.path, files: new Map([[name, file]]) } : file.reason;
  }

  private tree(root: string): string[] {
    const listing = getOrAdd(this.listings, root, () => listFolder(root, root, this.store));
    return [...listing.files, ...listing.folderLinks]
      .filter((path) => isWithin(root, path))
      .map((path) => withSlashes(relative(root, path)));
  }

  private inside(root: string, path: string): Lookup<Entry> {
    const outside = unanswered("its path leads out of the Git source");
    if (!isWithin(root, resolve(join(root, path)))) return outside;
    const entry = this.store.entry(join(root, path));
    if (!entry) return ABSENT;
    return isInCheckout(root, entry.real) ? present(entry) : outside;
  }
}
