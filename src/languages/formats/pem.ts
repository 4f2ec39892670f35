import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { errorAt, type ParseError } from "./syntax.ts";

const BEGIN = /-----BEGIN ([A-Z0-9 ]{1,40})-----/g;
/** Other labels, such as OpenSSH's, name forms that OpenSSL does not read. */
const PRIVATE_KEY = /^(?:RSA |EC )?PRIVATE KEY$/;

/** The first certificate, which in a chain is the server's own. */
export function certificateIn(text: string): X509Certificate | undefined {
  try {
    return text.includes("-----BEGIN") ? new X509Certificate(text) : undefined;
  } catch {
    return undefined;
  }
}

export function privateKeyIn(text: string): KeyObject | undefined {
  try {
    return text.includes("PRIVATE KEY-----") && !text.includes("ENCRYPTED") ? createPrivateKey(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Judges the blocks that a text has. A text with none may be DER, or a key of another kind. */
export function pemError(text: string): ParseError | undefined {
  for (const { 0: begin, 1: label = "", index } of text.matchAll(BEGIN)) {
    const end = `-----END ${label}-----`;
    const stop = text.indexOf(end, index);
    if (stop < 0) return errorAt(text, index, "a block is cut off before its END line");
    const block = text.slice(index, stop + end.length);
    if (!block.includes("\n")) {
      const written = block.startsWith("\\n", begin.length) ? "are written as \\n" : "are lost";
      return errorAt(text, index, `a block's line breaks ${written}`);
    }
    if (text.startsWith("-----BEGIN", stop + end.length))
      return errorAt(text, stop, "two blocks are joined with no line break");
    if (label === "CERTIFICATE" && !certificateIn(block)) return errorAt(text, index, "a certificate is damaged");
    if (PRIVATE_KEY.test(label) && !block.includes("ENCRYPTED") && !privateKeyIn(block))
      return errorAt(text, index, "a private key is damaged");
  }
  return undefined;
}
