import { ABSENT, type Lookup, present } from "../../model/lookup.ts";
import type { LogWant } from "../../model/wants.ts";
import { failureOf } from "./api-error.ts";
import type { Client } from "./client.ts";
import { isPathSegment, withParameters } from "./query.ts";

const LIMIT_BYTES = 512 * 1024;
/** The byte limit cuts off the end, where the error is, so a tail that reaches it is asked for again, shorter. */
const TAIL_LINES = [500, 50, 5];
/** The kubelet sends this with status 200 once the container has been cleaned away. */
const LOG_IS_GONE = /^(unable to retrieve container logs for|failed to try resolving symlinks in path) [^\n]*\n?$/;

export function logPath({ namespace, pod }: LogWant): string {
  return `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(pod)}/log`;
}

/** Absent when the container has not run, or the pod is gone. */
export async function readLog(client: Client, want: LogWant, signal: AbortSignal): Promise<Lookup<string>> {
  const { namespace, pod, container, previous } = want;
  if (!isPathSegment(namespace) || !isPathSegment(pod)) return ABSENT;
  let text = "";
  try {
    for (const tailLines of TAIL_LINES) {
      const parameters = { container, previous, tailLines, limitBytes: LIMIT_BYTES };
      text = await client.text(withParameters(logPath(want), parameters), signal, { brief: true });
      if (Buffer.byteLength(text) < LIMIT_BYTES) break;
    }
  } catch (thrown) {
    const error = failureOf(thrown);
    if (error.status === 400 || error.provesAbsence) return ABSENT;
    throw error;
  }
  return LOG_IS_GONE.test(text) ? ABSENT : present(text);
}
