import { isKind } from "../../model/kinds.ts";
import type { System } from "../system.ts";
import { secretsInReport } from "./events.ts";
import {
  CAPI_CLUSTER,
  CLUSTER_PROFILE,
  CLUSTER_SUMMARY,
  EVENT_REPORT,
  EVENT_SOURCE,
  EVENT_TRIGGER,
  PROFILE,
  SVELTOS_CLUSTER,
} from "./kinds.ts";
import { managedAt } from "./managed.ts";
import { describeProfile } from "./profile.ts";
import { describeCluster, describeReport, describeSummary } from "./status.ts";
import { describeTrigger, generatedBy } from "./trigger.ts";

export const sveltos: System = {
  name: "Sveltos",
  versions: "event-manager v1.0 to v1.13, addon-controller v1.0.1 to v1.14",
  kinds: [EVENT_TRIGGER, EVENT_SOURCE, EVENT_REPORT, SVELTOS_CLUSTER, CLUSTER_PROFILE, PROFILE, CLUSTER_SUMMARY],
  producers: [EVENT_TRIGGER],
  reads: [CAPI_CLUSTER],

  provides: (object) => (isKind(object, EVENT_TRIGGER) ? generatedBy(object) : []),

  describe(object, world): void {
    if (isKind(object, EVENT_TRIGGER)) describeTrigger(object, world);
    else if (isKind(object, CLUSTER_PROFILE) || isKind(object, PROFILE)) describeProfile(object, world);
    else if (isKind(object, EVENT_REPORT)) describeReport(object, world);
    else if (isKind(object, CLUSTER_SUMMARY)) describeSummary(object, world);
    else if (isKind(object, SVELTOS_CLUSTER)) describeCluster(object, world);
  },

  managedAt,

  secrets: (object) => (isKind(object, EVENT_REPORT) ? secretsInReport(object) : []),
};
