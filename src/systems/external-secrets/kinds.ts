import type { KindInfo } from "../../model/kinds.ts";

const group = "external-secrets.io";
export const GENERATOR_GROUP = "generators.external-secrets.io";

export const CLUSTER_EXTERNAL_SECRET: KindInfo = {
  group,
  kind: "ClusterExternalSecret",
  plural: "clusterexternalsecrets",
  shortNames: ["ces"],
  clusterScoped: true,
};
export const PUSH_SECRET: KindInfo = { group, kind: "PushSecret", plural: "pushsecrets", shortNames: ["ps"] };
export const CLUSTER_PUSH_SECRET: KindInfo = {
  group,
  kind: "ClusterPushSecret",
  plural: "clusterpushsecrets",
  clusterScoped: true,
};
export const CLUSTER_GENERATOR: KindInfo = {
  group: GENERATOR_GROUP,
  kind: "ClusterGenerator",
  plural: "clustergenerators",
  clusterScoped: true,
};
