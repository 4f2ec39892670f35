import type { X509Certificate } from "node:crypto";
import { certificateIn } from "../../languages/formats/pem.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { keyLink, objectLink } from "../../model/graph.ts";
import { itemsAt, stringAt, stringsAt } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { annotationsOf, annotationValue, labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { type Controller, flagOf } from "../kit/controllers/find-controllers.ts";
import { needKeys } from "../kit/references/need-keys.ts";
import type { Holder, Need, World } from "../world.ts";
import { annotationKey, controllerOf, type IngressClass, isTrue } from "./controller.ts";

/** These take their certificates from elsewhere, whatever `secretName` says. */
const IGNORES_SECRETS = /istio|tailscale|cloudflare|\balb\b/;

/** How HAProxy, Cilium and OpenShift's router are asked to pass TLS through. */
const OTHER_PASSTHROUGH = /^(?!nginx\.).*\/(?:(?:ssl|tls)-passthrough=(?:true|enabled)|termination=passthrough)$/;

export function reportUnusable(
  world: World,
  field: FieldPath,
  holder: Holder,
  key: string,
  why: string,
  severity?: "warning" | "error",
): void {
  world.report({
    code: "value-invalid",
    severity,
    field,
    subject: `${holder.target.name} ${key}`,
    title: `key ${key} cannot be used`,
    message: `The key ${key} of ${labelOf(holder.target)} ${why}`,
    chain: [objectLink(holder.stored ?? holder.target), keyLink(holder.target, key, { status: "broken", detail: why })],
  });
}

/** An Ingress that orders its own certificate waits for the issuer, not for itself. */
export function isOrderedBy(ingress: Resource, holder: Holder | undefined): boolean {
  return holder?.producers.some(({ key }) => key === ingress.key) === true;
}

/** Whether the backend ends TLS itself, so that no client sees the Secret. `ignored`: the controller lacks the flag. */
function passthroughOf(
  ingress: Resource,
  { isNginx }: IngressClass,
  controller: Controller | undefined,
): "on" | "off" | "ignored" {
  if (!isNginx) {
    const isOn = Object.entries(annotationsOf(ingress)).some(([name, value]) =>
      OTHER_PASSTHROUGH.test(`${name}=${value}`),
    );
    return isOn ? "on" : "off";
  }
  if (!isTrue(annotationValue(ingress, annotationKey(controller, "ssl-passthrough")))) return "off";
  const flag = controller && (flagOf(controller, "enable-ssl-passthrough")?.value ?? "false");
  return /^(?:false|f|0)$/i.test(flag ?? "") ? "ignored" : "on";
}

export function checkTls(ingress: Resource, ingressClass: IngressClass, world: World): void {
  for (const { item, path } of itemsAt(ingress.body, "spec", "tls")) {
    const name = stringAt(item, "secretName");
    if (!name) continue;
    const field = [...path, "secretName"];
    const controller = ingressClass.isNginx ? controllerOf(ingressClass, world) : undefined;
    // A default certificate that someone chose may well be the right one.
    const tolerated = !ingressClass.isNginx || (controller && flagOf(controller, "default-ssl-certificate"));
    const rule = name.includes("/") ? "secretName takes a bare name in the Ingress's own namespace. " : "";
    const passthrough = passthroughOf(ingress, ingressClass, controller);
    const ignored =
      passthrough === "ignored"
        ? "ssl-passthrough has no effect, since the controller lacks --enable-ssl-passthrough. "
        : "";
    const target = targetOf(SECRET, ingress.namespace, name);
    const need: Need = {
      target,
      at: { field, spell: (other, namespace) => (namespace === ingress.namespace ? other : undefined) },
      severity: tolerated ? "warning" : "error",
      optional:
        passthrough === "on" ||
        isOrderedBy(ingress, found(world.holder(target))) ||
        IGNORES_SECRETS.test(ingressClass.controller),
      note: `${rule}${ignored}Clients get the controller's default certificate`,
    };
    const { holder, value } = needKeys(need, ["tls.crt", "tls.key"], world) ?? {};
    const text = textOf(value);
    if (!holder || need.optional || !text) continue;
    const certificate = certificateIn(text);
    const hosts = stringsAt(item, "hosts").filter((host) => /^[\w.*-]+$/.test(host) && !covers(certificate, host));
    const why = certificate ? `is not valid for ${listed(hosts)}` : "holds no PEM certificate";
    if (certificate && hosts.length === 0) continue;
    const severity = certificate ? "warning" : need.severity;
    reportUnusable(world, field, holder, "tls.crt", `${why}, so clients get a certificate that they refuse`, severity);
  }
}

function covers(certificate: X509Certificate | undefined, host: string): boolean {
  const name = host.replace(/^\*/, "any-host").replace(/^\.+/, "");
  return name === "" || certificate?.checkHost(name, { subject: "always" }) !== undefined;
}
