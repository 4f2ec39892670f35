import { defineClusterKind, defineKind } from "../kit/kinds/define-kind.ts";

const group = "external-secrets.io";
export const GENERATOR_GROUP = "generators.external-secrets.io";

export const CLUSTER_EXTERNAL_SECRET = defineClusterKind(group, "ClusterExternalSecret", "ces");
export const PUSH_SECRET = defineKind(group, "PushSecret", "ps");
export const CLUSTER_PUSH_SECRET = defineClusterKind(group, "ClusterPushSecret");
export const CLUSTER_GENERATOR = defineClusterKind(GENERATOR_GROUP, "ClusterGenerator");
