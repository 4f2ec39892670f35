import { createReadStream } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { unmarked } from "../../model/marks.ts";
import { UserError } from "../../model/user-error.ts";
import { chartNamedBy, looksLikeValues } from "../helm/scan.ts";
import { buildNamed } from "../kustomize/named-build.ts";
import { isKustomization } from "../kustomize/scan.ts";
import type { ScanContext, ScannedFile } from "./builds.ts";
import { checkoutOf } from "./checkout.ts";
import { fileNotice } from "./notices.ts";
import { readPipe } from "./pipe.ts";
import { scanFolders } from "./scan.ts";
import { type Entry, isText, STANDARD_INPUT, type TextFile, type Unreadable } from "./store.ts";

/** The paths of `-f` and `-k`. It keeps what pipes gave, since they can be read only once. */
export class Inputs {
  /** For the header and for messages. */
  readonly label: string;
  private readonly piped: Map<string, TextFile | Unreadable> = new Map();

  constructor(
    private readonly paths: readonly string[],
    private readonly kustomizations: readonly string[],
  ) {
    this.label = [...paths, ...kustomizations].map((path) => (path === "-" ? "standard input" : path)).join(", ");
  }

  async read(context: ScanContext): Promise<void> {
    const { store, reading } = context;
    const folders = new Set<string>();
    const kustomizations: ScannedFile[] = [];
    let namesChart = false;
    let values: string | undefined;
    for (const path of this.paths) {
      const entry = path === "-" ? undefined : existing(path, "-f", context);
      const chart = entry && chartNamedBy(entry, store);
      if (chart) {
        context.charts.add(chart, true);
        namesChart = true;
        continue;
      }
      if (entry?.type === "folder") {
        folders.add(entry.real);
        continue;
      }
      await context.step(entry ? path : "standard input");
      const file = entry?.type === "file" ? store.read(entry) : await this.pipe(path);
      const checkout = entry ? checkoutOf(dirname(entry.real)) : "";
      if (entry) reading.logs.addFolder(join(dirname(entry.real), "logs"), checkout);
      if (!isText(file)) reading.note(fileNotice(file.path, "error", "unreadable", `${file.path} ${file.reason}`));
      else if (entry && isKustomization(entry.real, file))
        kustomizations.push({ path: entry.real, real: entry.real, file, checkout });
      else {
        const known = reading.objects.size;
        reading.addFile(file, { standing: "named" });
        if (reading.objects.size === known && looksLikeValues(file)) values ??= file.path;
      }
    }
    // To Helm, -f names values. Passing over the file would vouch for a release that was never rendered.
    if (namesChart && values !== undefined)
      throw new UserError(`${values} holds no Kubernetes object; give a chart's values with --values ${values}`);
    await scanFolders([...folders], kustomizations, context);
    await Promise.all(this.kustomizations.map((path) => buildNamed(path, existing(path, "-k", context).real, context)));
    await context.charts.render(context, (path) => this.valuesFile(path, context));
    if (reading.objects.size > 0) return;
    const notices = [...reading.notices.values()];
    const cause = notices.find(({ severity }) => severity === "error") ?? notices[0];
    throw new UserError(
      `read no Kubernetes object from ${this.label}${cause ? `: ${unmarked(cause.message)}` : "; give YAML or JSON with an apiVersion, a kind and a name"}`,
    );
  }

  private async valuesFile(path: string, context: ScanContext): Promise<TextFile> {
    const entry = path === "-" ? undefined : existing(path, "--values", context);
    const file = entry && entry.type !== "other" ? context.store.read(entry) : await this.pipe(path);
    if (!isText(file)) throw new UserError(`${file.path} ${file.reason}; check the path after --values`);
    return file;
  }

  private async pipe(path: string): Promise<TextFile | Unreadable> {
    if (path === "-" && process.stdin.isTTY)
      throw new UserError("-f - reads standard input, which is a terminal; pipe manifests into it");
    const file =
      this.piped.get(path) ??
      (await (path === "-" ? readPipe(process.stdin, STANDARD_INPUT) : readPipe(createReadStream(path), path)));
    this.piped.set(path, file);
    return file;
  }
}

function existing(path: string, flag: string, { store }: ScanContext): Entry {
  const entry = store.entry(resolve(path));
  if (!entry) throw new UserError(`${path} does not exist or cannot be opened; check the path after ${flag}`);
  return entry;
}
