import { type FieldPath, startsWithPath } from "./field-path.ts";
import { at, type JsonObject } from "./json.ts";
import { kindKey } from "./kinds.ts";
import { ownerOf, type Resource } from "./resource.ts";

/** Fields that the API server refuses to change, and what it takes to replace their object. */
export interface ImmutableFields {
  /** Dotted paths, in which `*` is any index. */
  readonly fields: readonly string[];
  readonly except?: readonly string[];
  readonly when?: (object: Resource) => boolean;
  /** Why no command should replace the object. */
  readonly irreplaceable?: string;
  /** What replacing it does, beyond that. */
  readonly effect?: string;
  /** A merge patch that drops what the server added, and would refuse in a new object. */
  readonly reset?: JsonObject;
  readonly keepsPods?: boolean;
}

const NO_UID = { labels: { "controller-uid": null, "batch.kubernetes.io/controller-uid": null } };
const inSpec = (...names: string[]): string[] => names.map((name) => `spec.${name}`);

const IDENTITY: ImmutableFields = {
  fields: ["apiVersion", "kind", "metadata.name", "metadata.namespace"],
  irreplaceable: "the edit makes it another object",
};
const POD: ImmutableFields = {
  fields: ["spec"],
  except: inSpec("containers.*.image", "initContainers.*.image"),
  reset: { spec: { ephemeralContainers: null } },
};
const JOB: ImmutableFields = {
  fields: ["spec"],
  except: inSpec("parallelism", "suspend", "backoffLimit", "activeDeadlineSeconds", "ttlSecondsAfterFinished"),
  effect: "It runs again from the start",
};
const SELECTOR: ImmutableFields = { fields: ["spec.selector"], effect: "Its pods stop until the new ones start" };
const DATA: ImmutableFields = {
  fields: ["data", "stringData", "binaryData", "immutable"],
  when: ({ body }) => body.immutable === true,
  effect: "Running pods keep the old data until they are recreated",
};
const LOSES_DATA = "replacing it may delete the volume's data";

/** By kind. The first rule that a change meets holds. */
const RULES: Readonly<Record<string, readonly ImmutableFields[]>> = {
  Pod: [{ ...POD, when: (pod) => ownerOf(pod) !== undefined, irreplaceable: "its owner makes it: edit that" }, POD],
  "Job.batch": [
    { ...JOB, when: ({ body }) => at(body, "spec", "manualSelector") === true },
    { ...JOB, reset: { metadata: NO_UID, spec: { selector: null, template: { metadata: NO_UID } } } },
  ],
  "Deployment.apps": [SELECTOR],
  "ReplicaSet.apps": [SELECTOR],
  "DaemonSet.apps": [SELECTOR],
  "StatefulSet.apps": [
    SELECTOR,
    {
      fields: inSpec("volumeClaimTemplates", "serviceName", "podManagementPolicy", "revisionHistoryLimit"),
      effect: "Its pods and claims stay as they are",
      keepsPods: true,
    },
  ],
  Secret: [DATA, { fields: ["type"] }],
  ConfigMap: [DATA],
  Service: [{ fields: inSpec("clusterIP", "clusterIPs"), effect: "Its address changes" }],
  PersistentVolumeClaim: [
    { fields: ["spec"], except: inSpec("resources.requests", "volumeAttributesClassName"), irreplaceable: LOSES_DATA },
  ],
  PersistentVolume: [
    {
      fields: ["spec"],
      except: inSpec("capacity", "accessModes", "claimRef", "mountOptions", "persistentVolumeReclaimPolicy"),
      irreplaceable: LOSES_DATA,
    },
  ],
  "RoleBinding.rbac.authorization.k8s.io": [{ fields: ["roleRef"] }],
  "ClusterRoleBinding.rbac.authorization.k8s.io": [{ fields: ["roleRef"] }],
  "IngressClass.networking.k8s.io": [{ fields: ["spec.controller"] }],
  "StorageClass.storage.k8s.io": [{ fields: ["provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"] }],
};

/** The rule that a change to these fields would break. Undefined when a patch can make it. */
export function immutableAmong(object: Resource, changed: readonly FieldPath[]): ImmutableFields | undefined {
  const paths = changed.map((path) => path.map((step) => (typeof step === "number" ? "*" : step)));
  const isUnder = (path: FieldPath, field: string): boolean => startsWithPath(path, field.split("."));
  const overlaps = (path: FieldPath, field: string): boolean =>
    isUnder(path, field) || startsWithPath(field.split("."), path);
  return [IDENTITY, ...(RULES[kindKey(object)] ?? [])].find(
    ({ fields, except = [], when }) =>
      (when?.(object) ?? true) &&
      paths.some(
        (path) => fields.some((field) => overlaps(path, field)) && !except.some((field) => isUnder(path, field)),
      ),
  );
}
