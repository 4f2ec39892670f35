import { distinctBy } from "../../model/collections.ts";
import { fieldOfKey, holdsKeys } from "../../model/contents.ts";
import { numberAt } from "../../model/json.ts";
import { isWorkload } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { type Written, writtenAt } from "../../model/object-source.ts";
import { keyOf, labelOf, type Resource } from "../../model/resource.ts";
import { counted, sentences } from "../../model/wording.ts";
import type { Analysis } from "../analysis.ts";
import type { Claim, ResolvedNeed } from "../description.ts";
import type { Linked } from "../findings/causes.ts";

/** A claim whose object or key was there before the change. */
interface Loss extends ResolvedNeed {
  readonly claim: Claim;
}

/** Where a change takes away what something still reads, the finding says so, and points at the file that changed. */
export function blameChange(causesOf: Linked["causesOf"], before: Analysis, after: Analysis): Linked["causesOf"] {
  const losses = [...causesOf.keys()].flatMap((claim) => lossOf(claim, before, after) ?? []);
  const blamed = new Map<Claim, Claim>();
  for (const same of groupBy(losses, ({ claim, need }) => claim.fault.causeKey ?? keyOf(need.target)).values()) {
    const readers = readersText(same.map(({ claim }) => claim.describer));
    for (const loss of same) blamed.set(loss.claim, withBlame(loss, readers));
  }
  const amended = (claim: Claim): Claim => blamed.get(claim) ?? claim;
  return new Map([...causesOf].map(([claim, causes]) => [amended(claim), new Set([...causes].map(amended))]));
}

function lossOf(claim: Claim, before: Analysis, after: Analysis): Loss | undefined {
  const { fault, describer } = claim;
  if (fault.code !== "key-missing" && fault.code !== "object-missing") return undefined;
  const edge = after.descriptions.get(describer.id)?.edges.find(({ resolution }) => resolution.fault === fault);
  if (!edge) return undefined;
  const { target, key } = edge.need;
  const reader = before.readerFor(before.store.byId(describer.id) ?? before.store.byId(describer.key) ?? describer);
  const wasThere =
    fault.code === "key-missing"
      ? key !== undefined && found(reader.holder(target))?.keys.has(key)
      : (holdsKeys(target) ? reader.holder(target) : reader.get(target)).state === "present";
  return wasThere ? { ...edge, claim } : undefined;
}

/** "3 running workloads read" */
function readersText(describers: readonly Resource[]): string {
  const readers = distinctBy(describers, ({ key }) => key);
  const isRunning = ({ served }: Resource): boolean =>
    ["readyReplicas", "numberReady"].some((field) => numberAt(served, "status", field));
  const noun = readers.every(isRunning) ? "running workload" : readers.every(isWorkload) ? "workload" : "object";
  return `${counted(readers.length, noun)} ${readers.length === 1 ? "reads" : "read"}`;
}

function withBlame({ claim, need: { target, key }, resolution }: Loss, readers: string): Claim {
  const { fault, describer } = claim;
  const isKey = fault.code === "key-missing";
  const what = isKey ? `the key ${key}` : labelOf(target);
  const verb = isKey ? "removes" : "deletes";
  const keep = { title: `Keep ${what} until nothing reads it` };
  return {
    ...claim,
    fault: {
      ...fault,
      title: `this change ${verb} ${isKey ? `the key ${key} of ${target.name}` : `${target.kind} ${target.name}`}`,
      message: sentences(`${readers} ${what}, which this change ${verb}`, fault.message),
      written: fault.written ?? (writtenAt(describer) ? undefined : changedPlace(resolution)),
      // What the cluster still has cannot be added to it.
      fixes: [keep, ...(fault.fixes ?? []).filter(({ status }) => status !== "needs-value")],
    },
  };
}

function changedPlace({ holder }: ResolvedNeed["resolution"]): Written | undefined {
  const { stored, producers = [], keys } = holder ?? {};
  const [field] = stored ? fieldOfKey(stored, keys?.keys().next().value ?? "") : [];
  return (stored && writtenAt(stored, field ? [field] : [])) ?? (producers[0] && writtenAt(producers[0]));
}
