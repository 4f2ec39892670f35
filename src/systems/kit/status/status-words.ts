// What the words of a condition's type, a reason or a phase say. Controllers share a vocabulary, though no standard.

/** `ReconcileError`, `RECONCILE_ERROR` and `reconcile error` are all `reconcile error`. */
export function asLowerCaseWords(name: string): string {
  return (name.slice(0, 200).match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).join(" ").toLowerCase();
}

const FAILURE =
  /\b(?:fail(?:ed|ures?|ing|s)?\b(?! over$)|err(?:ors?|ored)?|exception|invalid|degraded|unhealthy|broken|crash(?:ed|ing)?|back ?off|stalled|denied|forbidden|unauthori[sz]ed|refused|rejected|unreachable|time ?out|timed out|exceeded|missing|misconfigured|unrecoverable|unschedulable|faulted|aborted|lost|conflict(?:ed)?|not (?:found|permitted|allowed)|status unknown)\b/;
/** `NoErrors`, `NotDegraded`, `ErrorCleared`, `FailurePolicyValid` */
const DENIES_FAILURE =
  /\b(?:no|not|non|without|zero) (?!found|permitted|allowed|ready)|\b(?:free|cleared|resolved|recovered|ignored|tolerated|succeeded|successful|success|ok|valid|ready|configured|enabled|set)$/;
const PROGRESS =
  /\b(?:pending|wait(?:ing)?|awaiting|progress(?:ing)?|creating|provisioning|reconciling|initiali[sz](?:ing|ation)|init|installing|starting|started|running|deploying|updating|upgrading|scaling|syncing|issuing|processing|preparing|applying|configuring|restarting|restoring|resuming|rolling|rollout|migrating|bootstrapping|building|unpacking|importing|queued|new|requested|deleting|terminating)\b/;
const AT_REST =
  /\b(?:paused?|suspend(?:ed)?|hibernat\w+|disabled|stopped|halted|idle|inactive|standby|cancel+ed|skipped|completed?|finished|succeeded|deleted|superseded|unused|unmanaged|as expected|to zero|no traffic|not (?:required|needed|enabled|configured|applicable|requested|in use))\b/;

export function saysFailure(name: string): boolean {
  const words = asLowerCaseWords(name);
  return FAILURE.test(words) && !DENIES_FAILURE.test(words);
}

export function saysProgress(name: string): boolean {
  const words = asLowerCaseWords(name);
  if (/\bin progress$|^\w+ing$/.test(words)) return !FAILURE.test(words) && words !== "warning";
  return PROGRESS.test(words) && !/\b(?:not|no|cannot)\b/.test(words);
}

/** It is switched off or done, as its owner wants. */
export function saysAtRest(name: string): boolean {
  return AT_REST.test(asLowerCaseWords(name));
}

/** A sentence that reports a failure, as some controllers write under the reason `Progressing`. */
export function tellsOfFailure(message: string): boolean {
  return /\b(?:failed to|unable to|cannot|could not|error:|forbidden|denied)|" not found/i.test(message);
}

/** `Issuing certificate` tells of progress, while `reading config: EOF` is how Go wraps an error. */
export function tellsOfProgress(message: string): boolean {
  const isUnderWay =
    /\b(?:waiting|in progress|(?:is|are) being)\b/i.test(message) || /^[A-Z][a-z]+ing [^:]*$/.test(message);
  return isUnderWay && !tellsOfFailure(message) && !saysFailure(message);
}

/** The conditions that speak for the whole object. */
const OVERALL =
  /^(?:ready|available|healthy|synced|succeeded|accepted|programmed|resolved refs|established|reconciled|installed|valid|admitted)$/;
const GOOD_WHEN_TRUE = /\b(?:ready|available|healthy|synced|succeeded|success(?:ful)?|reconciled|valid)$/;
const BAD_WHEN_TRUE =
  /^(?:failed|error|invalid)\b|\b(?:failed|failures?|failing|errors?|errored|degraded|stalled|unavailable|unhealthy|invalid|irreconcilable|conflicted|denied|rejected|broken|missing|pressure|terminal|(?:un)?recoverable|not (?:ready|available|healthy|synced|found))$/;

/** `overall` and `part` are healthy when True, and `fault` when False. Of any other type only the reason tells. */
export type Polarity = "overall" | "part" | "fault" | "unknown";

export function polarityOf(type: string): Polarity {
  // Some types have a domain: `example.com/Ready`.
  const words = asLowerCaseWords(type.slice(type.lastIndexOf("/") + 1));
  if (OVERALL.test(words)) return "overall";
  if (BAD_WHEN_TRUE.test(words))
    return /\b(?:no|not|non|without) (?!ready|available|healthy|synced|found)/.test(words) ? "unknown" : "fault";
  return GOOD_WHEN_TRUE.test(words) ? "part" : "unknown";
}
