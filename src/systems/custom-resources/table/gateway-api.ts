import { at, itemsAt, type JsonObject, stringAt } from "../../../model/json.ts";
import { CONFIG_MAP, type KindInfo, SERVICE } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { isAsServed, labelOf, type Resource } from "../../../model/resource.ts";
import { isKnown } from "../../../model/unknowns.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import { GATEWAY } from "../../kit/kinds/producers.ts";
import { conditionsOf } from "../../kit/status/conditions.ts";
import type { Need, World } from "../../world.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const kindOf = (kind: string, ...shortNames: string[]): KindInfo => defineKind(GATEWAY.group, kind, ...shortNames);
const REFERENCE_GRANT = kindOf("ReferenceGrant", "refgrant");

/** A reference whose `kind` and `group` name this kind, or default to it. */
const referenceOfKind = (path: string, kind: string, group = ""): InputRule => ({
  nameAt: `${path}.name`,
  where: { kind: new RegExp(`^(?:${kind})?$`), group: new RegExp(`^(?:${group || "core"})?$`) },
  namespaceIn: "namespace",
  admission: checkGrant,
});

const certificate = (path: string): InputRule => ({ ...referenceOfKind(path, "Secret"), keys: ["tls.crt", "tls.key"] });
const authority = (path: string): InputRule => ({
  ...referenceOfKind(path, "ConfigMap"),
  where: { kind: /^ConfigMap$/ },
  kind: CONFIG_MAP,
  keys: ["ca.crt"],
});

const route = (kind: string): Row => ({
  kind: kindOf(kind),
  reads: [
    {
      ...referenceOfKind("spec.parentRefs[]", GATEWAY.kind, GATEWAY.group),
      kind: GATEWAY,
      admission: checkAllowedRoutes,
    },
    {
      ...referenceOfKind("spec.rules[].backendRefs[]", SERVICE.kind),
      kind: SERVICE,
      severity: "warning",
      note: "Its share of the requests fails",
    },
    {
      ...referenceOfKind("spec.rules[].**.requestMirror.backendRef", SERVICE.kind),
      kind: SERVICE,
      severity: "warning",
    },
  ],
});

export const GATEWAY_API: Project = {
  name: "Gateway API",
  version: "1.6",
  summary:
    "Certificates, backends and parents. A reference to another namespace needs a ReferenceGrant there, and a route needs a listener that admits its namespace.",
  rows: [
    {
      kind: GATEWAY,
      reads: [
        certificate("spec.listeners[].tls.certificateRefs[]"),
        certificate("spec.tls.backend.clientCertificateRef"),
        authority("spec.tls.frontend.**.caCertificateRefs[]"),
      ],
    },
    { kind: kindOf("ListenerSet", "lset"), reads: [certificate("spec.listeners[].tls.certificateRefs[]")] },
    { kind: kindOf("BackendTLSPolicy", "btlspolicy"), reads: [authority("spec.validation.caCertificateRefs[]")] },
    { kind: REFERENCE_GRANT, opaque: ["spec"] },
    ...["HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"].map(route),
  ],
};

function checkGrant(object: Resource, { target, at: { field } }: Need, world: World): void {
  const { items, incomplete } = world.select(REFERENCE_GRANT, { namespace: target.namespace });
  const from = { group: object.group, kind: object.kind, namespace: object.namespace ?? "" };
  const to = { group: target.group, kind: target.kind, name: target.name };
  const lists = (grant: Resource, list: string, wanted: JsonObject): boolean =>
    itemsAt(grant.body, "spec", list).some(({ item }) =>
      Object.entries(wanted).every(([member, value]) => (item[member] || (member === "name" ? value : "")) === value),
    );
  const admits = (grant: Resource): boolean =>
    !isKnown(grant, grant.body.spec) || (lists(grant, "from", from) && lists(grant, "to", to));
  if (items.some(admits) || !isKnown(object, [from.namespace, target.namespace ?? ""])) return;
  const resolved = conditionsOf(object).filter(({ type }) => type === "ResolvedRefs");
  const isRefused = resolved.some(({ reason }) => reason === "RefNotPermitted");
  if (isAsServed(object) && resolved.length > 0 && resolved.every(({ status }) => status === "True")) return;
  if (incomplete && !isRefused) {
    world.unverified("it needs a ReferenceGrant in another namespace, and those are not all in view", { field });
    return;
  }
  const grant = {
    apiVersion: `${GATEWAY.group}/v1beta1`,
    kind: REFERENCE_GRANT.kind,
    metadata: { name: `${from.namespace}-${object.kind.toLowerCase()}-to-${target.name}`, namespace: target.namespace },
    spec: { from: [from], to: [to] },
  };
  world.report({
    code: "access-denied",
    field,
    subject: labelOf(target),
    title: `no ReferenceGrant for ${target.name}`,
    message: `${labelOf(object)} may not use ${labelOf(target)}: no ReferenceGrant in ${target.namespace} admits a ${object.kind} from ${from.namespace}`,
    causeKey: `${object.kind} ${from.namespace} ${labelOf(target)}`,
    fixes: [{ title: `Create a ReferenceGrant in ${target.namespace}`, creates: [grant] }],
  });
}

/** By default a listener takes routes only from its Gateway's namespace. */
function checkAllowedRoutes(route: Resource, { target, at: { field } }: Need, world: World): void {
  const resource = found(world.get(target));
  const section = stringAt(route.body, ...field.slice(0, -1), "sectionName");
  const listeners = itemsAt(resource?.body, "spec", "listeners").filter(
    ({ item }) => !section || item.name === section,
  );
  const from = ["allowedRoutes", "namespaces", "from"];
  const isClosed = listeners.every(({ item }) => (at(item, ...from) ?? "Same") === "Same");
  const accepted = conditionsOf(route).filter(({ type }) => type === "Accepted");
  if (!resource || listeners.length === 0 || !isClosed || !isKnown(route, route.namespace)) return;
  if (isAsServed(resource) && accepted.length > 0 && accepted.every(({ status }) => status === "True")) return;
  const selector = {
    matchExpressions: [
      { key: "kubernetes.io/metadata.name", operator: "In", values: [target.namespace ?? "", route.namespace ?? ""] },
    ],
  };
  world.report({
    code: "access-denied",
    field,
    subject: labelOf(target),
    title: `${target.name} does not admit its namespace`,
    message: `${labelOf(route)} is not attached to ${labelOf(target)}: with no allowedRoutes.namespaces, or with from: Same, a listener takes routes only from ${target.namespace}`,
    fixes: [
      {
        title: `Admit routes from ${route.namespace}`,
        edits: listeners.map(({ path }) => ({
          resource,
          op: "set",
          path: [...path, ...from.slice(0, -1)],
          value: { from: "Selector", selector },
        })),
      },
    ],
  });
}
