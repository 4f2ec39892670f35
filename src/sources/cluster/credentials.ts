import { existsSync } from "node:fs";
import { numberAt, objectAt, parseJson, stringAt } from "../../model/json.ts";
import { UserError } from "../../model/user-error.ts";
import { type Credential, runExecPlugin } from "./exec-plugin.ts";
import { type Entry, type KubeContext, pathAt, readNamedFile } from "./kubeconfig.ts";

/** A kubelet rotates a pod's token on disk. */
const TOKEN_FILE_LIFETIME_MS = 60_000;

/** What the kubeconfig's user logs in with, in kubectl's order of precedence. For `unattended`, see runExecPlugin. */
export async function obtainCredential(context: KubeContext, unattended?: AbortSignal): Promise<Credential> {
  const { user } = context;
  const pair = { certificate: pemAt(user, "client-certificate"), key: pemAt(user, "client-key") };
  const token = stringAt(user.fields, "token");
  const tokenFile = pathAt(user, "tokenFile");
  if (tokenFile && (!token || existsSync(tokenFile))) {
    const expires = Date.now() + TOKEN_FILE_LIFETIME_MS;
    return { ...pair, token: readNamedFile("token file", tokenFile).trim(), expires };
  }
  if (token) return { ...pair, token };
  if (objectAt(user.fields, "auth-provider")) return { ...pair, token: providerToken(user) };
  const usesPlugin = objectAt(user.fields, "exec") && !pair.certificate && !stringAt(user.fields, "username");
  return usesPlugin ? runExecPlugin(context, unattended) : pair;
}

/** The PEM text given in `FIELD-data`, or in the file that `FIELD` names. */
export function pemAt(entry: Entry, field: string): string | undefined {
  const data = stringAt(entry.fields, `${field}-data`);
  if (data) return Buffer.from(data, "base64").toString();
  const file = pathAt(entry, field);
  return file && readNamedFile(field, file);
}

// Renewing an OIDC token spends the refresh token, and would lock kubectl out unless we rewrote the kubeconfig.
function providerToken({ fields }: Entry): string {
  const name = stringAt(fields, "auth-provider", "name");
  if (name !== "oidc") throw new UserError(`kubectl has dropped the auth-provider ${name}; switch to its exec plugin`);
  const token = stringAt(fields, "auth-provider", "config", "id-token") ?? "";
  const claims = parseJson(Buffer.from(token.split(".")[1] ?? "", "base64url").toString());
  if ((numberAt(claims, "exp") ?? 0) * 1000 < Date.now())
    throw new UserError("the kubeconfig's OIDC token has expired; run any kubectl command to renew it");
  return token;
}
