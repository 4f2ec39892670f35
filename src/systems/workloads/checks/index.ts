import { type Check, eachContainer } from "../check.ts";
import { checkFiles } from "../files/check-files.ts";
import { checkSubPathExpr } from "../files/sub-path-expr.ts";
import { checkLastError } from "../last-error/check-last-error.ts";
import { checkPodSpec } from "./invalid-spec.ts";
import { checkCertificates, checkVariableValues } from "./malformed-values.ts";
import { checkPullSecrets } from "./pull-secrets.ts";
import {
  checkEnvReferences,
  checkPullSecretReferences,
  checkServiceAccount,
  checkVolumeReferences,
} from "./references.ts";
import { checkLoggedReferences, checkUnexpandedReferences } from "./unexpanded-variables.ts";
import { checkUnsetVariable } from "./unset-variable.ts";

/** Their order does not matter. */
export const CHECKS: readonly Check[] = [
  checkEnvReferences,
  checkVolumeReferences,
  checkPullSecretReferences,
  checkServiceAccount,
  checkPullSecrets,
  checkPodSpec,
  eachContainer(checkUnexpandedReferences),
  eachContainer(checkLoggedReferences),
  eachContainer(checkVariableValues),
  eachContainer(checkSubPathExpr),
  checkFiles,
  eachContainer(checkCertificates),
  eachContainer(checkUnsetVariable),
  eachContainer(checkLastError),
];
