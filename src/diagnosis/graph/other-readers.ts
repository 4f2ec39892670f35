import { holdsKeys } from "../../model/contents.ts";
import type { Scope } from "../../model/diagnosis.ts";
import type { Readership } from "../../model/graph-readers.ts";
import { EVENT, isBulkKind, isCustomGroup, isKind, type Kind, POD } from "../../model/kinds.ts";
import { foreign } from "../../model/marks.ts";
import { groupBy } from "../../model/multimap.ts";
import type { Resource } from "../../model/resource.ts";
import { type Want, wantKey } from "../../model/wants.ts";
import { listed } from "../../model/wording.ts";
import { LISTED_KINDS } from "../../systems/index.ts";
import type { Analysis } from "../analysis.ts";
import { NOT_READ_YET, RecordingReader } from "../lookups/reader.ts";
import { newReads } from "../memo.ts";

const isListed = (kind: Kind): boolean => LISTED_KINDS.some((listed) => isKind(listed, kind));

/** The kinds in a namespace that may refer to a Secret or ConfigMap. */
function readerKinds({ registry, store }: Analysis): Kind[] {
  const custom = store.snapshot.kinds
    .all()
    .filter(
      (kind) =>
        isCustomGroup(kind.group) && !isListed(kind) && !isBulkKind(kind) && !kind.clusterScoped && !kind.isComputed,
    );
  return [...LISTED_KINDS, ...custom].filter(
    (kind) => !registry.isClusterScoped(kind) && !isKind(kind, EVENT) && !holdsKeys(kind),
  );
}

/** A reader that asks on nobody's behalf, and so takes in every alternative. */
function readerIn(analysis: Analysis, namespace: string | undefined): RecordingReader {
  const nobody = { ...POD, id: "", key: "", apiVersion: "v1", namespace, name: "", body: {} };
  return new RecordingReader(analysis, { ...nobody, origin: { type: "cluster" } }, newReads());
}

/** Has everything beside the focused objects described, and returns the lists that are still to be fetched for that. */
export function followReaders(focused: readonly Resource[], scope: Scope, analysis: Analysis): Want[] {
  if (!analysis.store.snapshot.coverage.asksServer) return [];
  const needed = focused.flatMap(({ id }) => analysis.descriptions.get(id)?.edges.map(({ need }) => need.target) ?? []);
  const namespaces = [...focused, ...needed.filter(holdsKeys), scope].flatMap(({ namespace }) => namespace ?? []);
  return [...new Set(namespaces)].flatMap((namespace) => {
    const reader = readerIn(analysis, namespace);
    for (const kind of readerKinds(analysis))
      for (const object of reader.select(kind, { namespace }).items) analysis.follow(object);
    return [...reader.reads.wants.values()];
  });
}

/** How far the search for the readers of a namespace's Secrets and ConfigMaps went. */
export function searchOf(analysis: Analysis, namespace: string | undefined): Pick<Readership, "unread" | "within"> {
  const { coverage } = analysis.store.snapshot;
  if (!coverage.asksServer) return { unread: [], within: coverage.provesAbsence ? undefined : "in the files" };
  const reader = readerIn(analysis, namespace);
  const kinds = readerKinds(analysis);
  const gaps = kinds.flatMap((kind) => {
    const { items, incomplete } = reader.select(kind, { namespace });
    const reason = incomplete ?? (items.every((object) => analysis.covers(object)) ? undefined : NOT_READ_YET);
    // A whole diagnosis lists every custom kind that the server has, so one that it never listed is not served.
    if (reason === NOT_READ_YET && !isListed(kind)) return [];
    // A refusal names its kind, which would keep like refusals from standing together.
    return reason === undefined
      ? []
      : { kind: kind.kind, reason: reason.startsWith("forbidden") ? "forbidden" : reason };
  });
  const unread = [...groupBy(gaps, ({ reason }) => reason)].map(([reason, alike]) => {
    const names = alike.map(({ kind }) => kind);
    return reason === NOT_READ_YET
      ? `the other objects of namespace ${namespace}`
      : `${listed(names, 4)} (${foreign(reason)})`;
  });
  const isClusterRead = analysis.store.answer(wantKey({ type: "list", kind: POD }))?.state === "present";
  return { unread, within: isClusterRead ? undefined : `in namespace ${namespace}` };
}
