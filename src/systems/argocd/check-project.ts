import type { FieldPath } from "../../model/field-path.ts";
import { at, itemsAt, stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { APP_PROJECT, APPLICATION_SET } from "../kit/kinds/argo-cd.ts";
import type { Fault, Reader } from "../world.ts";
import { type ApplicationFault, certainAt, handWrittenFault } from "./application-faults.ts";
import type { GeneratedApplication } from "./generate-applications.ts";
import { installationFor } from "./installation.ts";
import { projectRefusals } from "./project-rules.ts";
import type { Reconcile } from "./reconcile.ts";

const PROJECT: FieldPath = ["spec", "project"];

export function projectFaults(run: Reconcile, application: GeneratedApplication): ApplicationFault[] {
  const { appSet, installation, world } = run;
  const name = certainAt(application, ...PROJECT);
  const project = name ? needProject(run, application, name) : undefined;
  return project
    ? projectRefusals({ body: application.body, writtenIn: appSet, installation, reader: world }, project)
    : [];
}

/** The same rules for an Application written by hand. Once it has a status, Argo CD's own word decides. */
export function applicationProjectFaults(application: Resource, reader: Reader): Fault[] {
  const { body } = application;
  const isRefused = itemsAt(body, "status", "conditions").some(({ item }) => item.type === "InvalidSpecError");
  const name = stringAt(body, ...PROJECT);
  if (!name || ownerOf(application)?.kind === APPLICATION_SET.kind || (at(body, "status", "sync") && !isRefused))
    return [];
  const installation = installationFor(reader, application.namespace);
  const project = found(reader.get(targetOf(APP_PROJECT, installation.namespace, name)));
  const refusals = project ? projectRefusals({ body, writtenIn: application, installation, reader }, project) : [];
  return refusals.map((refusal) => ({ ...handWrittenFault(refusal), blocks: true }));
}

function needProject(run: Reconcile, application: GeneratedApplication, name: string): Resource | undefined {
  const { installation, world } = run;
  const target = targetOf(APP_PROJECT, installation.namespace, name);
  if (!installation.isSeen && world.get(target).state !== "present") {
    // The ApplicationSet's namespace is only a guess at Argo CD's.
    const [elsewhere] = world.named(APP_PROJECT, name);
    if (elsewhere || world.coverage.asksServer) return undefined;
  }
  const { field, stepper } = application.origin(PROJECT);
  return run.need({
    target,
    at: { field },
    stepper,
    optional: name === "default", // Argo CD makes this one itself.
    note: "AppProjects count only in Argo CD's own namespace.",
  })?.object;
}
