import { holdsKeys } from "../../model/contents.ts";
import { CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { CRD } from "../kit/schemas/schema.ts";
import type { System } from "../system.ts";
import { checkFields } from "./fields.ts";
import { checkStoredData } from "./stored-data.ts";

export const manifests: System = {
  name: "Any manifest",
  versions: "Kubernetes 1.34",
  kinds: [SECRET, CONFIG_MAP],
  reads: [CRD],
  describesCustomResources: true,
  describe: (object, world) => (holdsKeys(object) ? checkStoredData(object, world) : checkFields(object, world)),
};
