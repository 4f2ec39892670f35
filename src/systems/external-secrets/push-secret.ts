import { at, itemsAt, stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import type { World } from "../world.ts";
import { reportFailure } from "./status.ts";
import { storeReferenceAt, useStore } from "./store-reference.ts";

const SOURCE = ["spec", "selector", "secret", "name"];

/** It reads a Secret, and writes none. */
export function describePushSecret(push: Resource, world: World): void {
  for (const { path } of itemsAt(push.body, "spec", "secretStoreRefs")) {
    const reference = storeReferenceAt(push, path);
    if (reference) useStore(push, reference, world);
  }
  const name = stringAt(push.body, ...SOURCE);
  if (name) {
    const need = { target: targetOf(SECRET, push.namespace, name), at: { field: SOURCE } };
    // With a template, the keys that are pushed are the template's.
    const entries =
      world.need(need).holder && !at(push.body, "spec", "template") ? itemsAt(push.body, "spec", "data") : [];
    for (const { item, path } of entries) {
      const key = item.conversionStrategy === "ReverseUnicode" ? undefined : stringAt(item, "match", "secretKey");
      if (key) world.need({ ...need, key, keyAt: { field: [...path, "match", "secretKey"] } });
    }
  }
  reportFailure(push, world);
}
