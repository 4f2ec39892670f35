import type { KindInfo } from "../../model/kinds.ts";

const LIB = "lib.projectsveltos.io";
const CONFIG = "config.projectsveltos.io";

export const EVENT_TRIGGER: KindInfo = {
  group: LIB,
  kind: "EventTrigger",
  plural: "eventtriggers",
  clusterScoped: true,
};
export const EVENT_SOURCE: KindInfo = { group: LIB, kind: "EventSource", plural: "eventsources", clusterScoped: true };
export const EVENT_REPORT: KindInfo = { group: LIB, kind: "EventReport", plural: "eventreports" };
export const SVELTOS_CLUSTER: KindInfo = { group: LIB, kind: "SveltosCluster", plural: "sveltosclusters" };
export const CLUSTER_PROFILE: KindInfo = {
  group: CONFIG,
  kind: "ClusterProfile",
  plural: "clusterprofiles",
  clusterScoped: true,
};
export const PROFILE: KindInfo = { group: CONFIG, kind: "Profile", plural: "profiles" };
export const CLUSTER_SUMMARY: KindInfo = { group: CONFIG, kind: "ClusterSummary", plural: "clustersummaries" };
export const CAPI_CLUSTER: KindInfo = {
  group: "cluster.x-k8s.io",
  kind: "Cluster",
  plural: "clusters",
  shortNames: ["cl"],
};

export const HOME_NAMESPACE = "projectsveltos";
export const SECRET_TYPE = "addons.projectsveltos.io/cluster-profile";

/** Only the presence of these annotations counts, never their value. */
export const INSTANTIATE = "projectsveltos.io/instantiate";
export const TEMPLATE = "projectsveltos.io/template";
export const LUA = "projectsveltos.io/lua";

/** What event-manager generates has labels with this prefix, and no owner reference. */
export const GENERATED = "eventtrigger.lib.projectsveltos.io/";
export const TRIGGER_LABEL = `${GENERATED}eventtriggername`;
export const SOURCE_LABEL = "projectsveltos.io/eventsource-name";
