import { itemsAt, stringLeaves } from "../../model/json.ts";
import { isKind, NAMESPACE } from "../../model/kinds.ts";
import type { SecretField } from "../../model/object-source.ts";
import type { Resource } from "../../model/resource.ts";
import { CLUSTER_SECRET_STORE, EXTERNAL_SECRET, SECRET_STORE } from "../kit/kinds/producers.ts";
import type { Provision, System } from "../system.ts";
import { describeParent, explainUnselected, managedByParent } from "./cluster-parents.ts";
import { describeExternalSecret } from "./external-secret.ts";
import { GENERATOR_KINDS } from "./generators.ts";
import { CLUSTER_EXTERNAL_SECRET, CLUSTER_PUSH_SECRET, PUSH_SECRET } from "./kinds.ts";
import { explainUnwritten } from "./ownership.ts";
import { describePushSecret, mayBePushed, providePushed } from "./push-secret.ts";
import { describeStore } from "./store.ts";
import { explainStoreKind } from "./store-reference.ts";
import { provisionsOf } from "./target.ts";

/** The `fake` provider keeps its values in the store itself. */
function fakeValues(store: Resource): SecretField[] {
  return itemsAt(store.body, "spec", "provider", "fake", "data").flatMap(({ item, path }) =>
    ["value", "valueMap"].map((member) => ({
      field: [...path, member],
      values: [...stringLeaves(item[member])].map(({ text }) => text),
    })),
  );
}

export const externalSecrets: System = {
  name: "External Secrets",
  versions: "0.9 to 2.9",
  kinds: [
    EXTERNAL_SECRET,
    CLUSTER_EXTERNAL_SECRET,
    SECRET_STORE,
    CLUSTER_SECRET_STORE,
    PUSH_SECRET,
    CLUSTER_PUSH_SECRET,
  ],
  producers: [EXTERNAL_SECRET, PUSH_SECRET],
  reads: [NAMESPACE, ...GENERATOR_KINDS],
  provides(object): Provision[] {
    if (isKind(object, PUSH_SECRET)) return providePushed(object);
    return isKind(object, EXTERNAL_SECRET) ? provisionsOf(object) : [];
  },
  describe(object, world): void {
    if (isKind(object, EXTERNAL_SECRET)) describeExternalSecret(object, world);
    else if (isKind(object, CLUSTER_EXTERNAL_SECRET) || isKind(object, CLUSTER_PUSH_SECRET))
      describeParent(object, world);
    else if (isKind(object, PUSH_SECRET)) describePushSecret(object, world);
    else describeStore(object, world);
  },
  onMiss: (miss, reader) =>
    explainStoreKind(miss, reader) ??
    explainUnwritten(miss, reader) ??
    explainUnselected(miss, reader) ??
    mayBePushed(miss, reader),
  managedAt: managedByParent,
  secrets: fakeValues,
};
