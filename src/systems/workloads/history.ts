import { only } from "../../model/collections.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { numberAt, parseJson, stringMapAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import { kubectlName } from "../../model/patch-or-replace.ts";
import { annotationValue, LAST_APPLIED, labelOf, type Resource } from "../../model/resource.ts";
import { age, listed } from "../../model/wording.ts";
import type { PodFailure } from "../kit/pods/pod-failures.ts";
import { isReady } from "../kit/pods/pod-status.ts";
import { createdAt, type Revision, revisionsOf } from "../kit/pods/revisions.ts";
import type { WorkloadEvidence } from "./evidence.ts";
import { type ChangedInput, inputsChangedAfter, startOf } from "./inputs/changed-inputs.ts";
import { hasFailingPod } from "./recovery.ts";
import { templateChanges } from "./template-changes.ts";

/** A change that comes at most this many milliseconds before the first failure came "just before" it. */
const JUST_BEFORE = 15 * 60_000;
/** An older change is not worth a mention. */
const LONG_BEFORE = 7 * 24 * 3_600_000;

/** What changed around a failure. All of it is marked text. */
export interface History {
  readonly sentences: readonly string[];
  /** Set when the failure began with a change, which then stands for its cause: "image changed". */
  readonly trigger?: string | undefined;
  /** The one field of the workload that changed. */
  readonly field?: FieldPath | undefined;
  readonly rollbacks: readonly Proposal[];
}

export function historyOf(evidence: WorkloadEvidence, failure: PodFailure): History {
  const revisions = revisionsOf(evidence.workload, evidence.family, evidence.reader);
  const own = revisions.find(({ pods }) => pods.includes(failure.pod));
  const older = revisions.filter(({ number }) => own && number < own.number);
  const before = older.find(isServing) ?? older[0];
  const parts = [
    ...(own && before ? [templateHistory(evidence, failure, before, own, own === revisions[0])] : []),
    ...inputHistories(evidence, failure, (before ?? own)?.object ?? evidence.workload),
  ];
  const triggers = parts.filter(({ trigger }) => trigger);
  return {
    sentences: parts.flatMap(({ sentences }) => sentences),
    trigger: triggers[0]?.trigger,
    field: only(triggers)?.field,
    rollbacks: parts.flatMap(({ rollbacks }) => rollbacks),
  };
}

function isServing({ object, pods }: Revision): boolean {
  return pods.some(isReady) || Boolean(numberAt(object.body, "status", "readyReplicas"));
}

/** Milliseconds. NaN when either time is not known. */
function between(from: string | undefined, to: string | undefined): number {
  return Date.parse(to ?? "") - Date.parse(from ?? "");
}

function templateHistory(
  { workload, spec, failures, reader }: WorkloadEvidence,
  failure: PodFailure,
  before: Revision,
  own: Revision,
  isLatest: boolean,
): History {
  const changes = templateChanges(before.template, own.template);
  const [first] = changes;
  if (!first) return { sentences: [], rollbacks: [] };
  const serves = isServing(before);
  const name = `${serves ? "last healthy" : "previous"} ${before.object.kind}, ${before.object.name}`;
  const texts = changes.map(({ text }) => text);
  const sentences = [`Since the ${name}: ${listed(texts, 5)}`];
  // The change may be an attempt at a repair, and going back would trade one failure for another.
  if (!serves && hasFailingPod(before, failures))
    return { sentences: [...sentences, "Its pods fail too"], rollbacks: [] };
  const hasReadyPod = own.pods.some((pod) => isReady(pod) && !failure.pods.includes(pod));
  const isTrigger =
    isLatest && !hasReadyPod && (serves || between(createdAt(own.object), failure.since) <= JUST_BEFORE);
  if (!isTrigger) return { sentences, rollbacks: [] };
  const what =
    changes.length === 1
      ? foreign(first.steps.findLast((step) => !/^(?:value|\d+)$/.test(step)) ?? "")
      : `${changes.length} fields`;
  const rollback: Proposal = {
    title: `Roll back to revision ${before.number}`,
    status: "advice",
    command: `${reader.kubectl(workload.namespace)} rollout undo ${kubectlName(workload)} --to-revision=${before.number}`,
    caveat: `${serves ? "That revision's pods are ready" : "Whether that revision worked is not known"}. Undo the change at its source too, or the next deploy brings it back`,
  };
  const field = changes.length === 1 ? [...spec.field.slice(0, -1), ...first.field] : undefined;
  return { sentences, trigger: `${what} changed`, field, rollbacks: [rollback] };
}

/** A Secret or ConfigMap takes effect at the next start, which may come long after the edit. */
function inputHistories(evidence: WorkloadEvidence, { pod, since }: PodFailure, baseline: Resource): History[] {
  const lastGoodStart = evidence.family.pods
    .filter((other) => other !== pod && isReady(other))
    .flatMap((other) => startOf(other) ?? [])
    .sort()
    .at(-1);
  const known = [startOf(pod), lastGoodStart ?? createdAt(baseline)];
  return inputsChangedAfter(known.sort()[0], evidence).flatMap((input): History[] => {
    const { stored, time } = input;
    const lead = between(time, since);
    const keys = editedKeys(stored);
    const names = keys.map(([key]) => key);
    const what = `${labelOf(stored)}${names.length > 0 ? `, key ${listed(names, 3)},` : ""} changed`;
    // An object that came a moment after its workload was applied with it, and has replaced nothing.
    if (time === createdAt(stored) && between(createdAt(evidence.workload), time) < JUST_BEFORE) return [];
    if (!(lead >= 0)) return [{ sentences: [`${what} at ${foreign(time)}, after the pod started`], rollbacks: [] }];
    const isUnseenByReadyPods = between(lastGoodStart, time) > 0;
    const unseen = isUnseenByReadyPods ? ", and after the pods that are still ready had started" : "";
    const sentences = [`${what} ${age(lead)} before the first failure${unseen}`];
    if (!isUnseenByReadyPods && lead > JUST_BEFORE) return lead > LONG_BEFORE ? [] : [{ sentences, rollbacks: [] }];
    return [{ sentences, trigger: `${stored.name} changed`, rollbacks: restoreKeys(input, keys) }];
  });
}

/** The keys of a ConfigMap that differ from what `kubectl apply` last wrote, with their values then. */
function editedKeys(stored: Resource): [key: string, applied: string][] {
  if (stored.kind !== "ConfigMap") return [];
  const now = stringMapAt(stored.body, "data");
  const applied = stringMapAt(parseJson(annotationValue(stored, LAST_APPLIED) ?? ""), "data");
  return Object.entries(applied).filter(([key, value]) => now[key] !== value);
}

function restoreKeys({ stored }: ChangedInput, keys: readonly [string, string][]): Proposal[] {
  if (keys.length === 0) return [];
  const edits = keys.map(([key, value]) => ({ resource: stored, op: "set", path: ["data", key], value }) as const);
  return [{ title: `Put ${labelOf(stored)} back to what was last applied`, status: "advice", edits }];
}
