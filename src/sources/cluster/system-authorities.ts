import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";

/** Where Linux distributions and the BSDs keep their bundle. Go takes the first that exists. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/**
 * What kubectl trusts when the kubeconfig names no authority, as PEM, together with what Node trusts. Node alone knows
 * only its built-in list, which lacks a company's own authority.
 */
export function systemAuthorities(environment: NodeJS.ProcessEnv): string {
  const { SSL_CERT_FILE, SSL_CERT_DIR = "", NODE_EXTRA_CA_CERTS } = environment;
  const inFolders = SSL_CERT_DIR.split(delimiter)
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  const files = [SSL_CERT_FILE || BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS, ...inFolders];
  // The stores of macOS and Windows are no files. Node reads them from version 22.15 on.
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  return [...files.map(textIfReadable), ...(getCACertificates?.("system") ?? []), ...tls.rootCertificates].join("\n");
}

/** kubectl, too, passes over a file that it cannot read. */
function textIfReadable(path: string | undefined): string {
  try {
    return path ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
