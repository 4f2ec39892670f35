import { at, itemsAt, stringAt } from "../../model/json.ts";
import { isKind } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { annotationValue, labelOf, labelValue, ownerOf, type Resource } from "../../model/resource.ts";
import { APPLICATION, APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import type { Reader } from "../world.ts";
import { applicationSetOf } from "./status.ts";

/** Where a lasting edit goes, for what an Application deploys and for what an ApplicationSet generates. */
export function managedAt(object: Resource, reader: Reader): string | undefined {
  const owner = ownerOf(object);
  if (isKind(object, APPLICATION) && owner?.kind === APPLICATION_SET.kind) {
    const appSet = applicationSetOf(object, reader);
    const further = appSet && deployedBy(appSet, reader);
    return `${labelOf(owner)} generates this Application and will undo the edit: change its template.${further ? ` ${further}` : ""}`;
  }
  return deployedBy(object, reader);
}

export function applicationOf(object: Resource, reader: Reader): Resource | undefined {
  const tracked = trackingName(object);
  const instance = tracked ?? labelValue(object, "app.kubernetes.io/instance");
  if (!instance) return undefined;
  // An Application outside Argo CD's namespace is written namespace_name.
  const [name = "", namespace] = instance.split("_").reverse();
  reader.select(APPLICATION, { namespace });
  const candidates = reader.named(APPLICATION, name).filter((each) => (namespace ?? each.namespace) === each.namespace);
  return candidates.find((candidate) => tracked || listsObject(candidate, object));
}

function deployedBy(object: Resource, reader: Reader): string | undefined {
  const application = applicationOf(object, reader);
  const tracked = trackingName(object);
  const name = tracked?.split("_").at(-1);
  if (!application)
    return tracked && `Argo CD's Application ${name} manages it: make the lasting edit in that Application's source.`;
  const healing = at(application.body, "spec", "syncPolicy", "automated", "selfHeal") === true;
  const undo = healing ? "will undo a patch at once" : "will undo a patch at its next sync";
  return `Argo CD's ${labelOf(application)} ${undo}: make the lasting edit in ${sourcesOf(application)}.`;
}

/** Controllers copy annotations to what they make, so a tracking id counts only if it names the object itself. */
function trackingName(object: Resource): string | undefined {
  const [name, , place] = annotationValue(object, "argocd.argoproj.io/tracking-id")?.split(":") ?? [];
  return place?.endsWith(`/${object.name.split(":")[0]}`) ? name : labelValue(object, "argocd.argoproj.io/instance");
}

/** Helm sets the instance label too, so it counts only where the Application does not say otherwise. */
function listsObject({ body }: Resource, { kind, name }: Resource): boolean {
  const resources = itemsAt(body, "status", "resources");
  return resources.length === 0 || resources.some(({ item }) => item.kind === kind && item.name === name);
}

function sourcesOf(application: Resource): string {
  const { body } = application;
  const sources = itemsAt(body, "spec", "sources").map(({ item }) => item);
  const owner = ownerOf(application);
  const places = (sources.length > 0 ? sources : [at(body, "spec", "source")]).map((source) => {
    const [repository, path, chart, revision] = ["repoURL", "path", "chart", "targetRevision"].map((key) =>
      stringAt(source, key),
    );
    if (chart)
      return `the values of the chart ${foreign(chart)}${owner?.kind === APPLICATION_SET.kind ? `, in ${labelOf(owner)}` : ""}`;
    return foreign(
      `${repository ?? "its repository"}${path ? `, path ${path}` : ""}${revision ? ` (${revision})` : ""}`,
    );
  });
  return places.join(", or ");
}
