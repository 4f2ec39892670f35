import { certificateIn } from "../../languages/formats/pem.ts";
import { fieldOfKey } from "../../model/contents.ts";
import { found } from "../../model/lookup.ts";
import { labelOf } from "../../model/resource.ts";
import { isKnown } from "../../model/unknowns.ts";
import { textOf } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { Fault, Holder, Need, World } from "../world.ts";
import { isOrderedBy, reportUnusable } from "./certificates.ts";
import { setting, settingsOf } from "./controller.ts";
import type { AnnotationReference } from "./references.ts";

const ALLOWED_HEADERS = "global-allowed-response-headers";

/** Checks what an annotation's Secret or ConfigMap holds. */
export function checkReferenced(reference: AnnotationReference, need: Need, holder: Holder, world: World): void {
  const { annotation } = reference.rule;
  if (annotation === "auth-secret") checkUsers(reference, need, holder, world);
  if (annotation === "auth-tls-secret" || annotation === "proxy-ssl-secret")
    checkAuthority(reference, need, holder, world);
  if (annotation === "auth-proxy-set-headers" || annotation === "custom-headers")
    checkHeaderNames(reference, holder, world);
  if (annotation !== "custom-headers") return;
  for (const fault of checkHeaderValues(reference, holder)) world.report(fault);
  checkAllowedHeaders(reference, holder, world);
}

function checkUsers({ sibling, rule, field }: AnnotationReference, need: Need, holder: Holder, world: World): void {
  if (sibling("auth-secret-type") === "auth-map") return;
  const note = `auth-secret reads only the key auth (or, with auth-secret-type: auth-map, a key for each user), so ${rule.effect}`;
  const users = textOf(world.need({ ...need, key: "auth", note }).value);
  if (users && !users.includes(":"))
    reportUnusable(world, field, holder, "auth", "holds no line of the form user:hash, so nobody can log in");
}

function checkAuthority(
  { ingress, sibling, rule, field }: AnnotationReference,
  need: Need,
  holder: Holder,
  world: World,
): void {
  const forClients = rule.annotation === "auth-tls-secret";
  const failsOpen = holder.keys.has("tls.crt") && holder.keys.has("tls.key");
  if (failsOpen && forClients && sibling("auth-tls-verify-client") === "off") return;
  const silently = forClients
    ? "ingress-nginx silently turns client verification off, and lets every client in"
    : "ingress-nginx silently sends no client certificate and does not verify the backend";
  const note = `${rule.annotation} needs it. ${failsOpen ? `With only a key pair, ${silently}` : `Without it, ${rule.effect}`}`;
  const optional = isOrderedBy(ingress, holder) && holder.keys.has("ca.crt");
  const authority = textOf(world.need({ ...need, key: "ca.crt", note, optional }).value);
  if (authority === undefined || certificateIn(authority)) return;
  const effect = failsOpen && authority === "" ? silently : rule.effect;
  reportUnusable(world, field, holder, "ca.crt", `holds no PEM certificate, so ${effect}`);
}

function checkHeaderNames({ rule, field }: AnnotationReference, holder: Holder, world: World): void {
  for (const key of holder.keys.keys())
    if (!/^[\w-]+$/.test(key)) reportUnusable(world, field, holder, key, `is no header name, so ${rule.effect}`);
}

/** A value must be one line of printable ASCII, and not empty. */
function checkHeaderValues({ ingress, rule, field }: AnnotationReference, { keys, stored, target }: Holder): Fault[] {
  return [...keys].flatMap(([key, value]): Fault[] => {
    const text = textOf(value);
    if (text === undefined || /^[ -~]+$/.test(text) || (stored && !isKnown(stored, text))) return [];
    const line = text.trim().split(/\s+/).join(" ");
    let problem = text === "" ? "is empty" : "holds a character that is not printable ASCII";
    if (text.includes("\n")) problem = text.trimEnd().includes("\n") ? "has several lines" : "ends in a line break";
    const path = stored ? fieldOfKey(stored, key) : field;
    const isMended = stored && /^[ -~]+$/.test(line);
    return [
      {
        code: "value-invalid",
        resource: stored,
        field: path,
        subject: `${target.name} ${key} value`,
        title: `header ${key} ${text === "" ? "is empty" : "has a bad value"}`,
        message: `The key ${key} of ${labelOf(target)} ${problem}. ${labelOf(ingress)} names it in custom-headers, so ${rule.effect}`,
        fixes: isMended ? [proposeSetting(`Write ${key} as one line`, stored, path, line)] : [],
      },
    ];
  });
}

function checkAllowedHeaders({ rule, field, controller }: AnnotationReference, holder: Holder, world: World): void {
  const lookup = setting(controller, ALLOWED_HEADERS, world);
  if (lookup.state === "unknown") {
    world.unverified(`the allowed response headers are not known: ${lookup.reason}`);
    return;
  }
  const allowed = (found(lookup) ?? "").split(",").map((name) => name.trim());
  const refused = [...holder.keys.keys()].filter((name) => !allowed.includes(name));
  if (refused.length === 0) return;
  const settings = controller && settingsOf(controller);
  const resource = settings && found(world.get(settings));
  const value = [...allowed.filter(Boolean), ...refused].join(",");
  const edits = resource && [{ resource, op: "set", path: fieldOfKey(resource, ALLOWED_HEADERS), value } as const];
  world.report({
    code: "access-denied",
    field,
    subject: ALLOWED_HEADERS,
    title: `header ${refused[0]} is not allowed`,
    message: `custom-headers sets ${listed(refused)} from ${labelOf(holder.target)}, which the controller's ${ALLOWED_HEADERS} does not list, so ${rule.effect}`,
    fixes: [{ title: `Add ${listed(refused)} to ${ALLOWED_HEADERS}`, edits }],
  });
}
