import { type Check, eachContainer } from "../check.ts";
import { checkFiles } from "../files/check-files.ts";
import { checkSubPathExpr } from "../files/sub-path-expr.ts";
import { checkLastError } from "../last-error/check-last-error.ts";
import { checkPodSpec } from "./invalid-spec.ts";
import { checkInputs } from "./malformed-values.ts";
import { checkProbes } from "./probes.ts";
import { checkPullSecrets } from "./pull-secrets.ts";
import {
  checkEnvReferences,
  checkPullSecretReferences,
  checkServiceAccount,
  checkVolumeReferences,
} from "./references.ts";
import { checkRunningInputs } from "./running-inputs.ts";
import { checkShellArguments } from "./shell-arguments.ts";
import { checkLoggedReferences, checkUnexpandedReferences } from "./unexpanded-variables.ts";
import { checkUnsetVariable } from "./unset-variable.ts";

/** Every check of a workload. Their order does not matter. */
export const CHECKS: readonly Check[] = [
  checkEnvReferences,
  checkVolumeReferences,
  checkPullSecretReferences,
  checkServiceAccount,
  checkPullSecrets,
  checkPodSpec,
  eachContainer(checkUnexpandedReferences),
  eachContainer(checkLoggedReferences),
  eachContainer(checkInputs),
  checkRunningInputs,
  eachContainer(checkSubPathExpr),
  checkFiles,
  eachContainer(checkProbes),
  eachContainer(checkUnsetVariable),
  eachContainer(checkShellArguments),
  eachContainer(checkLastError),
];
