import type { Contents } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import type { KindInfo } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import { defineKind } from "../kit/kinds/define-kind.ts";
import type { Reader } from "../world.ts";
import { credentialsOf, needOf } from "./credentials.ts";
import { CLUSTER_GENERATOR, GENERATOR_GROUP } from "./kinds.ts";
import type { PredictionNotes } from "./prediction-notes.ts";

/** Each kind of generator with its keys, where the kind alone decides them. */
const KEYS: ReadonlyMap<string, readonly string[] | undefined> = new Map([
  ["UUID", ["uuid"]],
  ["SSHKey", ["privateKey", "publicKey"]],
  ["MFA", ["token", "timeLeft"]],
  ["Grafana", ["login", "token"]],
  ["ACRAccessToken", ["username", "password"]],
  ["GCRAccessToken", ["username", "password", "expiry"]],
  ["ECRAuthorizationToken", ["username", "password", "proxy_endpoint", "expires_at"]],
  ["STSSessionToken", ["access_key_id", "secret_access_key", "session_token", "expiration"]],
  ["CloudsmithAccessToken", ["auth", "expiry"]],
  ["QuayAccessToken", ["registry", "auth", "expiry"]],
  ["GithubAccessToken", ["token"]],
  ["GitlabDeployToken", ["username", "token"]],
  ["Password", undefined],
  ["Fake", undefined],
  ["Webhook", undefined],
  ["VaultDynamicSecret", undefined],
  ["BeyondtrustWorkloadCredentialsDynamicSecret", undefined],
]);

export const GENERATOR_KINDS: readonly KindInfo[] = [
  CLUSTER_GENERATOR,
  ...[...KEYS.keys()].map((kind) => defineKind(GENERATOR_GROUP, kind)),
];

/** The keys that the `generatorRef` at `path` gives. */
export function generatedKeys(user: Resource, path: FieldPath, reader: Reader, notes: PredictionNotes): Contents {
  const open = { keys: new Map(), open: "its keys come from a generator" };
  const kind = stringAt(user.body, ...path, "kind");
  const name = stringAt(user.body, ...path, "name");
  if (!kind || !name) return open;
  const isCluster = kind === CLUSTER_GENERATOR.kind;
  const target = targetOf({ group: GENERATOR_GROUP, kind }, isCluster ? undefined : user.namespace, name);
  notes.needs.push({ target, at: { field: [...path, "name"] } });

  const generator = found(reader.get(target));
  for (const credential of generator ? credentialsOf(generator) : []) {
    const rule = `A generator reads its credentials in the namespace of ${labelOf(user)}.`;
    const note = isCluster || credential.namespace ? rule : undefined;
    notes.needs.push({ ...needOf(credential, user.namespace), writtenIn: generator, note });
  }
  const type = isCluster ? stringAt(generator?.body, "spec", "kind") : kind;
  const keys = KEYS.get(type ?? "") ?? (generator && keysInSpec(generator, type));
  return keys ? { keys: new Map(keys.map((key) => [key, unknown("it is generated at run time", true)])) } : open;
}

function keysInSpec({ kind, body }: Resource, type: string | undefined): string[] | undefined {
  const spec = at(body, "spec", ...(kind === type ? [] : ["generator", `${type?.toLowerCase()}Spec`]));
  if (type === "Fake") return Object.keys(objectAt(spec, "data") ?? {});
  if (type !== "Password") return undefined;
  const chosen = stringsAt(spec, "secretKeys");
  return chosen.length > 0 ? chosen : ["password"];
}
