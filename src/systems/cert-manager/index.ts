import { INGRESS, isKind } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { CERTIFICATE, GATEWAY } from "../kit/kinds/producers.ts";
import type { System } from "../system.ts";
import { checkCertificate } from "./certificate.ts";
import { checkShim } from "./check-shim.ts";
import { explainCertificateName, provideIssued } from "./issued-secret.ts";
import { checkIssuer, provideAccountKey } from "./issuer.ts";
import { explainWrongKind } from "./issuer-ref.ts";
import { CERTIFICATE_REQUEST, CHALLENGE, CLUSTER_ISSUER, ISSUER } from "./kinds.ts";
import { checkWebhookSolvers } from "./solvers.ts";

const KINDS = [CERTIFICATE, ISSUER, CLUSTER_ISSUER, INGRESS, GATEWAY];

const isIssuer = (object: Resource): boolean => isKind(object, ISSUER) || isKind(object, CLUSTER_ISSUER);

export const certManager: System = {
  name: "cert-manager",
  versions: "v1, up to v1.21",
  kinds: KINDS,
  producers: KINDS,
  reads: [CERTIFICATE_REQUEST, CHALLENGE],
  provides: (object) => (isIssuer(object) ? provideAccountKey(object) : provideIssued(object)),

  describe(object, world): void {
    if (isIssuer(object)) {
      checkWebhookSolvers(object, world);
      checkIssuer(object, world);
    } else if (isKind(object, CERTIFICATE)) checkCertificate(object, world);
    else checkShim(object, world);
  },

  onMiss: (miss, reader) => explainWrongKind(miss, reader) ?? explainCertificateName(miss, reader),
};
