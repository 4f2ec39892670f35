import type { Contents } from "../../model/contents.ts";
import { at, itemsAt, type JsonObject, stringAt } from "../../model/json.ts";
import { isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { type Resource, type Target, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import { CLUSTER_SECRET_STORE, SECRET_STORE } from "../kit/kinds/producers.ts";
import { ANY, type Miss, type MissExplanation, type Provision } from "../system.ts";
import type { Reader, World } from "../world.ts";
import { generatedKeys } from "./generators.ts";
import { PUSH_SECRET } from "./kinds.ts";
import { PredictionNotes } from "./prediction-notes.ts";
import { reportFailure } from "./status.ts";
import { localNamespaceOf, storeReferenceAt, useStore } from "./store-reference.ts";
import { templateSources } from "./template-sources.ts";

const SOURCE = ["spec", "selector", "secret", "name"];
const GENERATOR = ["spec", "selector", "generatorRef"];
const PUSH_TEMPLATE = ["spec", "template"];
const PUSHED_LATER: Contents = { keys: new Map(), open: "a PushSecret decides its keys at run time" };

export function describePushSecret(push: Resource, world: World): void {
  for (const { path } of itemsAt(push.body, "spec", "secretStoreRefs")) {
    const reference = storeReferenceAt(push, path);
    if (reference) useStore(push, reference, world);
  }
  // Both note the objects that they read.
  const notes = new PredictionNotes();
  generatedKeys(push, GENERATOR, world, notes);
  templateSources(push, world, notes, PUSH_TEMPLATE);
  notes.tell(world);

  const target = sourceSecretOf(push);
  if (target) {
    const need = { target, at: { field: SOURCE } };
    // With a template, the keys that are pushed are the template's.
    const entries =
      world.need(need).holder && !at(push.body, ...PUSH_TEMPLATE) ? itemsAt(push.body, "spec", "data") : [];
    for (const { item, path } of entries) {
      const key = item.conversionStrategy === "ReverseUnicode" ? undefined : stringAt(item, "match", "secretKey");
      if (key) world.need({ ...need, key, keyAt: { field: [...path, "match", "secretKey"] } });
    }
  }
  reportFailure(push, world);
}

function sourceSecretOf(push: Resource): Target | undefined {
  const name = stringAt(push.body, ...SOURCE);
  return name ? targetOf(SECRET, push.namespace, name) : undefined;
}

/** Through a `kubernetes` store of this cluster, each `remoteKey` is a Secret, and each `property` one of its keys. */
export function providePushed(push: Resource): Provision[] {
  const entries = [
    ...itemsAt(push.body, "spec", "data").map(({ item, path }) => ({
      item,
      remoteRef: [...path, "match", "remoteRef"],
    })),
    ...itemsAt(push.body, "spec", "dataTo").map(({ item, path }) => ({ item, remoteRef: path })),
  ];
  const nameOf = ({ remoteRef }: (typeof entries)[number]): string =>
    stringAt(push.body, ...remoteRef, "remoteKey") ?? "";
  return [...groupBy(entries.filter(nameOf), nameOf)].map(([name, same]) => ({
    kind: SECRET,
    namespace: ANY,
    name,
    field: [...(same[0]?.remoteRef ?? []), "remoteKey"],
    mode: "merge",
    contents(reader, { namespace }): Contents | undefined {
      if (namespace === push.namespace && name === sourceSecretOf(push)?.name) return undefined;
      const arriving = same.filter(({ item }) => localDestinations(push, item, reader).includes(namespace));
      if (arriving.length === 0) return undefined;
      const properties = arriving.map(({ remoteRef }) => stringAt(push.body, ...remoteRef, "property") ?? "");
      if (properties.includes("")) return wholeSource(push, reader);
      return { keys: new Map(properties.map((key) => [key, unknown("it is not pushed yet", true)])) };
    },
  }));
}

/** A PushSecret writes this name, through a store that is not in view and so may lead to any namespace. */
export function mayBePushed({ need: { target }, holder, certain }: Miss, outer: Reader): MissExplanation | undefined {
  if (holder || certain || !isKind(target, SECRET)) return undefined;
  const names = outer.memo("names pushed through unseen stores", (reader) => {
    const hasUnseenStore = (push: Resource): boolean =>
      itemsAt(push.body, "spec", "secretStoreRefs").some(({ path }) => {
        const reference = storeReferenceAt(push, path);
        return !reference || reader.get(reference.target).state === "unknown";
      });
    const provisions = reader.select(PUSH_SECRET).items.filter(hasUnseenStore).flatMap(providePushed);
    return new Set(provisions.map(({ name }) => name));
  });
  return names.has(target.name)
    ? { unknownBecause: "a PushSecret may write it, through a store that is not in view" }
    : undefined;
}

/** The namespaces of this cluster to which one entry is pushed. */
function localDestinations(push: Resource, entry: JsonObject, reader: Reader): (string | undefined)[] {
  const stores = itemsAt(push.body, "spec", "secretStoreRefs").flatMap(({ item, path }) => {
    const reference = storeReferenceAt(push, path);
    if (reference) return found(reader.get(reference.target)) ?? [];
    const selector = item.labelSelector;
    return item.kind === CLUSTER_SECRET_STORE.kind
      ? reader.select(CLUSTER_SECRET_STORE, { selector }).items
      : reader.select(SECRET_STORE, { namespace: push.namespace, selector }).items;
  });
  const override = stringAt(entry, "metadata", "spec", "remoteNamespace");
  return stores.flatMap((store) => localNamespaceOf(store) ?? []).map((namespace) => override || namespace);
}

function wholeSource(push: Resource, reader: Reader): Contents {
  const source = sourceSecretOf(push);
  const isReshaped = at(push.body, ...PUSH_TEMPLATE) || at(push.body, "spec", "dataTo");
  const holder = source && !isReshaped ? found(reader.holder(source)) : undefined;
  return holder ? { keys: holder.keys, open: holder.open, type: holder.type } : PUSHED_LATER;
}
