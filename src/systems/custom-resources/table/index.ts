import { distinctBy, getOrAdd } from "../../../model/collections.ts";
import { isKind, type Kind, type KindInfo, kindKey } from "../../../model/kinds.ts";
import { ARGO_CD_SECRETS } from "./argo-cd.ts";
import { ARGO_CD_NOTIFICATIONS } from "./argo-cd-notifications.ts";
import { ARGO_WORKFLOWS } from "./argo-workflows.ts";
import { CLOUDNATIVE_PG } from "./cloudnative-pg.ts";
import { CROSSPLANE } from "./crossplane.ts";
import { FLUX_SOURCES } from "./flux-sources.ts";
import { GATEWAY_API } from "./gateway-api.ts";
import { ISTIO } from "./istio.ts";
import { KEDA } from "./keda.ts";
import { PROMETHEUS_OPERATOR } from "./prometheus.ts";
import type { Project, Row } from "./rules.ts";
import { SECRETS_STORE_CSI } from "./secrets-store-csi.ts";
import { STRIMZI } from "./strimzi.ts";
import { TEKTON } from "./tekton.ts";
import { TRAEFIK } from "./traefik.ts";
import { TRUST_MANAGER } from "./trust-manager.ts";
import { VAULT_AGENT, VAULT_SECRETS_OPERATOR } from "./vault.ts";

export const TABLE: readonly Project[] = [
  ARGO_CD_NOTIFICATIONS,
  ARGO_CD_SECRETS,
  ARGO_WORKFLOWS,
  CLOUDNATIVE_PG,
  CROSSPLANE,
  FLUX_SOURCES,
  GATEWAY_API,
  ISTIO,
  KEDA,
  PROMETHEUS_OPERATOR,
  SECRETS_STORE_CSI,
  STRIMZI,
  TEKTON,
  TRAEFIK,
  TRUST_MANAGER,
  VAULT_AGENT,
  VAULT_SECRETS_OPERATOR,
];

export const ROWS: readonly Row[] = TABLE.flatMap(({ rows }) => rows);

/** The kinds that these rows name one by one. */
export function kindsOf(rows: readonly Row[]): KindInfo[] {
  const kinds = rows.flatMap(({ kind }) => ("groups" in kind ? [] : [kind]));
  return distinctBy(kinds, kindKey);
}

const rowsByKind: Map<string, readonly Row[]> = new Map();

export function rowsOf(object: Kind): readonly Row[] {
  const fits = ({ kind }: Row): boolean => ("groups" in kind ? kind.groups.test(object.group) : isKind(kind, object));
  return getOrAdd(rowsByKind, kindKey(object), () => ROWS.filter(fits));
}
