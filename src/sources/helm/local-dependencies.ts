import { resolve } from "node:path";
import { type ChartFiles, chartOf, textOf } from "../../languages/helm/chart.ts";
import { isInCheckout } from "../files/checkout.ts";
import type { Entry, FileStore } from "../files/store.ts";
import { loadChart } from "./load-chart.ts";

/** Charts that name each other could otherwise be loaded without end. */
const MOST_DEPENDENCIES = 50;

/** A chart with its `file://` dependencies, which a GitOps controller builds before it renders. None lies outside the checkout. */
export function loadWithDependencies(chart: Entry, checkout: string, store: FileStore): Promise<ChartFiles | string> {
  let left = MOST_DEPENDENCIES;
  const load = async (entry: Entry): Promise<ChartFiles | string> => {
    const own = await loadChart(entry, store);
    if (typeof own === "string" || entry.type !== "folder") return own;
    const { dependencies, subcharts } = chartOf(own);
    const files = new Map(own.files);
    for (const { name, written } of dependencies) {
      const [, path] = /^file:\/\/(.+)/.exec(textOf(written.repository)) ?? [];
      const folder = path && !subcharts.some((each) => each.name === name) && store.entry(resolve(entry.real, path));
      const loaded = folder && isInCheckout(checkout, folder.real) && left-- > 0 ? await load(folder) : "";
      for (const [inside, file] of typeof loaded === "string" ? [] : loaded.files)
        files.set(`charts/${name}/${inside}`, file);
    }
    return files.size === own.files.size ? own : { ...own, files };
  };
  return load(chart);
}
