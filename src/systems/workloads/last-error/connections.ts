import { holdsAnchor, withoutAddress } from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { distinctBy, only } from "../../../model/collections.ts";
import type { Proposal } from "../../../model/fix.ts";
import { objectLink } from "../../../model/graph.ts";
import { at, stringAt } from "../../../model/json.ts";
import { NAMESPACE, SERVICE } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { conceal, foreign } from "../../../model/marks.ts";
import { labelOf, type Resource, type Target, targetOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { listed } from "../../../model/wording.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { containerLink } from "../links.ts";
import { type Address, addressesIn, portIn, quotedHosts } from "./addresses.ts";
import { type GivenPlace, placesOf } from "./given-text.ts";
import {
  faultAt,
  type Grounding,
  type LastError,
  logSays,
  placeLabel,
  placeName,
  replaceIn,
  rewrite,
} from "./grounding.ts";
import { backendsOf, portsOf } from "./services.ts";

// These are the words of the C library and of the languages' runtimes, which programs pass on.
const UNRESOLVED =
  /no such host|name or service not known|name resolution|\bENOTFOUND|EAI_AGAIN|NXDOMAIN|UnknownHost|Unresolved ?Address|getaddrinfo|host not found|unknown host|bad address|does not resolve|no address associated|(?:n[o']t|unable to|failed to) (?:resolve|translate) (?:host|address|server|['"])/i;
const UNANSWERED =
  /connection refused|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ConnectException|i\/o timeout|timed out|timeout expired|no route to host|unreachable|(?:n[o']t|unable to|failed to|error) connect|timeout connecting/i;
const LOOPBACK = /^(?:localhost|127\.0\.0\.1)$/;
const IP_ADDRESS = /\b\d{1,3}(?:\.\d{1,3}){3}\b/g;

/** A failed connection, as one line of the log tells it. */
interface Attempt {
  readonly error: LastError;
  readonly line: ErrorLine;
  readonly isUnresolved: boolean;
}

export function isConnectionFailure({ text }: ErrorLine): boolean {
  const said = withoutAddress(text);
  return UNRESOLVED.test(said) || UNANSWERED.test(said);
}

/** Follows the host of a failed connection to its Service, and on to the pods behind that. */
export function groundConnection(error: LastError): Grounding | undefined {
  const lines = error.lines.filter(isConnectionFailure);
  const [last] = lines;
  if (!last) return undefined;
  const attemptOf = (line: ErrorLine): Attempt => ({ error, line, isUnresolved: UNRESOLVED.test(line.text) });
  const addresses = addressesIn(error.given);
  for (const line of lines) {
    const attempt = attemptOf(line);
    const { named, service } = dialledIn(error, line, addresses);
    const fault =
      named.map((address) => faultOf(attempt, address)).find(Boolean) ?? (service && downFault(attempt, service));
    if (fault) return { fault, line };
    if (named.length > 0 || service) return undefined;
  }
  // Some runtimes name no host, or only a pod's address. Then it must be the one address that is wrong.
  const namesHost = ({ text }: ErrorLine): boolean =>
    /[a-z]\.[a-z]{2,}(?:["':]|$)|127\.0\.0\.1|localhost/.test(text.replace(/^\S+|\S+(?:Error|Exception)\S*/g, ""));
  if (lines.some(namesHost)) return undefined;
  const port = portIn(last.text);
  const faults = addresses
    .filter((address) => (address.port ?? port) === (port ?? address.port))
    .flatMap((address) => faultOf(attemptOf(last), address) ?? []);
  const fault = only(distinctBy(faults, ({ subject }) => subject));
  return fault && { fault, line: last };
}

/** The given addresses that a line names, and the Service whose own address it gives. */
function dialledIn(
  error: LastError,
  line: ErrorLine,
  addresses: readonly Address[],
): { named: Address[]; service: Resource | undefined } {
  const { workload, reader } = error;
  const serviceAt = (ip: string): Resource | undefined =>
    reader
      .select(SERVICE, { namespace: workload.namespace })
      .items.find(({ body }) => at(body, "spec", "clusterIP") === ip);
  const ips: string[] = line.text.match(IP_ADDRESS) ?? [];
  const service = ips.map(serviceAt).find(Boolean);
  const isNamed = ({ host }: Address): boolean =>
    holdsAnchor(line.text, host) ||
    (host === "localhost" && ips.includes("127.0.0.1")) ||
    (service !== undefined && serviceOf(error, host)?.name === service.name);
  return { named: addresses.some(isNamed) ? addresses.filter(isNamed) : quotedHosts(error, line), service };
}

/** The Service of the last failed connection that names a host, if it names just that one. */
export function unreachedService(error: LastError): Resource | undefined {
  const addresses = addressesIn(error.given);
  for (const line of error.lines.filter(isConnectionFailure)) {
    const { named, service } = dialledIn(error, line, addresses);
    const services = named
      .map(({ host }) => serviceOf(error, host))
      .map((each) => each && found(error.reader.get(each)));
    if (named.length > 0 || service) return service ?? only([...new Set(services)]);
  }
  return undefined;
}

/** The Service that a host's name means, if it is a name inside the cluster. */
export function serviceOf({ workload, reader }: LastError, host: string): Target | undefined {
  const [, inCluster] = /^(.+)\.svc(?:\.[a-z.]+)?$/.exec(host) ?? [];
  const labels = (inCluster ?? host).toLowerCase().split(".");
  const [first = "", second] = labels;
  if (LOOPBACK.test(host) || /^[\d.]+$/.test(host)) return undefined;
  if (second === undefined) return targetOf(SERVICE, workload.namespace, first);
  if (inCluster) return targetOf(SERVICE, labels.at(-1), labels.at(-2) ?? "");
  if (labels.length > 2) return undefined;
  // `db-0.db` is a pod of a headless Service, and `db.shop` a Service in a namespace.
  const headless = targetOf(SERVICE, workload.namespace, second);
  if (/-\d+$/.test(first) && found(reader.get(headless))) return headless;
  const isNamespace = second === workload.namespace || found(reader.get(targetOf(NAMESPACE, undefined, second)));
  return isNamespace ? targetOf(SERVICE, second, first) : undefined;
}

function faultOf(attempt: Attempt, address: Address): Fault | undefined {
  const target = serviceOf(attempt.error, address.host);
  if (!target) return LOOPBACK.test(address.host) ? loopbackFault(attempt, address) : outsideFault(attempt, address);
  const lookup = attempt.error.reader.get(target);
  if (lookup.state === "present") return portFault(attempt, address, lookup.value) ?? downFault(attempt, lookup.value);
  return lookup.state === "absent" && attempt.isUnresolved ? missingFault(attempt, address, target) : undefined;
}

function hostOf({ given, host }: Address): string {
  return given.isSecret ? conceal(host) : foreign(host);
}

function hostFixes(address: Address, meant: string | undefined): Proposal[] {
  if (meant) return replaceIn(address.given, address.span, meant, `Use the host ${meant}`);
  return rewrite(address, `Correct the host in ${placeLabel(address)}`);
}

function missingFault({ error, line }: Attempt, address: Address, target: Target): Fault {
  const { reader, view, workload } = error;
  const services = reader.select(SERVICE, { namespace: target.namespace }).items;
  const names = services.map(({ name }) => name);
  const elsewhere = only(reader.select(SERVICE).items.filter(({ name }) => name === target.name));
  const onPort = services.filter((service) =>
    portsOf(service).some((port) => holdsAnchor(address.given.text, String(port))),
  );
  const near =
    didYouMean(target.name, names) ??
    only(onPort)?.name ??
    only(names.filter((name) => name.split("-").includes(target.name)));
  const meant = elsewhere
    ? `${elsewhere.name}.${elsewhere.namespace}`
    : near && address.host.replace(target.name, near);
  const hint = elsewhere
    ? `There is one in namespace ${elsewhere.namespace}`
    : `The namespace has ${listed(names) || "no Services"}`;
  const host = hostOf(address);
  return {
    ...faultAt(error, address, `names the host ${host}`),
    code: "object-missing",
    title: `no Service is named ${host}`,
    message: `${placeName(address)} sends ${containerLabel(view.container)} to the host ${host}, and namespace ${target.namespace ?? workload.namespace} has no such Service. ${hint}. ${logSays(error, line)}`,
    fixes: hostFixes(address, meant),
  };
}

/** Nothing outside the cluster can be looked at, so only a name that does not resolve is laid at its place. */
function outsideFault({ error, line, isUnresolved }: Attempt, address: Address): Fault | undefined {
  if (!isUnresolved || !holdsAnchor(line.text, address.host) || /^[\d.]+$/.test(address.host)) return undefined;
  const [name] = address.host.split(".");
  const service = only(error.reader.select(SERVICE).items.filter((each) => each.name === name));
  const meant = service && `${service.name}.${service.namespace}`;
  const host = hostOf(address);
  return {
    ...faultAt(error, address, `names the host ${host}`),
    title: `the host ${host} does not resolve`,
    message: `${placeName(address)} sends ${containerLabel(error.view.container)} to the host ${host}, which does not resolve. ${service ? `There is a ${labelOf(service)}` : "Either the name is wrong, or DNS fails for it"}. ${logSays(error, line)}`,
    fixes: hostFixes(address, meant),
  };
}

function loopbackFault({ error, line, isUnresolved }: Attempt, address: Address): Fault | undefined {
  const { spec, view, workload, reader } = error;
  const hasNeighbour = spec.containers.some(({ name, role }) => name !== view.container.name && role !== "init");
  const port = address.port ?? portIn(line.text);
  if (isUnresolved || hasNeighbour || at(spec.body, "hostNetwork") === true) return undefined;
  if (address.port !== undefined && (portIn(line.text) ?? port) !== port) return undefined;
  const services = reader.select(SERVICE, { namespace: workload.namespace }).items;
  const service = only(services.filter((each) => portsOf(each).includes(port ?? 0)));
  return {
    ...faultAt(error, address, "names the pod itself"),
    title: `${placeLabel(address)} names the pod itself`,
    message: `${placeName(address)} sends ${containerLabel(view.container)} to ${hostOf(address)}, which is its own pod, and no other container runs there.${service ? ` Service ${service.name} has that port.` : ""} ${logSays(error, line)}`,
    fixes: hostFixes(address, service?.name),
  };
}

function portFault({ error, line, isUnresolved }: Attempt, address: Address, service: Resource): Fault | undefined {
  const port = address.port ?? portIn(line.text);
  const ports = portsOf(service);
  // A headless Service leads straight to its pods, on any port.
  const isHeadless = stringAt(service.body, "spec", "clusterIP") === "None";
  if (isUnresolved || !port || ports.length === 0 || ports.includes(port) || isHeadless) return undefined;
  const start = address.span.end + 1;
  const written: GivenPlace | undefined = address.port
    ? { given: address.given, span: { start, end: start + String(port).length } }
    : only(placesOf(String(port), error.given));
  const place = written ?? address;
  const meant = only(ports);
  return {
    ...faultAt(error, place, `leads to port ${port}`),
    title: `Service ${service.name} has no port ${port}`,
    message: `${placeName(place)} sends ${containerLabel(error.view.container)} to port ${port} of Service ${service.name}, which has only ${listed(ports.map(String))}. ${logSays(error, line)}`,
    fixes:
      written?.span && meant
        ? replaceIn(written.given, written.span, String(meant), `Use port ${meant}`)
        : [{ title: `Connect to port ${listed(ports.map(String))}`, status: "advice" }],
  };
}

/** The client is sound. Whatever keeps the Service's pods down becomes the cause of this. */
function downFault({ error, line }: Attempt, service: Resource): Fault | undefined {
  const { workload, view, reader } = error;
  const { workloads, isDown } = backendsOf(service, reader);
  // A pod that is not ready is missing from its own Service, which is no news.
  if (!isDown || workloads.some(({ key }) => key === workload.key)) return undefined;
  const idle = workloads.filter(({ body }) => at(body, "spec", "replicas") === 0);
  const scaledDown = idle.length > 0 ? `: ${listed(idle.map(labelOf))} is scaled to 0` : "";
  const why = workloads.length === 0 ? ": its selector matches none" : scaledDown;
  return {
    code: "not-ready",
    subject: `Service ${service.name}`,
    field: view.container.field,
    title: `Service ${service.name} has no ready pod`,
    message: `${labelOf(service)} has no ready pod${why}. So ${containerLabel(view.container)} of ${labelOf(workload)} cannot connect to it. ${logSays(error, line)}`,
    chain: [
      ...idle.map((each) => objectLink(each, { status: "broken", detail: "is scaled to 0" })),
      objectLink(service, { status: workloads.length === 0 ? "broken" : "effect", detail: "has no ready pod" }),
      containerLink(workload, view.container, { status: "effect", detail: "cannot connect" }),
    ],
    causes: [service, ...workloads].map((on) => ({ on })),
    fixes: idle.map((each) => proposeSetting(`Scale ${labelOf(each)} to 1`, each, ["spec", "replicas"], 1)),
  };
}
