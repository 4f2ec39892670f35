import { parseYaml } from "../../languages/yaml/parse.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { at, isObject, itemsAt, type JsonObject, stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { isAsServed, labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { World } from "../world.ts";
import { needValuesReferences } from "./chart-values.ts";
import { hasPlaceholder } from "./placeholder.ts";
import { needPrerequisites, needSource, sourceAt } from "./references.ts";
import { CHART_SPEC } from "./release-chart.ts";
import { DEFAULT_KEY } from "./release-values.ts";
import { isRenderedWhole, renderRelease } from "./render-release.ts";
import { reportFailure } from "./status.ts";
import { needEntry } from "./values-reference.ts";

export function describeHelmRelease(release: Resource, world: World): void {
  needSource(release, [...CHART_SPEC, "sourceRef"], world);
  needVerificationKeys(release, world);
  needSource(release, ["spec", "chartRef"], world);
  needPrerequisites(release, world);
  for (const { item, path } of itemsAt(release.body, "spec", "valuesFrom")) needValues(release, item, path, world);
  renderRelease(release, world);
  if (!isRenderedWhole(release, world)) needValuesReferences(release, world);
  reportFailure(release, world);
}

/** The release's HelmChart is made beside its source, and reads the Secret there. */
function needVerificationKeys(release: Resource, world: World): void {
  const field = [...CHART_SPEC, "verify", "secretRef", "name"];
  const name = stringAt(release.body, ...field);
  const source = sourceAt(release, [...CHART_SPEC, "sourceRef"]);
  const note = "It is read from the namespace of the chart's source.";
  if (name && source) world.need({ target: targetOf(SECRET, source.namespace, name), at: { field }, note });
}

function needValues(release: Resource, entry: JsonObject, path: FieldPath, world: World): void {
  const chosen = stringAt(entry, "valuesKey");
  const key = chosen || DEFAULT_KEY;
  const resolution = needEntry(release, path, world, {
    key,
    keyAt: { field: [...path, "valuesKey"] },
    optional: entry.optional === true,
    note: chosen
      ? undefined
      : `With no valuesKey, Flux reads the key ${DEFAULT_KEY} from the HelmRelease's own namespace.`,
  });
  const text = textOf(resolution?.value);
  const holder = resolution?.holder;
  if (!holder || text === undefined || (!isAsServed(release) && hasPlaceholder(text))) return;
  const problem = at(entry, "targetPath") ? problemAsSetting(text, entry) : problemAsMap(text);
  if (!problem) return;
  const fix: Proposal = at(entry, "targetPath")
    ? proposeSetting("Take the value as it is, with literal: true", release, [...path, "literal"], true, {
        caveat: "It needs Flux 2.9. Before that, wrap the value in quotes and write each comma as \\,.",
      })
    : { title: "Store a YAML map there, or set targetPath to use it as one value" };
  world.report({
    code: "value-invalid",
    field: path,
    subject: `${holder.target.name} ${key}`,
    title: `the values in ${key} are unusable`,
    message: `The key ${key} of ${labelOf(holder.target)} ${problem}`,
    chain: [
      objectLink(holder.stored ?? holder.target),
      keyLink(holder.target, key, { status: "broken", detail: problem }),
      objectLink(release, { status: "effect", field: path }),
    ],
    fixes: [fix],
  });
}

function problemAsMap(text: string): string | undefined {
  const parsed = parseYaml(text);
  if ("error" in parsed)
    return parsed.error.limit ? undefined : `is no valid YAML (line ${parsed.error.line}: ${parsed.error.problem})`;
  return parsed.value === null || isObject(parsed.value)
    ? undefined
    : "is no YAML map, which it must be when there is no targetPath";
}

/** The value is read as in `helm --set path=value`, where a comma starts the next setting. */
function problemAsSetting(text: string, entry: JsonObject): string | undefined {
  const value = text.replace(/^(["'])(.*)\1$/s, "$2").replace(/\\./gs, "_");
  if (entry.literal === true) return undefined;
  if (value.startsWith("{") && !value.includes("}"))
    return "starts with {, so Helm reads it as a list that is never closed";
  const [, ...rest] = value
    .replace(/^\{[^}]*\},?/, ",")
    .replace(/,$/, "")
    .split(",");
  if (rest.every((setting) => setting.includes("="))) return undefined;
  return "holds a comma, at which Helm splits a targetPath value as it does for --set";
}
