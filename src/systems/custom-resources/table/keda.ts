import { CONFIG_MAP, DEPLOYMENT, STATEFUL_SET } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import { textOf } from "../../../model/value.ts";
import { findControllers } from "../../kit/controllers/find-controllers.ts";
import { defineClusterKind, defineKind } from "../../kit/kinds/define-kind.ts";
import type { Reader } from "../../world.ts";
import type { InputRule, Project } from "./rules.ts";

const GROUP = "keda.sh";
const AUTHENTICATION = defineKind(GROUP, "TriggerAuthentication", "ta", "triggerauth");
const CLUSTER_AUTHENTICATION = defineClusterKind(GROUP, "ClusterTriggerAuthentication", "cta", "clustertriggerauth");

const CREDENTIALS: readonly InputRule[] = [
  { nameAt: "spec.secretTargetRef[].name" },
  { nameAt: "spec.configMapTargetRef[].name", kind: CONFIG_MAP, resolvesIn: namespaceOfConfigMaps },
  { nameAt: "spec.**.secretKeyRef.name" },
].map((input) => ({ ...input, keysIn: ["key"], note: "KEDA gives the scaler an empty value in its place" }));

const TRIGGERS: readonly InputRule[] = [
  { kind: AUTHENTICATION, where: { kind: /^(?:TriggerAuthentication)?$/ } },
  { kind: CLUSTER_AUTHENTICATION, where: { kind: /^ClusterTriggerAuthentication$/ } },
].map((input) => ({
  ...input,
  nameAt: "spec.triggers[].authenticationRef.name",
  note: "The scaler runs without its credentials",
}));

export const KEDA: Project = {
  name: "KEDA",
  version: "2.20",
  summary:
    "Triggers' authentication and the scaled workload. A ClusterTriggerAuthentication's Secrets resolve in the operator's namespace.",
  rows: [
    { kind: AUTHENTICATION, reads: CREDENTIALS, resolvesIn: namespaceOfSecrets },
    { kind: CLUSTER_AUTHENTICATION, reads: CREDENTIALS, resolvesIn: namespaceOfSecrets },
    {
      kind: defineKind(GROUP, "ScaledObject", "so"),
      reads: [
        ...TRIGGERS,
        { kind: DEPLOYMENT, nameAt: "spec.scaleTargetRef.name", where: { kind: /^(?:Deployment)?$/ } },
        {
          kind: STATEFUL_SET,
          nameAt: "spec.scaleTargetRef.name",
          where: { kind: /^StatefulSet$/, apiVersion: /^(?:apps\/v1)?$/ },
        },
      ],
      suspended: { at: ['metadata.annotations["autoscaling.keda.sh/paused-replicas"]'] },
    },
    { kind: defineKind(GROUP, "ScaledJob", "sj"), reads: TRIGGERS },
  ],
};

function namespaceOfSecrets(object: Resource, reader: Reader): string | undefined {
  const [operator] = findControllers(reader, { image: /\/keda$/, kinds: [DEPLOYMENT] }).items;
  const variable = (name: string): string | undefined => textOf(operator?.environment.variables.get(name)?.value);
  const isRestricted = variable("KEDA_RESTRICT_SECRET_ACCESS")?.toLowerCase() === "true";
  if (object.kind === AUTHENTICATION.kind && !isRestricted) return object.namespace;
  return variable("KEDA_CLUSTER_OBJECT_NAMESPACE") || operator?.workload.namespace;
}

/** `KEDA_RESTRICT_SECRET_ACCESS` moves only Secrets. */
function namespaceOfConfigMaps(object: Resource, reader: Reader): string | undefined {
  return object.kind === AUTHENTICATION.kind ? object.namespace : namespaceOfSecrets(object, reader);
}
