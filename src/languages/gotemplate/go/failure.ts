/** A function fails with this. The message is Go's, and is hidden when the function has seen a secret. */
export class FunctionError extends Error {}

/** A failure whose message names only types, so that it may be shown even for secret arguments. */
export class WrongType extends FunctionError {}

export const NIL_DEREFERENCE = "runtime error: invalid memory address or nil pointer dereference";

/** For the Go functions that drop an error, and give a fixed value in its place. */
export function orDefault<T>(attempt: () => T, fallback: T): T {
  return orElse(attempt, () => fallback);
}

/** For the Go functions that reword an error, or return its text as their result. */
export function orElse<T>(attempt: () => T, fallback: (error: FunctionError) => T): T {
  try {
    return attempt();
  } catch (thrown) {
    if (thrown instanceof FunctionError) return fallback(thrown);
    throw thrown;
  }
}
