import type { Proposal } from "../../../model/fix.ts";
import { at, itemsAt, type JsonObject, listAt, stringAt, stringsAt } from "../../../model/json.ts";
import { CLUSTER_ROLE, CLUSTER_ROLE_BINDING, isKind, ROLE, ROLE_BINDING } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { append } from "../../../model/multimap.ts";
import { type Resource, type Target, targetOf } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { appendItem } from "../fixes/proposals.ts";
import { pluralOf } from "../kinds/define-kind.ts";

export type Account = Pick<Target, "namespace" | "name">;

/** A request to the API server. Without a name, it is for every object of the resource. */
export interface AccessRequest {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly namespace: string | undefined;
  readonly name?: string;
  /** Given where `resource` is only the kind's regular plural. */
  readonly kind?: string;
}

export function requestToGet(target: Target): AccessRequest {
  const { group, kind, namespace, name } = target;
  return { verb: "get", group, resource: pluralOf(target), namespace, name, kind };
}

export type Access = "allowed" | "denied" | { readonly unknown: string };

/** The API server makes these, so a set of files leaves them out. */
const BUILT_IN_ROLE = /^(?:cluster-admin|admin|edit|view|system:.*)$/;

/** Whether RBAC lets a service account make a request. */
export function accessOf(account: Account, request: AccessRequest, reader: Reader): Access {
  const { bindings, incomplete } = bindingsOf(account, request, reader);
  let doubt = incomplete;
  for (const binding of bindings) {
    const role = roleOf(binding);
    const lookup = reader.get(role);
    const body = found(lookup)?.body;
    const rules = itemsAt(body, "rules").filter(({ item }) => reaches(item, request));
    if (rules.some(({ item }) => includes(item, "resources", request.resource))) return "allowed";
    if (lookup.state === "unknown") doubt ??= lookup.reason;
    else if (!body && isKind(role, CLUSTER_ROLE) && BUILT_IN_ROLE.test(role.name))
      doubt ??= "a built-in role is not in the input";
    else if (at(body, "aggregationRule") && listAt(body, "rules").length === 0)
      doubt ??= "a role is aggregated at run time";
    else if (rules.some(({ item }) => stringsAt(item, "resources").some((name) => mayBePlural(name, request))))
      doubt ??= "a kind's plural name is not known";
  }
  return doubt === undefined ? "denied" : { unknown: doubt };
}

export function bindingsOf(
  account: Account,
  request: AccessRequest,
  reader: Reader,
): { bindings: Resource[]; incomplete?: string | undefined } {
  const local = reader.select(ROLE_BINDING, { namespace: request.namespace ?? account.namespace });
  // Cluster-wide bindings are many and the same for every template, so they are sorted by subject once.
  const global = reader.memo("cluster role bindings by subject", (shared) => {
    const { items, incomplete } = shared.select(CLUSTER_ROLE_BINDING);
    const bySubject = new Map<string, Resource[]>();
    for (const binding of items) for (const subject of subjectsOf(binding)) append(bySubject, subject, binding);
    return { bySubject, incomplete };
  });
  const { namespace = "", name } = account;
  const groups = ["system:authenticated", "system:serviceaccounts", `system:serviceaccounts:${namespace}`];
  const identities = [`User system:serviceaccount:${namespace}:${name}`, ...groups.map((group) => `Group ${group}`)];
  const own = local.items.filter((binding) => subjectsOf(binding).some((subject) => identities.includes(subject)));
  const inNamespace =
    request.namespace !== undefined || account.namespace === undefined || request.kind === "Namespace";
  return {
    bindings: [...(inNamespace ? own : []), ...identities.flatMap((identity) => global.bySubject.get(identity) ?? [])],
    incomplete:
      account.namespace === undefined ? "the namespace is not given" : (local.incomplete ?? global.incomplete),
  };
}

function subjectsOf(binding: Resource): string[] {
  return itemsAt(binding.body, "subjects").map(({ item }) => {
    const name = stringAt(item, "name");
    if (item.kind !== "ServiceAccount") return `${stringAt(item, "kind")} ${name}`;
    return `User system:serviceaccount:${stringAt(item, "namespace") || (binding.namespace ?? "")}:${name}`;
  });
}

export function roleOf(binding: Resource): Target {
  const name = stringAt(binding.body, "roleRef", "name") ?? "";
  const local = stringAt(binding.body, "roleRef", "kind") === ROLE.kind;
  return local ? targetOf(ROLE, binding.namespace, name) : targetOf(CLUSTER_ROLE, undefined, name);
}

/** Whether a rule covers the verb, the group and the name; only the resource is left to match. */
function reaches(rule: JsonObject, request: AccessRequest): boolean {
  const names = stringsAt(rule, "resourceNames");
  const named = names.length === 0 || names.some((name) => name === request.name);
  return named && includes(rule, "verbs", request.verb) && includes(rule, "apiGroups", request.group);
}

function includes(rule: JsonObject, field: string, value: string): boolean {
  return stringsAt(rule, field).some((entry) => entry === value || entry === "*");
}

/** A CRD chooses its own plural, which is nearly always the regular one. */
function mayBePlural(resource: string, { group, kind }: AccessRequest): boolean {
  if (kind === undefined) return false;
  const stem = kind.toLowerCase().slice(0, -2);
  const isClose = resource.startsWith(stem) && resource.length <= kind.length + 3;
  return group.includes(".") && isClose && resource !== kind.toLowerCase();
}

/** Adds a rule to a Role that only this account holds, or else makes a role of its own for it. */
export function proposeGrant(account: Account, request: AccessRequest, reader: Reader): Proposal {
  const rule = {
    apiGroups: [request.group],
    resources: [request.resource],
    ...(request.name !== undefined && { resourceNames: [request.name] }),
    // A client that lists nearly always goes on to watch.
    verbs: request.verb === "list" ? ["list", "watch"] : [request.verb],
  };
  const what = [request.kind ?? request.resource, request.name].filter(Boolean).join(" ");
  const title = `Let ServiceAccount ${account.name} ${rule.verbs.join(" and ")} ${what}`;
  const { namespace } = request;
  const local = reader.select(ROLE_BINDING, { namespace: request.namespace ?? account.namespace }).items;
  for (const binding of bindingsOf(account, request, reader).bindings) {
    const role = found(reader.get(roleOf(binding)));
    if (!role || !isKind(role, ROLE) || subjectsOf(binding).some((subject) => !subject.endsWith(`:${account.name}`)))
      continue;
    if (local.some((other) => other !== binding && stringAt(other.body, "roleRef", "name") === role.name)) continue;
    return { title, edits: [appendItem(role, ["rules"], rule)] };
  }
  const [role, binding] = namespace === undefined ? [CLUSTER_ROLE, CLUSTER_ROLE_BINDING] : [ROLE, ROLE_BINDING];
  const apiVersion = `${ROLE.group}/v1`;
  const name = `${account.name}-${request.verb}s-${what.toLowerCase().replace(/[ /]/g, "-")}`;
  const metadata = namespace === undefined ? { name } : { name, namespace };
  const subjects = [{ kind: "ServiceAccount", name: account.name, namespace: account.namespace }];
  return {
    title,
    creates: [
      { apiVersion, kind: role.kind, metadata, rules: [rule] },
      { apiVersion, kind: binding.kind, metadata, roleRef: { apiGroup: ROLE.group, kind: role.kind, name }, subjects },
    ],
  };
}
