/** What the API server demands of a Secret or ConfigMap, whoever writes it. */

const KEY = /^[-._a-zA-Z0-9]{1,253}$/;
const LABEL_VALUE = /^(?:[A-Za-z0-9](?:[-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?)?$/;

export const KEY_RULE = "a key may hold only letters, digits, -, _ and .";

/** Each inner list is one demand, met by any of its keys. */
const REQUIRED_KEYS: ReadonlyMap<string, readonly (readonly string[])[]> = new Map([
  ["kubernetes.io/tls", [["tls.crt"], ["tls.key"]]],
  ["kubernetes.io/ssh-auth", [["ssh-privatekey"]]],
  ["kubernetes.io/basic-auth", [["username", "password"]]],
  ["kubernetes.io/dockerconfigjson", [[".dockerconfigjson"]]],
  ["kubernetes.io/dockercfg", [[".dockercfg"]]],
]);

export function isValidKey(key: string): boolean {
  return KEY.test(key) && key !== "." && !key.startsWith("..");
}

export function isValidLabelValue(value: string): boolean {
  return LABEL_VALUE.test(value);
}

/** The demands of a Secret's type that these keys leave unmet: "tls.key", "username or password". */
export function unmetByType(type: string | undefined, keys: ReadonlyMap<string, unknown>): string[] {
  const demands = REQUIRED_KEYS.get(type ?? "") ?? [];
  return demands.filter((choices) => !choices.some((key) => keys.has(key))).map((choices) => choices.join(" or "));
}

/** The key in which a Secret of a registry's type keeps its logins, as JSON. */
export const REGISTRY_KEYS: ReadonlyMap<string | undefined, string> = new Map([
  ["kubernetes.io/dockerconfigjson", ".dockerconfigjson"],
  ["kubernetes.io/dockercfg", ".dockercfg"],
]);
