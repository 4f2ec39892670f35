import { join, sep } from "node:path";
import { counted, listed } from "../../model/wording.ts";
import type { Builds, ScanContext, ScannedFile } from "./builds.ts";
import { fileNotice } from "./notices.ts";
import { shownPath } from "./store.ts";

/** A chart's templates are no manifests until they are rendered, so the report says that they were not read. */
export function findCharts(files: readonly ScannedFile[], { store, reading }: ScanContext): Builds {
  const chartOf = (path: string): string | undefined => {
    const at = path.lastIndexOf(`${sep}templates${sep}`);
    if (at < 0) return undefined;
    const folder = path.slice(0, at);
    return store.entry(join(folder, "Chart.yaml")) ? folder : chartOf(folder + sep);
  };
  return {
    owns: ({ path }) => chartOf(path) !== undefined,
    async run(): Promise<void> {
      const charts = [...new Set(files.flatMap(({ path }) => chartOf(path) ?? []))].map(shownPath);
      if (!charts[0]) return;
      const message = `The templates of ${counted(charts.length, "Helm chart")} (${listed(charts, 3)}) were not read. Check them with helm template CHART | kt doctor -f -`;
      reading.note(fileNotice(charts[0], "info", "Helm charts", message));
    },
  };
}
