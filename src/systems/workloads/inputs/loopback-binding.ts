import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Fault } from "../../world.ts";
import type { ContainerEvidence } from "../evidence.ts";
import {
  type Given,
  type GivenPlace,
  givenTo,
  isProgramSource,
  lineAround,
  lineNumberOf,
  placesOf,
} from "../last-error/given-text.ts";
import { faultAt, placeName, replaceIn } from "../last-error/grounding.ts";

const LOOPBACKS = ["127.0.0.1", "localhost"];
const EVERYWHERE = "0.0.0.0";
/** What stands just before a program's own address: `bind `, `listen_addresses = '`, `--web.listen-address=`. */
const BINDS = /(?:\b|_)(?:bind|listen)[\w.-]{0,30}["']?[\s=:"'[]{0,8}(?:\w{1,8}:\/\/)?$/i;
/** These may also name a server to connect to, so they count only when the log says where the program listens. */
const MAY_BIND = /(?:^|\s)(?:-[bhH]|(?:--)?(?:(?:http|server)[._-])?(?:host|addr|address|ip))["']?[\s=:"']{1,8}$/i;
const SIDE_LISTENER = /metric|prometheus|debug|pprof|admin|stats|cluster|management|jmx/i;
const OWN_BLOCK = /^$|server|http|web|api|app|listen|net/i;
const PORT_SETTING = /^\s*["']?port["']?\s*[=:]?\s*["']?(\d{2,5})\b/im;

/**
 * The one setting that keeps the program on the loopback address, where the kubelet's probe of `port` cannot reach it.
 * `isLogged` says that the log shows the program listening there. The message leaves the evidence to the caller.
 */
export function loopbackBinding(evidence: ContainerEvidence, port: number, isLogged: boolean): Fault | undefined {
  const all = givenTo(evidence).filter((given) => !isProgramSource(given));
  const bindingsTo = (host: string): GivenPlace[] =>
    placesOf(host, all).filter((place) => {
      const [before, after] = textAround(place, all);
      const { heading, body } = blockAround(place);
      const ownPort = /^:(\d{2,5})\b/.exec(after)?.[1] ?? PORT_SETTING.exec(body)?.[1];
      const binds = BINDS.test(before) || (isLogged && MAY_BIND.test(before) && OWN_BLOCK.test(heading));
      // An advertised address is what clients are told, and nothing listens on it.
      if (!binds || /advertis/i.test(before)) return false;
      return ownPort ? Number(ownPort) === port : !SIDE_LISTENER.test(heading + before);
    });
  const place = only(LOOPBACKS.flatMap(bindingsTo));
  // An argument may override a file, and only the log would tell which of them won.
  if (!place?.span || (!isLogged && placesOf(EVERYWHERE, all).length > 0)) return undefined;
  const caveat = "Other pods can then reach it too. If they must not, probe it with a command instead";
  return {
    ...faultAt(evidence, place, "binds to the loopback address"),
    title: "the program listens on loopback alone",
    message: `${placeName(place)} has ${containerLabel(evidence.view.container)} listen on the loopback address alone, and the kubelet probes the pod's address.`,
    fixes: replaceIn(place.given, place.span, EVERYWHERE, `Listen on ${EVERYWHERE}`, caveat),
  };
}

/** The line before and after a place. A variable's name, or the flag in the argument before, comes first. */
function textAround({ given, span = { start: 0, end: 0 } }: GivenPlace, all: readonly Given[]): [string, string] {
  const line = lineAround(given.text, span.start);
  const previous = given.kind === "argument" ? all[all.indexOf(given) - 1]?.text : undefined;
  const name = given.kind === "variable" ? given.name : (previous?.slice(-200) ?? "");
  const before = given.text.slice(Math.max(line.start, span.start - 200), span.start);
  return [`${name} ${before}`, given.text.slice(span.end, line.end)];
}

/** The settings beside a place in a file, and the key or `[section]` above them. The top level has no heading. */
function blockAround(place: GivenPlace): { heading: string; body: string } {
  const { given, span } = place;
  if (given.kind !== "file" || !span) return { heading: "", body: "" };
  const lines = given.text.split("\n");
  const own = lineNumberOf(place) - 1;
  const indentOf = (line = ""): number => line.search(/\S/);
  const depth = indentOf(lines[own]);
  const isEdge = (line: string): boolean => line.startsWith("[") || (/^\s*[^\s#]/.test(line) && indentOf(line) < depth);
  const start = lines.findLastIndex((line, index) => index < own && isEdge(line));
  const end = lines.findIndex((line, index) => index > own && isEdge(line));
  const beside = lines.slice(start + 1, end < 0 ? undefined : end).filter((line) => indentOf(line) === depth);
  return { heading: lines[start] ?? "", body: beside.join("\n") };
}
