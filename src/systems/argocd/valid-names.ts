import { isValidLabelValue } from "../kit/secrets/secret-rules.ts";

const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

export function isNamespaceName(name: string): boolean {
  return name.length <= 63 && DNS_LABEL.test(name);
}

export function isObjectName(name: string): boolean {
  return name.length <= 253 && name.split(".").every((part) => DNS_LABEL.test(part));
}

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf("/");
  const name = key.slice(slash + 1);
  return name !== "" && isValidLabelValue(name) && (slash < 0 || isObjectName(key.slice(0, slash)));
}
