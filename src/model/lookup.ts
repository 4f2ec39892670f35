/** Three answers, never two. Only `absent` may become an error. */
export type Lookup<T> = Present<T> | Absent | Unanswered;

export interface Present<T> {
  readonly state: "present";
  readonly value: T;
}

export interface Absent {
  readonly state: "absent";
}

export interface Unanswered {
  readonly state: "unknown";
  /** A clause that names no single object, so that equal reasons fold: "not in the files". */
  readonly reason: string;
}

export const ABSENT: Absent = { state: "absent" };

export function present<T>(value: T): Present<T> {
  return { state: "present", value };
}

export function unanswered(reason: string): Unanswered {
  return { state: "unknown", reason };
}

export function found<T>(lookup: Lookup<T> | undefined): T | undefined {
  return lookup?.state === "present" ? lookup.value : undefined;
}

export const NO_NAMESPACE = "the files give no namespace (pass -n)";
