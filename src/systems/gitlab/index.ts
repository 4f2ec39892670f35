import { at, objectAt, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, CRON_JOB, DEPLOYMENT, isKind, JOB, SECRET, STATEFUL_SET } from "../../model/kinds.ts";
import { conditionOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { defineKind } from "../kit/kinds/define-kind.ts";
import { isFinished } from "../kit/pods/workload.ts";
import { warningsOf } from "../kit/status/events.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { System } from "../system.ts";
import type { World } from "../world.ts";
import { generatedByScript, generatedForResource } from "./generated.ts";
import { checkProjection } from "./unprojected.ts";
import { VALUES, valueReferences } from "./values.ts";

const GITLAB = defineKind("apps.gitlab.com", "GitLab", "gl");

export const gitlab: System = {
  name: "GitLab",
  versions: "operator 0.7 and later; chart 5.10 to 9.9",
  kinds: [GITLAB, CONFIG_MAP],
  producers: [GITLAB],
  provides: (object) => (isKind(object, GITLAB) ? generatedForResource(object) : generatedByScript(object)),
  describe(object, world): void {
    if (isKind(object, GITLAB)) describeGitlab(object, world);
  },
  managedAt(object): string | undefined {
    const owner = ownerOf(object);
    if (!owner || !isKind(owner, GITLAB)) return undefined;
    return `The GitLab operator owns it, and renders it from spec.chart.values of GitLab ${owner.name}`;
  },
  secrets: (object) =>
    isKind(object, GITLAB)
      ? plainLdapPasswords(object).map((field) => ({ field, values: [stringAt(object.body, ...field) ?? ""] }))
      : [],
};

function describeGitlab(resource: Resource, world: World): void {
  const references = valueReferences(resource);
  const usable = references.filter(({ field, secret, key, purpose, isGenerated }) => {
    const isDefault = key !== undefined && !stringAt(resource.body, ...field, "key");
    const notes = [
      isDefault && `${key} is the chart's default key here`,
      isGenerated && "The chart's Job fills a missing key with a random value, which then fails as a wrong password",
    ];
    const { state } = world.need({
      target: targetOf(SECRET, resource.namespace, secret),
      at: { field: [...field, "secret"] },
      key,
      keyAt: { field: [...field, "key"] },
      optional: purpose === undefined,
      note: notes.filter(Boolean).join(". ") || undefined,
    });
    return state !== "absent";
  });
  const refusals = plainLdapPasswords(resource).map((field) =>
    world.report({
      code: "field-invalid",
      field,
      subject: "plain password",
      title: "the LDAP password is plain text",
      message: "The chart refuses an LDAP password given as text. Put it in a Secret, and give {secret, key} here.",
    }),
  );

  const workloads = [DEPLOYMENT, STATEFUL_SET, CRON_JOB, JOB]
    .flatMap((kind) => world.owned(resource, kind).items)
    .filter((workload) => !isFinished(workload));
  for (const workload of workloads) world.follow(workload);
  checkProjection(resource, usable, workloads, world);

  const available = conditionOf(resource, "Available");
  const isRunning = at(resource.body, "status", "phase") === "Running" && available?.status !== "False";
  const configError = isRunning
    ? undefined
    : warningsOf(resource, world).find(({ reason }) => reason === "ConfigError");
  if (configError) reportStatus(world, resource, configError, refusals);
  else if (available?.status === "False") {
    const causes = workloads.map((on) => ({ on }));
    reportStatus(world, resource, { ...available, reason: "Available=False" }, causes);
  }
}

function plainLdapPasswords(resource: Resource): (string | number)[][] {
  const servers = [...VALUES, "global", "appConfig", "ldap", "servers"];
  return Object.keys(objectAt(resource.body, ...servers) ?? {})
    .map((id) => [...servers, id, "password"])
    .filter((field) => stringAt(resource.body, ...field));
}
