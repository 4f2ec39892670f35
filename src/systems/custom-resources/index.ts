import { conditionOf } from "../../model/resource.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { System } from "../system.ts";
import { checkInputs } from "./inputs.ts";
import { checkOutputs, explainUnwritten, provideOutputs } from "./outputs.ts";
import { explainSecretPrefix, withSecretPrefix } from "./strimzi-prefix.ts";
import { kindsOf, ROWS, rowsOf } from "./table/index.ts";
import { holds } from "./table/path-patterns.ts";

/** The reader for any kind: by the table where it has a row, and by the object's shape everywhere else. */
export const customResources: System = {
  name: "Custom resources",
  versions: "any",
  kinds: kindsOf(ROWS),
  producers: kindsOf(ROWS.filter(({ writes }) => writes)),
  describesUnlistedKinds: true,

  provides: (object) => withSecretPrefix(object, provideOutputs(object)),

  describe(object, world): void {
    const rows = rowsOf(object);
    for (const row of rows) {
      checkInputs(object, row, world);
      row.check?.(object, world);
    }
    checkOutputs(object, world);
    for (const { failing, suspended } of rows) {
      const condition = failing && conditionOf(object, failing.type);
      if (condition && condition.status === failing?.status && !holds(object.body, suspended))
        reportStatus(world, object, condition);
    }
  },

  onMiss: (miss, reader) => explainSecretPrefix(miss, reader) ?? explainUnwritten(miss, reader),
};
