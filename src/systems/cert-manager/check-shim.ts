import type { FieldPath } from "../../model/field-path.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { isObject, itemsAt, objectAt, stringAt, stringsAt } from "../../model/json.ts";
import { INGRESS, isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { groupBy } from "../../model/multimap.ts";
import { annotationValue, labelOf, type Resource, targetOf } from "../../model/resource.ts";
import { knownStringAt } from "../../model/unknowns.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { CERTIFICATE } from "../kit/kinds/producers.ts";
import { SHIM_TEMPLATE, shimTemplateOf } from "../kit/secrets/shim-template.ts";
import type { Fault, Reader, World } from "../world.ts";
import { needIssuer } from "./certificate.ts";
import { GROUP } from "./kinds.ts";
import { type TlsEntry, tlsEntriesOf } from "./shim.ts";

/** A reason for which the shim makes no Certificate. It says so only in an Event. */
type Refusal = Pick<Fault, "field" | "subject" | "title" | "message" | "fixes">;

const annotationField = (name: string): FieldPath => ["metadata", "annotations", `${GROUP}/${name}`];

/** An Ingress or Gateway whose annotations ask for Certificates that do not exist yet. */
export function checkShim(object: Resource, world: World): void {
  const entries = tlsEntriesOf(object);
  const pending = entries.filter(
    ({ secretName }) => secretName && !found(world.get(targetOf(CERTIFICATE, object.namespace, secretName))),
  );
  if (pending.length === 0) return;
  const withHosts = new Set(entries.filter(({ hasHosts }) => hasHosts).map(({ secretName }) => secretName));
  const unserved = pending.filter(({ secretName }) => !hasOtherSource(object, secretName, world));
  const refusals = [mixedIssuers(object), repeatedSecret(object, entries), badTemplate(object)].flatMap(
    (refusal) => refusal ?? [],
  );
  if (refusals.length === 0 && pending.some(({ hasHosts }) => hasHosts)) needIssuer(object, false, world);
  for (const refusal of unserved.length > 0 ? refusals : []) world.report({ code: "field-invalid", ...refusal });
  for (const entry of unserved.filter(({ secretName }) => !withHosts.has(secretName))) {
    // An entry with no hosts is also how a Secret that is made elsewhere, such as a wildcard's, is used.
    const isAbsent = world.get(targetOf(SECRET, object.namespace, entry.secretName)).state === "absent";
    world.report({ code: "field-invalid", severity: isAbsent ? "error" : "warning", ...missingHosts(object, entry) });
  }
}

function hasOtherSource(object: Resource, name: string, reader: Reader): boolean {
  const holder = found(reader.holder(targetOf(SECRET, object.namespace, name)));
  return holder?.stored !== undefined || holder?.producers.some(({ key }) => key !== object.key) === true;
}

/** `cluster-issuer` stands alone. Any other issuer is named by `issuer`, with `issuer-kind` and `issuer-group`. */
function mixedIssuers(resource: Resource): Refusal | undefined {
  const has = (name: string): boolean => annotationValue(resource, `${GROUP}/${name}`) !== undefined;
  const others = ["issuer", "issuer-kind", "issuer-group"].filter(has);
  if (!has("cluster-issuer") || !others[0]) return undefined;
  const removal = (names: readonly string[]): Proposal => ({
    title: `Remove ${names.map((name) => `${GROUP}/${name}`).join(" and ")}`,
    edits: names.map((name) => ({ resource, op: "remove", path: annotationField(name) })),
  });
  const renaming: Proposal = {
    title: `Name the issuer with ${GROUP}/issuer`,
    edits: [{ resource, op: "move", path: annotationField("cluster-issuer"), to: annotationField("issuer") }],
  };
  const byIssuer = has("issuer") ? removal(["cluster-issuer"]) : renaming;
  const isExternal = (annotationValue(resource, `${GROUP}/issuer-group`) ?? GROUP) !== GROUP;
  return {
    field: annotationField(others[0]),
    subject: "issuer annotations",
    title: "its issuer annotations conflict",
    message: `cert-manager makes no Certificate for ${labelOf(resource)}: ${GROUP}/cluster-issuer may not stand beside ${GROUP}/${others[0]}`,
    fixes: isExternal ? [byIssuer] : [removal(others), byIssuer],
  };
}

/** Only an Ingress is refused for this. A Gateway's listeners may share a Secret. */
function repeatedSecret(resource: Resource, entries: readonly TlsEntry[]): Refusal | undefined {
  if (!isKind(resource, INGRESS)) return undefined;
  const same = [...groupBy(entries, ({ secretName }) => secretName).values()].find(({ length }) => length > 1) ?? [];
  const [first, second] = same;
  if (!first || !second) return undefined;
  const hosts = [...new Set(same.flatMap(({ hostsField }) => stringsAt(resource.body, ...hostsField)))];
  const repeats = same
    .slice(1)
    .map(({ nameField }): Edit => ({ resource, op: "remove", path: nameField.slice(0, -1) }));
  const edits: Edit[] = [{ resource, op: "set", path: first.hostsField, value: hosts }, ...repeats.reverse()];
  return {
    field: second.nameField,
    subject: first.secretName,
    title: "two tls entries share a secretName",
    message: `cert-manager makes no Certificate for ${labelOf(resource)}: more than one tls entry ${first.secretName ? `names the Secret ${first.secretName}` : "lacks a secretName"}`,
    fixes: [{ title: "List their hosts in one entry", edits }],
  };
}

function badTemplate(object: Resource): Refusal | undefined {
  if (knownStringAt(object, ...SHIM_TEMPLATE) === undefined) return undefined;
  const template = shimTemplateOf(object);
  const hasForm =
    isObject(template) && Object.keys(template).every((member) => /^(?:annotations|labels)$/i.test(member));
  const reserved = Object.keys(objectAt(template, "annotations") ?? {}).find((name) => name.startsWith(`${GROUP}/`));
  if (hasForm && !reserved) return undefined;
  return {
    field: SHIM_TEMPLATE,
    subject: "secret-template",
    title: "its secret-template is refused",
    message: `cert-manager makes no Certificate for ${labelOf(object)}: ${GROUP}/secret-template ${reserved ? `may not set ${reserved}` : "must be a JSON object with only annotations and labels"}`,
  };
}

function missingHosts(resource: Resource, { secretName, hostsField }: TlsEntry): Refusal {
  const member = hostsField.at(-1);
  const hosts = [
    ...new Set(itemsAt(resource.body, "spec", "rules").flatMap(({ item }) => stringAt(item, "host") || [])),
  ];
  return {
    field: hostsField,
    subject: secretName,
    title: `no ${member} to order a certificate for`,
    message: `cert-manager never writes the Secret ${secretName}: it skips ${isKind(resource, INGRESS) ? "a tls entry" : "a listener"} that has no ${member}`,
    fixes: [
      hosts.length > 0
        ? proposeSetting("List the hosts of its rules", resource, hostsField, hosts)
        : { title: `Add the ${member} that the certificate is for` },
    ],
  };
}
