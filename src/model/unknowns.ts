import type { FieldPath } from "./field-path.ts";
import { type Json, stringAt, stringLeaves } from "./json.ts";
import { isAsServed, type Resource } from "./resource.ts";

/**
 * Text in an object that stands for a value not yet known, such as what a chart draws at random. The mark goes by the
 * text and not by a path, so it holds when a field is moved, trimmed or copied into another.
 */
export interface StandIn {
  readonly pattern: RegExp;
  /** A clause that names no single object, so that equal reasons fold. */
  readonly reason: string;
}

export const VARIABLE: StandIn = {
  pattern: /\$\{#?\w[^}]{0,256}\}+/,
  reason: "it holds a ${variable} that is filled in later",
};

/** Deploy tools replace these on the way, so they mark every object that a server has yet to see. */
const BEFORE_DEPLOY: readonly StandIn[] = [VARIABLE, { pattern: /^ENC\[/, reason: "it is encrypted" }];

/** The mark on some text that was read from the object: a value, a key, or a part of one. */
export function standInOf(object: Resource, text: string): StandIn | undefined {
  if (isAsServed(object)) return undefined;
  const marks = ({ pattern }: StandIn): boolean => pattern.test(text);
  return object.standIns?.find(marks) ?? BEFORE_DEPLOY.find(marks);
}

/** Whether every string at or below a value of the object is as the cluster will get it. */
export function isKnown(object: Resource, value: Json | undefined): boolean {
  return [...stringLeaves(value)].every(({ text }) => !standInOf(object, text));
}

/** Like `stringAt`, but a value that is not yet known reads as undefined. */
export function knownStringAt(object: Resource, ...path: FieldPath): string | undefined {
  const text = stringAt(object.body, ...path);
  return isKnown(object, text) ? text : undefined;
}
