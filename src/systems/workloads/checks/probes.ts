import { findLine } from "../../../containers/log-lines.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { partLink } from "../../../model/graph.ts";
import { at, type Json, listAt, numberAt, objectAt, stringAt, stringsAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf } from "../../../model/resource.ts";
import { didYouMean } from "../../../model/suggest.ts";
import { proposeSetting } from "../../kit/fixes/proposals.ts";
import { type FailedProbe, failedProbes, PROBES, secondsToKill } from "../../kit/pods/probes.ts";
import type { CheckResult } from "../check.ts";
import type { LoggedFailure } from "../crash-log.ts";
import type { ContainerEvidence } from "../evidence.ts";
import { loopbackBinding } from "../inputs/loopback-binding.ts";
import { containerLink } from "../links.ts";

/** A program may open its ports one after another, within this many milliseconds. */
const TIME_TO_LISTEN = 60_000;
const LISTENING =
  /\b(?:listen\w*|serving|running|started|bound)\b.{0,60}?(?:\bport(?:\(s\))?\W{1,3}|(?<![\d:])(?:\d+\.\d+\.\d+\.\d+|localhost|\[::1?\]|::|\*|):(?=\d))(?<port>\d{2,5})\b(?!:\d)/i;
/** A program that says `localhost` often listens everywhere, and only prints an address to click on. */
const LOOPBACK = /\b127\.0\.0\.1\b|\[::1\]|(?<!\/\/)\blocalhost\b/;
const SIDE_PORT = /metric|prometheus|debug|pprof|admin|grpc|connect|upstream|proxying/i;
/** No flag here takes a value, such as a header or a login, that an `httpGet` would lose. */
const PLAIN_FETCH =
  /^(?:\S{0,9}sh -c )?(?:curl|wget)(?: -[\w-]{0,20}){0,8} (https?):\/\/(?:localhost|127\.0\.0\.1)(?::(\d{2,5}))?(\/[\w./-]*)?(?: \|\| exit 1)?$/;

/** A probe that the kubelet says fails, as the template has it now. */
interface ProbeEvidence extends ContainerEvidence, FailedProbe {
  readonly failure: LoggedFailure;
  readonly handler: "httpGet" | "tcpSocket" | "grpc" | "exec";
  /** Undefined for a name that no port has, and for a command. */
  readonly port: number | undefined;
  /** Raw. */
  readonly log: string;
}

/** A line of the log that says where the program listens. */
interface Listener {
  /** The loopback address that the line names, if it names one. */
  readonly host: string | undefined;
  /** The line gives an address, and not the port alone. */
  readonly hasAddress: boolean;
  readonly port: number;
  readonly line: number;
  readonly isSide: boolean;
}

interface Mismatch {
  /** Within the probe. */
  readonly field: FieldPath;
  readonly brief: string;
  /** Completes "The readinessProbe of container web …". */
  readonly problem: string;
  /** It sets the field that is wrong, unless it names another, which counts from the container. */
  readonly fix?:
    | { readonly title: string; readonly field?: FieldPath; readonly value: Json; readonly caveat?: string }
    | undefined;
  readonly line?: number | undefined;
  readonly isFallback?: boolean;
}

/** Takes a probe's failure to the field behind it, where something shows that the probe is wrong and not the program. */
export function checkProbes(evidence: ContainerEvidence): CheckResult[] {
  const { view, failures, reader } = evidence;
  const { name, body } = view.container;
  const failure = failures.find(({ container, stage }) => container === name && (stage === "run" || stage === "ready"));
  if (!failure || failure.recovery) return [];
  const failed = failedProbes(failure, reader);
  return failed.flatMap((each) => {
    const handler = (["httpGet", "tcpSocket", "grpc", "exec"] as const).find((kind) => at(body, each.probe, kind));
    if (!handler) return [];
    const port = portNumber(body, at(body, each.probe, handler, "port"));
    const probe = { ...evidence, ...each, failure, handler, port, log: found(failure.log) ?? "" };
    const binding = loopbackResult(probe);
    if (binding) return [binding];
    const mismatch =
      unknownPort(probe) ??
      wrongScheme(probe) ??
      wrongPath(probe, failed) ??
      wrongPort(probe) ??
      missingCommand(probe) ??
      earlyKill(probe);
    return mismatch ? [resultOf(probe, mismatch)] : [];
  });
}

function portNumber(container: Json, port: Json | undefined): number | undefined {
  if (typeof port === "number") return port;
  const named = listAt(container, "ports").find((each) => port !== undefined && at(each, "name") === port);
  return numberAt(named, "containerPort");
}

function unknownPort({ view, probe, handler, port }: ProbeEvidence): Mismatch | undefined {
  const name = stringAt(view.container.body, probe, handler, "port");
  if (name === undefined || port !== undefined) return undefined;
  const ports = listAt(view.container.body, "ports");
  const names = ports.flatMap((each) => stringAt(each, "name") ?? []);
  const value = didYouMean(name, names) ?? at(only(ports), "name") ?? at(only(ports), "containerPort");
  return {
    field: [handler, "port"],
    brief: `names no port: ${name}`,
    problem: `asks port ${name}, and none of the container's ports has that name`,
    fix: value === undefined ? undefined : { title: `Probe port ${value}`, value },
  };
}

function wrongScheme({ view, probe, message }: ProbeEvidence): Mismatch | undefined {
  const isPlain = /gave HTTP response to HTTPS client|does not look like a TLS handshake/.test(message);
  const value = isPlain ? "HTTP" : /malformed HTTP response "\\x15\\x03/.test(message) ? "HTTPS" : undefined;
  const field = ["httpGet", "scheme"];
  if (!value || value === (stringAt(view.container.body, probe, ...field) ?? "HTTP")) return undefined;
  const problem = `uses the wrong scheme: the port speaks ${value}`;
  return { field, brief: `should use ${value}`, problem, fix: { title: `Probe with ${value}`, value } };
}

function wrongPath(evidence: ProbeEvidence, failed: readonly FailedProbe[]): Mismatch | undefined {
  const { view, probe, message, asRun, log, port } = evidence;
  const { body } = view.container;
  const field = ["httpGet", "path"];
  const path = stringAt(body, probe, ...field) ?? "/";
  if (!/statuscode: 404/.test(message) || path !== (stringAt(asRun, ...field) ?? "/")) return undefined;
  const working = PROBES.filter(
    (other) =>
      portNumber(body, at(body, other, "httpGet", "port")) === port &&
      !failed.some((each) => each.probe === other && each.message.includes("statuscode")),
  ).map((other) => stringAt(body, other, ...field));
  const value = [...working, /GET (\/[\w/.-]*(?:health|ready|live|ping)[\w/.-]*) \S* ?200\b/.exec(log)?.[1]].find(
    (other) => other && other !== path,
  );
  return {
    field,
    brief: "asks a path that gives 404",
    problem: `asks ${foreign(path)}, which the program does not serve${value ? `, though it serves ${foreign(value)}` : ""}`,
    fix: value ? { title: `Probe ${foreign(value)}`, value } : undefined,
    line: findLine(log, (text) => text.includes(path) && /\b404\b/.test(text)),
  };
}

function isRefused({ message, port }: ProbeEvidence): boolean {
  return message.includes(`:${port}: connect: connection refused`);
}

function hasLasted({ probe, failure, reader }: ProbeEvidence): boolean {
  // A startup probe says itself how long the program may take.
  const isLate = probe !== "startupProbe" && reader.isOlderThan(failure.since ?? "", TIME_TO_LISTEN);
  return failure.stage === "run" || isLate;
}

function listenersIn(log: string): Listener[] {
  return log.split("\n").flatMap((text, line) => {
    const said = LISTENING.exec(text.slice(0, 500))?.groups;
    if (!said) return [];
    const [host, hasAddress] = [LOOPBACK.exec(text)?.[0], text.includes(`:${said.port}`) || text.includes("0.0.0.0")];
    return [{ host, hasAddress, port: Number(said.port), line, isSide: SIDE_PORT.test(text) }];
  });
}

/** The probe is sound, and a setting of the program keeps it out. */
function loopbackResult(evidence: ProbeEvidence): CheckResult | undefined {
  const { view, probe, handler, message, log, port, failure } = evidence;
  if (port === undefined || !isRefused(evidence) || at(view.container.body, probe, handler, "host")) return undefined;
  // "Running, port=6379" says nothing of the address.
  const listeners = listenersIn(log).filter((each) => each.port !== port || each.host || each.hasAddress);
  const own = listeners.filter((each) => each.port === port);
  const isLogged = own.length > 0;
  const isShown = isLogged ? own.every(({ host }) => host) : listeners.length === 0 && hasLasted(evidence);
  const setting = isShown ? loopbackBinding(evidence, port, isLogged) : undefined;
  if (!setting) return undefined;
  const fault = { ...setting, message: `${setting.message} ${kubeletSays(message)}`, observed: true };
  return { fault, explains: failure.stage, line: own[0]?.line, isFallback: !isLogged, isLastResort: true };
}

function wrongPort(evidence: ProbeEvidence): Mismatch | undefined {
  const { view, log, port, handler } = evidence;
  if (port === undefined || !isRefused(evidence)) return undefined;
  const listeners = listenersIn(log);
  const own = listeners.filter((each) => each.port === port);
  const field = [handler, "port"];
  if (own.length > 0) {
    if (!own.every(({ host }) => host)) return undefined;
    const problem = `asks the pod's address, and the log says that the program listens on ${own[0]?.host} alone. Have it listen on 0.0.0.0`;
    return { field: [], brief: "cannot reach localhost", problem, line: own[0]?.line };
  }
  const declared = listAt(view.container.body, "ports").flatMap((each) => numberAt(each, "containerPort") ?? []);
  const logged =
    listeners.findLast((each) => declared.includes(each.port)) ?? listeners.findLast(({ isSide }) => !isSide);
  const isUndeclared = declared.length > 0 && !declared.includes(port);
  if ([logged !== undefined, isUndeclared, hasLasted(evidence)].filter(Boolean).length < 2) return undefined;
  const value = logged?.port ?? only(declared);
  const instead = logged
    ? `the log says that the program listens on ${value}`
    : `the container declares only ${declared.join(", ")}`;
  return {
    field,
    brief: `asks the wrong port, ${port}`,
    problem: `asks port ${port}, and ${instead}`,
    fix: value === undefined ? undefined : { title: `Probe port ${value}`, value },
    line: logged?.line,
    isFallback: !logged,
  };
}

function missingCommand(evidence: ProbeEvidence): Mismatch | undefined {
  const { handler, message } = evidence;
  if (handler !== "exec" || !/executable file not found|exec: .*no such file|: (?:command )?not found/.test(message))
    return undefined;
  const problem = "runs a program that the image does not have";
  return { field: ["exec", "command"], brief: "runs a missing program", problem, fix: asHttpGet(evidence) };
}

function asHttpGet(evidence: ProbeEvidence): Mismatch["fix"] {
  const { view, probe, log } = evidence;
  const { exec, ...timing } = objectAt(view.container.body, probe) ?? {};
  const httpGet = requestOf(stringsAt(exec, "command"));
  if (!httpGet) return undefined;
  // The kubelet asks the pod's address, where the command asked localhost.
  const isOnLoopback = listenersIn(log).some(({ port, host }) => port === httpGet.port && host);
  if (isOnLoopback || loopbackBinding(evidence, httpGet.port, false)) return undefined;
  return {
    title: "Have the kubelet make the request itself, with httpGet",
    field: [probe],
    value: { ...timing, httpGet },
    caveat: "The program must listen on the pod's address, and not on localhost alone",
  };
}

/** The request of a command that does no more than fetch one of the pod's own URLs. */
function requestOf(command: readonly string[]): { scheme: string; port: number; path: string } | undefined {
  const [, scheme = "", port, path = "/"] = PLAIN_FETCH.exec(command.join(" ")) ?? [];
  if (!scheme) return undefined;
  return { scheme: scheme.toUpperCase(), port: Number(port ?? (scheme === "https" ? 443 : 80)), path };
}

function earlyKill({ view, probe, handler, message, failure }: ProbeEvidence): Mismatch | undefined {
  const { body } = view.container;
  const hasStartupProbe = at(body, "startupProbe") !== undefined;
  const isFirstToKill = probe === (hasStartupProbe ? "startupProbe" : "livenessProbe");
  const seconds = secondsToKill(at(body, probe));
  // A run much longer than the probe allows had been answering.
  const isEarly = failure.stage === "run" && (failure.exit?.seconds ?? 0) <= seconds + 60 && seconds < 300;
  if (!isFirstToKill || !isEarly || !message.includes("connection refused")) return undefined;
  const value = { [handler]: objectAt(body, probe, handler) ?? {}, periodSeconds: 10, failureThreshold: 60 };
  return {
    field: [],
    brief: "kills it before it listens",
    problem: `has it killed after about ${seconds} seconds, before it listens. Either it starts slowly, or it waits for something`,
    fix: { title: "Give it ten minutes to start, with a startupProbe", field: ["startupProbe"], value },
    isFallback: true,
  };
}

function kubeletSays(message: string): string {
  return `The kubelet says: ${foreign(message.trim())}`;
}

function resultOf({ workload, view, probe, message, failure }: ProbeEvidence, mismatch: Mismatch): CheckResult {
  const { container } = view;
  const { brief, problem, fix, line, isFallback = false } = mismatch;
  const field = [...container.field, probe, ...mismatch.field];
  const fixedField = fix?.field ? [...container.field, ...fix.field] : field;
  return {
    fault: {
      code: "field-invalid",
      field,
      subject: `${container.name} ${probe}`,
      title: `${probe} ${brief}`,
      message: `The ${probe} of ${containerLabel(container)} in ${labelOf(workload)} ${problem}. ${kubeletSays(message)}`,
      chain: [
        partLink(workload, "field", `${probe} of ${container.name}`, { field, status: "broken", detail: brief }),
        containerLink(workload, container, { status: "effect" }),
      ],
      fixes: fix ? [{ ...proposeSetting(fix.title, workload, fixedField, fix.value), caveat: fix.caveat }] : [],
      observed: true,
    },
    explains: failure.stage,
    line,
    isFallback,
    isLastResort: true,
  };
}
