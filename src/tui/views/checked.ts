import type { Diagnosis } from "../../model/diagnosis.ts";
import type { Finding } from "../../model/finding.ts";
import { isWorkload } from "../../model/kinds.ts";
import { labelOf, ownerOf, qualifiedName, type Resource } from "../../model/resource.ts";
import { type CloserLook, closerLookKey } from "../keys/closer-look.ts";
import { passes } from "../keys/filter.ts";
import { movementKeys, placeOrTop } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import { SEVERITIES, type Status } from "../status.ts";
import type { Context, Subject, View, ViewType } from "../view.ts";
import { isUnready } from "../workloads.ts";
import { openGraph } from "./graph/graph.ts";
import { stepThrough } from "./stepper/step-through.ts";

/** A workload, an object that holds templates, or something that could not be checked. */
export type CheckedRow = { readonly id: string; readonly status: Status } & (
  | { readonly object: Resource; readonly finding?: Finding | undefined }
  | { readonly object?: undefined; readonly finding: Finding }
);

export interface CheckedState {
  /** A row's id. */
  readonly selected?: string | undefined;
}

const SOUND: Status = { symbol: "✓", word: "no problem", tone: "ok" };
/** Nothing is wrong yet, as in a rollout, and yet a tick beside "0/2 ready" would not be believed. */
const UNREADY: Status = { symbol: "·", word: "no problem yet", tone: "warning" };

/** The worst root cause that touches each object, by its key. */
function causesByKey({ findings }: Diagnosis): Map<string, Finding> {
  const causes = new Map<string, Finding>();
  let root: Finding | undefined;
  for (const finding of findings) {
    if (finding.causedBy.length === 0) root = finding;
    for (const object of [finding.object, ...(finding.impact.workloads ?? [])])
      if (object && root && !causes.has(object.key)) causes.set(object.key, root);
  }
  return causes;
}

function statusOf(object: Resource, finding: Finding | undefined): Status {
  if (finding) return SEVERITIES[finding.severity];
  return isUnready(object) ? UNREADY : SOUND;
}

const allRows = memoLast((diagnosis: Diagnosis, namespace: string | undefined): CheckedRow[] => {
  const isListed = (object: Resource): boolean => {
    if (namespace !== undefined && object.namespace !== namespace) return false;
    if (!isWorkload(object)) return object.group.includes(".") && diagnosis.templates(object).length > 0;
    const owner = ownerOf(object);
    return !owner || !isWorkload(owner);
  };
  const causes = causesByKey(diagnosis);
  const objects = diagnosis.focused.length > 0 ? diagnosis.focused : [...diagnosis.objects()].filter(isListed);
  const rows = objects.map((object) => {
    const finding = causes.get(object.key);
    const status = statusOf(object, finding);
    const order = `${[SEVERITIES.error, SEVERITIES.warning, UNREADY, status].indexOf(status)} ${qualifiedName(object)}`;
    return { id: object.id, object, finding, status, order };
  });
  const unchecked = diagnosis.findings.filter(({ severity }) => severity === "info");
  return [
    ...unchecked.map((finding) => ({ id: finding.id, finding, status: SEVERITIES.info })),
    ...rows.sort((a, b) => (a.order < b.order ? -1 : 1)),
  ];
});

const rowsPassing = memoLast((rows: readonly CheckedRow[], filter: string) =>
  rows.filter(({ object }) => filter === "" || passes(filter, object ? labelOf(object) : "not checked")),
);

export function checkedRows({ diagnosis, session, filter }: Context): readonly CheckedRow[] {
  return rowsPassing(allRows(diagnosis, session.scope.namespace), filter);
}

export function placeOf({ selected }: CheckedState, context: Context): number {
  return placeOrTop(checkedRows(context), ({ id }) => id === selected);
}

function selectedRow(state: CheckedState, context: Context): CheckedRow | undefined {
  return checkedRows(context)[placeOf(state, context)];
}

function subjectOf(state: CheckedState, context: Context): Subject {
  const row = selectedRow(state, context);
  return row?.object ? { resource: row.object } : { finding: row?.finding, resource: row?.finding.object };
}

function closerLook(state: CheckedState, context: Context): CloserLook | undefined {
  const { object, finding } = selectedRow(state, context) ?? {};
  if (finding && (!object || finding.severity !== "info"))
    return { verb: object ? "problem" : "read", run: () => ({ select: finding.id }) };
  if (!object) return undefined;
  return isWorkload(object) || context.diagnosis.templates(object).length === 0
    ? { verb: "graph", run: () => ({ open: openGraph(object.key, context) }) }
    : { verb: "step", run: () => stepThrough({ resource: object }, context) };
}

export const checkedView: ViewType<CheckedState> = {
  name: "What was checked",
  filters: true,
  bindings: [
    ...movementKeys<CheckedState>({
      verb: "move",
      help: "Select a workload or a template resource",
      at: placeOf,
      last: (_, context) => checkedRows(context).length - 1,
      moveTo: (_, place, context) => ({ state: { selected: checkedRows(context)[place]?.id } }),
    }),
    closerLookKey("Open its problem; without one, a workload's graph or a template's stepper", closerLook),
  ],
  subject: subjectOf,
};

export function openChecked(): View {
  return { type: checkedView, state: {} };
}
