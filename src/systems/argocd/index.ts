import { CONFIG_MAP, DEPLOYMENT, isKind, SECRET } from "../../model/kinds.ts";
import { labelValue, type Resource } from "../../model/resource.ts";
import { APP_PROJECT, APPLICATION, APPLICATION_SET, SECRET_TYPE } from "../kit/kinds/argo-cd.ts";
import type { System } from "../system.ts";
import type { World } from "../world.ts";
import { handWrittenFault } from "./application-faults.ts";
import { describeApplicationSet } from "./applicationset.ts";
import { applicationProjectFaults } from "./check-project.ts";
import { followCrashCauses } from "./controller-crash.ts";
import { managedAt } from "./managed.ts";
import { DEFAULT_SECRET } from "./secret-reference.ts";
import { describeConfig, describeParameters, describeSecret, webhookReferences } from "./settings.ts";
import { hasRendered } from "./sources/application-source.ts";
import { deploy } from "./sources/deploy.ts";
import { destinationSpecFaults } from "./sources/spec-faults.ts";
import { traceToValues } from "./sources/trace-to-values.ts";
import { reportApplicationStatus } from "./status.ts";

export const argocd: System = {
  name: "Argo CD",
  versions: "v2.5 to v3.5",
  kinds: [APPLICATION_SET, APPLICATION, APP_PROJECT, CONFIG_MAP, SECRET, DEPLOYMENT],

  describe(object, world): void {
    if (isKind(object, APPLICATION_SET)) describeApplicationSet(object, world);
    else if (isKind(object, APPLICATION)) describeApplication(object, world);
    else if (isKind(object, DEPLOYMENT)) followCrashCauses(object, world);
    else if (isKind(object, SECRET) && object.name === DEFAULT_SECRET) describeSecret(object, world);
    else if (isKind(object, CONFIG_MAP) && object.name === "argocd-cm") describeConfig(object, world);
    else if (isKind(object, CONFIG_MAP) && object.name === "argocd-cmd-params-cm") describeParameters(object, world);
  },

  trace: traceToValues,

  managedAt,

  publicKeys(secret): string[] {
    if (secret.name === DEFAULT_SECRET) return [...webhookReferences(secret).keys()];
    const type = labelValue(secret, SECRET_TYPE);
    if (type === "cluster") return ["name", "server", "project", "namespaces"];
    // A password inside a URL is hidden wherever the URL is shown.
    return type === "repository" || type === "repo-creds" ? ["name", "url", "project", "type"] : [];
  },
};

function describeApplication(application: Resource, world: World): void {
  for (const fault of applicationProjectFaults(application, world)) world.report(fault);
  const written = { body: application.body, writtenIn: application };
  const faults = [...destinationSpecFaults(written), ...deploy(written, world)];
  for (const fault of hasRendered(application) ? [] : faults) world.report(handWrittenFault(fault));
  reportApplicationStatus(application, world);
}
