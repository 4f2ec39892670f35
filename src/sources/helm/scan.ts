import { basename, dirname, join } from "node:path";
import type { SourceFile } from "../../model/origin.ts";
import { counted, listed } from "../../model/wording.ts";
import type { Builds, ScanContext, ScannedFile } from "../files/builds.ts";
import { fileNotice } from "../files/notices.ts";
import type { Entry, FileStore } from "../files/store.ts";

/** `helm create --starter` puts the new chart's name in its place. */
const STARTER_NAME = /^name:.*<CHARTNAME>/m;

/** Whether `-f` names a chart: a folder with a Chart.yaml, that file itself, or an archive. */
export function chartNamedBy(entry: Entry, store: FileStore): Entry | undefined {
  if (entry.type === "folder") return store.entry(join(entry.real, "Chart.yaml")) && entry;
  if (basename(entry.real) === "Chart.yaml") return store.entry(dirname(entry.real));
  return /\.(?:tgz|tar\.gz)$/.test(entry.real) ? entry : undefined;
}

/** Whether a file has keys at its top, and no document that could be an object. */
export function looksLikeValues({ text }: SourceFile): boolean {
  return /^[\w-]+:/m.test(text) && !/^\W*apiVersion\b/m.test(text);
}

/** A chart takes its templates and its subcharts. Other manifests in its folder, such as `crds/`, are read as they are. */
export function findCharts(files: readonly ScannedFile[], { store, charts, reading }: ScanContext): Builds {
  const folders = new Map(
    files.filter(({ path }) => basename(path) === "Chart.yaml").map(({ path, file }) => [dirname(path), file]),
  );
  const isPartOfChart = (path: string): boolean => {
    for (let below = path; dirname(below) !== below; below = dirname(below))
      if (["templates", "charts"].includes(basename(below)) && folders.has(dirname(below))) return true;
    return false;
  };
  return {
    owns: ({ path }) => basename(path) === "Chart.yaml" || isPartOfChart(path),
    async run(): Promise<void> {
      const starters: string[] = [];
      for (const [folder, { path, text }] of folders) {
        const entry = isPartOfChart(folder) ? undefined : store.entry(folder);
        if (entry && STARTER_NAME.test(text)) starters.push(dirname(path));
        else if (entry) charts.add(entry, false);
      }
      const message = `Not rendered: ${counted(starters.length, "starter")} (${listed(starters, 3)}) for helm create. Name one with -f to render it`;
      if (starters[0] !== undefined) reading.note(fileNotice(starters[0], "info", "starters", message));
    },
  };
}
