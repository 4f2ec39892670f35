import { stringAt } from "../../../model/json.ts";
import { INGRESS, type KindInfo, SERVICE } from "../../../model/kinds.ts";
import { foreign } from "../../../model/marks.ts";
import { annotationValue, type Resource, type Target, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { knownStringAt } from "../../../model/unknowns.ts";
import { proposeSplice } from "../../kit/fixes/proposals.ts";
import { defineKind } from "../../kit/kinds/define-kind.ts";
import { selectAll } from "../../kit/references/select-all.ts";
import type { Reader, World } from "../../world.ts";
import type { InputRule, Project, Row } from "./rules.ts";

const kindOf = (kind: string): KindInfo => defineKind("traefik.io", kind);
const MIDDLEWARE = kindOf("Middleware");
/** Traefik 2 also reads this older group. */
const OLD_MIDDLEWARE: KindInfo = { ...MIDDLEWARE, group: "traefik.containo.us" };
const MIDDLEWARES = ["metadata", "annotations", "traefik.ingress.kubernetes.io/router.middlewares"];
const PROVIDER = "@kubernetescrd";
const DROPPED = "Traefik drops the route, which then answers 404";

/** A name with `@` belongs to another of Traefik's providers. */
const named = (kind: KindInfo, path: string): InputRule => ({
  kind,
  nameAt: `${path}.name`,
  namespaceIn: "namespace",
  except: /@/,
  note: DROPPED,
});
const services = (path: string): InputRule[] => [
  { ...named(SERVICE, path), where: { kind: /^(?:Service)?$/ }, severity: "warning" },
  { ...named(kindOf("TraefikService"), path), where: { kind: /^TraefikService$/ } },
];
const CERTIFICATE: InputRule = {
  nameAt: "spec.tls.secretName",
  keys: ["tls.crt", "tls.key"],
  unless: { at: ["spec.tls.passthrough", "spec.tls.certResolver"] },
  severity: "warning",
  note: "Traefik serves another certificate, or its default one",
};
const authority = (nameAt: string): InputRule => ({ nameAt, keys: ["tls.ca"], orKeys: [["ca.crt"]], orSoleKey: true });

const transport = (kind: string, tls: string): Row => ({
  kind: kindOf(kind),
  reads: [
    authority(`${tls}.rootCAsSecrets[]`),
    authority(`${tls}.rootCAs[].secret`),
    { nameAt: `${tls}.certificatesSecrets[]`, keys: ["tls.crt", "tls.key"] },
  ],
});

export const TRAEFIK: Project = {
  name: "Traefik",
  version: "3.7",
  summary:
    "Routes' middlewares, services and certificates. An Ingress names a Middleware as `NAMESPACE-NAME@kubernetescrd`.",
  rows: [
    { kind: INGRESS, hasOwnSystem: true, check: checkMiddlewareAnnotation },
    {
      kind: kindOf("IngressRoute"),
      reads: [named(MIDDLEWARE, "spec.routes[].middlewares[]"), ...services("spec.routes[].services[]"), CERTIFICATE],
    },
    {
      kind: kindOf("IngressRouteTCP"),
      reads: [
        named(kindOf("MiddlewareTCP"), "spec.routes[].middlewares[]"),
        ...services("spec.routes[].services[]"),
        CERTIFICATE,
      ],
    },
    { kind: kindOf("IngressRouteUDP"), reads: services("spec.routes[].services[]") },
    {
      kind: MIDDLEWARE,
      reads: [
        { nameAt: "spec.basicAuth|digestAuth.secret", note: "Traefik drops every route that uses this Middleware" },
        authority("spec.forwardAuth.tls.caSecret"),
        { nameAt: "spec.forwardAuth.tls.certSecret", keys: ["tls.crt", "tls.key"] },
        named(MIDDLEWARE, "spec.chain.middlewares[]"),
      ],
      opaque: ["spec.plugin"],
    },
    { kind: kindOf("TLSOption"), reads: [{ ...authority("spec.clientAuth.secretNames[]"), orSoleKey: false }] },
    { kind: kindOf("TLSStore"), reads: [{ nameAt: "spec.**.secretName", keys: ["tls.crt", "tls.key"] }] },
    transport("ServersTransport", "spec"),
    transport("ServersTransportTCP", "spec.tls"),
    { kind: OLD_MIDDLEWARE, opaque: ["spec.plugin"] },
  ],
};

/** Traefik's name for an object: each run of other characters becomes one dash. */
function idOf({ namespace, name }: Target): string {
  return `${namespace}-${name}`.replace(/[^\p{L}\p{N}]+/gu, "-") + PROVIDER;
}

function middlewaresIn(outer: Reader): { byId: ReadonlyMap<string, Resource>; incomplete: string | undefined } {
  return outer.memo("traefik middlewares", (reader) => {
    const { items: all, incomplete } = selectAll(reader, [MIDDLEWARE, OLD_MIDDLEWARE]);
    const unplaced = all.some((middleware) => !knownStringAt(middleware, "metadata", "namespace"));
    return {
      byId: new Map(all.map((middleware) => [idOf(middleware), middleware])),
      incomplete: incomplete ?? (unplaced ? "the files give no namespace" : undefined),
    };
  });
}

function checkMiddlewareAnnotation(resource: Resource, world: World): void {
  const annotation = knownStringAt(resource, ...MIDDLEWARES);
  const className =
    stringAt(resource.body, "spec", "ingressClassName") ?? annotationValue(resource, "kubernetes.io/ingress.class");
  if (!annotation || /nginx|alb|gce|haproxy|istio/.test(className ?? "")) return;
  const { byId, incomplete } = middlewaresIn(world);
  for (const { 0: written, index: start } of annotation.matchAll(/[^\s,]+/g)) {
    const [name = "", provider] = written.split("@");
    if (provider !== undefined && !written.endsWith(PROVIDER) && !didYouMean(`@${provider}`, [PROVIDER])) continue;
    if (provider === "kubernetes") continue;
    const span = { start, end: start + written.length };
    const middleware = byId.get(written);
    if (middleware) {
      const target = targetOf(middleware, middleware.namespace, middleware.name);
      world.need({ target, at: { field: MIDDLEWARES, span } });
      continue;
    }
    const placed = [...byId].filter(([, { namespace }]) => namespace !== undefined);
    const unprefixed = placed.filter(([, other]) => other.name === name || `${other.namespace}/${other.name}` === name);
    const [sure] =
      placed.find(([id]) => id === name + PROVIDER) ??
      unprefixed.find(([, other]) => other.namespace === resource.namespace) ??
      unprefixed[0] ??
      [];
    if (incomplete && !sure) {
      world.unverified(`it names a Middleware that is not in view: ${incomplete}`, { field: MIDDLEWARES });
      continue;
    }
    const meant = sure ?? didYouMean(written, byId.keys());
    world.report({
      code: "object-missing",
      severity: incomplete ? "warning" : "error",
      field: MIDDLEWARES,
      span,
      subject: written,
      title: `no Middleware ${foreign(name)}`,
      message: `Traefik knows no middleware ${foreign(written)}: it calls each one NAMESPACE-NAME${PROVIDER}${meant ? `, such as ${meant}` : ""}. ${DROPPED}`,
      causeKey: `traefik ${written}`,
      fixes: meant ? [proposeSplice(`Write ${meant}`, resource, MIDDLEWARES, span, meant)] : [],
    });
  }
}
