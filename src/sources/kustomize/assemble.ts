import { at, isObject, itemsAt, type Json, type JsonObject, listAt, stringAt } from "../../model/json.ts";
import { isKind, NAMESPACE, SERVICE_ACCOUNT } from "../../model/kinds.ts";
import { keyOf } from "../../model/resource.ts";
import { documentsOf } from "../files/documents.ts";
import { isToolSettings, withMetadata } from "../files/objects.ts";
import type { TextFile } from "../files/store.ts";
import { type Member, maySelect, patchesFor } from "./members.ts";
import { isGathering, isLayer, type Layer, type Plan } from "./plan.ts";

/** An object of a build, and the member that it came from. */
export interface Output {
  readonly body: Json;
  readonly member: Member | undefined;
}

/** `namespace` changes more in these than their own namespace. */
const REFERS_TO_NAMESPACES = /RoleBinding$|WebhookConfiguration$|^APIService$|^CustomResourceDefinition$/;

/** Whether the build only gathers files and sets their namespace, so that `assemble` gives what kustomize would. */
export function onlyGathers(plan: Plan, members: readonly Member[]): boolean {
  const plainLayer = (layer: Layer): boolean =>
    isGathering(layer, "namespace") &&
    [layer.file, ...layer.resources].every((part) => !part || isLayer(part) || isRegular(part));
  const plainMember = ({ manifest, kind, name, layers }: Member): boolean =>
    manifest?.surprises.length === 0 &&
    kind !== "" &&
    name !== "" &&
    !isToolSettings(manifest.value) &&
    !(REFERS_TO_NAMESPACES.test(kind) && layers.some(({ fields }) => fields.namespace));
  const distinct = new Set(members.map((member) => keyOf({ ...member, namespace: member.namespace ?? "default" })));
  return [...plan.layers.values()].every(plainLayer) && members.every(plainMember) && distinct.size === members.length;
}

function isRegular(file: TextFile): boolean {
  const { broken, irregularities } = documentsOf(file);
  return !file.utf16 && broken.length === 0 && irregularities.length === 0;
}

/**
 * The objects that can be judged without kustomize: those that no patch, replacement, variable or plugin may change.
 * They get their namespace and keep their source name, so that their references to each other still hold.
 */
export function assemble(members: readonly Member[]): Output[] {
  const accounts = members.filter((member) => isKind(member, SERVICE_ACCOUNT));
  return members.flatMap((member): Output[] => {
    const { manifest, regenerated, layers, namespace } = member;
    if (!manifest || !isObject(manifest.value) || regenerated || isToolSettings(manifest.value)) return [];
    if (manifest.surprises.length > 0 || layers.some((layer) => mayChange(layer, member))) return [];
    const names = member.names.filter(({ by }) => by === "source" || by === "namespace");
    const name = isKind(member, NAMESPACE) ? member.name : (names[0]?.name ?? member.name);
    const body = withMetadata(withMetadata(manifest.value, "namespace", namespace), "name", name);
    const kept = isKind(member, NAMESPACE) ? names : names.map((change) => ({ ...change, name }));
    return [{ body: withMovedSubjects(body, accounts), member: { ...member, name, names: kept } }];
  });
}

function mayChange(layer: Layer, member: Member): boolean {
  const { opaque, fields } = layer;
  const replaced = itemsAt(fields, "replacements").some(
    ({ item }) =>
      item.path !== undefined || listAt(item, "targets").some((target) => maySelect(at(target, "select"), member)),
  );
  const substituted = listAt(fields, "vars").length > 0 && JSON.stringify(member.manifest?.value).includes("$(");
  return opaque || replaced || substituted || patchesFor(layer, member).length > 0;
}

/** A binding follows the ServiceAccounts of its build into their new namespace. */
function withMovedSubjects(body: JsonObject, accounts: readonly Member[]): JsonObject {
  if (!stringAt(body, "kind")?.endsWith("RoleBinding")) return body;
  const subjects = listAt(body, "subjects").map((subject) => {
    const account = accounts.find(({ names: [first] }) => first?.name === at(subject, "name"));
    const moves = isObject(subject) && subject.kind === "ServiceAccount" && account?.namespace !== undefined;
    return moves ? { ...subject, namespace: account.namespace } : subject;
  });
  return { ...body, subjects };
}
