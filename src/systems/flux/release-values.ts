import { posix } from "node:path";
import type { ValuesLayer } from "../../languages/helm/layers.ts";
import { parseAssignments } from "../../languages/helm/set-flag.ts";
import { dataOf, entriesOf, Hidden } from "../../model/data.ts";
import { itemsAt, type JsonObject, stringAt, stringsAt } from "../../model/json.ts";
import { CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { writtenAt } from "../../model/object-source.ts";
import type { SourceFile } from "../../model/origin.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { unknown, type Value } from "../../model/value.ts";
import { layersOfFile, valuesFileIn } from "../kit/helm/installer.ts";
import { fieldLayer, textLayer, valuesInText } from "../kit/helm/object-layers.ts";
import { buildTraceOf } from "../kit/kustomize/kustomized.ts";
import { fromRoot, SCANNED } from "../kit/repositories/folders.ts";
import type { Reader } from "../world.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { pathInRepository } from "./repository.ts";

export const DEFAULT_KEY = "values.yaml";
const UNKNOWN_VALUES = "its chart was not rendered, since some of its valuesFrom are not known";

/** Lowest first: whole maps from `valuesFrom`, then `values`, then the entries with a `targetPath`. */
export function layersOfRelease(release: Resource, reader: Reader): ValuesLayer[] | string {
  const [below, above]: [ValuesLayer[], ValuesLayer[]] = [[], []];
  for (const { item } of itemsAt(release.body, "spec", "valuesFrom")) {
    const layer = layerOfEntry(release, item, reader);
    if (typeof layer === "string") return layer;
    if (layer) (layer.assignments ? above : below).push(layer);
  }
  return [...below, fieldLayer(labelOf(release), release, ["spec", "values"]), ...above];
}

/** Undefined for an optional entry that is absent. */
function layerOfEntry(release: Resource, entry: JsonObject, reader: Reader): ValuesLayer | string | undefined {
  const kind = entry.kind === SECRET.kind ? SECRET : CONFIG_MAP;
  const target = targetOf(kind, release.namespace, stringAt(entry, "name") ?? "");
  const key = stringAt(entry, "valuesKey") || DEFAULT_KEY;
  const lookup = reader.holder(target);
  if (lookup.state === "absent" && entry.optional === true) return undefined;
  const holder = found(lookup);
  const label = `${labelOf(target)}, key ${key}`;
  const value = holder?.keys.get(key) ?? unknown(`${labelOf(target)} was not read`, kind === SECRET);
  const stored = kind === CONFIG_MAP ? holder?.stored : undefined;
  const targetPath = stringAt(entry, "targetPath");
  if (targetPath) {
    const assignments = settingsOf(targetPath, value, entry.literal === true);
    const locate = (): ReturnType<typeof writtenAt> => stored && writtenAt(stored, ["data", key]);
    return assignments ? { label: `${label}, for ${targetPath}`, assignments, locate } : UNKNOWN_VALUES;
  }
  if (value.state === "unknown") return UNKNOWN_VALUES;
  const file = stored && fileBehind(stored, key, reader);
  const inFile = file && file.text === value.text && !hasPlaceholder(file.text) ? layersOfFile(file) : [];
  if (typeof inFile !== "string" && inFile.length === 1) return inFile[0];
  if (stored) return textLayer(label, stored, ["data", key], value.text) ?? UNKNOWN_VALUES;
  const values = hasPlaceholder(value.text) ? undefined : valuesInText(value.text);
  return values ? { label, values: kind === SECRET ? entriesOf(new Hidden(values)) : values } : UNKNOWN_VALUES;
}

/** The file that a kustomization's `configMapGenerator` put under this key. */
function fileBehind(configMap: Resource, key: string, reader: Reader): SourceFile | undefined {
  const trace = buildTraceOf(configMap);
  const { by = "", name, kustomization } = trace?.names[0] ?? {};
  const repository = trace?.request.repository ?? SCANNED;
  const home = kustomization && pathInRepository(repository, kustomization, reader);
  if (!kustomization || !home) return undefined;
  const generator = itemsAt(valuesInText(kustomization.text), by).find(({ item }) => item.name === name);
  const entry = stringsAt(generator?.item, "files").find((text) => posix.basename(text.replace(/=.*/, "")) === key);
  const file = entry && valuesFileIn(repository, fromRoot(home, "..", entry.replace(/.*=/, "")), reader);
  return typeof file === "object" ? file : undefined;
}

/** The value is read as by `--set`, or by `--set-string` when it stands in quotes. */
function settingsOf(targetPath: string, given: Value, isLiteral: boolean): ValuesLayer["assignments"] {
  const value = given.state !== "unknown" && hasPlaceholder(given.text) ? unknown("it holds a variable") : given;
  const isWhole = value.state === "unknown" || isLiteral;
  const [, , quoted] = (!isWhole && /^(["'])(.*)\1$/s.exec(value.text)) || [];
  const parsed = parseAssignments(`${targetPath}=${isWhole ? "" : (quoted ?? value.text)}`, quoted !== undefined);
  if (typeof parsed === "string") return undefined;
  return parsed.map(({ path, value: data }) => ({
    path,
    value: isWhole ? dataOf(value) : value.state === "hidden" ? new Hidden(data) : data,
  }));
}
