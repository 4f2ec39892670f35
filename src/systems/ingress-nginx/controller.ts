import { only } from "../../model/collections.ts";
import { stringAt } from "../../model/json.ts";
import { CONFIG_MAP, DAEMON_SET, DEPLOYMENT, type Kind } from "../../model/kinds.ts";
import { ABSENT, found, type Lookup, present, unanswered } from "../../model/lookup.ts";
import { annotationValue, type Resource, type Target, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { type Controller, type ControllerQuery, findControllers, flagOf } from "../kit/controllers/find-controllers.ts";
import { defineClusterKind } from "../kit/kinds/define-kind.ts";
import { findStaleReference } from "../kit/references/renamed-by-build.ts";
import type { Reader, World } from "../world.ts";

export const INGRESS_CLASS = defineClusterKind("networking.k8s.io", "IngressClass");

export const CONTROLLER_IMAGE = /ingress-nginx[/-]controller|nginx-ingress-controller/;
const QUERY: ControllerQuery = {
  image: CONTROLLER_IMAGE,
  labels: [{ "app.kubernetes.io/name": "ingress-nginx", "app.kubernetes.io/component": "controller" }],
  kinds: [DEPLOYMENT, DAEMON_SET],
};
const DEFAULT_CLASS = "k8s.io/ingress-nginx";
const DEFAULT_PREFIX = "nginx.ingress.kubernetes.io";
const OTHER_PRODUCTS =
  /traefik|haproxy|istio|cilium|contour|kong|apisix|tailscale|cloudflare|openshift|azure|\b(?:alb|gce)\b/;

export interface IngressClass {
  /** The class's `spec.controller`, or its name where the class is not in view. */
  readonly controller: string;
  readonly isNginx: boolean;
}

export function classOf(ingress: Resource, reader: Reader): IngressClass {
  const name =
    stringAt(ingress.body, "spec", "ingressClassName") ?? annotationValue(ingress, "kubernetes.io/ingress.class");
  const isDefault = (item: Resource): boolean =>
    annotationValue(item, "ingressclass.kubernetes.io/is-default-class") === "true";
  const object = name
    ? found(reader.get(targetOf(INGRESS_CLASS, undefined, name)))
    : reader.select(INGRESS_CLASS).items.find(isDefault);
  const controller = stringAt(object?.body, "spec", "controller");
  if (controller === undefined) return { controller: name ?? "", isNginx: !OTHER_PRODUCTS.test(name ?? "") };
  // A second installation takes a controller name of its own.
  const isNginx =
    /^k8s\.io\/.*nginx/.test(controller) || installations(reader).some((item) => classFlag(item) === controller);
  return { controller, isNginx };
}

/** A class may be named by a flag alone, so its absence is a fault only where kustomize has renamed it. */
export function checkClassName(ingress: Resource, world: World): void {
  const field = ["spec", "ingressClassName"];
  const name = stringAt(ingress.body, ...field);
  if (!name) return;
  const need = {
    target: targetOf(INGRESS_CLASS, undefined, name),
    at: { field },
    note: "No controller serves the Ingress",
  };
  if (findStaleReference(need, ingress, world)) world.need(need);
}

export function installations(reader: Reader): Controller[] {
  return findControllers(reader, QUERY).items;
}

function classFlag(controller: Controller): string {
  return flagOf(controller, "controller-class")?.value ?? DEFAULT_CLASS;
}

/** The installation that serves a class, when that can be told. */
export function controllerOf({ controller }: IngressClass, reader: Reader): Controller | undefined {
  const all = installations(reader);
  const serving = controller.includes("/") ? all.filter((item) => classFlag(item) === controller) : all;
  return only(serving);
}

/** The full name of one of the controller's annotations. */
export function annotationKey(controller: Controller | undefined, name: string): string {
  return `${(controller && flagOf(controller, "annotations-prefix")?.value) ?? DEFAULT_PREFIX}/${name}`;
}

/** Whether Go's `strconv.ParseBool` reads a text as true. */
export function isTrue(text: string | undefined): boolean {
  return /^(?:true|t|1)$/i.test(text ?? "");
}

/** `namespace/name`; undefined for any other form. */
export function qualified(kind: Kind, text: string | undefined): Target | undefined {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text ?? "") ?? [];
  return name === undefined || text?.includes("$(") ? undefined : targetOf(kind, namespace, name);
}

export function settingsOf(controller: Controller): Target | undefined {
  return qualified(CONFIG_MAP, flagOf(controller, "configmap")?.value);
}

/** A key of the controller's ConfigMap. Absent means that its default holds. */
export function setting(controller: Controller | undefined, key: string, reader: Reader): Lookup<string> {
  if (!controller) return unanswered("the ingress-nginx controller is not in view");
  const target = settingsOf(controller);
  if (!target) return flagOf(controller, "configmap") ? unanswered("the controller's ConfigMap is not known") : ABSENT;
  const holder = reader.holder(target);
  if (holder.state !== "present")
    return holder.state === "absent" ? holder : unanswered("the controller's ConfigMap is not in view");
  const text = textOf(holder.value.keys.get(key));
  return text === undefined ? ABSENT : present(text);
}

export const GUARD = "allow-cross-namespace-resources";

/** Whether the controller reads references to other namespaces; `why` is a clause. */
export function crossNamespace(
  controller: Controller | undefined,
  reader: Reader,
): { allowed: boolean | undefined; why: string } {
  const [major = 1, minor = Number.POSITIVE_INFINITY] = controller?.version?.split(".").map(Number) ?? [];
  const isBefore = (release: number): boolean => major < 1 || (major === 1 && minor < release);
  if (isBefore(9)) return { allowed: true, why: "it has no guard" };
  const value = setting(controller, GUARD, reader);
  if (value.state === "unknown") return { allowed: undefined, why: value.reason };
  if (value.state === "present") return { allowed: isTrue(value.value), why: `its ${GUARD} is not "true"` };
  const version = controller?.version ?? "assumed, as its version is not visible";
  return { allowed: isBefore(12), why: `${GUARD} is off by default from 1.12 on (here: ${version})` };
}
