import type { FieldPath } from "../../model/field-path.ts";
import { at, isList, isObject, type Json, stringAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";

export const VALUES: FieldPath = ["spec", "chart", "values"];
const DEEPEST = 12;

/** A `{secret, key}` in the chart's values. */
export interface ValueReference {
  readonly field: FieldPath;
  readonly secret: string;
  /** Undefined when the whole Secret is used. */
  readonly key: string | undefined;
  /** What it is for, in a few words. Undefined at a place that we do not know, which the chart may not read. */
  readonly purpose: string | undefined;
  /** Its path in the projected volumes, and so under /etc/gitlab. */
  readonly file: string | undefined;
  /** The chart's Job makes the Secret if it is not there. */
  readonly isGenerated: boolean;
}

interface Place {
  /** Tried on the dotted path below `values`. */
  readonly pattern: RegExp;
  readonly purpose: string;
  readonly key?: string;
  /** `$1` is the pattern's group, `$secret` and `$key` are the reference's. */
  readonly file?: string;
  /** True, or the subchart whose `install` decides. */
  readonly generated?: true | string;
}

const PLACES: readonly Place[] = [
  {
    pattern: /^global\.appConfig\.ldap\.servers\.([^.]+)\.password$/,
    purpose: "LDAP password",
    key: "password",
    file: "ldap/$1/password",
  },
  { pattern: /^global\.smtp\.password$/, purpose: "SMTP password", key: "password", file: "smtp/smtp-password" },
  {
    pattern: /^global\.appConfig\.omniauth\.providers\.\d+$/,
    purpose: "OmniAuth provider",
    key: "provider",
    file: "omniauth/$secret/$key",
  },
  {
    pattern: /^global\.appConfig\.(\w+)\.connection$/,
    purpose: "storage connection",
    key: "connection",
    file: "objectstorage/$1",
  },
  {
    pattern: /^global\.appConfig\.microsoft_graph_mailer\.client_secret$/,
    purpose: "mailer secret",
    key: "secret",
    file: "microsoft_graph_mailer/client_secret",
  },
  {
    pattern: /^global\.appConfig\.(?:incomingEmail|serviceDeskEmail)\.password$/,
    purpose: "mailbox password",
    key: "password",
  },
  {
    pattern: /^global\.psql\.password$/,
    purpose: "database password",
    key: "postgresql-password",
    file: "postgres/psql-password-main",
    generated: "postgresql",
  },
  {
    pattern: /^global\.redis\.(?:password|auth)$/,
    purpose: "Redis password",
    key: "secret",
    file: "redis/redis-password",
    generated: "redis",
  },
  {
    pattern: /^global\.gitaly\.authToken$/,
    purpose: "Gitaly token",
    key: "token",
    file: "gitaly/gitaly_token",
    generated: true,
  },
  {
    pattern: /^global\.shell\.authToken$/,
    purpose: "Shell token",
    key: "secret",
    file: "shell/.gitlab_shell_secret",
    generated: true,
  },
  {
    pattern: /^global\.workhorse$/,
    purpose: "Workhorse secret",
    key: "shared_secret",
    file: "gitlab-workhorse/secret",
    generated: true,
  },
  {
    pattern: /^global\.appConfig\.gitlab_kas$/,
    purpose: "KAS secret",
    key: "kas_shared_secret",
    file: "kas/.gitlab_kas_secret",
    generated: true,
  },
  { pattern: /^global\.initialRootPassword$/, purpose: "root password", key: "password", generated: true },
  {
    pattern: /^global\.railsSecrets$/,
    purpose: "Rails secrets",
    key: "secrets.yml",
    file: "rails-secrets/secrets.yml",
    generated: true,
  },
  {
    pattern: /^global\.registry\.(?:httpSecret|notificationSecret)$/,
    purpose: "registry secret",
    key: "secret",
    generated: true,
  },
  {
    pattern: /^global\.(?:registry\.certificate|shell\.hostKeys|minio\.credentials|runner\.registrationToken)$/,
    purpose: "keys",
    generated: true,
  },
  { pattern: /^global\.gitlab\.license$/, purpose: "licence", key: "license" },
  { pattern: /^global\.certificates\.customCAs\.\d+$/, purpose: "custom CA" },
  {
    pattern: /^gitlab\.(?:toolbox|task-runner)\.backups\.objectStorage\.config$/,
    purpose: "backup settings",
    key: "config",
  },
];

/** Blocks that do nothing until they say `enabled: true`. */
const OFF_BY_DEFAULT =
  /^global\.(?:smtp|pages|geo|appConfig\.(?:omniauth|object_store|incomingEmail|serviceDeskEmail|microsoft_graph_mailer|externalDiffs|terraformState|ciSecureFiles|dependencyProxy|kerberos|duoAuth|smartcard))$/;
/** Under consolidated object storage, these read no connection of their own. */
const STORE = /^global\.appConfig\.(?!object_store)\w+\.connection$/;

export function valueReferences(gitlab: Resource): ValueReference[] {
  const values = at(gitlab.body, ...VALUES);
  const isConsolidated = at(values, "global", "appConfig", "object_store", "enabled") === true;
  const references: ValueReference[] = [];
  const visit = (value: Json | undefined, path: FieldPath): void => {
    if (path.length > DEEPEST) return;
    if (isList(value)) for (const [index, item] of value.entries()) visit(item, [...path, index]);
    if (!isObject(value)) return;
    const dotted = path.join(".");
    // LDAP is on whenever it has servers.
    const isOff =
      dotted !== "global.appConfig.ldap" &&
      (value.enabled === false || (OFF_BY_DEFAULT.test(dotted) && value.enabled !== true));
    if (isOff || value.useSecret === false || (isConsolidated && STORE.test(dotted))) return;
    for (const [name, item] of Object.entries(value)) visit(item, [...path, name]);
    const secret = stringAt(value, "secret");
    const place = PLACES.find(({ pattern }) => pattern.test(dotted));
    const key = place && !place.key ? undefined : stringAt(value, "key") || place?.key;
    // Elsewhere `secret` alone may be a credential and no name.
    if (!secret || !/^[a-z0-9][a-z0-9.-]*$/.test(secret) || (!place && !key)) return;
    const group = place?.pattern.exec(dotted)?.[1] ?? "";
    const parts: Readonly<Record<string, string | undefined>> = {
      $1: STORE.test(dotted) ? snakeCase(group) : group,
      $secret: secret,
      $key: key,
    };
    const file = place?.file?.replace(/\$\w+/g, (name) => parts[name] ?? "");
    const generated = place?.generated;
    const isGenerated =
      generatesSecrets(gitlab) &&
      (typeof generated === "string" ? at(values, generated, "install") !== false : generated === true);
    references.push({ field: [...VALUES, ...path], secret, key, purpose: place?.purpose, file, isGenerated });
  };
  visit(values, []);
  return references;
}

export function generatesSecrets(gitlab: Resource): boolean {
  return at(gitlab.body, ...VALUES, "shared-secrets", "enabled") !== false;
}

function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
