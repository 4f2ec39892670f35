import { booleanAt, stringAt } from "../../model/json.ts";
import { isKind, type Kind, WORKLOAD_KINDS } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { releaseRevisionsOf } from "../kit/helm/stored-release.ts";
import { EXTERNAL_SECRET } from "../kit/kinds/producers.ts";
import { selectAll } from "../kit/references/select-all.ts";
import { notReadyCondition } from "../kit/status/conditions.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { Fault, FaultQuery, Reader, World } from "../world.ts";
import { releaseNamespace } from "./chart-values.ts";
import { HELM_CHART, HELM_RELEASE, KUSTOMIZATION, SUPPORTING_KINDS } from "./kinds.ts";
import { concealQuoted } from "./quoted-secrets.ts";
import { storedReleaseOf } from "./trace-to-values.ts";

const HEALTH_CHECKED: readonly Kind[] = [
  ...WORKLOAD_KINDS,
  KUSTOMIZATION,
  HELM_RELEASE,
  EXTERNAL_SECRET,
  ...SUPPORTING_KINDS,
];
const TIMED_OUT = /timed out|timeout|deadline exceeded|not ready|stalled resources/;

export function reportFailure(object: Resource, world: World): Fault | undefined {
  const ready = notReadyCondition(object);
  if (!ready) return undefined;
  if (booleanAt(object.body, "spec", "suspend")) {
    world.unverified("it is suspended, so its failing status is frozen");
    return undefined;
  }
  const awaited = [...namedIn(ready.message, world), ...partsOfRelease(object, ready.message, world)];
  const causes = awaited.filter(({ key }) => key !== object.key).map((on) => ({ on }));
  const explains = isKind(object, HELM_RELEASE) ? newestRevisionOf(object, world) : [];
  return reportStatus(world, object, { ...ready, message: concealQuoted(ready.message) }, causes, { explains });
}

/** Helm's own record of the same failure. */
function newestRevisionOf(helmRelease: Resource, reader: Reader): FaultQuery[] {
  const { name, namespace } = storedReleaseOf(helmRelease);
  return releaseRevisionsOf(name, namespace, reader)
    .slice(0, 1)
    .map(({ secret }) => ({ on: secret }));
}

/** A failed health check lists `Kind/namespace/name status: 'Failed'`. */
function namedIn(message: string, reader: Reader): Resource[] {
  return [...message.matchAll(/\b([A-Z]\w+)\/([\w.-]+)\/([\w.-]+) status:/g)].flatMap(
    ([, name, namespace, object = ""]) => {
      const kind = HEALTH_CHECKED.find((known) => known.kind === name);
      return (kind && found(reader.get(targetOf(kind, namespace, object)))) ?? [];
    },
  );
}

/** The chart that a release cannot get, or the workloads that it waited for in vain. */
function partsOfRelease(release: Resource, message: string, reader: Reader): Resource[] {
  if (!isKind(release, HELM_RELEASE)) return [];
  const [namespace, name] = stringAt(release.body, "status", "helmChart")?.split("/") ?? [];
  if (name && message.includes("HelmChart"))
    return [found(reader.get(targetOf(HELM_CHART, namespace, name))) ?? []].flat();
  if (!TIMED_OUT.test(message)) return [];
  const matchLabels = {
    [`${HELM_RELEASE.group}/name`]: release.name,
    [`${HELM_RELEASE.group}/namespace`]: release.namespace,
  };
  return [
    ...selectAll(reader, WORKLOAD_KINDS, { namespace: releaseNamespace(release), selector: { matchLabels } }).items,
  ];
}
