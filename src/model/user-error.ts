/** The run cannot go on, for a reason that the user can mend. The message is one line: why, and what to do. */
export class UserError extends Error {}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
