import { holdsAnchor } from "../../../containers/anchors.ts";
import type { ErrorLine } from "../../../containers/last-error.ts";
import { containerLabel } from "../../../containers/pod-spec.ts";
import { only } from "../../../model/collections.ts";
import type { Fault } from "../../world.ts";
import { addressesIn } from "./addresses.ts";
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

// The words of OpenSSL, Go and Java, which programs pass on.
const UNKNOWN_ISSUER =
  /self[- ]signed certificate|unknown authority|unable to get (?:local )?issuer|unable to verify the first|PKIX path building/i;
const OTHER_NAME =
  /hostname mismatch|certificate is (?:not )?valid for|does not match (?:host name|certificate)|No (?:name|subject alternative).{0,40}matching/i;
const NO_TLS =
  /wrong.version.number|gave HTTP response to HTTPS client|does not look like a TLS handshake|unrecognized SSL message/i;

export function isFailedHandshake({ text }: ErrorLine): boolean {
  return UNKNOWN_ISSUER.test(text) || OTHER_NAME.test(text) || NO_TLS.test(text);
}

/** A TLS handshake fails: the fault is in the scheme or the name that the container calls, or in the CA that it has or lacks. */
export function groundCertificate(error: LastError): Grounding | undefined {
  const line = error.lines.find(isFailedHandshake);
  const addresses = addressesIn(error.given);
  const secure = addresses.filter(({ given, span }) => given.text.slice(0, span.start).endsWith("s://"));
  const address =
    only(addresses.filter(({ host }) => error.lines.some(({ text }) => holdsAnchor(text, host)))) ?? only(secure);
  if (!line || !address) return undefined;
  const who = containerLabel(error.view.container);
  const says = logSays(error, line);
  if (NO_TLS.test(line.text)) {
    if (!secure.includes(address)) return undefined;
    const start = address.span.start - "s://".length;
    const caveat = "The traffic is then not encrypted. If the server has a TLS port, use that instead";
    const fault: Fault = {
      ...faultAt(error, address, "asks a plain port for TLS"),
      title: "the server does not speak TLS",
      message: `The scheme in ${placeName(address)} makes ${who} ask for TLS, and that port answers in plain text. ${says}`,
      fixes: replaceIn(address.given, { start, end: start + 1 }, "", "Use the plain scheme", caveat),
    };
    return { fault, line };
  }
  if (OTHER_NAME.test(line.text)) {
    const fault: Fault = {
      ...faultAt(error, address, "names a host that the certificate lacks"),
      title: "the server's certificate has another name",
      message: `${placeName(address)} sends ${who} to a host whose certificate is for another name. ${says}`,
      fixes: rewrite(address, "Use a name that the certificate has"),
    };
    return { fault, line };
  }
  const authorities = error.given.filter(({ text }) => text.includes("-----BEGIN CERTIFICATE-----"));
  const authority = only(authorities);
  if (authorities.length > 1) return undefined;
  const why = authority
    ? `Its only certificate, ${placeName({ given: authority })}, is not that server's CA, or the program is not told to use it`
    : "It is given no CA certificate";
  const fault: Fault = {
    ...faultAt(error, authority ? { given: authority } : address, "leads to a certificate that is not trusted"),
    title: "the server's certificate is not trusted",
    message: `The server in ${placeLabel(address)} has a certificate that ${who} does not trust. ${why}. ${says}`,
    fixes: [
      { title: "Mount the server's CA certificate, and name it in the program's settings", status: "needs-value" },
    ],
  };
  return { fault, line };
}
