import { lastErrorIn } from "../../../containers/last-error.ts";
import { found } from "../../../model/lookup.ts";
import type { Resource } from "../../../model/resource.ts";
import { type AccessRequest, type Account, accessOf, bindingsOf, roleOf } from "../../kit/rbac/access.ts";
import type { Reader } from "../../world.ts";

/** The API server's own sentence, which every client passes on. */
const FORBIDDEN =
  /(?:"([\w.:-]{1,253})" is forbidden: )?User "system:serviceaccount:([\w.-]{1,63}):([\w.-]{1,253})" cannot (\w{1,20}) resource "([\w./-]{1,120})" in API group "([\w.-]{0,253})"(?: in the namespace "([\w-]{1,63})")?/;

/** A request that the API server denied, and whether the account may make it now. */
interface DeniedRequest {
  readonly account: Account;
  readonly request: AccessRequest;
  readonly access: ReturnType<typeof accessOf>;
}

export function isDeniedRequest({ text }: { text: string }): boolean {
  return FORBIDDEN.test(text);
}

/** For a line that passes `isDeniedRequest`. */
export function deniedIn(text: string, reader: Reader): DeniedRequest {
  const [, object, home, name = "", verb = "", resource = "", group = "", namespace] = FORBIDDEN.exec(text) ?? [];
  const account = { namespace: home, name };
  const request: AccessRequest = { verb, group, resource, namespace };
  return { account, request, access: accessOf(account, object ? { ...request, name: object } : request, reader) };
}

/** The account's bindings and roles, where the log ends in a denied request that is allowed by now. */
export function grantsSince(log: string, reader: Reader): Resource[] {
  const line = lastErrorIn(log).findLast(isDeniedRequest);
  const denied = line && deniedIn(line.text, reader);
  if (denied?.access !== "allowed") return [];
  const { bindings } = bindingsOf(denied.account, denied.request, reader);
  return bindings.flatMap((binding) => [binding, found(reader.get(roleOf(binding))) ?? []].flat());
}
