import { isSymptom } from "../../model/codes.ts";
import { append } from "../../model/multimap.ts";
import type { Resource } from "../../model/resource.ts";
import type { Fault, FaultQuery } from "../../systems/world.ts";
import type { Claim } from "../description.ts";
import { findCycles } from "./cycles.ts";
import { severityOf } from "./identity.ts";

export interface Linked {
  /** The claims that hold, each with those that cause it. It may still hold cycles. */
  readonly causesOf: ReadonlyMap<Claim, ReadonlySet<Claim>>;
  readonly silenced: readonly Claim[];
}

const blocks = (claim: Claim): boolean => claim.fault.blocks ?? severityOf(claim) === "error";

/** Decides which waits come true, and ties each claim to its causes. A silenced claim blocks and causes nothing. */
export function linkCauses(proposed: readonly Claim[], isSilenced: (claim: Claim) => boolean): Linked {
  const cycles = findCycles(proposed);
  const byFault = new Map<Fault, Claim>(proposed.map((claim) => [claim.fault, cycles.get(claim) ?? claim]));
  const claims = [...byFault.values()];

  const waitingFor = new Map<string, Claim[]>();
  for (const claim of claims) for (const awaited of claim.wait?.on ?? []) append(waitingFor, awaited.id, claim);

  const reached = new Set(claims.filter(({ wait }) => !wait || wait.proven));
  const causesOf = new Map<Claim, Set<Claim>>();
  const silenced: Claim[] = [];
  const byObject = new Map<string, Claim[]>();
  const failing = new Set<string>();
  for (const claim of reached) {
    if (isSilenced(claim)) {
      silenced.push(claim);
      continue;
    }
    causesOf.set(claim, new Set());
    for (const id of new Set([claim.describer.id, (claim.fault.resource ?? claim.describer).id])) {
      append(byObject, id, claim);
      if (!blocks(claim) || failing.has(id)) continue;
      failing.add(id);
      for (const waiter of waitingFor.get(id) ?? [])
        if (waiter.wait?.on.every((awaited) => failing.has(awaited.id))) reached.add(waiter);
    }
  }

  const find = ({ on, codes, subject }: FaultQuery, byDefault: (claim: Claim) => boolean): Claim[] =>
    (byObject.get(on.id) ?? []).filter((claim) =>
      codes === undefined && subject === undefined
        ? byDefault(claim)
        : (codes?.includes(claim.fault.code) ?? true) && (subject === undefined || subject === claim.fault.subject),
    );
  // An object's failing status adds nothing where its fault is known.
  const blockersOf = (on: Resource): Claim[] => {
    const all = find({ on }, blocks);
    const faults = all.filter(({ fault, wait }) => wait !== undefined || !isSymptom(fault.code));
    return faults.length > 0 ? faults : all;
  };

  for (const [claim, causes] of causesOf) {
    const named = (claim.fault.causes ?? []).flatMap((cause) => {
      if (!("on" in cause)) return byFault.get(cause) ?? [];
      return cause.codes === undefined && cause.subject === undefined ? blockersOf(cause.on) : find(cause, blocks);
    });
    for (const cause of [...named, ...(claim.wait?.on.flatMap(blockersOf) ?? [])]) {
      if (cause !== claim && causesOf.has(cause)) causes.add(cause);
    }
    for (const query of claim.fault.explains ?? []) {
      for (const effect of find(query, ({ fault, wait }) => isSymptom(fault.code) && !wait))
        if (effect !== claim) causesOf.get(effect)?.add(claim);
    }
  }
  return { causesOf, silenced };
}
