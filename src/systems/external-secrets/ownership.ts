import type { Proposal } from "../../model/fix.ts";
import { objectLink } from "../../model/graph.ts";
import { at, listAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { keyOf, labelOf, ownerOf, type Resource, type Target } from "../../model/resource.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { EXTERNAL_SECRET, targetWrittenBy } from "../kit/kinds/producers.ts";
import { useSecret } from "../kit/secrets/use-secret.ts";
import type { Miss, MissExplanation } from "../system.ts";
import type { Holder, Reader, World } from "../world.ts";
import { CREATION_POLICY, creationPolicyOf, isDeleted, TARGET_NAME } from "./target.ts";

const MERGE_RULE = "creationPolicy Merge never creates the Secret, although the ExternalSecret shows Ready.";

/** The rules beyond "two owners", which the engine reports. */
export function checkOwnership(secret: Resource, world: World): void {
  const policy = creationPolicyOf(secret);
  const target = targetWrittenBy(secret);
  if (policy === "None" || !isKind(target, SECRET)) return;
  if (policy === "Merge") {
    world.need({ target, at: { field: TARGET_NAME }, note: MERGE_RULE, fixes: () => [createToo(secret)] });
  }
  const holder = found(world.holder(target));
  const rival =
    holder && (policy === "Owner" ? foreignController(secret, holder) : owningSibling(secret, holder, world));
  if (!rival) return;
  const rule =
    policy === "Owner"
      ? "it cannot take over a Secret that another object controls"
      : `no other ExternalSecret may write it, not even with creationPolicy ${policy}`;
  const merge = proposeSetting("Add the keys with creationPolicy: Merge", secret, CREATION_POLICY, "Merge");
  world.report({
    code: "ownership-conflict",
    field: TARGET_NAME,
    subject: labelOf(target),
    title: `Secret ${target.name} has another owner`,
    message: `${labelOf(secret)} writes ${labelOf(target)}, which ${labelOf(rival)} owns; ${rule}`,
    chain: [
      objectLink(rival, { detail: "owns" }),
      objectLink(holder.stored ?? target),
      objectLink(secret, { status: "broken", detail: "writes it too" }),
    ],
    fixes: isKind(rival, EXTERNAL_SECRET)
      ? [{ title: `Move its entries into ${labelOf(rival)}, or write another Secret` }]
      : [{ ...merge, caveat: `${labelOf(rival)} may remove them again.` }],
  });
}

function controllerOf({ stored }: Holder): Target | undefined {
  const isControlled = listAt(stored?.body, "metadata", "ownerReferences").some(
    (owner) => at(owner, "controller") === true,
  );
  return stored && isControlled ? ownerOf(stored) : undefined;
}

function foreignController(secret: Resource, holder: Holder): Target | undefined {
  const owner = controllerOf(holder);
  if (!owner || keyOf(owner) === secret.key) return undefined;
  return holder.producers.some(({ key }) => key === keyOf(owner)) ? undefined : owner;
}

function owningSibling(secret: Resource, holder: Holder, reader: Reader): Target | undefined {
  const owner = controllerOf(holder);
  if (owner) return isKind(owner, EXTERNAL_SECRET) && owner.name !== secret.name ? owner : undefined;
  const mayMeet = (other: Resource): boolean => reader.coverage.willMeet(other, secret);
  const others = holder.producers.filter((other) => isKind(other, EXTERNAL_SECRET) && other.key !== secret.key);
  return others.find((other) => creationPolicyOf(other) === "Owner" && mayMeet(other));
}

function createToo(secret: Resource): Proposal {
  return {
    title: `Let ${labelOf(secret)} create the Secret, with creationPolicy: Owner`,
    edits: [{ op: "set", resource: secret, path: CREATION_POLICY, value: "Owner" }],
    caveat: "If something else is meant to create this Secret, repair that instead: Owner wipes other writers' keys.",
  };
}

/** An ExternalSecret that looks like the producer of a missing Secret, and is not. */
export function explainUnwritten({ asker, need, holder, certain }: Miss, reader: Reader): MissExplanation | undefined {
  const { target } = need;
  if (holder || !isKind(target, SECRET) || isKind(asker, EXTERNAL_SECRET)) return undefined;
  const neighbours = reader
    .select(EXTERNAL_SECRET, { namespace: target.namespace })
    .items.filter(({ namespace }) => namespace === target.namespace);
  const idle = neighbours.find((secret) => targetWrittenBy(secret).name === target.name);
  if (idle && isDeleted(idle)) {
    const explanation = `${labelOf(idle)} deleted it, since its remote secret is gone (deletionPolicy: Delete).`;
    return {
      explanation,
      chain: [objectLink(idle, { detail: "deleted it" })],
      fixes: [{ title: "Restore the remote secret" }],
    };
  }
  if (idle && certain) {
    const explanation = `${labelOf(idle)} names it, but creationPolicy ${creationPolicyOf(idle)} never creates the Secret.`;
    return {
      explanation,
      chain: [objectLink(idle, { detail: "does not create it", field: CREATION_POLICY })],
      fixes: [createToo(idle)],
      causes: [{ on: idle, codes: ["object-missing"] }],
    };
  }
  const namesake = neighbours.find(({ name, bundle }) => name === target.name && (certain || bundle === asker.bundle));
  if (idle || !namesake) return undefined;
  const { name } = targetWrittenBy(namesake);

  return {
    explanation: `${labelOf(namesake)} has that name, but writes the Secret ${name}.`,
    fixes: useSecret({ asker, need }, name),
  };
}
