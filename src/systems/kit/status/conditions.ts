import { isList, isObject, type Json, type JsonObject, stringAt } from "../../../model/json.ts";
import { type Condition, conditionOf, type Resource } from "../../../model/resource.ts";
import {
  type Polarity,
  polarityOf,
  saysAtRest,
  saysFailure,
  saysProgress,
  tellsOfFailure,
  tellsOfProgress,
} from "./status-words.ts";

export interface JudgedCondition {
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly message: string;
  readonly since: string | undefined;
  readonly observedGeneration: Json | undefined;
  readonly polarity: Polarity;
  /** `not ready` names no failure, so the rest of the status decides. */
  readonly verdict: "healthy" | "failing" | "not ready" | "in progress" | "neutral";
  /** It belongs to a part of the status, such as a listener or a parent. */
  readonly isNested: boolean;
}

/** `status.parents[0].conditions` is as deep as they usually lie. */
const DEEPEST = 3;
/** These parts of a status keep the past, or the statuses of other objects. */
export const NOT_ITS_OWN: RegExp =
  /history|previous|^last|^atProvider$|^(?:task)?runs$|^nodes$|^resources$|^manifest$/i;

/** Every condition in the status, the object's own first. */
export function conditionsOf({ body }: Resource): JudgedCondition[] {
  return conditionsIn(body.status, 0);
}

function conditionsIn(part: Json | undefined, depth: number): JudgedCondition[] {
  if (depth > DEEPEST) return [];
  if (isList(part)) return part.flatMap((item) => conditionsIn(item, depth + 1));
  if (!isObject(part)) return [];
  const nested = Object.entries(part)
    .filter(([name, value]) => typeof value === "object" && name !== "conditions" && !NOT_ITS_OWN.test(name))
    .flatMap(([, value]) => conditionsIn(value, depth + 1));
  return [...latestOfEachType(part.conditions).map((entry) => judge(entry, depth > 0)), ...nested];
}

/** Some controllers append to the list, and a few keep a map by type. */
function latestOfEachType(conditions: Json | undefined): JsonObject[] {
  const entries = isObject(conditions)
    ? Object.entries(conditions).map(([type, entry]) => isObject(entry) && { type, ...entry })
    : isList(conditions)
      ? conditions
      : [];
  const latest = new Map<string, JsonObject>();
  for (const entry of entries) {
    if (!isObject(entry) || typeof entry.type !== "string") continue;
    if ((sinceOf(entry) ?? "") >= (sinceOf(latest.get(entry.type)) ?? "")) latest.set(entry.type, entry);
  }
  return [...latest.values()];
}

function sinceOf(entry: JsonObject | undefined): string | undefined {
  return stringAt(entry, "lastTransitionTime") ?? stringAt(entry, "lastUpdateTime");
}

function judge(entry: JsonObject, isNested: boolean): JudgedCondition {
  const [type = "", reason = "", message = ""] = ["type", "reason", "message"].map((name) => stringAt(entry, name));
  const written = typeof entry.status === "object" ? "" : String(entry.status ?? "");
  const status = /^true$/i.test(written) ? "True" : /^false$/i.test(written) ? "False" : written;
  const polarity = polarityOf(type);
  const verdict = verdictOf(polarity, status, reason, message);
  const { observedGeneration } = entry;
  return { type, status, reason, message, since: sinceOf(entry), observedGeneration, polarity, verdict, isNested };
}

function verdictOf(polarity: Polarity, status: string, reason: string, message: string): JudgedCondition["verdict"] {
  // A list of faults may leave the status out, since an entry is there only while it holds.
  if (polarity === "fault") {
    if (status !== "True" && status !== "") return "neutral";
  } else if (polarity === "unknown") {
    const isFailure = reason ? saysFailure(reason) : status === "False" && tellsOfFailure(message);
    return isFailure ? "failing" : "neutral";
  } else if (status === "True") return "healthy";
  if (status === "Unknown" && tellsOfProgress(message)) return "in progress";
  if (saysFailure(reason) || saysFailure(status)) return "failing";
  if (saysAtRest(reason)) return "neutral";
  if (saysProgress(reason)) return tellsOfFailure(message) ? "failing" : "in progress";
  if (polarity === "fault") return "failing";
  if (status === "False") return tellsOfFailure(message) ? "failing" : "not ready";
  return polarity === "overall" ? "in progress" : "neutral";
}

/** Whether the object's own condition of this type is "True". */
export function hasCondition(object: Resource, type: string): boolean {
  return conditionOf(object, type)?.status === "True";
}

/** The `Ready` condition, while it is "False". */
export function notReadyCondition(object: Resource): Condition | undefined {
  const ready = conditionOf(object, "Ready");
  return ready?.status === "False" ? ready : undefined;
}
