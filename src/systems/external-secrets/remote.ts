import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import type { Proposal } from "../../model/fix.ts";
import { at, isObject, itemsAt, type Json, parseJson, stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { isKnown } from "../../model/unknowns.ts";
import { hidden, textOf, unknown, type Value } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Reader } from "../world.ts";
import { providerOf } from "./credentials.ts";
import type { PredictionNotes } from "./prediction-notes.ts";
import { localNamespaceOf, storeOfEntry } from "./store-reference.ts";

const REMOTE_NAMESPACE = ["spec", "provider", "kubernetes", "remoteNamespace"];
const IN_THE_STORE = "its keys are in a remote secret store";
export const REMOTE_VALUE: Value = unknown("it is in a remote secret store", true);
export const REMOTE_KEYS: Contents = { keys: new Map(), open: IN_THE_STORE };

/** One `remoteRef` or `extract`. Only the `fake` and `kubernetes` providers can be read from here. */
export class RemoteReference {
  private readonly key: string;
  private readonly property: string | undefined;
  /** Under `Delete` and `Merge`, an entry whose remote secret does not exist is skipped. */
  private readonly skipsMissing: boolean;

  constructor(
    private readonly secret: Resource,
    private readonly path: FieldPath,
    private readonly reader: Reader,
    private readonly notes: PredictionNotes,
  ) {
    this.key = stringAt(secret.body, ...path, "key") ?? "";
    this.property = stringAt(secret.body, ...path, "property") || undefined;
    this.skipsMissing = (stringAt(secret.body, "spec", "target", "deletionPolicy") ?? "Retain") !== "Retain";
  }

  /** Undefined when the entry is skipped. */
  value(): Value | undefined {
    const read = this.read();
    return read && "keys" in read ? REMOTE_VALUE : read;
  }

  map(): Contents {
    const read = this.read();
    if (read === undefined) return { keys: new Map() };
    if ("keys" in read) return read;
    const parsed = parseJson(textOf(read) ?? "");
    if (!isObject(parsed)) return REMOTE_KEYS;
    return { keys: new Map(Object.entries(parsed).map(([key, item]) => [key, hidden(printed(item))])) };
  }

  private read(): Value | Contents | undefined {
    const reference = storeOfEntry(this.secret, this.path.slice(0, -1));
    const store = reference && found(this.reader.get(reference.target));
    const readsMetadata = stringAt(this.secret.body, ...this.path, "metadataPolicy") === "Fetch";
    if (!store || !this.key || !isKnown(this.secret, this.key) || readsMetadata) return REMOTE_VALUE;
    if (providerOf(store) === "fake") return this.fromFake(store);
    const namespace = localNamespaceOf(store);
    return namespace ? this.fromSecret(store, namespace) : REMOTE_VALUE;
  }

  private fromSecret(store: Resource, namespace: string): Value | Contents | undefined {
    const { property } = this;
    const isChosen = Boolean(at(store.body, ...REMOTE_NAMESPACE));
    const target = targetOf(SECRET, namespace, this.key);
    const lookup = this.reader.holder(target);
    const holder = found(lookup);
    const [head = "", ...inner] = property?.split(".") ?? [];
    const isNested = property !== undefined && !holder?.keys.has(property) && holder?.keys.has(head) === true;
    const key = isNested ? head : property;
    this.notes.needs.push({
      target,
      at: { field: [...this.path, "key"] },
      key,
      keyAt: key === undefined || isNested ? undefined : { field: [...this.path, "property"] },
      optional: this.skipsMissing && !holder,
      note: isChosen ? undefined : `${labelOf(store)} sets no remoteNamespace, so it reads the namespace default.`,
      fixes: (missing) => (missing === "object" && !isChosen ? this.remoteNamespaceFixes(store) : []),
    });
    if (!holder) return lookup.state === "absent" && this.skipsMissing ? undefined : REMOTE_VALUE;
    if (key === undefined) return { keys: holder.keys, open: holder.open };
    const value = holder.keys.get(key) ?? REMOTE_VALUE;
    return isNested ? propertyOf(value, inner) : value;
  }

  private remoteNamespaceFixes(store: Resource): Proposal[] {
    const homes = this.reader.named(SECRET, this.key).flatMap(({ namespace }) => namespace ?? []);
    return homes
      .slice(0, 3)
      .map((value) =>
        proposeSetting(`Set remoteNamespace: ${value} in ${labelOf(store)}`, store, REMOTE_NAMESPACE, value),
      );
  }

  private fromFake(store: Resource): Value | undefined {
    const version = stringAt(this.secret.body, ...this.path, "version") ?? "";
    const entries = itemsAt(store.body, "spec", "provider", "fake", "data").map(({ item }) => item);
    const entry = entries.find((item) => item.key === this.key && (item.version ?? "") === version);
    if (entry) {
      const value = typeof entry.value === "string" ? hidden(entry.value) : REMOTE_VALUE;
      return this.property === undefined ? value : propertyOf(value, this.property.split("."));
    }
    if (this.skipsMissing) return undefined;
    const field = [...this.path, "key"];
    const keys = entries.flatMap((item) => stringAt(item, "key") ?? []);
    const meant = didYouMean(this.key, keys);
    this.notes.faults.push({
      code: "key-missing",
      field,
      subject: this.key,
      title: "its store has no such entry",
      message: `${labelOf(store)} has no entry ${this.key}${version && ` of version ${version}`}`,
      fixes: meant === undefined ? [] : [proposeSetting(`Use the entry ${meant}`, this.secret, field, meant)],
    });
    return REMOTE_VALUE;
  }
}

/** The controller's path language is richer than plain steps, so a miss is unknown. */
function propertyOf(value: Value, steps: readonly string[]): Value {
  const inner = at(parseJson(textOf(value) ?? ""), ...steps);
  return inner === undefined ? REMOTE_VALUE : hidden(printed(inner));
}

function printed(value: Json | undefined): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}
