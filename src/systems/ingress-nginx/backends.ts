import { only } from "../../model/collections.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { objectLink } from "../../model/graph.ts";
import { at, itemsAt, type JsonObject, numberAt, stringAt } from "../../model/json.ts";
import { SERVICE } from "../../model/kinds.ts";
import { annotationsOf, labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { isKnown } from "../../model/unknowns.ts";
import { listed } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import type { World } from "../world.ts";

/** With one of these the controller answers by itself, and the backend is only there to satisfy the schema. */
const REDIRECTS = /\/(?:permanent|temporal)-redirect$/;

export function checkBackends(ingress: Resource, world: World): void {
  const routes = itemsAt(ingress.body, "spec", "rules").flatMap((rule) =>
    itemsAt(ingress.body, ...rule.path, "http", "paths"),
  );
  const fields = [["spec", "defaultBackend", "service"], ...routes.map(({ path }) => [...path, "backend", "service"])];
  const optional = Object.keys(annotationsOf(ingress)).some((name) => REDIRECTS.test(name));
  for (const field of fields) {
    const name = stringAt(ingress.body, ...field, "name");
    // The AWS load balancer controller's actions are written as backends that do not exist.
    if (!name || stringAt(ingress.body, ...field, "port", "name") === "use-annotation") continue;
    const { object: service } = world.need({
      target: targetOf(SERVICE, ingress.namespace, name),
      at: {
        field: [...field, "name"],
        spell: (other, namespace) => (namespace === ingress.namespace ? other : undefined),
      },
      optional,
      note: "Requests for this backend get 503",
    });
    if (service && !optional) checkPort(ingress, [...field, "port"], service, world);
  }
}

function checkPort(ingress: Resource, field: FieldPath, service: Resource, world: World): void {
  const by = stringAt(ingress.body, ...field, "name") ? "name" : "number";
  const wanted = by === "name" ? stringAt(ingress.body, ...field, by) : numberAt(ingress.body, ...field, by);
  const ports = itemsAt(service.body, "spec", "ports").map(({ item }) => item);
  const member = by === "name" ? "name" : "port";
  if (wanted === undefined || at(service.body, "spec", "type") === "ExternalName") return;
  if (!isKnown(ingress, wanted) || !ports.every((port) => isKnown(service, port[member]))) return;
  // ingress-nginx also accepts a port's targetPort, so a working route is not called broken.
  if (ports.some((port) => port[member] === wanted || port.targetPort === wanted)) return;

  const names = ports.flatMap((port) => stringAt(port, "name") ?? []);
  const similar = didYouMean(String(wanted), names);
  const meant = only(ports) ?? ports.find((port) => similar !== undefined && port.name === similar);
  const [name, number] = [stringAt(meant, "name"), numberAt(meant, "port")];
  const value = by === "name" && name ? { name } : number === undefined ? undefined : { number };
  const has = `has ${listed(ports.map(describePort)) || "no ports"}`;
  world.report({
    code: "field-invalid",
    field: [...field, by],
    subject: `${service.name} port ${wanted}`,
    mergeKey: `${service.key} port ${wanted}`,
    title: `Service ${service.name} has no port ${wanted}`,
    message: `${labelOf(service)} has no port ${wanted}; it ${has}. Requests for this backend get 503`,
    chain: [
      objectLink(service, { detail: has }),
      objectLink(ingress, { status: "broken", detail: `asks for port ${wanted}`, field }),
    ],
    fixes: value && [proposeSetting(`Use the port ${value.name ?? value.number}`, ingress, field, value)],
  });
}

function describePort(port: JsonObject): string {
  const name = stringAt(port, "name");
  return `${numberAt(port, "port") ?? "?"}${name ? ` (${name})` : ""}`;
}
