import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { fromBytes } from "../../languages/gotemplate/go/bytes.ts";
import type { ChartFiles } from "../../languages/helm/chart.ts";
import { once } from "../../model/collections.ts";
import type { SourceFile } from "../../model/origin.ts";
import { type Entry, type FileStore, isText, isWithin, shownPath, textFile } from "../files/store.ts";
import { ignoreRules } from "./helmignore.ts";

/** For one chart with all of its subcharts. The size is Helm's own limit. */
export const CHART_LIMITS = { bytes: 100 * 1024 * 1024, files: 20_000, nesting: 32 } as const;

const SUBCHART_ARCHIVE = /^(?:charts\/[^/]+\/)*charts\/[^/_.][^/]*\.tgz$/;

const IS_PARSED = /(?:^|\/)(?:templates\/|(?:Chart|values|requirements)\.yaml$)/;

/** The message follows the chart's path in a sentence. */
class Refusal extends Error {}

/** Reads a chart's folder or archive into memory, and nothing outside it. A string says why it cannot be read. */
export async function loadChart(entry: Entry, store: FileStore): Promise<ChartFiles | string> {
  const loader = new Loader(store, entry.real);
  const path = shownPath(entry.real);
  try {
    if (entry.type === "folder") await loader.addFolder();
    else await loader.addArchive(loader.bytesOf(entry), path, "");
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.message;
    throw thrown;
  }
  const { files, passedOver } = loader;
  if (!files.has("Chart.yaml")) return "is no Helm chart: it has no Chart.yaml";
  return { path, files, incomplete: passedOver && `${passedOver} leads out of the chart or cannot be read` };
}

class Loader {
  readonly files: Map<string, SourceFile> = new Map();
  /** The first path that Helm would have read, and we did not. */
  passedOver: string | undefined;
  private bytesLeft: number = CHART_LIMITS.bytes;
  private filesLeft: number = CHART_LIMITS.files;

  constructor(
    private readonly store: FileStore,
    private readonly root: string,
  ) {}

  async addFolder(): Promise<void> {
    const rules = this.inside(join(this.root, ".helmignore"));
    const isIgnored = ignoreRules(rules?.type === "file" ? this.read(rules).text : "");
    const visit = async (folder: string, prefix: string, above: readonly string[]): Promise<void> => {
      for (const base of this.list(folder, prefix)) {
        const name = prefix + base;
        const entry = this.inside(join(folder, base));
        if (base === ".git" || isIgnored(name, entry?.type === "folder")) continue;
        this.count(name, entry?.type === "file" ? entry.size : 0);
        if (!entry) this.passedOver ??= name;
        else if (entry.type === "folder" && !above.includes(entry.real))
          await visit(entry.real, `${name}/`, [...above, entry.real]);
        else if (entry.type !== "file") continue;
        else if (SUBCHART_ARCHIVE.test(name))
          await this.addArchive(this.bytesOf(entry), shownPath(entry.real), `${name}/`);
        else if (IS_PARSED.test(name)) this.files.set(name, this.read(entry));
        else this.files.set(name, unpatchable(shownPath(entry.real), this.bytesOf(entry)));
      }
    };
    await visit(this.root, "", [this.root]);
  }

  async addArchive(packed: Buffer, path: string, prefix: string): Promise<void> {
    const { unpackTar } = await import("modern-tar");
    const refuse = (thrown: unknown): never => {
      if ((thrown as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") this.count("", Number.POSITIVE_INFINITY);
      if (thrown instanceof Refusal) throw thrown;
      throw new Refusal(`${prefix ? `holds ${prefix.slice(0, -1)}, which is` : "is"} no gzipped tar archive`);
    };
    const unpack = async (): ReturnType<typeof unpackTar> => {
      const tar = gunzipSync(packed, { maxOutputLength: Math.max(1, this.bytesLeft) });
      this.count("", tar.length);
      return unpackTar(tar, { filter: ({ name, type }) => this.count(prefix + name, 0) && type === "file" });
    };
    for (const { header, data = new Uint8Array() } of await unpack().catch(refuse)) {
      // Every path in an archive starts with the chart's own folder.
      const name = posix.normalize(header.name.replaceAll("\\", "/").replace(/^[^/]*\//, ""));
      if (/^(?:\/|\.\.(?:\/|$))/.test(name)) throw new Refusal("holds a path that leads out of the chart");
      const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
      if (SUBCHART_ARCHIVE.test(name)) await this.addArchive(bytes, `${path}/${name}`, `${prefix}${name}/`);
      else this.files.set(prefix + name, unpatchable(`${path}/${name}`, bytes));
    }
  }

  bytesOf({ real, size }: Entry): Buffer {
    if (size > CHART_LIMITS.bytes) this.count("", size);
    try {
      return readFileSync(real);
    } catch (thrown) {
      throw new Refusal(`cannot be read: ${shownPath(real)} gives ${(thrown as NodeJS.ErrnoException).code}`);
    }
  }

  private read(entry: Entry): SourceFile {
    if (entry.size > CHART_LIMITS.bytes) this.count("", entry.size);
    const file = this.store.read(entry);
    return isText(file) && !file.text.includes("\ufffd") ? file : unpatchable(file.path, this.bytesOf(entry));
  }

  private list(folder: string, prefix: string): string[] {
    try {
      return readdirSync(folder).sort();
    } catch {
      this.passedOver ??= prefix;
      return [];
    }
  }

  private inside(path: string): Entry | undefined {
    const entry = this.store.entry(path);
    return entry && isWithin(this.root, entry.real) ? entry : undefined;
  }

  private count(name: string, bytes: number): true {
    const { files, nesting } = CHART_LIMITS;
    this.bytesLeft -= bytes;
    if (this.bytesLeft < 0) throw new Refusal(`is over the limit of ${CHART_LIMITS.bytes / 1024 / 1024} MiB, unpacked`);
    if (--this.filesLeft < 0) throw new Refusal(`is over the limit of ${files} files`);
    if (name.split("/").length > nesting) throw new Refusal(`is over the limit of ${nesting} levels of folders`);
    return true;
  }
}

/** A chart may carry any bytes, and a template can encode them. Most are never looked at, so they are decoded late. */
function unpatchable(path: string, bytes: Buffer): SourceFile {
  const decoded = once(() => (isUtf8(bytes) ? textFile(path, bytes).text : fromBytes(bytes)));
  return {
    path,
    patchable: false,
    get text(): string {
      return decoded();
    },
  };
}
