import { type Check, eachContainer } from "../check.ts";
import { checkPodFiles } from "../examination.ts";
import { checkPodSpec } from "./invalid-spec.ts";
import { checkCertificates, checkVariableValues } from "./malformed-values.ts";
import { checkPullSecrets } from "./pull-secrets.ts";
import {
  checkBinaryKeys,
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
  checkBinaryKeys,
  checkVolumeReferences,
  checkPullSecretReferences,
  checkServiceAccount,
  checkPullSecrets,
  checkPodSpec,
  eachContainer(checkUnexpandedReferences),
  eachContainer(checkLoggedReferences),
  eachContainer(checkVariableValues),
  checkPodFiles,
  eachContainer(checkCertificates),
  eachContainer(checkUnsetVariable),
];
