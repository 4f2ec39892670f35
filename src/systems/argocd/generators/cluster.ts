import { type DataMap, Hidden } from "../../../model/data.ts";
import { at, booleanAt, type Json, listAt, objectAt } from "../../../model/json.ts";
import { LAST_APPLIED } from "../../../model/resource.ts";
import { isCertain, textData } from "../../kit/templating/rendered-text.ts";
import { type Cluster, LOCAL_NAME, LOCAL_SERVER } from "../clusters.ts";
import { flatten, mapEntries, normalize, type ParameterSet, stringMap, unknowns } from "../parameters.ts";
import type { Reconcile } from "../reconcile.ts";
import type { GeneratorSite } from "./generator.ts";
import { withValues } from "./values.ts";

export function clusterGenerator(site: GeneratorSite): ParameterSet[] {
  const { run, spec, path } = site;
  const selector = at(spec, "selector");
  const { clusters } = run;
  const decided = isCertain(JSON.stringify(selector ?? {}));
  const matching = new Map((decided ? clusters.matching(selector) : []).map((cluster) => [cluster.name, cluster]));
  const sets = [...matching.values()].map((cluster) => clusterSet(run, cluster));
  for (const { secret } of matching.values()) run.reads(secret);

  const unseen = decided ? clusters.incomplete : "its selector depends on a parameter that is not known";
  if (unseen !== undefined && sets.length === 0)
    run.world.unverified(`its clusters are not known: ${unseen}`, { field: path });
  if (isEmpty(selector) && clusters.at(LOCAL_SERVER).length === 0)
    sets.push(unseen === undefined ? localSet(run) : anyCluster(run, unseen));
  if (sets.length === 0) sets.push(anyCluster(run, unseen ?? "no cluster matches yet"));

  const complete = sets.map((set) => withValues(site, set));
  if (!booleanAt(spec, "flatList") || run.installation.isBefore("2.14.0")) return complete;
  const values = { clusters: complete.map((set) => set.values) };
  return [{ label: "all clusters", values, invented: complete.some((set) => set.invented) }];
}

function isEmpty(selector: Json | undefined): boolean {
  return (
    Object.keys(objectAt(selector, "matchLabels") ?? {}).length + listAt(selector, "matchExpressions").length === 0
  );
}

function identity(run: Reconcile, name: string, server: string, project: string): DataMap {
  return {
    name: textData(name),
    nameNormalized: textData(isCertain(name) ? normalize(name) : name),
    server: textData(server),
    ...(!run.installation.isBefore("2.14.0") && { project: textData(project) }),
  };
}

function clusterSet(run: Reconcile, { name, server, project, labels, annotations }: Cluster): ParameterSet {
  // The last-applied annotation holds a copy of the credentials.
  const marked = mapEntries(annotations, (value, key) => (key === LAST_APPLIED ? new Hidden(value) : value));
  const filled = Object.entries({ labels, annotations: marked }).filter(([, map]) => Object.keys(map).length > 0);
  const metadata = Object.fromEntries(filled.map(([key, map]) => [key, stringMap(map)]));
  return {
    label: `cluster ${name}`,
    values: { ...identity(run, name, server, project), ...(run.engine.go ? { metadata } : flatten({ metadata })) },
  };
}

function localSet(run: Reconcile): ParameterSet {
  return {
    label: `cluster ${LOCAL_NAME} (which has no Secret, and so no metadata)`,
    values: identity(run, LOCAL_NAME, LOCAL_SERVER, ""),
  };
}

function anyCluster(run: Reconcile, reason: string): ParameterSet {
  const values = unknowns(Object.keys(identity(run, "", "", "")), reason);
  const metadata = { labels: stringMap({}, reason), annotations: stringMap({}, reason) };
  const set = { label: "any cluster", invented: true };
  return run.engine.go
    ? { ...set, values: { ...values, metadata } }
    : { ...set, values, openPrefixes: ["metadata.labels.", "metadata.annotations."] };
}
