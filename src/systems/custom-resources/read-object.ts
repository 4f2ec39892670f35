import { CODES, isCode, isSymptom } from "../../model/codes.ts";
import { DAEMON_SET, DEPLOYMENT, isCustomGroup, JOB, POD, STATEFUL_SET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { ownerOf, type Resource } from "../../model/resource.ts";
import { type Health, healthOf, type StatusFailure } from "../kit/status/failures.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { Reader, World } from "../world.ts";
import { checkReferences } from "./references/check-references.ts";
import { rowsOf } from "./table/index.ts";
import { passesTest } from "./table/path-patterns.ts";

const MOST_QUOTED = 3;
const MOST_OWNERS = 4;
const FAULT_CODES = Object.keys(CODES)
  .filter(isCode)
  .filter((code) => !isSymptom(code));
const OWNED_WORKLOADS = [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB, POD];

/** Reads what any object shows: its references, and the failures that its controller reports. */
export function readObject(object: Resource, world: World): void {
  const rows = rowsOf(object);
  if (rows.some(({ hasOwnSystem }) => hasOwnSystem)) return;
  const isSuspended = rows.some(({ suspended }) => passesTest(object.body, suspended));
  const health: Health = isSuspended ? { failures: [], works: false } : healthOf(object, world);
  const named = checkReferences(object, health, world);
  if (health.unknownBecause) world.unverified(health.unknownBecause);
  const [failure, ...others] = withoutRepeats(health.failures);
  if (!failure) return;

  const parts = (object.namespace === undefined ? [] : OWNED_WORKLOADS).flatMap(
    (kind) => world.owned(object, kind).items,
  );
  const owners = customOwnersOf(object, world);
  const causes = [
    ...[...named, ...parts].filter((other) => !owners.includes(other)).map((on) => ({ on })),
    // A fault in what made this object explains it, while that owner's failing status is the effect of this one.
    ...owners.map((on) => ({ on, codes: FAULT_CODES })),
  ];
  reportStatus(world, object, failure, causes, {
    severity: failure.severity,
    others,
    explains: failure.severity === "error" ? owners.map((on) => ({ on })) : undefined,
    causeKey: failure.message
      ? JSON.stringify([object.kind, failure.severity, failure.reason, failure.message])
      : undefined,
  });
}

function customOwnersOf(object: Resource, reader: Reader, depth = 0): Resource[] {
  const target = ownerOf(object);
  const owner = target && isCustomGroup(target.group) && depth < MOST_OWNERS ? found(reader.get(target)) : undefined;
  return owner ? [owner, ...customOwnersOf(owner, reader, depth + 1)] : [];
}

/** An Event or a second condition often repeats the first. */
function withoutRepeats(failures: readonly StatusFailure[]): StatusFailure[] {
  const kept: StatusFailure[] = [];
  for (const failure of failures) {
    const repeats = ({ message }: StatusFailure): boolean =>
      message.includes(failure.message) || failure.message.includes(message);
    if (kept.length < MOST_QUOTED && !kept.some(repeats)) kept.push(failure);
  }
  return kept;
}
