import { posix } from "node:path";
import picomatch from "picomatch";
import { at, itemsAt, type Json, type JsonObject, stringAt, stringsAt } from "../../../model/json.ts";
import { type ApplicationSource, isSet } from "./application-source.ts";

export type Tool = "kustomize" | "helm" | "directory" | "plugin";

const KUSTOMIZATION_NAMES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const MANIFEST_NAME = /\.(?:ya?ml|json|jsonnet)$/;

/** The block that the source sets, else what lies in its folder. `files` count from that folder. */
export function toolOf({ spec }: ApplicationSource, files: readonly string[]): Tool {
  if (spec.plugin != null) return "plugin";
  const chosen = (["kustomize", "helm", "directory"] as const).find((tool) => isSet(spec[tool]));
  if (chosen) return chosen;
  if (KUSTOMIZATION_NAMES.some((name) => files.includes(name))) return "kustomize";
  return files.includes("Chart.yaml") ? "helm" : "directory";
}

/** The files that a plain folder gives. In `include` and `exclude`, `*` crosses slashes. */
export function manifestFiles({ spec }: ApplicationSource, files: readonly string[]): string[] {
  const [include, exclude] = ["include", "exclude"].map((key) => {
    const pattern = stringAt(spec, "directory", key);
    return pattern ? picomatch(pattern, { dot: true, bash: true, noextglob: true, nonegate: true }) : undefined;
  });
  return files.filter(
    (file) =>
      (at(spec, "directory", "recurse") === true || !file.includes("/")) &&
      (at(spec, "directory", "disableExtensionFilter") === true || MANIFEST_NAME.test(file)) &&
      include?.(file) !== false &&
      exclude?.(file) !== true,
  );
}

/** Argo CD edits the folder's own kustomization with these before it builds. */
export function overlayOf(
  { spec }: ApplicationSource,
  path: string,
  folders: ReadonlySet<string>,
): JsonObject | undefined {
  const options = at(spec, "kustomize");
  const pairs = at(options, "commonLabels");
  const includeSelectors = at(options, "labelWithoutSelector") !== true;
  const skipsAbsent = at(options, "ignoreMissingComponents") === true;
  const fields: Record<string, Json | undefined> = {
    namespace: at(options, "namespace"),
    namePrefix: at(options, "namePrefix"),
    nameSuffix: at(options, "nameSuffix"),
    commonAnnotations: at(options, "commonAnnotations"),
    labels: isSet(pairs) ? [{ pairs, includeSelectors }] : undefined,
    images: stringsAt(options, "images").map(imageOf),
    replicas: itemsAt(options, "replicas").map(({ item }) => ({ name: item.name, count: Number(item.count) || 0 })),
    patches: at(options, "patches"),
    components: stringsAt(options, "components").filter((name) => !skipsAbsent || folders.has(posix.join(path, name))),
  };
  const overlay = Object.fromEntries(Object.entries(fields).filter(([, value]) => isSet(value)));
  return isSet(overlay) ? overlay : undefined;
}

/** `old=new:tag`, `name:tag` or `name@digest`. */
function imageOf(text: string): JsonObject {
  const [, old, name, newTag, digest] = /^(?:([^=]*)=)?(.*?)(?::([^:/@]+))?(?:@(.+))?$/s.exec(text) ?? [];
  const fields = { name: old ?? name, newName: old && name, newTag, digest };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
}
