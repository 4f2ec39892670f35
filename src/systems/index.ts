import { BUILT_IN_KINDS, type KindInfo, kindKey } from "../model/kinds.ts";
import { argocd } from "./argocd/index.ts";
import { certManager } from "./cert-manager/index.ts";
import { copiers } from "./custom-resources/copiers/index.ts";
import { customResources } from "./custom-resources/index.ts";
import { secretGenerator } from "./custom-resources/secret-generator.ts";
import { externalSecrets } from "./external-secrets/index.ts";
import { flux } from "./flux/index.ts";
import { gitlab } from "./gitlab/index.ts";
import { helm } from "./helm/index.ts";
import { ingressNginx } from "./ingress-nginx/index.ts";
import { CHART } from "./kit/helm/chart-resource.ts";
import { kustomize } from "./kustomize/index.ts";
import { manifests } from "./manifests/index.ts";
import { openshift } from "./openshift/index.ts";
import { sealedSecrets } from "./sealed-secrets/index.ts";
import { secretgen } from "./secretgen/index.ts";
import { sveltos } from "./sveltos/index.ts";
import type { System } from "./system.ts";
import { workloads } from "./workloads/index.ts";

export const SYSTEMS: readonly System[] = [
  workloads,
  manifests,
  secretgen,
  gitlab,
  argocd,
  sveltos,
  kustomize,
  ingressNginx,
  externalSecrets,
  flux,
  helm,
  certManager,
  sealedSecrets,
  openshift,
  copiers,
  secretGenerator,
  customResources,
];

const distinct = (kinds: readonly KindInfo[]): KindInfo[] => [
  ...new Map(kinds.map((kind) => [kindKey(kind), kind])).values(),
];

/** The kinds that a whole diagnosis lists. */
export const LISTED_KINDS: readonly KindInfo[] = distinct(SYSTEMS.flatMap((system) => system.kinds)).filter(
  (kind) => kind !== CHART,
);

/** Every kind whose names and scope are known without a server. */
export const KNOWN_KINDS: readonly KindInfo[] = distinct([
  ...BUILT_IN_KINDS,
  ...LISTED_KINDS,
  ...SYSTEMS.flatMap((system) => system.reads ?? []),
]);
