import {
  CLUSTER_ROLE,
  CLUSTER_ROLE_BINDING,
  CONFIG_MAP,
  EVENT,
  NAMESPACE,
  ROLE,
  ROLE_BINDING,
  SECRET,
  SERVICE,
  SERVICE_ACCOUNT,
  WORKLOAD_KINDS,
} from "../../model/kinds.ts";
import { isWorkload } from "../kit/pods/workload.ts";
import type { System } from "../system.ts";
import { literalCredentials } from "./credentials.ts";
import { describeWorkload } from "./describe.ts";

export const workloads: System = {
  name: "Workloads",
  versions: "Kubernetes 1.34",
  kinds: [...WORKLOAD_KINDS, SECRET, CONFIG_MAP, SERVICE_ACCOUNT, EVENT, NAMESPACE],
  reads: [SERVICE, ROLE, ROLE_BINDING, CLUSTER_ROLE, CLUSTER_ROLE_BINDING],
  describe(object, world): void {
    if (isWorkload(object)) describeWorkload(object, world);
  },
  secrets: (object) => (isWorkload(object) ? literalCredentials(object) : []),
};
