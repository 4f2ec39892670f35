import { at } from "../../model/json.ts";
import { conditionOf, type Resource } from "../../model/resource.ts";
import { cappedRunner } from "../../model/template-field.ts";
import { APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import type { Reader, World } from "../world.ts";
import { certainAt } from "./application-faults.ts";
import { generateApplications } from "./generate-applications.ts";
import { Reconcile } from "./reconcile.ts";

/** Each comparison ties all sets of a namespace together, so that trying one fix describes them all again. */
const MOST_COMPARED = 20;

/**
 * Which ApplicationSet would be the first to write each name, before any has run. Once they have, the Applications
 * show it, and in partial files the sets may be meant for different installations.
 */
export function claimedNames(outer: Reader, appSet: Resource): ReadonlyMap<string, string> {
  if (!outer.coverage.provesAbsence || at(appSet.body, "status", "conditions")) return new Map();
  return outer.memo(`argocd claimed names ${appSet.namespace}`, (reader) => {
    const { items } = reader.select(APPLICATION_SET, { namespace: appSet.namespace });
    const compared = items.length > 1 && items.length <= MOST_COMPARED ? items : [];
    const lastFirst = compared.toSorted((a, b) => standing(a) - standing(b) || b.name.localeCompare(a.name));
    return new Map(lastFirst.flatMap((other) => namesOf(other, reader).map((name) => [name, other.name])));
  });
}

/** A set's rank among those that claim a name. One that ran without an error holds its names; one that failed may not. */
function standing(appSet: Resource): number {
  const error = conditionOf(appSet, "ErrorOccurred");
  return error === undefined ? 0 : error.status === "True" ? -1 : 1;
}

function namesOf(appSet: Resource, reader: Reader): string[] {
  return generateApplications(new Reconcile(appSet, silentWorld(reader, appSet))).flatMap((application) =>
    application.set.invented ? [] : (certainAt(application, "metadata", "name") ?? []),
  );
}

/** A world in which a set renders as usual, and nothing is reported. */
function silentWorld(reader: Reader, resource: Resource): World {
  const ignore = (): void => undefined;
  return {
    coverage: reader.coverage,
    get: reader.get.bind(reader),
    inVersion: reader.inVersion.bind(reader),
    whole: reader.whole.bind(reader),
    holder: reader.holder.bind(reader),
    select: reader.select.bind(reader),
    named: reader.named.bind(reader),
    owned: reader.owned.bind(reader),
    kinds: reader.kinds.bind(reader),
    isListed: reader.isListed.bind(reader),
    events: reader.events.bind(reader),
    log: reader.log.bind(reader),
    file: reader.file.bind(reader),
    tree: reader.tree.bind(reader),
    build: reader.build.bind(reader),
    isOlderThan: reader.isOlderThan.bind(reader),
    memo: reader.memo.bind(reader),
    kubectl: reader.kubectl.bind(reader),
    need: () => ({ state: "unknown" }),
    template: (declared) => ({
      template: { resource, ...declared },
      traces: declared.inputSets.map(cappedRunner(declared.text)),
      faults: [],
    }),
    report: (fault) => fault,
    offer: ignore,
    unverified: ignore,
    yields: ignore,
    follow: ignore,
    draw: ignore,
    drawIntake: ignore,
    attach: ignore,
  };
}
