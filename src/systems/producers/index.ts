import { CONFIG_MAP, isKind, type KindInfo, SECRET } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { CERTIFICATE } from "../cert-manager/kinds.ts";
import { EXTERNAL_SECRET } from "../external-secrets/kinds.ts";
import { SEALED_SECRET } from "../sealed-secrets/index.ts";
import type { Provision, System } from "../system.ts";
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

export const otherProducers: System = {
  name: "Other producers and copiers",
  versions:
    "CloudNativePG 1.30, Vault Secrets Operator 1.4, Secrets Store CSI, trust-manager, Strimzi, Reflector, Replicator",
  kinds: KINDS,
  producers: KINDS,

  provides(object): Provision[] {
    const row = rowOf(object);
    return row ? provideRow(object, row) : provideCopies(object);
  },

  describe(object, world): void {
    const row = rowOf(object);
    if (row) describeRow(object, row, world);
    else checkStub(object, world);
  },

  onMiss: (miss, reader) => explainUncopied(miss, reader) ?? explainUnwritten(miss, reader),
};
