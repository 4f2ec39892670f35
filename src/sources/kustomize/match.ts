import { parseYaml } from "../../languages/yaml/parse.ts";
import { isObject, type Json, objectAt, stringAt } from "../../model/json.ts";
import { kindKey } from "../../model/kinds.ts";
import { groupBy } from "../../model/multimap.ts";
import { documentsOf } from "../files/documents.ts";
import { isClusterScoped, kindOf, withMetadata } from "../files/objects.ts";
import { shownPath } from "../files/store.ts";
import type { Output } from "./assemble.ts";
import type { Member } from "./members.ts";

const ORIGIN = "config.kubernetes.io/origin";
const HASH = /-[24-9bcdfghkmt]{10}$/;

interface Built {
  readonly body: Json;
  /** The kind and the source file. */
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  member?: Member | undefined;
}

/** Pairs kustomize's output with the members that it came from. Undefined when a part of it cannot be read. */
export function matchOutput(
  output: string,
  realPath: (path: string) => string,
  members: readonly Member[],
): Output[] | undefined {
  const { manifests, broken } = documentsOf({ path: "", text: output, patchable: false });
  if (broken.length > 0) return undefined;
  const built = manifests.map(({ value }) => describe(value, realPath));
  const free = new Set(members);
  const groupOf = (member: Member): string => `${kindKey(member)} ${member.file?.path}`;
  const pair = (ofMember: (member: Member) => string, ofBuilt: (object: Built) => string): void => {
    const byKey = groupBy(free, ofMember);
    for (const object of built) {
      const candidates = object.member ? undefined : byKey.get(ofBuilt(object));
      const member =
        candidates?.length === 1 ? candidates[0] : candidates?.findLast(({ name }) => object.name.includes(name));
      if (member && free.delete(member)) object.member = member;
    }
  };
  // The kustomization files foretell most names exactly. A patch or a replacement can change the rest.
  const fullName = ({ namespace, name }: Built | Member): string => `${namespace}/${name.replace(HASH, "")}`;
  pair(
    (member) => `${groupOf(member)} ${fullName(member)}`,
    (object) => `${object.group} ${fullName(object)}`,
  );
  pair(
    (member) => `${kindKey(member)} ${fullName(member)}`,
    (object) => `${object.kind} ${fullName(object)}`,
  );
  pair(
    (member) => `${groupOf(member)} ${member.name}`,
    (object) => `${object.group} ${object.name}`,
  );
  pair(groupOf, (object) => object.group);
  return built.map((object) => ({ body: object.body, member: object.member && withLastSteps(object.member, object) }));
}

function describe(value: Json, realPath: (path: string) => string): Built {
  const { [ORIGIN]: annotation, ...annotations } = objectAt(value, "metadata", "annotations") ?? {};
  const parsed = parseYaml(typeof annotation === "string" ? annotation : "");
  const origin = "value" in parsed ? parsed.value : null;
  const path = stringAt(origin, "path") ?? stringAt(origin, "configuredIn");
  const kind = kindOf(value);
  const kept = Object.keys(annotations).length > 0 ? annotations : undefined;
  return {
    body: isObject(value) ? withMetadata(value, "annotations", kept) : value,
    group: `${kindKey(kind)} ${path && shownPath(realPath(path))}`,
    kind: kindKey(kind),
    name: stringAt(value, "metadata", "name") ?? "",
    namespace: isClusterScoped(kind) ? undefined : stringAt(value, "metadata", "namespace"),
  };
}

function withLastSteps(member: Member, { name, namespace }: Built): Member {
  const unhashed = name !== member.name && (!member.manifest || member.regenerated) ? name.replace(HASH, "") : name;
  const names = [...member.names];
  if (unhashed !== member.name || namespace !== member.namespace)
    names.push({ by: "patch", name: unhashed, namespace });
  if (unhashed !== name) names.push({ by: "hash", name, namespace });
  return { ...member, names };
}
