import { formatPath } from "../../model/field-path.ts";
import { at, booleanAt, stringAt, stringsAt } from "../../model/json.ts";
import { INGRESS, isKind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { foreign } from "../../model/marks.ts";
import { conditionOf, labelOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { knownStringAt } from "../../model/unknowns.ts";
import { textOf } from "../../model/value.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { GATEWAY } from "../kit/kinds/producers.ts";
import { newestFirst } from "../kit/pods/workload.ts";
import { isMisplaced } from "../kit/schemas/unknown-fields.ts";
import { reportStatus } from "../kit/status/report-status.ts";
import type { Reader, World } from "../world.ts";
import { KEYSTORES, SECRET_NAME_FIELD } from "./issued-secret.ts";
import { issuerRefOf } from "./issuer-ref.ts";
import { CERTIFICATE_REQUEST, CHALLENGE, CLUSTER_ISSUER, GROUP, ISSUER } from "./kinds.ts";
import { checkSolverPod } from "./solvers.ts";

const REQUIRED_FIELDS = [SECRET_NAME_FIELD, ["spec", "issuerRef", "name"]];

export function checkCertificate(certificate: Resource, world: World): void {
  for (const field of REQUIRED_FIELDS) {
    if (at(certificate.body, ...field) || isMisplaced(certificate, field, world)) continue;
    const name = formatPath(field);
    world.report({
      code: "field-invalid",
      field,
      subject: name,
      title: `${name} is absent`,
      message: `A Certificate needs ${name}`,
    });
  }
  checkIssuerKind(certificate, world);
  needIssuer(certificate, conditionOf(certificate, "Ready")?.status === "True", world);
  for (const store of Object.keys(KEYSTORES)) checkKeystore(certificate, store, world);
  checkStatus(certificate, world);
}

export function needIssuer(object: Resource, issued: boolean, world: World): void {
  const writtenIn = annotatedOwnerOf(object, world) ?? object;
  const { field, target } = issuerRefOf(writtenIn) ?? {};
  if (!field) return;
  if (!target) {
    world.unverified("its issuer is an external one", writtenIn === object ? { field } : {});
    return;
  }
  const renewal = { severity: "warning", note: "The certificate is valid for now, but cannot be renewed" } as const;
  const issuer = world.need({ target, at: { field }, writtenIn, ...(issued ? renewal : { ready: true }) }).object;
  if (issuer) checkSolverPod(object, issuer, world);
}

/** The shim keeps a Certificate in line with its Ingress's or Gateway's annotations, so an edit lasts only there. */
function annotatedOwnerOf(certificate: Resource, reader: Reader): Resource | undefined {
  const target = ownerOf(certificate);
  const owner = target && (isKind(target, INGRESS) || isKind(target, GATEWAY)) ? found(reader.get(target)) : undefined;
  return owner && issuerRefOf(owner) ? owner : undefined;
}

function checkIssuerKind(certificate: Resource, world: World): void {
  const field = ["spec", "issuerRef", "kind"];
  const kind = knownStringAt(certificate, ...field);
  const kinds = [ISSUER.kind, CLUSTER_ISSUER.kind];
  const own = (stringAt(certificate.body, "spec", "issuerRef", "group") || GROUP) === GROUP;
  if (!kind || !own || kinds.includes(kind)) return;
  const value =
    kinds.find((name) => name.toLowerCase() === kind.toLowerCase()) ??
    (kind.length < 16 ? didYouMean(kind, kinds) : undefined);
  world.report({
    code: "field-invalid",
    field,
    subject: "issuerRef.kind",
    title: `${kind} is no issuer kind`,
    message: `issuerRef.kind must be Issuer or ClusterIssuer, not ${kind}; an external issuer also needs issuerRef.group`,
    fixes: value ? [proposeSetting(`Write ${value}`, certificate, field, value)] : [],
  });
}

function checkKeystore(certificate: Resource, store: string, world: World): void {
  const path = ["spec", "keystores", store, "passwordSecretRef"];
  const name = stringAt(certificate.body, ...path, "name");
  if (!name || !booleanAt(certificate.body, "spec", "keystores", store, "create")) return;
  const key = stringAt(certificate.body, ...path, "key");
  const target = targetOf(SECRET, certificate.namespace, name);
  const { value } = world.need({ target, at: { field: [...path, "name"] }, key, keyAt: { field: [...path, "key"] } });
  if (key && textOf(value) !== "") return;
  world.report({
    code: key ? "value-invalid" : "field-invalid",
    field: [...path, "key"],
    subject: `${store} password`,
    title: "the keystore's password is empty",
    message: `The ${store} keystore needs a password, and ${key ? `the key ${key} of ${labelOf(target)} is empty` : "passwordSecretRef names no key"}`,
  });
}

function checkStatus(certificate: Resource, world: World): void {
  const ready = conditionOf(certificate, "Ready");
  const issuing = conditionOf(certificate, "Issuing");
  const failed = issuing?.status === "False" ? issuing : undefined;
  if (ready?.status === "False") {
    const message = [ready.message, failed?.message ?? obstacle(certificate, world)].filter(Boolean).join("; ");
    reportStatus(world, certificate, { ...ready, message });
  } else if (failed) {
    world.report({
      code: "not-ready",
      severity: "warning",
      subject: "renewal",
      title: "its renewal fails",
      message: `${labelOf(certificate)} is valid for now, but its renewal fails: ${foreign(failed.message)}`,
      causes: [{ on: certificate, codes: ["object-missing", "key-missing"] }],
      since: failed.since,
      observed: true,
    });
  }
}

/** A Certificate says the same whether it is new or stuck. Its challenge or its request says why. */
function obstacle(certificate: Resource, reader: Reader): string | undefined {
  const hosts = stringsAt(certificate.body, "spec", "dnsNames").map((host) => host.replace(/^\*\./, ""));
  const challenge = reader
    .select(CHALLENGE, { namespace: certificate.namespace })
    .items.find(
      ({ body }) => hosts.includes(stringAt(body, "spec", "dnsName") ?? "") && at(body, "status", "state") !== "valid",
    );
  const reason = stringAt(challenge?.body, "status", "reason");
  if (challenge && reason) return `Challenge ${challenge.name}: ${reason}`;
  const [request] = newestFirst(reader.owned(certificate, CERTIFICATE_REQUEST).items);
  const condition = request && conditionOf(request, "Ready");
  return request && condition?.status === "False"
    ? `CertificateRequest ${request.name}: ${condition.message}`
    : undefined;
}
