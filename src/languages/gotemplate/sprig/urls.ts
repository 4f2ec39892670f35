import { type Functions, fn } from "../functions/define.ts";
import { fromLatin1, toLatin1 } from "../go/bytes.ts";
import { percentEncode } from "../go/escape.ts";
import { FunctionError, NIL_DEREFERENCE, orElse, WrongType } from "../go/failure.ts";
import { entryOf, reveal } from "../go/marks.ts";
import { quoteGo } from "../go/quote.ts";
import { GoMap, kindOf } from "../go/values.ts";

// Go's net/url, which unlike the WHATWG parser normalises nothing.

const UNSAFE_IN_USER = /[^\w.~$&+,;=-]+/g;
const UNSAFE_IN_HOST = /[^\w.~!$&'()*+,;=:[\]<>"-]+/g;
const UNSAFE_IN_PATH = /[^\w.~$&+,/:;=@-]+/g;
const UNSAFE_IN_FRAGMENT = /[^\w.~$&+,/:;=?@!()*-]+/g;

type Parts = Record<"scheme" | "host" | "hostname" | "path" | "query" | "opaque" | "fragment" | "userinfo", string>;

function cut(text: string, separator: string): [string, string | undefined] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

function decode(text: string): string {
  const bytes = toLatin1(text);
  const bad = /%(?![\da-fA-F]{2}).{0,2}/s.exec(bytes);

  if (bad) throw new FunctionError(`invalid URL escape ${quoteGo(fromLatin1(bad[0]))}`);
  return fromLatin1(bytes.replace(/%../g, (code) => String.fromCharCode(Number.parseInt(code.slice(1), 16))));
}

function parseHost(scheme: string, host: string): string {
  const bracketed = host.startsWith("[");
  if (host.lastIndexOf("[") > 0) throw new FunctionError("invalid IP-literal");
  if (bracketed && !host.includes("]")) throw new FunctionError("missing ']' in host");
  const colon = /^https?$/.test(scheme) ? host.indexOf(":") : host.lastIndexOf(":");
  const port = bracketed ? host.slice(host.lastIndexOf("]") + 1) : colon < 0 ? "" : host.slice(colon);
  if (!/^(?::\d*)?$/.test(port)) throw new FunctionError(`invalid port ${quoteGo(port)} after host`);
  const [bad] = /%(?!25|[89a-fA-F][\da-fA-F]).{0,2}|[ #/?@\\^`{|}]/.exec(host) ?? [];
  if (bad === undefined) return decode(host);
  throw new FunctionError(
    bad[0] === "%" ? `invalid URL escape ${quoteGo(bad)}` : `invalid character ${quoteGo(bad)} in host name`,
  );
}

function parseUser(userinfo: string): string {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(userinfo)) throw new FunctionError("net/url: invalid userinfo");
  return cut(userinfo, ":")
    .flatMap((part) => (part === undefined ? [] : percentEncode(decode(part), UNSAFE_IN_USER)))
    .join(":");
}

function parseReference(text: string): Parts {
  if (/[^ -~\u0080-\uffff]/.test(text)) throw new FunctionError("net/url: invalid control character in URL");
  if (text.startsWith(":")) throw new FunctionError("missing protocol scheme");
  const scheme = /^[a-z][a-z\d+.-]*(?=:)/i.exec(text)?.[0].toLowerCase() ?? "";
  const [rest, query = ""] = cut(scheme ? text.slice(scheme.length + 1) : text, "?");
  const parts = { scheme, query, host: "", hostname: "", path: "", opaque: "", fragment: "", userinfo: "" };
  if (scheme && !rest.startsWith("/")) return { ...parts, opaque: rest };
  if (/^[^/]*:/.test(rest)) throw new FunctionError("first path segment in URL cannot contain colon");
  if (!rest.startsWith("//") || (!scheme && rest.startsWith("///"))) return { ...parts, path: decode(rest) };
  const [authority] = cut(rest.slice(2), "/");
  const at = authority.lastIndexOf("@");
  const host = parseHost(scheme, authority.slice(at + 1));
  const userinfo = parseUser(authority.slice(0, Math.max(at, 0)));
  const hostname = host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/, "$1");
  return { ...parts, host, hostname, userinfo, path: decode(rest.slice(2 + authority.length)) };
}

function parseUrl(text: string, context: string): Parts {
  const naming = <T>(subject: string, work: () => T): T =>
    orElse(work, ({ message }) => {
      throw new FunctionError(`${context}: parse ${quoteGo(subject)}: ${message}`);
    });
  const [reference, fragment = ""] = cut(text, "#");
  return { ...naming(reference, () => parseReference(reference)), fragment: naming(text, () => decode(fragment)) };
}

function urlJoin(map: GoMap): string {
  const part = (key: string): string => {
    const value = reveal(entryOf(map, key));
    if (value === undefined || typeof value === "string") return value ?? "";
    throw new WrongType(
      value === null
        ? NIL_DEREFERENCE
        : `unable to parse ${key} key, must be of type string, but ${kindOf(value)} found`,
    );
  };
  const [scheme, host, path = "", query] = ["scheme", "host", "path", "query"].map(part);
  const [opaque, fragment = "", userinfo] = ["opaque", "fragment", "userinfo"].map(part);
  const user = userinfo && parseUrl(`proto://${userinfo}@host`, "unable to parse userinfo in dict").userinfo;
  const authority = (user && `${user}@`) + percentEncode(host ?? "", UNSAFE_IN_HOST);
  const escaped = path === "*" ? path : percentEncode(path, UNSAFE_IN_PATH);
  let body = (authority || (scheme && path) ? `//${authority}` : "") + (host && /^[^/]/.test(path) ? "/" : "");
  body += !scheme && !body && /^[^/]*:/.test(escaped) ? `./${escaped}` : escaped;
  return (
    (scheme && `${scheme}:`) +
    (opaque || body) +
    (query && `?${query}`) +
    (fragment && `#${percentEncode(fragment, UNSAFE_IN_FRAGMENT)}`)
  );
}

export const URLS: Functions = {
  urlParse: fn(["string"], (text) => new GoMap(Object.entries(parseUrl(text, "unable to parse url")))),
  urlJoin: fn(["map"], urlJoin),
};
