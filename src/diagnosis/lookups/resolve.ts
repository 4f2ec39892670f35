import { holdsKeys } from "../../model/contents.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { isDefaultServiceAccount } from "../../model/implicit-objects.ts";
import type { Absent, Unanswered } from "../../model/lookup.ts";
import { conditionOf, labelOf, type Resource } from "../../model/resource.ts";
import { standInOf } from "../../model/unknowns.ts";
import type { Miss, MissExplanation } from "../../systems/system.ts";
import type { Fault, Need, Resolution } from "../../systems/world.ts";
import type { DescribingWorld } from "../describe.ts";
import type { Prediction } from "./holder.ts";
import { lackingCopyFaults } from "./lacking-copies.ts";
import { findLookalikes } from "./lookalikes.ts";
import { missingKeyFault } from "./missing-key.ts";
import { missingObjectFault } from "./missing-object.ts";
import { downstreamLinks, placeOf } from "./need-links.ts";
import { NOT_IN_FILES, NOT_READ_YET } from "./reader.ts";
import { unreadNeighbour } from "./unread-neighbour.ts";

export type Explanation = Exclude<MissExplanation, { unknownBecause: string }>;

/** Matches a need with what exists or will be written, and reports what is wrong. */
export function resolveNeed(world: DescribingWorld, need: Need): Resolution {
  if (!holdsKeys(need.target)) {
    const lookup = world.get(need.target);
    if (lookup.state !== "present") return resolveMissingObject(world, need, lookup);
    const fault = need.ready && !need.optional ? waitUntilReady(world, need, lookup.value) : undefined;
    return { state: "present", object: lookup.value, fault };
  }
  const lookup = world.prediction(need.target);
  if (lookup.state !== "present") return resolveMissingObject(world, need, lookup);
  const holder = lookup.value;
  const value = need.key === undefined ? undefined : holder.keys.get(need.key);
  if (need.key !== undefined && !value)
    return { object: holder.stored, holder, ...resolveMissingKey(world, need, need.key, holder) };
  if (need.key !== undefined && !need.optional)
    for (const lack of lackingCopyFaults(world, need, need.key, holder)) world.report(lack);
  const isThere = holder.stored !== undefined && (need.key === undefined || holder.storedKeys.has(need.key));
  const fault = isThere || need.optional ? undefined : waitForProducers(world, need, holder);
  return { state: "present", object: holder.stored, holder, value, fault };
}

function resolveMissingObject(world: DescribingWorld, need: Need, lookup: Absent | Unanswered): Resolution {
  if (isDefaultServiceAccount(need.target, need.target.name)) return { state: "present" };
  if (need.optional) return { state: lookup.state };
  const observed = lookup.state === "unknown" && lookup.reason !== NOT_READ_YET && need.provenMissing !== undefined;
  if (observed && need.provenMissing === "key" && need.key !== undefined) {
    return { state: "absent", fault: world.report({ ...missingKeyFault(world, need, need.key), observed }) };
  }
  const certain = lookup.state === "absent" || (observed && need.provenMissing === "object");
  if (!certain && world.coverage.asksServer)
    return giveUp(world, need, lookup.state === "unknown" ? lookup.reason : "");
  if (lookup.state === "absent") world.confirmAbsence(need.target);
  if (holdsKeys(need.target) && !producersAreRead(world, need)) return giveUp(world, need, NOT_READ_YET);

  const byName = findLookalikes(world, need.target, certain);
  const unread = byName.similar ? undefined : unreadNeighbour(world, need);
  const lookalikes = unread ? { ...byName, similar: unread, isUnread: true } : byName;
  const elsewhere = lookalikes.elsewhere.flatMap(({ namespace }) => namespace ?? []);
  const answer = askSystems(world, {
    asker: world.asker,
    need,
    certain,
    similar: lookalikes.similar?.name,
    isUnread: unread !== undefined,
    elsewhere,
  });
  if (answer && "unknownBecause" in answer && need.provenMissing === undefined)
    return giveUp(world, need, answer.unknownBecause);
  const explanation = answer && "explanation" in answer ? answer : undefined;
  const fault = (): Fault => ({ ...missingObjectFault(world, need, { certain, explanation, lookalikes }), observed });
  if (certain) return { state: "absent", fault: world.report(fault()) };

  const reason = lookup.state === "unknown" ? lookup.reason : NOT_IN_FILES;
  if (explanation || (reason === NOT_IN_FILES && lookalikes.elsewhere.length > 0))
    return { state: "unknown", fault: world.report(fault()) };
  if (reason === NOT_IN_FILES && lookalikes.similar) world.report(fault(), { unlessUsed: lookalikes.similar.key });
  return giveUp(world, need, reason);
}

function resolveMissingKey(
  world: DescribingWorld,
  need: Need,
  key: string,
  holder: Prediction,
): Pick<Resolution, "state" | "fault"> {
  const unseen = need.provenMissing === "key" ? undefined : holder.open;
  if (need.optional) return { state: unseen === undefined ? "absent" : "unknown" };
  if (unseen !== undefined) {
    return { ...giveUp(world, need, unseen), fault: holder.stored ? undefined : waitForProducers(world, need, holder) };
  }
  if (!producersAreRead(world, need)) return giveUp(world, need, NOT_READ_YET);
  const answer = askSystems(world, { asker: world.asker, need, holder, certain: true });
  if (answer && "unknownBecause" in answer && need.provenMissing === undefined)
    return giveUp(world, need, answer.unknownBecause);
  // A failing producer with an open key set may be why the key has not arrived.
  const causes = holder.writes
    .filter(({ contents }) => contents.open !== undefined)
    .map(({ producer }) => ({ on: producer }));
  const fault = missingKeyFault(world, need, key, holder, answer && "explanation" in answer ? answer : undefined);
  return {
    state: "absent",
    fault: world.report({
      ...fault,
      causes: [...causes, ...(fault.causes ?? [])],
      observed: holder.open !== undefined,
    }),
  };
}

function giveUp(world: DescribingWorld, need: Need, reason: string): Resolution {
  world.unverified(reason, { target: need.target, field: need.at.field });
  return { state: "unknown" };
}

/** A narrowed run has not listed the producers. It must, before it says that nothing writes an object. */
function producersAreRead(world: DescribingWorld, { target: { namespace } }: Need): boolean {
  if (!world.coverage.asksServer) return true;
  const gaps = world.context.registry.producerKinds.map((kind) => world.select(kind, { namespace }).incomplete);
  return !gaps.includes(NOT_READ_YET);
}

/** A name that is not yet known may turn into any other, so its miss is unknown before any system is asked. */
function askSystems(world: DescribingWorld, miss: Miss): MissExplanation | undefined {
  const { target, key, writtenIn = world.asker } = miss.need;
  const standIn = [target.name, target.namespace, miss.holder && key].flatMap(
    (part) => standInOf(writtenIn, part ?? "") ?? [],
  )[0];
  if (standIn) return { unknownBecause: standIn.reason };
  const answers = world.context.registry.systems.flatMap((system) => system.onMiss?.(miss, world) ?? []);
  const explained = answers.find((answer) => "explanation" in answer);
  const template = explained?.stepper?.template;
  if (template) world.offer(() => [template]);
  return explained ?? answers[0];
}

function waitForProducers(world: DescribingWorld, need: Need, holder: Prediction): Fault | undefined {
  const key = holder.stored ? need.key : undefined;
  const writes = holder.writes.filter(({ provision, contents }) =>
    key === undefined ? provision.mode !== "merge-only" : contents.keys.has(key),
  );
  const on = writes.map(({ producer }) => producer);
  const [first] = on;
  // What an object generates once, it generates before it uses it.
  if (writes.some(({ producer, provision }) => producer.id === world.asker.id && provision.mode === "once"))
    return undefined;
  // An object that we may not read is probably there, left by the producer's last success.
  const mayExist = holder.existence === "unknown" && world.coverage.asksServer && need.provenMissing === undefined;
  if (!first || mayExist) return undefined;
  const what = key === undefined ? labelOf(need.target) : `key ${key} of ${labelOf(need.target)}`;
  const unwritten = { status: "effect", detail: "is not written" } as const;
  const fault: Fault = {
    code: "not-ready",
    severity: need.severity,
    ...placeOf(need, need.at),
    subject: `waits for ${what}`,
    mergeKey: `waits for ${what}`,
    causeKey: `${first.id} writes ${what}`,
    title: `waits for ${need.target.kind} ${need.target.name}`,
    message: `${labelOf(world.asker)} waits for ${what}, which ${labelOf(first)} has not written`,
    chain: [
      objectLink(first, { status: "effect" }),
      ...(key === undefined
        ? [objectLink(need.target, unwritten)]
        : [objectLink(need.target), keyLink(need.target, key, unwritten)]),
      ...downstreamLinks(world.asker, need),
    ],
  };
  return world.report(fault, {
    wait: { on, certain: holder.existence !== "unknown", proven: need.provenMissing !== undefined },
  });
}

function waitUntilReady(world: DescribingWorld, need: Need, awaited: Resource): Fault | undefined {
  if (conditionOf(awaited, "Ready")?.status === "True" && conditionOf(world.asker, "Ready")?.status === "True")
    return undefined;
  const fault: Fault = {
    code: "not-ready",
    severity: need.severity,
    ...placeOf(need, need.at),
    subject: `waits for ${labelOf(awaited)}`,
    mergeKey: `waits for ${labelOf(awaited)}`,
    causeKey: awaited.id,
    title: `waits for ${awaited.kind} ${awaited.name}`,
    message: `${labelOf(world.asker)} waits for ${labelOf(awaited)}, which does not work`,
    chain: [objectLink(awaited, { status: "effect" }), ...downstreamLinks(world.asker, need)],
  };
  return world.report(fault, { wait: { on: [awaited], certain: true } });
}
