import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  EVENT,
  isKind,
  isWorkload,
  NAMESPACE,
  ROLE,
  ROLE_BINDING,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  WORKLOAD_KINDS,
} from "../../model/kinds.ts";
import { isSoundReplica } from "../kit/pods/pod-failures.ts";
import { CONTROLLER_REVISION } from "../kit/pods/revisions.ts";
import type { System } from "../system.ts";
import { SCHEDULING_KINDS } from "./blockers/scheduling.ts";
import { literalCredentials } from "./credentials.ts";
import { describeWorkload } from "./describe.ts";
import { checkService } from "./services.ts";

export const workloads: System = {
  name: "Workloads",
  versions: "Kubernetes 1.34",
  kinds: [...WORKLOAD_KINDS, SECRET, CONFIG_MAP, SERVICE, SERVICE_ACCOUNT, EVENT, NAMESPACE],
  reads: [CONTROLLER_REVISION, ...SCHEDULING_KINDS, ROLE, ROLE_BINDING, CLUSTER_ROLE, CLUSTER_ROLE_BINDING],
  isCoveredByOwner: isSoundReplica,
  describe(object, world): void {
    if (isWorkload(object)) describeWorkload(object, world);
    if (isKind(object, SERVICE)) for (const fault of checkService(object, world)) world.report(fault);
  },
  secrets: (object) => (isWorkload(object) ? literalCredentials(object) : []),
};
