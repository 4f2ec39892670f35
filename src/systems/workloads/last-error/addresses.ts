import { messageOf, quotedIn } from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import type { Span } from "../../../model/field-path.ts";
import { type Given, isProgramSource, lineAround, placesOf } from "./given-text.ts";
import type { LastError } from "./grounding.ts";

/** A host that the container was given, and where. */
export interface Address {
  readonly given: Given;
  readonly span: Span;
  readonly host: string;
  readonly port: number | undefined;
}

const HOST = String.raw`[A-Za-z\d](?:[A-Za-z\d_.-]{0,251}[A-Za-z\d])?`;
/** A host in a URL, before a port, or after a key that says so. */
const WRITTEN_HOST = new RegExp(
  String.raw`(?:://(?:[^\s/@]{0,300}@)?|\b(?:host|hostname|server|address|addr)["']?[ \t]{0,4}[=:][ \t]{0,4}["']?|(?<![\w.:/@-])(?=[A-Za-z][\w.-]{0,251}:\d{2,5}\b))(${HOST})(?![\w-]|://)(?::(\d{2,5})\b)?`,
  "dgi",
);
const HOST_VARIABLE = /(?:HOST(?:NAME)?|SERVER|ADDR(?:ESS)?|ENDPOINT|BROKERS?)$/i;
const OWN_ADDRESS = /listen|bind|advertise|public|external|no_proxy|allowed/i;
const MOST_ADDRESSES = 200;

/** The addresses in the container's arguments, variables and files. */
export function addressesIn(all: readonly Given[]): Address[] {
  const addresses = all.flatMap((given): Address[] => {
    const { kind, name, text } = given;
    if (isProgramSource(given) || (kind === "variable" && OWN_ADDRESS.test(name))) return [];
    if (kind === "variable" && HOST_VARIABLE.test(name) && new RegExp(`^${HOST}$`).test(text))
      return [{ given, span: { start: 0, end: text.length }, host: text, port: undefined }];
    return [...text.matchAll(WRITTEN_HOST)].slice(0, MOST_ADDRESSES).flatMap(({ 1: host = "", 2: port, indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      const before = text.slice(Math.max(lineAround(text, start).start, start - 200), start);
      if (/^\s*#/.test(before) || OWN_ADDRESS.test(before)) return [];
      return [{ given, span: { start, end }, host, port: port ? Number(port) : undefined }];
    });
  });
  return addresses.filter(({ host }) => host !== "0.0.0.0").slice(0, MOST_ADDRESSES);
}

/** Hosts that the line quotes and that stand in no form of an address, as in `nc -z db 5432`. */
export function quotedHosts({ given }: LastError, { text }: ErrorLine): Address[] {
  const hosts = quotedIn(messageOf(text)).filter((word) => new RegExp(`^${HOST}$`).test(word));
  const searched = given.filter((each) => !isProgramSource(each));
  return hosts.flatMap((host) =>
    placesOf(host, searched).flatMap(({ given: holder, span }) =>
      span ? [{ given: holder, span, host, port: undefined }] : [],
    ),
  );
}

/** The port that a line gives for a failed connection. */
export function portIn(text: string): number | undefined {
  const [, port] =
    /(?:[A-Za-z][\w.-]{0,80}(?<!\.(?:go|py|rb|js|c|conf|cfg))|\d\.\d+|\]):(\d{2,5})\b(?!:\d)/.exec(
      text.replace(/\S{0,40}\d\d:\d\d:\d\d\S*|\S{1,200}\.(?:go|py|rb|js|c|conf|cfg):\d+/g, ""),
    ) ??
    /\bport[ =:]{1,2}(\d{2,5})\b/i.exec(text) ??
    [];
  return port ? Number(port) : undefined;
}
