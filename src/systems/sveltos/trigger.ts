import { objectLink } from "../../model/graph.ts";
import { at, itemsAt, listAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, type Kind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { formatSelector } from "../../model/selector.ts";
import { actionsIn } from "../kit/templating/actions.ts";
import { isCertain, isTemplated } from "../kit/templating/rendered-text.ts";
import { ANY, type Provision } from "../system.ts";
import type { World } from "../world.ts";
import { anyCluster, matchingClusters } from "./clusters.ts";
import { followContent } from "./content.ts";
import { eventsOf, readsCloudEvents, reportFor } from "./events.ts";
import { EVENT_SOURCE, HOME_NAMESPACE } from "./kinds.ts";
import { needDependencies } from "./profile.ts";
import { clusterContext, type RenderContext, Rollout } from "./rollout.ts";
import { checkSpec, renderAll } from "./spec.ts";
import { reportTriggerStatus } from "./status.ts";

const GENERATORS: readonly (readonly [string, Kind])[] = [
  ["configMapGenerator", CONFIG_MAP],
  ["secretGenerator", SECRET],
];
const SOURCE_NAME = ["spec", "eventSourceName"];

export function describeTrigger(trigger: Resource, world: World): void {
  const contexts = contextsOf(trigger, world);
  const rollout = new Rollout(trigger, world, contexts);
  checkSpec(rollout);
  for (const [list, generates] of GENERATORS) {
    for (const { path } of itemsAt(trigger.body, "spec", list)) {
      renderAll(rollout, [...path, "nameFormat"], { event: true });
      followContent(rollout, path, { generates });
    }
  }
  for (const key of ["destinationCluster", "profileNameFormat"]) renderAll(rollout, ["spec", key], { event: true });
  checkCloudEventAction(rollout);
  if (listAt(trigger.body, "spec", "patchesFrom").length > 0) {
    rollout.report({
      code: "field-invalid",
      severity: "warning",
      field: ["spec", "patchesFrom"],
      subject: "patchesFrom",
      title: "patchesFrom has no effect",
      message: "event-manager does not copy spec.patchesFrom to the profiles that it generates",
      fixes: [{ title: "Write the patches under spec.patches" }],
    });
  }
  needDependencies(trigger, world);
  const hasMatched = contexts.some(({ event }) => event?.invented === false);
  reportTriggerStatus(trigger, world, hasMatched);
}

/** One context for each profile that event-manager would generate, and at least one for each cluster. */
function contextsOf(trigger: Resource, world: World): RenderContext[] {
  const bare = matchingClusters(trigger, "sourceClusterSelector", world).map(clusterContext);
  const sourceNameIn = new Rollout(trigger, world, bare).text(SOURCE_NAME, { deploy: "reference" });
  const elsewhere =
    at(trigger.body, "spec", "destinationCluster") ||
    formatSelector(at(trigger.body, "spec", "destinationClusterSelector"));
  const sources = new Map<string, Resource | undefined>();
  const inputs: Resource[] = [];
  world.draw(() => inputs.map((input) => [objectLink(input), objectLink(trigger)]));
  return bare.flatMap((context) => {
    const { cluster } = context;
    const name = sourceNameIn(context);
    if (!sources.has(name))
      sources.set(name, needSource(trigger, name, [...sources.values()].includes(undefined), world));
    const source = sources.get(name);
    const report = reportFor(world, cluster, name);
    inputs.push(...[cluster.object, report].filter((input) => input !== undefined));
    const destination = elsewhere ? anyCluster("it is deployed to another cluster") : cluster;
    return eventsOf(trigger, cluster, source, report).map((event) => {
      const label = event.label ? `${foreign(event.label)} in ${cluster.label}` : cluster.label;
      return { label, cluster, destination, event, source, resources: new Map() };
    });
  });
}

function needSource(trigger: Resource, name: string, alreadyMissing: boolean, world: World): Resource | undefined {
  if (!name || !isCertain(name)) return undefined;
  const target = targetOf(EVENT_SOURCE, undefined, name);
  if (alreadyMissing) return found(world.get(target));
  const templated = isTemplated(stringAt(trigger.body, ...SOURCE_NAME) ?? "");
  const at = { field: SOURCE_NAME, ...(templated && { spell: () => undefined }) };
  const { object } = world.need({ target, at, note: "event-manager only logs that." });
  const unseen = readsCloudEvents(object);
  if (unseen) world.unverified(unseen);
  return object;
}

function checkCloudEventAction(rollout: Rollout): void {
  const field = ["spec", "cloudEventAction"];
  if (!stringAt(rollout.owner.body, ...field)) return;
  const wrong = rollout.contexts
    .map(rollout.text(field, { event: true }))
    .find((action) => isCertain(action) && action !== "Create" && action !== "Delete");
  if (wrong === undefined) return;
  const message = `spec.cloudEventAction gives "${foreign(wrong)}", but must give Create or Delete`;
  rollout.report({ code: "template-output", field, subject: "action", title: "neither Create nor Delete", message });
}

/** What a generator writes is named by `nameFormat`, in Sveltos's namespace, once an event matches. */
export function generatedBy(trigger: Resource): Provision[] {
  return GENERATORS.flatMap(([list, kind]) =>
    itemsAt(trigger.body, "spec", list).map(({ item, path }): Provision => {
      const format = stringAt(item, "nameFormat") ?? "";
      const actions = actionsIn(format);
      const [start, end] = [format.slice(0, actions[0]?.span.start), format.slice(actions.at(-1)?.span.end)];
      return {
        kind,
        namespace: HOME_NAMESPACE,
        name: actions.length > 0 ? ANY : format,
        field: [...path, "nameFormat"],
        mode: "once",
        contents: (_, { name }) =>
          name.startsWith(start) && name.endsWith(end)
            ? { keys: new Map(), open: "event-manager writes it when an event matches" }
            : undefined,
      };
    }),
  );
}
