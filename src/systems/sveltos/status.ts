import { at, booleanAt, itemsAt, stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelValue, type Resource, targetOf } from "../../model/resource.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import { isTemplated } from "../kit/templating/rendered-text.ts";
import type { Reader, World } from "../world.ts";
import { loggedError } from "./controllers.ts";
import { sourceOf } from "./events.ts";
import { CLUSTER_PROFILE, EVENT_TRIGGER, PROFILE, SVELTOS_CLUSTER, TRIGGER_LABEL } from "./kinds.ts";
import { triggerOf } from "./profile.ts";

const HARMLESS = /waiting for confirmation before removing/;

/** addon-controller quotes the template twice, even when it came from a Secret. This keeps only Go's error. */
export function abridged(message: string): string {
  return message
    .replace(
      /(failed to instantiate policy from Data) .*?(?=: error (?:executing|parsing) template "|: template: |$)/s,
      "$1 …",
    )
    .replace(/(error \w+ template) "(?:[^"\\]|\\.)*"?/s, '$1 "…"');
}

/** `matched` says that an event is there, so that a profile is due. */
export function reportTriggerStatus(trigger: Resource, world: World, matched: boolean): void {
  const failed = itemsAt(trigger.body, "status", "clusterInfo").find(({ item }) =>
    stringAt(item, "status")?.startsWith("Failed"),
  )?.item;
  if (failed) {
    reportStatus(world, trigger, {
      reason: stringAt(failed, "status") ?? "",
      message: abridged(stringAt(failed, "failureMessage") ?? ""),
    });
    return;
  }
  // The status says Provisioned while templates fail. A log's error may be old, so it counts only while no profile exists.
  const logged = matched ? loggedError(world, trigger) : undefined;
  if (logged === undefined) return;
  const profiles = world.select(CLUSTER_PROFILE, { selector: { matchLabels: { [TRIGGER_LABEL]: trigger.name } } });
  if (profiles.items.length === 0 && !profiles.incomplete)
    reportStatus(world, trigger, {
      reason: "Provisioned, but it has no ClusterProfile and event-manager logs",
      message: abridged(logged),
    });
}

export function describeReport(report: Resource, world: World): void {
  const message = stringAt(report.body, "status", "failureMessage");
  if (!message || HARMLESS.test(message)) return;
  const triggers = world.select(EVENT_TRIGGER).items.filter(({ body }) => {
    const name = stringAt(body, "spec", "eventSourceName") ?? "";
    return name === sourceOf(report) || isTemplated(name);
  });
  for (const trigger of triggers) world.follow(trigger);
  const causes = triggers.map((on) => ({ on }));
  reportStatus(world, report, { reason: "a failure", message: abridged(message) }, causes);
}

export function profileOf(summary: Resource, reader: Reader): Resource | undefined {
  const [clusterWide, own] = ["cluster-profile-name", "profile-name"].map((label) =>
    labelValue(summary, `projectsveltos.io/${label}`),
  );
  if (clusterWide) return found(reader.get(targetOf(CLUSTER_PROFILE, undefined, clusterWide)));
  return own ? found(reader.get(targetOf(PROFILE, summary.namespace, own))) : undefined;
}

export function describeSummary(summary: Resource, world: World): void {
  const { body } = summary;
  const failures = [
    ...itemsAt(body, "status", "featureSummaries").map(({ item }) => ({
      reason: `${stringAt(item, "featureID") ?? "a feature"} ${stringAt(item, "status") ?? "Failed"}`,
      message: stringAt(item, "failureMessage") ?? "",
    })),
    { reason: "a failure", message: stringAt(body, "status", "failureMessage") ?? "" },
    ...itemsAt(body, "status", "helmReleaseSummaries").map(({ item }) => ({
      reason: `a failure of the release ${stringAt(item, "releaseName") ?? "without a name"}`,
      message: stringAt(item, "failureMessage") || (stringAt(item, "conflictMessage") ?? ""),
    })),
  ];
  const failure =
    failures.find(({ message }) => message !== "") ?? failures.find(({ reason }) => reason.includes(" Failed"));
  if (!failure) return;
  const profile = profileOf(summary, world);
  const trigger = profile && triggerOf(profile, world);
  const clusterName = stringAt(body, "spec", "clusterName");
  const cluster = clusterName ? found(world.get(targetOf(SVELTOS_CLUSTER, summary.namespace, clusterName))) : undefined;
  const inputs = [profile, trigger, cluster].filter((input) => input !== undefined);
  for (const input of inputs) world.follow(input);
  const causes = inputs.map((on) => ({ on }));
  reportStatus(world, summary, { ...failure, message: abridged(failure.message) }, causes);
}

export function describeCluster(cluster: Resource, world: World): void {
  const { body } = cluster;
  const down = stringAt(body, "status", "connectionStatus") === "Down";
  if (down) reportStatus(world, cluster, { reason: "Down", message: stringAt(body, "status", "failureMessage") ?? "" });
  const authority = ["spec", "workloadIdentity", "caSecretRef", "name"];
  const authorityName = stringAt(body, ...authority);
  if (authorityName)
    world.need({ target: targetOf(SECRET, cluster.namespace, authorityName), at: { field: authority }, key: "ca.crt" });
  if (booleanAt(body, "spec", "pullMode") || at(body, "spec", "workloadIdentity")) return;
  const kubeconfig = stringAt(body, "spec", "kubeconfigName") || `${cluster.name}-sveltos-kubeconfig`;
  world.need({
    target: targetOf(SECRET, cluster.namespace, kubeconfig),
    at: { field: ["spec", "kubeconfigName"] },
    key: stringAt(body, "spec", "kubeconfigKeyName") || undefined,
    keyAt: { field: ["spec", "kubeconfigKeyName"] },
    // A cluster that is connected has its kubeconfig, whether or not the input shows it.
    optional: !down && booleanAt(body, "status", "ready") === true && world.coverage.readsFiles,
  });
}
