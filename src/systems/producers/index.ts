import { holdsKeys } from "../../model/contents.ts";
import { objectAt } from "../../model/json.ts";
import { CONFIG_MAP, isKind, type KindInfo, SECRET } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { CERTIFICATE, EXTERNAL_SECRET, SEALED_SECRET } from "../kit/secrets/producer-kinds.ts";
import type { Provision, System } from "../system.ts";
import { COPIERS } from "./copiers.ts";
import { checkStub, explainUncopied, provideCopies } from "./copies.ts";
import { describeRow, explainUnwritten, provideRow } from "./rows.ts";
import { PRODUCERS, type Producer } from "./table.ts";

const KINDS: readonly KindInfo[] = [
  ...PRODUCERS.map(({ kind }) => kind),
  SECRET,
  CONFIG_MAP,
  CERTIFICATE,
  SEALED_SECRET,
  EXTERNAL_SECRET,
];

const rowOf = (object: Resource): Producer | undefined => PRODUCERS.find(({ kind }) => isKind(kind, object));

/** A Secret or ConfigMap that no copier is told about, as nearly all of a cluster's are. */
function isPlain(object: Resource): boolean {
  if (!holdsKeys(object)) return false;
  const names = Object.keys(objectAt(object.body, "metadata", "annotations") ?? {});
  return !names.some((name) => COPIERS.some(({ prefix }) => name.startsWith(prefix)));
}

export const otherProducers: System = {
  name: "Other producers and copiers",
  versions:
    "CloudNativePG 1.30, Vault Secrets Operator 1.4, Secrets Store CSI, trust-manager, Strimzi, Reflector, Replicator",
  kinds: KINDS,
  producers: KINDS,

  provides(object): Provision[] {
    if (isPlain(object)) return [];
    const row = rowOf(object);
    return row ? provideRow(object, row) : provideCopies(object);
  },

  describe(object, world): void {
    if (isPlain(object)) return;
    const row = rowOf(object);
    if (row) describeRow(object, row, world);
    else checkStub(object, world);
  },

  onMiss: (miss, reader) => explainUncopied(miss, reader) ?? explainUnwritten(miss, reader),
};
