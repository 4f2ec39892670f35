import { withDefaults } from "../../../languages/helm/defaults.ts";
import type { Rendering } from "../../../languages/helm/render.ts";
import { emptyMap, isNull, mergeLayers, nodeAt } from "../../../languages/helm/value-tree.ts";
import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { Fault } from "../../world.ts";
import type { NamedValue } from "./field-origin.ts";

// Values that the user's own files take away, with no word from Helm.

/** The user's `null`, or key with nothing under it, that deleted a map of the chart's defaults. */
export function deletedDefault({ request, placed }: Rendering, name: FieldPath): NamedValue | undefined {
  const node = nodeAt(mergeLayers(request.layers), name);
  const fallback = node && isNull(node) && nodeAt(withDefaults(placed, emptyMap(), "keep"), name);
  return fallback && fallback.type === "map" ? { node, name } : undefined;
}

/** Helm merges the maps of two files, but not those of one key that a file has twice. */
export function repeatedKeys({ request }: Rendering): Fault[] {
  return request.layers.flatMap(({ repeated = [] }) =>
    repeated.map(
      ({ path, written }): Fault => ({
        code: "field-invalid",
        severity: "warning",
        written,
        subject: `repeated ${written.document.file.path} ${formatPath(path)}`,
        title: `${formatPath(path)} is written twice`,
        message: `${written.document.file.path} has the key \`${formatPath(path)}\` twice. Helm keeps the last, and drops all that the first holds`,
        fixes: [{ title: `Write ${formatPath(path)} once, with the values of both`, status: "advice" }],
      }),
    ),
  );
}
