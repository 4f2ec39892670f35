import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../model/user-error.ts";
import { gitRootOf } from "../files/checkout.ts";
import { findOnPath } from "../files/find-on-path.ts";
import { askGit, startGit } from "../files/git.ts";
import { makePrivateFolder } from "../files/private-folder.ts";
import { type Copy, copies } from "../files/revision-copies.ts";

interface TreeEntry {
  readonly mode: string;
  readonly hash: string;
  readonly size: number;
  readonly path: string;
}

const LINK = "120000";
const SUBMODULE = "160000";
/** No Secret or ConfigMap can hold a larger file, so only a manifest or a chart of that size is ever read. */
const LARGEST_OTHER_FILE = 1 << 20;
const ANY_SIZE = /\.(?:ya?ml|jsonl?|tgz|log|txt)$/i;
const NEVER_WRITTEN = /(?:^|[/\\])(?:\.\.?|\.git|node_modules)(?:[/\\]|$)/i;

/** The hash of the commit that the user's words name. */
export function resolveRevision(root: string, revision: string): string {
  if (!findOnPath("git")) throw new UserError("--base needs git, which is not installed");
  const hash = askGit(root, "rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`)?.trim();
  if (hash && /^[0-9a-f]+$/.test(hash)) return hash;
  throw new UserError(
    askGit(root, "rev-parse", "--is-shallow-repository")?.trim() === "true"
      ? `--base ${revision} is not in this shallow clone; run git fetch --unshallow, or check out with fetch-depth: 0`
      : `--base ${revision} names no commit of ${root}; check its spelling, or fetch it first`,
  );
}

/**
 * Writes a commit's files to a private folder, which lasts until the program ends. They come straight from Git's
 * objects: a checkout or an archive would run the repository's filters, and obey its attributes.
 */
export async function copyRevision(original: string, commit: string, signal: AbortSignal): Promise<Copy> {
  const root = makePrivateFolder("kt-base-");
  const tracked: string[] = [];
  const copy = { root, original, tracked };
  copies.add(copy);
  mkdirSync(join(root, ".git"));
  const links: { path: string; target: string }[] = [];
  const write = async (folder: string, hash: string): Promise<boolean> => {
    const checkout = join(original, folder);
    const entries = entriesOf(checkout, hash);
    const files = (entries ?? []).filter(
      ({ mode, size, path }) => mode !== SUBMODULE && !(size > LARGEST_OTHER_FILE && !ANY_SIZE.test(path)),
    );
    let count = 0;
    for await (const [{ mode, path: name }, bytes] of contentsOf(checkout, files, signal)) {
      const path = join(root, folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (mode === LINK) links.push({ path, target: bytes.toString() });
      else writeFileSync(path, bytes);
      tracked.push(join(folder, name));
      count++;
    }
    for (const { mode, hash: pinned, path } of entries ?? [])
      if (mode === SUBMODULE && gitRootOf(join(checkout, path)) === join(checkout, path))
        await write(join(folder, path), pinned);
    return entries !== undefined && count === files.length;
  };
  if (!(await write("", commit)))
    throw new UserError(`this clone lacks files of ${commit.slice(0, 12)}; clone without --filter to use --base`);
  // Links come last, and every folder is there by then, so nothing is ever written through one.
  for (const { path, target } of links) {
    try {
      symlinkSync(target, path);
    } catch {
      // It reads as absent, as a link that leads nowhere does.
    }
  }
  return copy;
}

function entriesOf(checkout: string, commit: string): TreeEntry[] | undefined {
  return askGit(checkout, "ls-tree", "-r", "-z", "--long", "--full-tree", commit)
    ?.split("\0")
    .flatMap((line) => {
      const [, mode = "", hash = "", size, path] = /^(\d+) \w+ (\w+) +(\S+)\t(.+)$/s.exec(line) ?? [];
      return path === undefined || NEVER_WRITTEN.test(path) ? [] : { mode, hash, size: Number(size), path };
    });
}

/** Stops early at an object that Git does not have. */
async function* contentsOf(
  checkout: string,
  entries: readonly TreeEntry[],
  signal: AbortSignal,
): AsyncGenerator<[TreeEntry, Buffer]> {
  if (entries.some(({ size }) => Number.isNaN(size))) return;
  const git = startGit(checkout, signal, "cat-file", "--batch=", "--buffer");
  git.on("error", () => {}).stderr.resume();
  git.stdin.on("error", () => {}).end(entries.map(({ hash }) => `${hash}\n`).join(""));
  let [next, held] = [0, 0];
  let chunks: Buffer[] = [];
  for await (const chunk of git.stdout as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    held += chunk.length;
    // With an empty format, each object stands between two line breaks.
    for (let entry = entries[next]; entry && held >= entry.size + 2; entry = entries[++next]) {
      const bytes = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
      yield [entry, bytes.subarray(1, entry.size + 1)];
      chunks = [bytes.subarray(entry.size + 2)];
      held -= entry.size + 2;
    }
  }
  signal.throwIfAborted();
}
