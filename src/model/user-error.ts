import { foreign } from "./marks.ts";

/** The run cannot go on, for a reason that the user can mend. The message is one line: why, and what to do. */
export class UserError extends Error {}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** Begins every reason that a caught exception gives. The tests fail on any result that holds it. */
export const BUG_PREFIX = "a bug in kt's";

/** Why something is unknown when our own code threw. `part` names that code, such as "Pod checks". */
export function bugReason(part: string, thrown: unknown): string {
  return `${BUG_PREFIX} ${part} stopped them (${foreign(messageOf(thrown))})`;
}
