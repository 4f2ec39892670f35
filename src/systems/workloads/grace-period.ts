/** Starting takes a while, and is no error until this has passed. */
const GRACE_MILLISECONDS = 5 * 60_000;

export function isRecent(since: string | undefined): boolean {
  return since !== undefined && Date.now() - Date.parse(since) < GRACE_MILLISECONDS;
}
