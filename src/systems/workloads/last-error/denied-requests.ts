import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Proposal } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";
import { itemsAt, stringAt } from "../../../model/json.ts";
import { CLUSTER_ROLE_BINDING, ROLE_BINDING, SERVICE_ACCOUNT } from "../../../model/kinds.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { type AccessRequest, type Account, accessOf, bindingsOf, proposeGrant, roleOf } from "../../kit/rbac/access.ts";
import type { Fault } from "../../world.ts";
import { containerLink } from "../links.ts";
import { type Grounding, type LastError, logSays } from "./grounding.ts";

/** The API server's own sentence, which every client passes on. */
const FORBIDDEN =
  /(?:"([\w.:-]{1,253})" is forbidden: )?User "system:serviceaccount:([\w.-]{1,63}):([\w.-]{1,253})" cannot (\w{1,20}) resource "([\w./-]{1,120})" in API group "([\w.-]{0,253})"(?: in the namespace "([\w-]{1,63})")?/;

/** Why the account lacks the right, where one wrong field shows it. */
interface Slip extends Partial<Pick<Fault, "resource" | "field">> {
  readonly why: string;
  readonly fix: Proposal;
}

export function isDeniedRequest({ text }: { text: string }): boolean {
  return FORBIDDEN.test(text);
}

/** Checks a request that the API server denied against the roles that the pod's ServiceAccount has now. */
export function groundDeniedRequest(error: LastError): Grounding | undefined {
  const { workload, spec, view, reader } = error;
  const line = error.lines.find(isDeniedRequest);
  const [, object, home, name = "", verb = "", resource = "", group = "", namespace] =
    FORBIDDEN.exec(line?.text ?? "") ?? [];
  if (!line || name !== (stringAt(spec.body, "serviceAccountName") ?? "default")) return undefined;
  const account = { namespace: home, name };
  const request: AccessRequest = { verb, group, resource, namespace };
  const access = accessOf(account, object ? { ...request, name: object } : request, reader);
  if (access === "allowed") return undefined;
  const roles = bindingsOf(account, request, reader)
    .bindings.map(roleOf)
    .filter((role) => !role.name.startsWith("system:"));
  const slip =
    access === "denied" ? (otherAccount(error, account, request) ?? missedSubject(error, account, request)) : undefined;
  const has =
    roles.length > 0 ? `It has ${listed(roles.map(labelOf))}, with no such rule` : "No role is bound to it there";
  const why = slip?.why ?? (access === "denied" ? has : `Its roles could not be checked: ${access.unknown}`);
  const what = foreign(`${verb} ${resource}${group ? `.${group}` : ""}`);
  const fault: Fault = {
    code: "access-denied",
    resource: slip?.resource,
    field: slip?.field ?? [...spec.field, "serviceAccountName"],
    subject: `${verb} ${resource}`,
    title: `${name} may not ${what}`,
    message: `ServiceAccount ${name} may not ${what} ${namespace ? `in namespace ${namespace}` : "across the cluster"}, which ${containerLabel(view.container)} needs. ${why}. ${logSays(error, line)}`,
    chain: [
      objectLink(targetOf(SERVICE_ACCOUNT, home, name), { status: "broken", detail: `may not ${what}` }),
      containerLink(workload, view.container, { status: "effect" }),
    ],
    fixes: [slip?.fix ?? proposeGrant(account, request, reader)],
  };
  return { fault, line };
}

/** The pod runs as `default`, and an account that was made for it has the right. */
function otherAccount(error: LastError, account: Account, request: AccessRequest): Slip | undefined {
  const { workload, spec, reader } = error;
  if (account.name !== "default") return undefined;
  const accounts = reader.select(SERVICE_ACCOUNT, { namespace: workload.namespace }).items;
  const able = accounts.filter((other) => accessOf(other, request, reader) === "allowed").map(({ name }) => name);
  const meant = able.includes(workload.name) ? workload.name : (didYouMean(workload.name, able) ?? only(able));
  if (!meant) return undefined;
  const fix = proposeSetting(`Run as ServiceAccount ${meant}`, workload, [...spec.field, "serviceAccountName"], meant);
  return { why: `ServiceAccount ${meant} may, but the pod does not name it`, fix };
}

/** A binding grants the right to an account that does not exist, and differs from this one in namespace or by a typo. */
function missedSubject({ reader }: LastError, account: Account, request: AccessRequest): Slip | undefined {
  const local = request.namespace ? reader.select(ROLE_BINDING, { namespace: request.namespace }).items : [];
  for (const binding of [...local, ...reader.select(CLUSTER_ROLE_BINDING).items]) {
    for (const { item, path } of itemsAt(binding.body, "subjects")) {
      const subject = {
        name: stringAt(item, "name") ?? "",
        namespace: stringAt(item, "namespace") ?? binding.namespace,
      };
      const member = subject.name === account.name ? "namespace" : "name";
      const isClose =
        member === "namespace" || (subject.namespace === account.namespace && didYouMean(subject.name, [account.name]));
      if (item.kind !== "ServiceAccount" || !isClose || accessOf(subject, request, reader) !== "allowed") continue;
      if (reader.get(targetOf(SERVICE_ACCOUNT, subject.namespace, subject.name)).state !== "absent") continue;
      const field = [...path, member];
      return {
        resource: binding,
        field,
        why: `${labelOf(binding)} grants it to ${subject.namespace}/${subject.name}, which does not exist`,
        fix: proposeSetting(`Bind ${account.namespace}/${account.name} instead`, binding, field, account[member] ?? ""),
      };
    }
  }
  return undefined;
}
