import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Reader } from "../../world.ts";
import { APPLICATION_SET } from "../kinds/argo-cd.ts";
import { fromRoot } from "../repositories/folders.ts";

/** Whether an ApplicationSet gives values to the chart in this folder. Its generator may be one that cannot run here. */
export function isGivenValues(folder: string, outer: Reader): boolean {
  const paths = outer.memo("helm charts of ApplicationSets", (reader) =>
    reader.select(APPLICATION_SET).items.flatMap(({ body }) => {
      const spec = at(body, "spec", "template", "spec");
      const sources = [at(spec, "source"), ...listAt(spec, "sources")].filter((source) => at(source, "helm"));
      return sources.flatMap((source) => stringAt(source, "path") ?? []).map((path) => fromRoot(path));
    }),
  );
  return paths.some((path) => `/${folder}`.endsWith(`/${path}`));
}
