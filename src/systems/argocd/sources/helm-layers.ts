import { isDeepStrictEqual } from "node:util";
import type { ChartFiles } from "../../../languages/helm/chart.ts";
import type { ValuesLayer } from "../../../languages/helm/layers.ts";
import { parseAssignments, typedValue } from "../../../languages/helm/set-flag.ts";
import { Unknown } from "../../../model/data.ts";
import { type FieldPath, formatPath, samePath } from "../../../model/field-path.ts";
import type { Edit } from "../../../model/fix.ts";
import { at, itemsAt, type Json, type JsonObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { writtenAt } from "../../../model/object-source.ts";
import { labelOf } from "../../../model/resource.ts";
import { layersOfFile, valuesFileIn } from "../../kit/helm/installer.ts";
import { fieldLayer, knownValue, textLayer } from "../../kit/helm/object-layers.ts";
import { fromRoot } from "../../kit/repositories/folders.ts";
import type { Reader } from "../../world.ts";
import { type Application, type ApplicationSource, fieldOf, knownText } from "./application-source.ts";
import { valueFilesOf } from "./value-files.ts";

const NOT_KNOWN = "its chart was not rendered, since some of its values are not known";

/** Lowest first: `valueFiles`, then `valuesObject` or else `values`, then `parameters`. A string says why they are not known. */
export function layersOfSource(
  application: Application,
  source: ApplicationSource,
  sources: readonly ApplicationSource[],
  chart: ChartFiles,
  reader: Reader,
): ValuesLayer[] | string {
  const helm = [...source.place, "helm"];
  const mayLack = at(source.spec, "helm", "ignoreMissingValueFiles") === true;
  const files = valueFilesOf(application, source, sources).map(({ place, file }) => {
    const name = knownText(application, ...place) ?? "$";
    const isInChart = !source.checkout && !/[$*?[{:]/.test(name);
    if (!file && !isInChart) return NOT_KNOWN;
    const read = file ? valuesFileIn(file.checkout.repository, file.path, reader) : chart.files.get(fromRoot(name));
    return typeof read === "object" ? layersOfFile(read) : (read ?? (mayLack ? [] : NOT_KNOWN));
  });
  const parameters = itemsAt(application.body, ...helm, "parameters").map(({ item, path }) =>
    parameterLayer(application, item, path),
  );
  if (listAt(source.spec, "helm", "fileParameters").length > 0) return NOT_KNOWN;
  const all = [...files, inlineLayer(application, helm), ...parameters].flat();
  return all.find((layer) => typeof layer === "string") ?? all.filter((layer) => typeof layer !== "string");
}

/** A generated Application's values can be edited only where its template holds them as they are. */
function ifEditable(application: Application, place: FieldPath, layer: ValuesLayer): ValuesLayer {
  const { body, writtenIn } = application;
  const isAsWritten = isDeepStrictEqual(at(body, ...place), at(writtenIn.body, ...fieldOf(application, place)));
  return isAsWritten ? layer : { ...layer, edit: () => undefined };
}

function inlineLayer(application: Application, helm: FieldPath): ValuesLayer | string {
  const { body, writtenIn } = application;
  const text = at(body, ...helm, "valuesObject") ? undefined : stringAt(body, ...helm, "values");
  const place = [...helm, text ? "values" : "valuesObject"];
  const [label, field] = [labelOf(writtenIn), fieldOf(application, place)];
  const layer = text
    ? textLayer(label, writtenIn, field, text)
    : fieldLayer(label, writtenIn, field, objectAt(body, ...place) ?? {});
  const isGuess = typeof at(body, ...helm, "valuesObject") === "string";
  return layer && !isGuess ? ifEditable(application, place, layer) : NOT_KNOWN;
}

/** Argo CD passes each to `--set`, so even a quoted number becomes a number, unless `forceString` is on. */
function parameterLayer(application: Application, parameter: JsonObject, place: FieldPath): ValuesLayer | string {
  const { writtenIn: resource } = application;
  const field = fieldOf(application, place);
  const name = knownText(application, ...place, "name");
  const text = String(parameter.value ?? "");
  const value = /\$\{?(?:ARGOCD|KUBE)_/.test(text) ? new Unknown("Argo CD fills it in") : knownValue(resource, text);
  const escaped = /^\{.*\}$/s.test(text) ? text : text.replace(/(?<!\\),/g, "\\,");
  const parsed = name ? parseAssignments(`${name}=${escaped}`, parameter.forceString === true) : NOT_KNOWN;
  const [assignment] = typeof parsed === "string" ? [] : parsed;
  if (!assignment) return NOT_KNOWN;
  return ifEditable(application, place, {
    label: `${labelOf(resource)}, ${formatPath(field)}`,
    assignments: [value instanceof Unknown ? { ...assignment, value } : assignment],
    asString: "with forceString: true",
    locate: () => writtenAt(resource, [...field, "value"]),
    edit(change): Edit | undefined {
      if (!samePath(change.path, assignment.path)) return undefined;
      const set = (key: string, value: Json): Edit => ({ resource, op: "set", path: [...field, key], value });
      if (change.op === "move") return set("name", formatPath(change.to));
      if (change.op !== "set" || typeof change.value === "object") return undefined;
      if (String(change.value) !== text) return set("value", String(change.value));
      return set("forceString", change.value === text && typedValue(text) !== text);
    },
  });
}
