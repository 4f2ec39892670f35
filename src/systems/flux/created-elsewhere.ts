import { distance } from "fastest-levenshtein";
import { samePath } from "../../model/field-path.ts";
import { itemsAt } from "../../model/json.ts";
import { BUILT_IN_KINDS, isKind, NAMESPACE, SECRET } from "../../model/kinds.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Resource, Target } from "../../model/resource.ts";
import { SOURCE_GROUP } from "../kit/kinds/flux-sources.ts";
import { EXTERNAL_SECRET, targetWrittenBy } from "../kit/kinds/producers.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Reader } from "../world.ts";
import { copiedFrom } from "./artifacts.ts";
import { releaseNamespace } from "./chart-values.ts";
import { skippedByFlux } from "./ignored-objects.ts";
import { BOOTSTRAP, HELM_RELEASE } from "./kinds.ts";
import { hasPlaceholder, mayBecome } from "./placeholder.ts";
import { isRemote } from "./references.ts";
import { isRenderedWhole } from "./render-release.ts";
import { scannedSources } from "./repository.ts";
import { DECRYPTION_SECRET } from "./sops.ts";

/** Reasons why an object that is in no file may still be there. A cluster needs none: it can be asked. */
export function mayBeCreatedElsewhere(miss: Miss, reader: Reader): MissExplanation | undefined {
  const skipped = miss.holder?.stored && skippedByFlux(miss.holder.stored);
  if (skipped) return { unknownBecause: skipped };
  if (!reader.coverage.readsFiles || miss.holder) return undefined;
  if (awaitsVariable(miss, reader)) return { unknownBecause: "a name holds a Flux variable whose value is not known" };
  if (isBootstrapped(miss, reader)) return { unknownBecause: "it is made when Flux is bootstrapped" };
  if (copiedFrom(miss.need.target, reader) !== undefined) return { unknownBecause: "an ArtifactGenerator makes it" };
  return chartMayCreate(miss, reader) ? { unknownBecause: "a HelmRelease's chart may create it" } : undefined;
}

function awaitsVariable({ need: { target } }: Miss, outer: Reader): boolean {
  const patterns = outer.memo(`flux unsubstituted ${target.group} ${target.kind}`, (reader) => {
    const written = isKind(target, SECRET) ? reader.select(EXTERNAL_SECRET).items.map(targetWrittenBy) : [];
    return [...reader.select(target).items, ...written].filter(({ name, namespace }) =>
      hasPlaceholder(`${namespace}/${name}`),
    );
  });
  const fitsNamespace = ({ namespace }: Target): boolean =>
    !namespace || !target.namespace || mayBecome(namespace, target.namespace);
  return patterns.some((pattern) => mayBecome(pattern.name, target.name) && fitsNamespace(pattern));
}

function isBootstrapped({ asker, need: { target, at }, certain }: Miss, reader: Reader): boolean {
  if (!asker.group.endsWith(".fluxcd.io") || (target.namespace ?? BOOTSTRAP) !== BOOTSTRAP) return false;
  if (target.name === BOOTSTRAP) return isKind(target, SECRET) || target.group === SOURCE_GROUP;
  // A dump that lacks the SOPS key shows a fault. A repository never holds it.
  return samePath(at.field, DECRYPTION_SECRET) && (!certain || scannedSources(reader).size > 0);
}

function chartMayCreate(miss: Miss, outer: Reader): boolean {
  const { asker, need } = miss;
  const { target } = need;
  if (isKind(target, NAMESPACE) || !BUILT_IN_KINDS.some((kind) => isKind(kind, target))) return false;
  // Over a cluster, what a release has made is there to be seen. It keeps its status only while it is unchanged.
  const isSettled = ({ body }: Resource): boolean => outer.coverage.appliesFiles && body.status !== undefined;
  const byNamespace = outer.memo("flux releases", (reader) => {
    const unsettled = reader.select(HELM_RELEASE).items.filter((release) => !isRemote(release) && !isSettled(release));
    return groupBy(unsettled, releaseNamespace);
  });
  const releases = byNamespace.get(target.namespace) ?? [];
  // What a release needs before it installs can only come from a release that it waits for.
  const isPrerequisite = isKind(asker, HELM_RELEASE) && need.at.field[1] !== "values";
  const awaited = itemsAt(asker.body, "spec", "dependsOn").map(({ item }) => item.name);
  const makers = releases.filter(({ name }) => !isPrerequisite || awaited.includes(name));
  // Even a chart that was rendered may install an operator that makes more, but hardly for its own objects.
  const isOwn = (release: Resource): boolean => asker.yieldedBy?.id === release.id && isRenderedWhole(release, outer);
  return !makers.every(isOwn) && !isNearMiss(miss);
}

/** In a whole cluster, a namesake elsewhere counts too. */
function isNearMiss({ need, similar, isUnread, elsewhere = [], certain }: Miss): boolean {
  if (isUnread) return true;
  return (similar !== undefined && distance(similar, need.target.name) <= 2) || (certain && elsewhere.length > 0);
}
