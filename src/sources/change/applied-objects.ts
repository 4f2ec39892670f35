import { isDeepStrictEqual } from "node:util";
import { Doctor } from "../../diagnosis/doctor.ts";
import { pathOf } from "../../diagnosis/lookups/alternatives.ts";
import { stringAt } from "../../model/json.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { buildOf } from "../../model/object-source.ts";
import { documentOf } from "../../model/origin.ts";
import { annotationsOf, labelOf, labelsOf, type Resource, toResource } from "../../model/resource.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import { UserError } from "../../model/user-error.ts";
import { listed } from "../../model/wording.ts";
import { SYSTEMS } from "../../systems/index.ts";
import { releaseBehind } from "../../systems/kit/helm/chart-resource.ts";
import { inScopeOf, withMetadata } from "../files/objects.ts";
import { diagnoseFully } from "../rounds.ts";
import type { Source } from "../source.ts";

/** Marks with which Helm, Flux and Argo CD leave an object in the cluster once its manifest is gone. */
const NEVER_PRUNED =
  /^(?:helm\.sh\/resource-policy=keep|kustomize\.toolkit\.fluxcd\.io\/prune=disabled|argocd\.argoproj\.io\/sync-options=.*Prune=false)/;

const isSkipped = (object: Resource): boolean => SYSTEMS.some((system) => system.skips?.(object));

/** What some files would put into one cluster. */
export interface Applied {
  /** Those that stand in the files and their builds. */
  readonly stored: readonly Resource[];
  /** The same as their controllers apply them, with whatever those add. */
  readonly final: readonly Resource[];
}

/** `namespace` is for the objects that name none. The cluster's catalogue knows which kinds need one. */
export async function appliedObjects(
  files: Source,
  cluster: Snapshot,
  namespace: string,
  signal: AbortSignal,
): Promise<Applied> {
  const stored = [...files.snapshot.objects.byId.values()];
  const final = [...(await diagnoseFully(files, new Doctor(files.snapshot), signal)).objects()];
  // Nothing installs a chart that merely lies in the folder, with its default values.
  const idle = new Set(
    stored.filter((object) => releaseBehind(object)?.circumstances.isFound).map(({ bundle }) => bundle),
  );
  const isApplied = (object: Resource): boolean => !idle.has(object.bundle) || releaseBehind(object) !== undefined;
  const placed = (object: Resource): Resource => {
    const { kinds } = cluster.kinds.has(object) ? cluster : files.snapshot;
    if (object.namespace !== undefined || kinds.infoOf(object).clusterScoped) return inScopeOf(kinds, object);
    const body = withMetadata(object.body, "namespace", namespace);
    return { ...object, ...toResource(body, object.origin, object.bundle), id: object.id };
  };
  return {
    stored: stored.filter((object) => isApplied(object) && !isSkipped(object)).map(placed),
    final: final.filter(isApplied).map(placed),
  };
}

/** A cluster can take only one of several overlays that give the same object, and a guess would raise false alarms. */
export function requireOneCluster({ final }: Applied): void {
  const named = final.filter(
    (object) => stringAt(object.body, "metadata", "name") && object.kind !== "Namespace" && pathOf(object),
  );
  for (const [first, ...others] of groupBy(named, ({ key }) => key).values()) {
    const rivals = others.filter(
      (other) => first && pathOf(other) !== pathOf(first) && !isDeepStrictEqual(other.body, first.body),
    );
    if (first && rivals.length > 0)
      throw new UserError(
        `--live lays the files over one cluster, but ${listed([first, ...rivals].map(pathOf), 6)} each give a different ${labelOf(first)}; name this cluster's with -k or -f`,
      );
  }
}

/** The objects that a change takes out of the files. One whose file or build no longer reads is unknown, not deleted. */
export function deletedObjects(before: Applied, after: Applied, files: Snapshot): Resource[] {
  const kept = new Set(after.final.map(({ key }) => key));
  const yielders = new Set(after.final.map(({ yieldedBy }) => yieldedBy?.key));
  const hasFallenSilent = ({ key }: Resource): boolean => kept.has(key) && !yielders.has(key);
  const broken = new Set(
    [...files.notices.values()].flatMap(({ severity, location, resource }) =>
      severity === "error" ? (location?.file ?? resource.name) : [],
    ),
  );
  const isUnread = (object: Resource): boolean => {
    const request = buildOf(object);
    const build = request && files.answerTo({ type: "build", request });
    return (
      build?.state === "unknown" ||
      found(build)?.error !== undefined ||
      broken.has(documentOf(object.origin)?.file.path ?? "") ||
      (object.yieldedBy !== undefined && (hasFallenSilent(object.yieldedBy) || isUnread(object.yieldedBy)))
    );
  };
  const isPruned = (object: Resource): boolean =>
    !Object.entries({ ...labelsOf(object), ...annotationsOf(object) }).some((pair) =>
      NEVER_PRUNED.test(pair.join("=")),
    );
  return before.final.filter(
    (object) => !kept.has(object.key) && !isUnread(object) && isPruned(object) && !isSkipped(object),
  );
}
