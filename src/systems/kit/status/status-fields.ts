// What a status says outside its conditions: in a phase, or in a field that holds an error.
import { at, isList, isObject, type Json, type JsonObject, objectAt, stringAt } from "../../../model/json.ts";
import type { Resource } from "../../../model/resource.ts";
import { NOT_ITS_OWN } from "./conditions.ts";
import { saysFailure, tellsOfFailure } from "./status-words.ts";

export interface Phase {
  readonly text: string;
  /** The part of the status that holds it, and may explain it. */
  readonly part: JsonObject;
}

/** `phase`, `currentState`, `updateStatus`, but not `lastPhase` or `desiredState`. */
const PHASE_FIELD = /^(?!last|prev|desired|target|expected)\w*(?:phase|state|status|health|robustness)$/i;
const PHASE_MEMBER = /^(?:state|status|phase|result|health|lastObservedState)$/;
const FAILING_PHASE = /^(?:red|not ?ready|unavailable|critical)$/i;
const MOST_WORDS_IN_PHASE = 8;
const ERROR_FIELD = /^(?!last|prev)\w*(?:error|failure)Message$|^(?:errMsg|errors?|problems)$/i;
const EXPLAINING_FIELDS = [
  "message",
  "phaseReason",
  "failureReason",
  "validationErrors",
  "lastMessage",
  "lastError",
  "reason",
  "description",
  "logs",
];

const isShort = (text: string): boolean => text.split(" ").length <= MOST_WORDS_IN_PHASE;

/** Some controllers keep a phase in a map of its own, as in `applicationState.state` and `ceph.health`. */
export function phasesOf({ body }: Resource): Phase[] {
  const status = objectAt(body, "status") ?? {};
  return Object.entries(status)
    .flatMap(([name, value]): Phase[] => {
      const isPhase = PHASE_FIELD.test(name);
      if (typeof value === "string") return isPhase ? [{ text: value, part: status }] : [];
      if (!isObject(value) || NOT_ITS_OWN.test(name)) return [];
      return Object.keys(value)
        .filter((member) => (isPhase ? PHASE_MEMBER.test(member) : member === "health"))
        .map((member) => ({ text: stringAt(value, member) ?? "", part: value }));
    })
    .filter(({ text }) => text !== "" && (isShort(text) || tellsOfFailure(text)));
}

export function isFailing({ text }: Phase): boolean {
  return saysFailure(text) || tellsOfFailure(text) || FAILING_PHASE.test(text);
}

export function phaseMessageOf({ body }: Resource, { part }: Phase): string {
  const texts = [part, objectAt(body, "status") ?? {}].flatMap((each) => [
    errorIn(each),
    ...EXPLAINING_FIELDS.map((name) => textIn(each[name])),
  ]);
  return texts.find(Boolean) ?? "";
}

/** An error at the top of the status, or in a list such as `byPod`. A lone `message` counts if it tells of one. */
export function statedError({ body }: Resource): string | undefined {
  const status = objectAt(body, "status") ?? {};
  const items = Object.entries(status).flatMap(([name, value]) =>
    isList(value) && name !== "conditions" && !NOT_ITS_OWN.test(name) ? value.filter(isObject) : [],
  );
  const message = (status.conditions ? undefined : stringAt(status, "message")) ?? "";
  // A count such as "0 failed" is no failure.
  const isFailure = tellsOfFailure(message) || (isShort(message) && saysFailure(message) && !/\b0\b/.test(message));
  return (
    errorIn(status) ?? items.map(({ errors }) => textIn(errors)).find(Boolean) ?? (isFailure ? message : undefined)
  );
}

function errorIn(part: JsonObject): string | undefined {
  return Object.keys(part)
    .filter((name) => ERROR_FIELD.test(name))
    .map((name) => textIn(part[name]))
    .find(Boolean);
}

/** A text, a map with a `message`, or the first of a list of either. */
function textIn(value: Json | undefined): string | undefined {
  const first = isList(value) ? at(value, 0) : value;
  return stringAt(first) ?? stringAt(first, "message");
}
