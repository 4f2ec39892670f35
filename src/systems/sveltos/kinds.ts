import { defineClusterKind, defineKind } from "../kit/kinds/define-kind.ts";

const LIB = "lib.projectsveltos.io";
const CONFIG = "config.projectsveltos.io";

export const EVENT_TRIGGER = defineClusterKind(LIB, "EventTrigger");
export const EVENT_SOURCE = defineClusterKind(LIB, "EventSource");
export const EVENT_REPORT = defineKind(LIB, "EventReport");
export const SVELTOS_CLUSTER = defineKind(LIB, "SveltosCluster");
export const CLUSTER_PROFILE = defineClusterKind(CONFIG, "ClusterProfile");
export const PROFILE = defineKind(CONFIG, "Profile");
export const CLUSTER_SUMMARY = defineKind(CONFIG, "ClusterSummary");
export const CAPI_CLUSTER = defineKind("cluster.x-k8s.io", "Cluster", "cl");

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
