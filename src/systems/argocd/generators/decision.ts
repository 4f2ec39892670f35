import { at, itemsAt, listAt, stringAt, stringMapAt } from "../../../model/json.ts";
import { CONFIG_MAP, type Kind } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { groupOf, type Resource, targetOf } from "../../../model/resource.ts";
import { formatSelector } from "../../../model/selector.ts";
import { textOf } from "../../../model/value.ts";
import type { Holder } from "../../world.ts";
import { anySet, mapEntries, type ParameterSet, printed, unknowns } from "../parameters.ts";
import { failGenerator, type GeneratorSite } from "./generator.ts";
import { addValues } from "./values.ts";

const UNDECIDED = "its placement decisions are not known";

/** The ConfigMap gives a plural, and only discovery could turn any other one into a kind. */
const DECISION_KINDS: ReadonlyMap<string, string> = new Map([
  ["placementdecisions", "PlacementDecision"],
  ["placementrules", "PlacementRule"],
]);

export function decisionGenerator(site: GeneratorSite): ParameterSet[] {
  const { run, spec, path } = site;
  const need = {
    target: targetOf(CONFIG_MAP, run.installation.namespace, stringAt(spec, "configMapRef") ?? ""),
    at: { field: [...path, "configMapRef"] },
  };
  const holder = run.require(need.at.field) ? run.need(need)?.holder : undefined;
  if (holder) {
    for (const key of ["apiVersion", "kind"]) run.need({ ...need, key });
    const note = "Without it, the generator gives no Application.";
    run.need({ ...need, key: "matchKey", severity: "warning", note });
  }
  if (Boolean(stringAt(spec, "name")) === (formatSelector(at(spec, "labelSelector")) !== undefined)) {
    const fault = { subject: "name", title: "needs one of name and labelSelector" };
    failGenerator(run, path, fault, "must have exactly one of name and labelSelector");
  }
  const sets = holder ? decidedSets(site, holder) : [];
  if (sets.length === 0) {
    run.world.unverified(UNDECIDED, { field: path });
    sets.push({ ...anySet(UNDECIDED), label: "any decision", values: unknowns(["name", "server"], UNDECIDED) });
  }
  return sets.map((set) => addValues(run.engine.go, set, stringMapAt(spec, "values")));
}

function decidedSets(site: GeneratorSite, { keys }: Holder): ParameterSet[] {
  const setting = (key: string): string => textOf(keys.get(key)) ?? "";
  const kind = DECISION_KINDS.get(setting("kind"));
  if (!kind) return [];
  const list = setting("statusListKey") || "clusters";
  return decisionObjects(site, { group: groupOf(setting("apiVersion")), kind })
    .flatMap(({ body }) => itemsAt(listAt(body, "status", list)))
    .flatMap(({ item }) => {
      const [cluster] = site.run.clusters.named(stringAt(item, setting("matchKey")) ?? "");
      if (!cluster) return [];
      const { name, server } = cluster;
      return [{ label: `cluster ${name}`, values: { name, server, ...mapEntries(item, printed) } }];
    });
}

function decisionObjects({ run, spec }: GeneratorSite, kind: Kind): readonly Resource[] {
  const { namespace } = run.installation;
  const name = stringAt(spec, "name");
  if (!name) return run.world.select(kind, { namespace, selector: at(spec, "labelSelector") }).items;
  const object = found(run.world.get(targetOf(kind, namespace, name)));
  return object ? [object] : [];
}
