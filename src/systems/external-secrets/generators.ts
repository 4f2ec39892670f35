import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, stringAt, stringsAt } from "../../model/json.ts";
import type { KindInfo } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { type Resource, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import type { Reader } from "../world.ts";
import { CLUSTER_GENERATOR, GENERATOR_GROUP } from "./kinds.ts";
import type { Notes } from "./notes.ts";

const KEYS: ReadonlyMap<string, readonly string[]> = new Map([
  ["Password", ["password"]],
  ["UUID", ["uuid"]],
  ["SSHKey", ["privateKey", "publicKey"]],
  ["ACRAccessToken", ["username", "password"]],
  ["GCRAccessToken", ["username", "password", "expiry"]],
  ["ECRAuthorizationToken", ["username", "password", "proxy_endpoint", "expires_at"]],
]);

export const GENERATOR_KINDS: readonly KindInfo[] = [
  CLUSTER_GENERATOR,
  ...[...KEYS.keys()].map((kind) => ({ group: GENERATOR_GROUP, kind, plural: `${kind.toLowerCase()}s` })),
];

/** The keys that the `generatorRef` at `path` gives. */
export function generated(secret: Resource, path: FieldPath, reader: Reader, notes: Notes): Contents {
  const open = { keys: new Map(), open: "its keys come from a generator" };
  const kind = stringAt(secret.body, ...path, "kind");
  const name = stringAt(secret.body, ...path, "name");
  if (!kind || !name) return open;
  const isCluster = kind === CLUSTER_GENERATOR.kind;
  const target = targetOf({ group: GENERATOR_GROUP, kind }, isCluster ? undefined : secret.namespace, name);
  notes.needs.push({ target, at: { field: [...path, "name"] } });

  const spec = at(found(reader.get(target))?.body, "spec");
  const type = isCluster ? stringAt(spec, "kind") : kind;
  const chosen = stringsAt(isCluster ? at(spec, "generator", "passwordSpec") : spec, "secretKeys");
  const keys = type === "Password" && chosen.length > 0 ? chosen : KEYS.get(type ?? "");
  if (!keys || (type === "Password" && spec === undefined)) return open;
  return { keys: new Map(keys.map((key) => [key, unknown("it is generated at run time", true)])) };
}
