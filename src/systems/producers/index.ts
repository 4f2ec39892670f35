import { holdsKeys } from "../../model/contents.ts";
import { objectAt } from "../../model/json.ts";
import { CONFIG_MAP, type KindInfo, SECRET } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import type { Provision, System } from "../system.ts";
import { COPIERS } from "./copiers.ts";
import { checkStub, explainUncopied, provideCopies } from "./copies.ts";
import { ANNOTATING_KINDS } from "./copy-sources.ts";
import { describeProducer, explainUnwritten, producerOf, provideOutputs } from "./outputs.ts";
import { explainSecretPrefix, withSecretPrefix } from "./strimzi-prefix.ts";
import { PRODUCERS } from "./table.ts";

const KINDS: readonly KindInfo[] = [...PRODUCERS.map(({ kind }) => kind), SECRET, CONFIG_MAP, ...ANNOTATING_KINDS];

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
    return [...withSecretPrefix(object, provideOutputs(object)), ...provideCopies(object)];
  },

  describe(object, world): void {
    if (isPlain(object)) return;
    const producer = producerOf(object);
    if (producer) describeProducer(object, producer, world);
    else checkStub(object, world);
  },

  onMiss: (miss, reader) =>
    explainUncopied(miss, reader) ?? explainSecretPrefix(miss, reader) ?? explainUnwritten(miss, reader),
};
