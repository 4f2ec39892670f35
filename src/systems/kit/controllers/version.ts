import lessThan from "semver/functions/lt.js";

/** A version that cannot be seen counts as the newest, and a release candidate as its release. */
export function isBefore(version: string | undefined, release: string): boolean {
  return version !== undefined && lessThan(version.replace(/-.*/, ""), release);
}
