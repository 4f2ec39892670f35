import { holdsKeys } from "../../model/contents.ts";
import { CONFIG_MAP, isKind, SECRET, WORKLOAD_KINDS } from "../../model/kinds.ts";
import { CRD } from "../kit/schemas/schema.ts";
import type { System } from "../system.ts";
import { checkFields, checkPodFields } from "./fields.ts";
import { checkStoredData } from "./stored-data.ts";

export const manifests: System = {
  name: "Any manifest",
  versions: "Kubernetes 1.34",
  kinds: [SECRET, CONFIG_MAP, ...WORKLOAD_KINDS],
  reads: [CRD],
  describesCustomResources: true,
  describe: (object, world) => {
    if (holdsKeys(object)) return checkStoredData(object, world);
    return WORKLOAD_KINDS.some((kind) => isKind(object, kind))
      ? checkPodFields(object, world)
      : checkFields(object, world);
  },
};
