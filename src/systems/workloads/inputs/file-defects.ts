import { formatOfFile, parseErrorIn } from "../../../languages/formats/index.ts";
import { certificateIn, privateKeyIn } from "../../../languages/formats/pem.ts";
import type { Format } from "../../../languages/formats/syntax.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { textOf, type Value } from "../../../model/value.ts";
import type { Reader } from "../../world.ts";
import { BAD_PEM, type Defect, ENCODED_PEM } from "./defect.ts";

const SIGNS: Readonly<Record<Format, RegExp>> = {
  JSON: /JSON\.parse|JSON::ParserError|JSONDecodeError|Json\w*Exception|in JSON at|not valid JSON|(?:invalid|pars\w+|decod\w+|end of) json|invalid character '.+' (?:looking|after|in)|trailing comma/i,
  YAML: /\byaml: |yaml\.\w+\.\w+Error|YAML\w*(?:Exception|Error)|snakeyaml|Psych::|(?:invalid|pars\w+|decod\w+) yaml|while (?:scanning|parsing) a|mapping values are not allowed|did not find expected/i,
  TOML: /\btoml: |TOML\w*(?:Exception|Error)|TOML parse|(?:invalid|pars\w+|decod\w+) toml/i,
  PEM: BAD_PEM,
};
/** Text that is filled in before it is parsed. */
const TEMPLATE = /\{\{|\{%|<%|\$\{|\$\(|\$[A-Z_]{2}|[@%][\w.]+[@%]/;
const KEY_MISMATCH =
  /key values mismatch|KEY_VALUES_MISMATCH|does not match|no certificate assigned|different key types/i;
const EXPIRED = /certificate.{0,40}expired|expired.{0,20}cert|CERT_HAS_EXPIRED|CertificateExpired/i;
const ENCRYPTED_KEY = /^(?:-----BEGIN ENCRYPTED PRIVATE KEY|Proc-Type: 4,ENCRYPTED)/m;
const LOCKED_KEY: Defect = {
  problem: "is a private key that needs a passphrase",
  brief: "needs a passphrase",
  weight: "doubtful",
  sign: /pass ?phrase|(?:getting|bad) password|key is encrypted|encrypted (?:private )?key|failed to parse private key/i,
  cure: { type: "replace", title: "Store the key as `openssl pkey` decrypts it, or give the program the passphrase" },
};

/** The defect of a file by itself. `path` and `key` are its names in the container and in its Secret or ConfigMap. */
export function fileDefect(path: string, key: string, text: string): Defect | undefined {
  const format = formatOfFile(path) ?? formatOfFile(key) ?? (text.startsWith("-----BEGIN") ? "PEM" : undefined);
  const twice = { brief: "is encoded twice", cure: { type: "decode" } } as const;
  if (text.startsWith(ENCODED_PEM)) {
    const isPlain = format === "PEM";
    const problem = "is PEM that was encoded in base64 twice";
    return { ...twice, problem, weight: isPlain ? "wrong" : "doubtful", sign: BAD_PEM, isPlain };
  }
  const sign = format ? SIGNS[format] : /(?!)/;
  if (text.trim() === "") {
    // An empty YAML or TOML file is a document with no settings, and an empty `ca.crt` is common.
    const isWrong = format === "JSON" || (format === "PEM" && !/^ca\b/.test(key));
    const cure = { type: "replace", title: "Give it its contents" } as const;
    return { problem: "is empty", weight: isWrong ? "wrong" : "doubtful", sign, cure };
  }
  if (!format) return undefined;
  if (format !== "PEM" && isEncodedDocument(text))
    return { ...twice, problem: `is base64 text where ${format} is meant`, weight: "wrong", sign };
  return syntaxDefect(format, text) ?? (ENCRYPTED_KEY.test(text) ? LOCKED_KEY : undefined);
}

function isEncodedDocument(text: string): boolean {
  const decoded = decodeBase64(text.trim()) ?? "";
  return decoded.length >= 6 && /^[\t\n\r -~]+$/.test(decoded) && /[:={]/.test(decoded);
}

export function syntaxDefect(format: Format, text: string): Defect | undefined {
  const error = parseErrorIn(format, text);
  if (!error) return undefined;
  const { line, span, problem, isTolerated, replacement } = error;
  const title = `Correct line ${line}`;
  return {
    problem: `does not parse as ${format}: on line ${line}, ${problem}`,
    brief: `is no ${format} at line ${line}`,
    weight: isTolerated || TEMPLATE.test(text) ? "doubtful" : "wrong",
    sign: SIGNS[format],
    span,
    cure:
      replacement === undefined
        ? { type: "replace", title }
        : { type: "splice", title: `${replacement ? "Add" : "Remove"} the comma on line ${line}`, text: replacement },
  };
}

/**
 * The defect of a certificate that is served: one whose private key lies beside it, as `tls.key` does beside `tls.crt`.
 * A bundle of authorities has no key, and often holds expired members that do no harm.
 */
export function certificateDefect(key: string, keys: ReadonlyMap<string, Value>, reader: Reader): Defect | undefined {
  const partner = partnerOf(key, keys);
  const text = partner === undefined ? "" : (textOf(keys.get(key)) ?? "");
  const certificate = certificateIn(text);
  if (!certificate || partner === undefined) return undefined;
  const cure = { type: "replace", title: `Store a valid certificate, and its own key in ${partner}` } as const;
  const privateKey = privateKeyIn(textOf(keys.get(partner)) ?? "");
  if (privateKey && !certificate.checkPrivateKey(privateKey)) {
    const problem = `starts with a certificate that does not belong to the private key in ${partner}`;
    return { problem, brief: `does not match ${partner}`, weight: "wrong", sign: KEY_MISMATCH, cure };
  }
  const end = new Date(certificate.validTo).toJSON();
  if (!end || !reader.isOlderThan(end, 0)) return undefined;
  const problem = `is a certificate that expired on ${end.slice(0, 10)}`;
  return { problem, brief: "has expired", weight: "doubtful", sign: EXPIRED, cure };
}

/** Whether the certificate under this key has a private key beside it and has expired. It parses no private key. */
export function hasExpired(key: string, keys: ReadonlyMap<string, Value>, reader: Reader): boolean {
  const certificate = partnerOf(key, keys) === undefined ? undefined : certificateIn(textOf(keys.get(key)) ?? "");
  return certificate !== undefined && reader.isOlderThan(new Date(certificate.validTo).toJSON() ?? "", 0);
}

/** `tls.crt` gives `tls.key`, `server.pem` gives `server-key.pem`, and `cert.pem` gives `key.pem`. */
function partnerOf(key: string, keys: ReadonlyMap<string, Value>): string | undefined {
  const stem = /^(.*)\.(?:crt|cert?|pem)$/.exec(key)?.[1];
  if (stem === undefined) return undefined;
  const names = [
    `${stem}.key`,
    `${stem}-key.pem`,
    key.replace(/cert(?=\.pem)/, "key"),
    key.replace("fullchain", "privkey"),
  ];
  return names.find((name) => name !== key && keys.has(name));
}
