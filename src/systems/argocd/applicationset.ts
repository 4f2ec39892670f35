import { isDeepStrictEqual } from "node:util";
import { parseGoOptions } from "../../languages/gotemplate/index.ts";
import { formatPath } from "../../model/field-path.ts";
import { at, listAt, stringAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import type { Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { proposeRemoval, proposeSetting } from "../kit/fixes/proposals.ts";
import type { World } from "../world.ts";
import { reportApplicationFaults } from "./application-faults.ts";
import { destinationFaults } from "./check-destination.ts";
import { checkNames } from "./check-names.ts";
import { projectFaults } from "./check-project.ts";
import { generateApplications } from "./generate-applications.ts";
import { settingKey, watches } from "./installation.ts";
import { Reconcile } from "./reconcile.ts";
import { absentPathFaults, deploy } from "./sources/deploy.ts";
import { reportApplicationSetStatus } from "./status.ts";
import { checkTypedFields } from "./unrendered-fields.ts";

const OPTIONS = ["missingkey=error", "missingkey=zero", "missingkey=default", "missingkey=invalid"];

export function describeApplicationSet(appSet: Resource, world: World): void {
  reportApplicationSetStatus(appSet, world);
  // A kustomize patch holds only a part of its object.
  const whole = ["generators", "template"].every((key) => at(appSet.body, "spec", key) !== undefined);
  if (!whole && !world.coverage.isFinal(appSet)) {
    world.unverified("it lacks generators or a template, as a patch does");
    return;
  }
  // In a cluster the same `{}` is what the API server leaves of a misspelt generator.
  const isBlank = isDeepStrictEqual(at(appSet.body, "spec", "generators"), [{}]);
  if (isBlank && !world.coverage.isFinal(appSet)) {
    world.unverified("its one generator is written empty, for an operator to fill");
    return;
  }
  const run = new Reconcile(appSet, world);
  run.require(["spec", "generators"]);
  if (!run.require(["spec", "template"])) return;
  run.require(["spec", "template", "spec", "project"]);
  checkOptions(run);
  checkNamespace(run);
  checkTypedFields(run);
  const applications = generateApplications(run);
  checkNames(run, applications);
  reportApplicationFaults(run, applications, (application) => [
    ...destinationFaults(run, application),
    ...projectFaults(run, application),
    ...(application.set.invented ? absentPathFaults : deploy)({ body: application.body, writtenIn: appSet }, world),
  ]);
}

function checkOptions(run: Reconcile): void {
  if (!run.engine.go) return;
  for (const [index, option] of listAt(run.appSet.body, "spec", "goTemplateOptions").entries()) {
    const parsed = typeof option === "string" ? parseGoOptions([option]) : undefined;
    if (typeof option !== "string" || !parsed || !("error" in parsed)) continue;
    const path = ["spec", "goTemplateOptions", index];
    const meant = didYouMean(option, OPTIONS);
    const effect = run.installation.isBefore("2.13.0")
      ? "which stops every ApplicationSet"
      : "and sets neither Applications nor a status";
    const resource = run.appSet;
    run.report({
      code: "field-invalid",
      field: path,
      subject: option,
      title: "an unknown template option",
      message: `"${foreign(option)}" in ${formatPath(path)} is none of missingkey=error, zero, default and invalid. The controller panics on it (${foreign(parsed.error)}), ${effect}`,
      explains: run.crashes((log) => log.includes(`panic: ${parsed.error}`)),
      fixes: [
        meant
          ? proposeSetting(`Write ${meant}`, resource, path, meant, { uncovers: true })
          : proposeRemoval("Remove the option", resource, path),
      ],
    });
  }
}

function checkNamespace(run: Reconcile): void {
  const { appSet, installation } = run;
  const { parameters, controller } = installation;
  if (watches(installation, appSet.namespace) || !(parameters || controller) || at(appSet.body, "status", "conditions"))
    return;
  const key = settingKey("namespaces");
  const value = [stringAt(parameters?.body, "data", key), appSet.namespace].filter(Boolean).join(",");
  const caveat = `Restart the controller. It also needs ${settingKey("allowed.scm.providers")}, and Argo CD needs application.namespaces.`;
  run.report({
    code: "access-denied",
    // Files may be meant for another Argo CD than the one beside them.
    severity: run.world.coverage.isFinal(appSet) ? "error" : "warning",
    field: ["metadata", "namespace"],
    subject: "namespace",
    title: "Argo CD does not watch this namespace",
    message: `Argo CD in ${installation.namespace} ignores ApplicationSets in ${appSet.namespace}: ${key} in argocd-cmd-params-cm does not match it`,
    fixes: [
      { title: `Create the ApplicationSet in ${installation.namespace}` },
      ...(parameters
        ? [proposeSetting(`Add ${appSet.namespace} to ${key}`, parameters, ["data", key], value, { caveat })]
        : []),
    ],
  });
}
