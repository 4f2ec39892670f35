import type { ErrorLine } from "../../../containers/last-error.ts";
import { processUserOf } from "../../../containers/permissions.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Proposal } from "../../../model/fix.ts";
import { at, itemsAt, listAt } from "../../../model/json.ts";
import { appendItem } from "../../kit/fixes/proposals.ts";
import type { Fault } from "../../world.ts";
import { admittedContext } from "../evidence.ts";
import { containerLink } from "../links.ts";
import { portIn } from "./addresses.ts";
import { type GivenPlace, givenTo, isProgramSource, placesOf } from "./given-text.ts";
import { faultAt, type Grounding, type LastError, logSays, placeLabel, rejected, rewrite } from "./grounding.ts";
import { userField } from "./process-user.ts";

const IN_USE = /(?:address|port \d{2,5}) (?:is |was )?(?:already )?in use|EADDRINUSE/i;
const NO_ADDRESS = /(?:cannot|can't) assign requested address|EADDRNOTAVAIL/i;
/** With a path on the way, it is a file or a Unix socket that was denied. */
const PATH_AFTER_LISTEN = /(?:bind|listen).{0,200}[\s"':]\/[\w.]/i;
const DENIED = /(?:bind|listen).{0,120}(?:permission denied|EACCES)/i;
const FIRST_OPEN_PORT = 1024;
const OPEN_PORTS_SYSCTL = "net.ipv4.ip_unprivileged_port_start";

export function isListenFailure({ text }: ErrorLine): boolean {
  return IN_USE.test(text) || NO_ADDRESS.test(text) || (DENIED.test(text) && !PATH_AFTER_LISTEN.test(text));
}

/** The program cannot listen. The containers of a pod share their ports, so another of them may have this one. */
export function groundListener(error: LastError): Grounding | undefined {
  const { workload, pod, view } = error;
  // A program may say it twice, and give the port only once.
  const failures = error.lines.filter(isListenFailure);
  const line = failures.find(({ text }) => listenPortIn(text)) ?? failures[0];
  if (!line) return undefined;
  const declared = (each: typeof view): number[] =>
    itemsAt(each.container.body, "ports").map(({ item }) => Number(item.containerPort));
  const loggedPort = listenPortIn(line.text);
  const port = loggedPort ?? Number(only(declared(view)));
  const searched = error.given.filter((given) => !isProgramSource(given));
  const address = /\b\d{1,3}(?:\.\d{1,3}){3}\b/.exec(line.text)?.[0] ?? "";
  const place =
    (NO_ADDRESS.test(line.text) ? only(placesOf(address, searched)) : undefined) ??
    only(placesOf(String(port), searched));
  const privileged = loggedPort && DENIED.test(line.text) ? privilegedPort(error, line, port, place) : undefined;
  if (privileged) return privileged;
  const others = pod.containers.filter((other) => other !== view && other.container.role !== "init");
  const rival =
    others.find(
      (other) =>
        declared(other).includes(port) || placesOf(String(port), givenTo({ ...error, view: other })).length > 0,
    ) ?? only(others);
  if (!IN_USE.test(line.text) || !rival) return place && rejected(error, place, line);
  const what = Number.isNaN(port) ? "one port" : `port ${port}`;
  const own = {
    code: "field-invalid",
    field: view.container.field,
    subject: "port",
    chain: [
      containerLink(workload, rival.container),
      containerLink(workload, view.container, { status: "broken", detail: `also listens on ${what}` }),
    ],
  } as const;
  const fault: Fault = {
    ...(place ? faultAt(error, place, `sets ${what}`) : own),
    title: `two containers listen on ${what}`,
    message: `The containers of a pod share their ports, and ${containerLabel(view.container)} listens on ${what} beside ${containerLabel(rival.container)}. ${logSays(error, line)}`,
    fixes: place
      ? rewrite(place, `Choose another port in ${placeLabel(place)}`)
      : [{ title: "Give one of the two another port", status: "needs-value" }],
  };
  return { fault, line };
}

function listenPortIn(text: string): number | undefined {
  const bare = /:(\d{2,5})\b(?![:.]\d)/.exec(text.replace(/\d\d:\d\d:\d\d|\.[a-z]{1,4}:\d+/g, ""))?.[1];
  return portIn(text) ?? (bare === undefined ? undefined : Number(bare));
}

/** Linux keeps the low ports for root, unless the pod or its runtime says otherwise. */
function privilegedPort(
  error: LastError,
  line: ErrorLine,
  port: number,
  place: GivenPlace | undefined,
): Grounding | undefined {
  const { workload, spec, view, family } = error;
  const { user } = processUserOf(spec, view.container, admittedContext(family));
  const sysctls = [...spec.field, "securityContext", "sysctls"];
  const isOpened = listAt(workload.body, ...sysctls).some((each) => at(each, "name") === OPEN_PORTS_SYSCTL);
  if (port >= FIRST_OPEN_PORT || user === 0 || isOpened) return undefined;
  const field = userField(error) ?? view.container.field;
  const own = {
    code: "field-invalid",
    field,
    subject: "port",
    chain: [containerLink(workload, view.container, { status: "broken", detail: `may not open port ${port}`, field })],
  } as const;
  const open: Proposal = {
    title: `Let any user of the pod listen on port ${port}`,
    edits: [appendItem(workload, sysctls, { name: OPEN_PORTS_SYSCTL, value: String(port) })],
  };
  const move = `Listen on a port from ${FIRST_OPEN_PORT} up, and change the probes and Services to match`;
  const fault: Fault = {
    ...(place ? faultAt(error, place, `sets port ${port}`) : own),
    title: `only root may listen on port ${port}`,
    message: `Only root may listen on a port below ${FIRST_OPEN_PORT}, and ${containerLabel(view.container)} asks for port ${port} as ${user === undefined ? "the image's user" : `user ${user}`}. ${logSays(error, line)}`,
    fixes: [
      // The kubelet refuses a pod that would set this for the node's own network.
      ...(at(spec.body, "hostNetwork") === true ? [] : [open]),
      ...(place ? rewrite(place, move) : [{ title: move, status: "needs-value" } as const]),
    ],
  };
  return { fault, line };
}
