import type { KindInfo } from "../../../model/kinds.ts";

const SHARING = "secretgen.carvel.dev";
const GENERATING = "secretgen.k14s.io";

export const SECRET_TEMPLATE: KindInfo = { group: SHARING, kind: "SecretTemplate", plural: "secrettemplates" };
export const SECRET_EXPORT: KindInfo = { group: SHARING, kind: "SecretExport", plural: "secretexports" };
export const SECRET_IMPORT: KindInfo = { group: SHARING, kind: "SecretImport", plural: "secretimports" };
export const PASSWORD: KindInfo = { group: GENERATING, kind: "Password", plural: "passwords" };
export const SSH_KEY: KindInfo = { group: GENERATING, kind: "SSHKey", plural: "sshkeys" };
export const RSA_KEY: KindInfo = { group: GENERATING, kind: "RSAKey", plural: "rsakeys" };
export const CERTIFICATE: KindInfo = { group: GENERATING, kind: "Certificate", plural: "certificates" };

export const GENERATORS: readonly KindInfo[] = [PASSWORD, SSH_KEY, RSA_KEY, CERTIFICATE];
export const PRODUCERS: readonly KindInfo[] = [SECRET_TEMPLATE, SECRET_IMPORT, ...GENERATORS];
export const SECRETGEN_KINDS: readonly KindInfo[] = [...PRODUCERS, SECRET_EXPORT];
