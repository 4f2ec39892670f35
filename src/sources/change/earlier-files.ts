import { constants, copyFileSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { coverageOf } from "../../model/coverage.ts";
import type { Scope } from "../../model/diagnosis.ts";
import { Snapshot } from "../../model/snapshot.ts";
import { UserError } from "../../model/user-error.ts";
import { isTrialBuild, type Want } from "../../model/wants.ts";
import { gitRootOf } from "../files/checkout.ts";
import { askGit } from "../files/git.ts";
import { type FileOptions, openFiles } from "../files/index.ts";
import { remotesOf } from "../files/repositories.ts";
import type { Copy } from "../files/revision-copies.ts";
import { FileStore, isText, isWithin } from "../files/store.ts";
import type { Progress, Source } from "../source.ts";
import { copyRevision, resolveRevision } from "./revision.ts";

/** The same input as it was at a Git revision. What was not there yet is left out. */
export class EarlierFiles implements Source {
  readonly snapshot: Snapshot = new Snapshot("partial");
  private readonly root: string;
  private readonly commit: string;
  private copy: Copy | undefined;
  private files: Source | undefined;
  private ignored: string[] | undefined;

  constructor(
    readonly label: string,
    private readonly options: FileOptions,
    /** It has read the working tree. */
    private readonly current: FileStore,
  ) {
    this.root = checkoutHolding([...options.paths, ...options.kustomizations]);
    this.commit = resolveRevision(this.root, label);
  }

  async load(scope: Scope, progress: (update: Progress) => void, signal: AbortSignal): Promise<Scope> {
    progress({ reading: this.label });
    const { paths, kustomizations, repositories, chart = {}, complete } = this.options;
    this.copy = await copyRevision(this.root, this.commit, signal);
    const remotes = remotesOf(this.root, this.current).map((url) => `[remote ""]\nurl = ${url}\n`);
    writeFileSync(join(this.copy.root, ".git", "config"), remotes.join(""));
    const earlier = (list: readonly string[]): string[] => list.flatMap((path) => this.earlierPath(path) ?? []);
    const options = {
      ...this.options,
      paths: earlier(paths),
      kustomizations: earlier(kustomizations),
      repositories: repositories.flatMap((mapping) =>
        earlier([mapping.folder]).map((folder) => ({ ...mapping, folder })),
      ),
      chart: { ...chart, values: chart.values && earlier(chart.values) },
    };
    this.lendIgnoredFiles();
    this.snapshot.coverage = coverageOf(complete ? "complete" : "partial");
    const files = openFiles(options, new FileStore(), this.snapshot);
    try {
      await files.load(scope, progress, signal);
      this.files = files;
    } catch (thrown) {
      // It held no object then, so all is new.
      if (!(thrown instanceof UserError)) throw thrown;
    }
    return scope;
  }

  async fetch(wants: readonly Want[], signal: AbortSignal): Promise<void> {
    this.lendIgnoredFiles();
    // Only the new files' fixes are tried.
    const untried = wants.filter((want) => !isTrialBuild(want));
    await this.files?.fetch(untried, signal);
  }

  /** Where a path of the command line lies in the copy. One outside the checkout has no history, and stays. */
  private earlierPath(path: string): string | undefined {
    const { real, type } = this.current.entry(resolve(path)) ?? {};
    if (real === undefined || type === "other") return undefined;
    if (!this.copy || !isWithin(this.root, real)) return path;
    const { root } = this.copy;
    const name = relative(this.root, real);
    const then = existsSync(join(root, name)) ? name : this.formerName(name);
    const found = then !== undefined && existsSync(join(root, then)) ? realpathSync(join(root, then)) : undefined;
    return found !== undefined && isWithin(root, found) ? found : undefined;
  }

  /** The name that a renamed file or folder had, as far as the index tells. */
  private formerName(name: string): string | undefined {
    const renames = ["diff-index", "--cached", "-z", "-M", "--diff-filter=R", "--name-status", this.commit];
    const words = askGit(this.root, ...renames)?.split("\0") ?? [];
    for (let index = 0; index + 2 < words.length; index += 3) {
      const [from = "", to = ""] = words.slice(index + 1, index + 3).map((word) => join(word));
      const below = to.slice(name.length);
      if (isWithin(name, to) && from.endsWith(below)) return from.slice(0, from.length - below.length);
    }
    return undefined;
  }

  /**
   * No revision holds what Git ignores, such as an env file or a chart's downloaded dependencies, and without it the
   * old build would fail. Manifests are never lent, since a fault in a generated one would then pass for old.
   */
  private lendIgnoredFiles(): void {
    const { root, copy, current } = this;
    if (!copy) return;
    const inCopy = (path: string): string => join(copy.root, relative(root, path));
    const isSame = (path: string): boolean => {
      const [now, then] = [path, inCopy(path)].map((each) => {
        const entry = current.entry(each);
        const file = entry && current.read(entry);
        return file && isText(file) ? file.text : undefined;
      });
      return now === then;
    };
    for (const path of new Set(current.paths())) {
      const entry = current.entry(path);
      if (entry?.type !== "file" || entry.real !== path || !isWithin(root, path)) continue;
      if (/\.(?:ya?ml|jsonl?)$/i.test(path) || existsSync(inCopy(path)) || !this.isIgnored(path)) continue;
      const isDependency = basename(dirname(path)) === "charts";
      if (isDependency && !isSame(join(path, "../../Chart.yaml"))) continue;
      const owner = inCopy(isDependency ? join(path, "../..") : dirname(path));
      if (!existsSync(owner) || realpathSync(owner) !== owner) continue;
      try {
        if (isDependency) mkdirSync(dirname(inCopy(path)), { recursive: true });
        if (realpathSync(dirname(inCopy(path))) === dirname(inCopy(path)))
          copyFileSync(path, inCopy(path), constants.COPYFILE_EXCL);
      } catch {
        // The old build goes without it, and its faults count as new.
      }
    }
  }

  private isIgnored(path: string): boolean {
    const { root } = this;
    const listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    this.ignored ??= (askGit(root, ...listing) ?? "").split("\0").flatMap((name) => (name ? join(root, name) : []));
    return this.ignored.some((ignored) => isWithin(ignored, path));
  }
}

function checkoutHolding(paths: readonly string[]): string {
  const roots = paths.map((path) => {
    if (path !== "-" && !existsSync(path))
      throw new UserError(`${path} does not exist or cannot be opened; check the path`);
    const root = path === "-" || statSync(path).isFIFO() ? undefined : gitRootOf(realpathSync(path));
    if (root) return root;
    throw new UserError(
      `--base compares files with their history, and ${path === "-" ? "standard input" : path} is in no Git checkout`,
    );
  });
  const [root = "", other] = new Set(roots);
  if (other) throw new UserError(`--base takes paths of one Git checkout, and these lie in ${root} and ${other}`);
  return root;
}
