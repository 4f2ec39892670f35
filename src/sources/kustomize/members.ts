import { at, itemsAt, type Json, stringAt } from "../../model/json.ts";
import { CONFIG_MAP, isKind, type Kind, NAMESPACE, SECRET } from "../../model/kinds.ts";
import type { SourceFile } from "../../model/origin.ts";
import type { NameChange } from "../../systems/kit/kustomize/kustomized.ts";
import type { Patch } from "../../systems/kit/kustomize/patch.ts";
import { documentsOf, type Manifest } from "../files/documents.ts";
import { isClusterScoped, kindOf } from "../files/objects.ts";
import { isLayer, type Layer } from "./plan.ts";

/** An object on its way through a build, as far as the kustomization files tell. */
export interface Member extends Kind {
  /** Undefined when it is generated. */
  readonly manifest: Manifest | undefined;
  /** The manifest file, or the kustomization that generates it. */
  readonly file: SourceFile | undefined;
  /** The kustomizations that it passes through, innermost first. */
  readonly layers: Layer[];
  readonly names: NameChange[];
  name: string;
  namespace: string | undefined;
  /** A generator merges into it or replaces it. */
  regenerated: boolean;
}

/** Bases that include each other twice over multiply, and nothing but this stops them. */
export const MOST_MEMBERS = 200_000;
const NEVER_RENAMED = new Set(["Namespace", "CustomResourceDefinition", "APIService"]);
const GENERATORS = { configMapGenerator: CONFIG_MAP, secretGenerator: SECRET };

/** What a build will hold, with each name that kustomize gives before the hash. Undefined past MOST_MEMBERS. */
export function membersOf(root: Layer): Member[] | undefined {
  let budget = MOST_MEMBERS;
  // A component works on all that its parent has gathered so far.
  const gather = (layer: Layer, members: Member[]): Member[] => {
    if (--budget < 0) return members;
    for (const part of layer.resources) {
      const added = isLayer(part) ? gather(part, []) : documentsOf(part).manifests.map(written);
      if (!isLayer(part)) budget -= added.length;
      if (budget < 0) return members;
      for (const member of added) members.push(member);
    }
    generate(layer, members);
    for (const component of layer.components) gather(component, members);
    for (const member of members) transform(layer, member);
    return members;
  };
  const members = gather(root, []);
  return budget < 0 ? undefined : members;
}

function written(manifest: Manifest): Member {
  const { value, document } = manifest;
  return memberOf(kindOf(value), at(value, "metadata"), { by: "source" }, document.file, manifest);
}

function memberOf(
  { group, kind }: Kind,
  metadata: Json | undefined,
  first: Pick<NameChange, "by" | "kustomization">,
  file: SourceFile | undefined,
  manifest?: Manifest,
): Member {
  const name = stringAt(metadata, "name") ?? "";
  const namespace = isClusterScoped({ group, kind }) ? undefined : stringAt(metadata, "namespace") || undefined;
  const names = [{ ...first, name, namespace }];
  return { group, kind, name, namespace, file, manifest, layers: [], names, regenerated: false };
}

function generate({ fields, file }: Layer, members: Member[]): void {
  for (const [by, kind] of Object.entries(GENERATORS)) {
    for (const { item } of itemsAt(fields, by)) {
      if (item.behavior !== "merge" && item.behavior !== "replace") {
        members.push(memberOf(kind, item, { by, kustomization: file }, file));
        continue;
      }
      for (const member of members)
        if (isKind(member, kind) && member.names.some(({ name }) => name === item.name)) member.regenerated = true;
    }
  }
}

function transform(layer: Layer, member: Member): void {
  member.layers.push(layer);
  const step = (by: string, name: string, namespace: string | undefined): void => {
    if (name === member.name && namespace === member.namespace) return;
    Object.assign(member, { name, namespace });
    member.names.push({ by, kustomization: layer.file, name, namespace });
  };
  const namespace = stringAt(layer.fields, "namespace");
  if (namespace && isKind(member, NAMESPACE)) step("namespace", namespace, undefined);
  else if (namespace && !isClusterScoped(member)) step("namespace", member.name, namespace);
  if (NEVER_RENAMED.has(member.kind)) return;
  step("namePrefix", (stringAt(layer.fields, "namePrefix") ?? "") + member.name, member.namespace);
  step("nameSuffix", member.name + (stringAt(layer.fields, "nameSuffix") ?? ""), member.namespace);
}

/** Those of a kustomization's patches that may select the member. */
export function patchesFor({ patches }: Layer, member: Member): Patch[] {
  return patches.filter(({ value, target }) =>
    maySelect(target ?? { kind: at(value, "kind"), name: at(value, "metadata", "name") }, member),
  );
}

/** A selector's kind and name may be patterns, which are taken to match. */
export function maySelect(selector: Json | undefined, member: Member): boolean {
  const [kind, name] = [stringAt(selector, "kind"), stringAt(selector, "name")];
  const kindFits = !kind || kind === member.kind || /\W/.test(kind);
  return kindFits && (!name || /[^\w-]/.test(name) || member.names.some((change) => change.name === name));
}
