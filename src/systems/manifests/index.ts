import { holdsKeys } from "../../model/contents.ts";
import { CONFIG_MAP, SECRET } from "../../model/kinds.ts";
import { isAsServed } from "../../model/resource.ts";
import { CRD } from "../kit/schemas/schema.ts";
import type { System } from "../system.ts";
import { checkDroppedFields } from "./dropped-fields.ts";
import { checkRefusedChange } from "./refused-change.ts";
import { checkStoredData } from "./stored-data.ts";
import { checkWrittenFields } from "./written-fields.ts";

export const manifests: System = {
  name: "Any manifest",
  versions: "Kubernetes 1.34",
  kinds: [SECRET, CONFIG_MAP],
  reads: [CRD],
  describesEveryKind: true,
  describe(object, world): void {
    if (holdsKeys(object)) checkStoredData(object, world);
    if (!isAsServed(object)) checkWrittenFields(object, world);
    checkDroppedFields(object, world);
    checkRefusedChange(object, world);
  },
};
