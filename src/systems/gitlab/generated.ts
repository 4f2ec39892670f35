import { stringAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import type { Resource } from "../../model/resource.ts";
import { unknown } from "../../model/value.ts";
import type { Provision } from "../system.ts";
import { generatesSecrets, valueReferences } from "./values.ts";

/** The Secrets that the chart's hook Job makes, after the release's name, with their default keys. */
const GENERATED: Readonly<Record<string, readonly string[]>> = {
  "rails-secret": ["secrets.yml"],
  "gitlab-initial-root-password": ["password"],
  "postgresql-password": ["postgresql-password", "postgresql-postgres-password"],
  "redis-secret": ["secret"],
  "gitlab-shell-secret": ["secret"],
  "gitlab-shell-host-keys": [],
  "gitlab-workhorse-secret": ["shared_secret"],
  "gitlab-runner-secret": ["runner-registration-token", "runner-token"],
  "gitlab-kas-secret": ["kas_shared_secret"],
  "kas-private-api": ["kas_private_api_secret"],
  "kas-websocket-token": ["kas_websocket_token_secret"],
  "gitaly-secret": ["token"],
  "minio-secret": ["accesskey", "secretkey"],
  "registry-secret": ["registry-auth.key", "registry-auth.crt"],
  "registry-httpsecret": ["secret"],
  "registry-notification": ["secret"],
  "registry-database-password": ["password"],
};

/** `once`: the Job fills a key that an existing Secret lacks with a random value, which is still a fault. */
function provision(owner: Resource, name: string, keys: readonly string[], open: string | undefined): Provision {
  const value = unknown("GitLab's shared-secrets Job generates it", true);
  const contents = { keys: new Map(keys.map((key) => [key, value])), open };
  return { kind: SECRET, namespace: owner.namespace, name, mode: "once", contents: () => contents };
}

export function generatedForResource(gitlab: Resource): Provision[] {
  if (!generatesSecrets(gitlab)) return [];
  const keysByName = new Map(Object.entries(GENERATED).map(([suffix, keys]) => [`${gitlab.name}-${suffix}`, keys]));
  for (const { secret, key, isGenerated } of valueReferences(gitlab)) {
    if (isGenerated) keysByName.set(secret, [...(keysByName.get(secret) ?? []), ...(key ? [key] : [])]);
  }
  return [...keysByName].map(([name, keys]) => provision(gitlab, name, keys, "its keys depend on the chart's version"));
}

/** A rendered chart holds the Job's script, which names each Secret and key. In a cluster the Job has had its turn. */
export function generatedByScript(configMap: Resource): Provision[] {
  const script = stringAt(configMap.body, "data", "generate-secrets");
  if (!script || configMap.served) return [];
  const calls = [...script.matchAll(/^[ \t]*generate_secret_if_needed "?([a-z0-9.-]+)"?(.*)/gm)].map(
    ([, name = "", rest = ""]) => {
      const keys = [...rest.matchAll(/--from-(?:literal|file)="?([\w.-]+)"?=/g)].map(([, key = ""]) => key);
      const isOpen = keys.length === 0 || rest.endsWith("\\");
      return provision(configMap, name, keys, isOpen ? "its keys are named at run time" : undefined);
    },
  );
  // The Rails Secret is applied from a manifest inside the script.
  const rails = /^[ \t]*rails_secret="?([a-z0-9.-]+)/m.exec(script)?.[1];
  return rails ? [...calls, provision(configMap, rails, ["secrets.yml"], undefined)] : calls;
}
