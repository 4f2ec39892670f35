import { getOrAdd } from "../../model/collections.ts";
import { objectLink } from "../../model/graph.ts";
import { groupBy } from "../../model/multimap.ts";
import { conditionOf, labelOf } from "../../model/resource.ts";
import { listed } from "../../model/wording.ts";
import type { Claim } from "../description.ts";

/** Finds rings of waits that nothing can break. Returns, for one wait of each ring, the fault that replaces it. */
export function findCycles(claims: readonly Claim[]): Map<Claim, Claim> {
  const waits = claims.filter(
    ({ wait, describer }) =>
      wait?.certain && wait.on.length === 1 && conditionOf(describer, "Ready")?.status !== "True",
  );
  const awaitedId = (claim: Claim): string => claim.wait?.on[0]?.id ?? "";
  const outgoing = new Map<string, Set<Claim>>();
  const incoming = groupBy(waits, awaitedId);
  for (const claim of waits) getOrAdd(outgoing, claim.describer.id, () => new Set()).add(claim);

  // Peel off whatever waits for nothing; each wait that remains leads into a ring.
  const free = new Set([...incoming.keys()].filter((id) => !outgoing.has(id)));
  for (const id of free) {
    for (const claim of incoming.get(id) ?? []) {
      const rest = outgoing.get(claim.describer.id);
      if (rest?.delete(claim) && rest.size === 0) free.add(claim.describer.id);
    }
  }

  const replacements = new Map<Claim, Claim>();
  const seen = new Set<Claim>();
  for (const start of outgoing.values()) {
    const path: Claim[] = [];
    let [claim] = start;
    while (claim && !seen.has(claim)) {
      seen.add(claim);
      path.push(claim);
      [claim] = outgoing.get(awaitedId(claim)) ?? [];
    }
    const ring = claim && path.includes(claim) ? path.slice(path.indexOf(claim)) : [];
    const [first] = ring.toSorted((a, b) => a.describer.key.localeCompare(b.describer.key));
    if (!first) continue;
    const at = ring.indexOf(first);
    replacements.set(first, cycleClaim(first, [...ring.slice(at), ...ring.slice(0, at)]));
  }
  return replacements;
}

function cycleClaim({ fault, describer }: Claim, ring: readonly Claim[]): Claim {
  const others = ring.slice(1).map((claim) => labelOf(claim.describer));
  return {
    describer,
    fault: {
      code: "dependency-cycle",
      resource: fault.resource,
      field: fault.field,
      span: fault.span,
      subject: fault.subject,
      title: others.length === 0 ? "waits for itself" : "objects wait for each other",
      message: `${labelOf(describer)} waits for itself${others.length === 0 ? "" : `, through ${listed(others)}`}, so it can never start`,
      chain: ring
        .toReversed()
        .map((claim) =>
          objectLink(claim.describer, { status: "broken", detail: claim.fault.title, field: claim.fault.field }),
        ),
      fixes: [{ title: "Remove one of these dependencies, or create one of the awaited objects by hand" }],
    },
  };
}
