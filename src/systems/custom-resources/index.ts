import type { System } from "../system.ts";
import { checkInputs } from "./inputs.ts";
import { checkJsonValue } from "./json-values.ts";
import { checkOutputs, explainUnwritten, provideOutputs } from "./outputs.ts";
import { checkPodAnnotations } from "./pod-annotations.ts";
import { readObject } from "./read-object.ts";
import { mayHaveUnknownProducer, provideGuessedOutputs } from "./references/guessed-outputs.ts";
import { doubtfulKeys } from "./references/keys.ts";
import { explainSecretPrefix, withSecretPrefix } from "./strimzi-prefix.ts";
import { kindsOf, ROWS, rowsOf } from "./table/index.ts";
import { checkReportedTemplates } from "./templates/errors-in-status.ts";
import { checkStatedTemplates } from "./templates/table-templates.ts";

/** The reader for any kind: by the table where it has a row, and by the object's shape everywhere else. */
export const customResources: System = {
  name: "Custom resources",
  versions: "any",
  kinds: kindsOf(ROWS),
  reads: ROWS.flatMap(({ reads = [] }) => reads.flatMap(({ kind }) => (kind?.clusterScoped ? kind : []))),
  producers: kindsOf(ROWS.filter(({ writes }) => writes)),
  describesUnlistedKinds: true,

  provides: (object) => [...withSecretPrefix(object, provideOutputs(object)), ...provideGuessedOutputs(object)],

  describe(object, world): void {
    for (const row of rowsOf(object)) {
      checkInputs(object, row, world);
      for (const rule of row.json ?? []) checkJsonValue(object, rule, world);
      if (row.podAnnotations) checkPodAnnotations(object, row.podAnnotations, world);
      row.check?.(object, world);
    }
    checkStatedTemplates(object, world);
    checkReportedTemplates(object, world);
    checkOutputs(object, world);
    readObject(object, world);
  },

  onMiss: (miss, reader) =>
    explainSecretPrefix(miss, reader) ??
    explainUnwritten(miss, reader) ??
    ROWS.map(({ onMiss }) => onMiss?.(miss, reader)).find(Boolean) ??
    mayHaveUnknownProducer(miss, reader),
  secrets: doubtfulKeys,
};
