import type { KindInfo } from "../../../model/kinds.ts";
import { defineKind } from "./define-kind.ts";

const SHARING = "secretgen.carvel.dev";
const GENERATING = "secretgen.k14s.io";

export const SECRET_TEMPLATE = defineKind(SHARING, "SecretTemplate");
export const SECRET_EXPORT = defineKind(SHARING, "SecretExport");
export const SECRET_IMPORT = defineKind(SHARING, "SecretImport");
export const PASSWORD = defineKind(GENERATING, "Password");
export const SSH_KEY = defineKind(GENERATING, "SSHKey");
export const RSA_KEY = defineKind(GENERATING, "RSAKey");
export const CERTIFICATE = defineKind(GENERATING, "Certificate");

export const GENERATORS: readonly KindInfo[] = [PASSWORD, SSH_KEY, RSA_KEY, CERTIFICATE];
export const PRODUCERS: readonly KindInfo[] = [SECRET_TEMPLATE, SECRET_IMPORT, ...GENERATORS];
export const SECRETGEN_KINDS: readonly KindInfo[] = [...PRODUCERS, SECRET_EXPORT];
