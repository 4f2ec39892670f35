import type { Agent, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { createSecureContext } from "node:tls";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { objectAt, stringAt, stringsAt } from "../../model/json.ts";
import { UserError } from "../../model/user-error.ts";
import { obtainCredential, pemAt } from "./credentials.ts";
import type { Credential } from "./exec-plugin.ts";
import type { Entry, KubeContext } from "./kubeconfig.ts";
import { proxyFromEnvironment, withoutBrackets } from "./proxy.ts";
import { systemAuthorities } from "./system-authorities.ts";

export interface Impersonation {
  readonly as?: string | undefined;
  readonly asGroups: readonly string[];
}

/** All that a request needs but its path. */
export interface Access {
  readonly options: RequestOptions & { agent: Agent; headers: OutgoingHttpHeaders };
  readonly credential: Credential;
}

/** A renewal that failed, or that the server rejects too, is not repeated sooner. */
const RENEWAL_PAUSE_MS = 10_000;
const SHORTEST_LIFETIME_MS = 1000;
const IDLE_CONNECTION_MS = 30_000;

/** One context's credential and connections. However many requests wait for it, it is renewed once. */
export class Login {
  readonly server: URL;
  private current: Access | undefined;
  private expires = 0;
  private renewal: Promise<Access> | undefined;
  private lastRejection = 0;
  private failures = 0;

  constructor(
    private readonly context: KubeContext,
    private readonly impersonation: Impersonation,
  ) {
    this.server = serverOf(context);
  }

  /** The first login, which may prompt. */
  async start(): Promise<void> {
    await this.logIn(undefined);
  }

  async access(signal: AbortSignal): Promise<Access> {
    if (this.current && Date.now() < this.expires) return this.current;
    if (!this.renewal) {
      const clear = (): void => {
        this.renewal = undefined;
      };
      // Each try may open a browser, so the pause doubles.
      const holdFailure = (): unknown =>
        setTimeout(clear, RENEWAL_PAUSE_MS * 2 ** Math.min(5, this.failures++)).unref();
      this.renewal = this.logIn(signal);
      this.renewal.then(clear, () => (signal.aborted ? clear() : holdFailure()));
    }
    return this.renewal;
  }

  /** The server answered 401. Returns whether another credential is worth a try. */
  rejected(access: Access): boolean {
    if (access !== this.current || Date.now() >= this.expires) return true;
    if (Date.now() < this.lastRejection + RENEWAL_PAUSE_MS) return false;
    this.lastRejection = Date.now();
    this.expires = 0;
    return true;
  }

  private async logIn(unattended: AbortSignal | undefined): Promise<Access> {
    // Like kubectl, send no credential in the clear.
    const credential = this.server.protocol === "https:" ? await obtainCredential(this.context, unattended) : {};
    const options = await this.requestOptions(credential);
    // A connection keeps the certificate that it was opened with.
    if (this.current && this.current.credential.certificate === credential.certificate)
      options.agent = this.current.options.agent;
    this.current = { options, credential };
    this.failures = 0;
    this.expires = Math.max(credential.expires ?? Number.POSITIVE_INFINITY, Date.now() + SHORTEST_LIFETIME_MS);
    return this.current;
  }

  private async requestOptions({ token, certificate, key }: Credential): Promise<Access["options"]> {
    const { server } = this;
    const { cluster, user } = this.context;
    const secure = server.protocol === "https:";
    const proxyUrl = stringAt(cluster.fields, "proxy-url") || proxyFromEnvironment(server, process.env);
    if (proxyUrl && !(/^(https?|socks5h?):\/\//.test(proxyUrl) && URL.canParse(proxyUrl)))
      throw new UserError("the proxy in proxy-url or HTTPS_PROXY is no http://, https:// or socks5:// URL");
    if (token && /[^\x20-\x7e]/.test(token)) throw new UserError("the login's token holds a line break or the like");
    checkKeyPair(certificate, key);

    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: "cluster",
        server: server.href,
        caData: secure
          ? toBase64(pemAt(cluster, "certificate-authority") || systemAuthorities(process.env))
          : undefined,
        // KubeConfig refuses an http:// server without this.
        skipTLSVerify: !secure || cluster.fields["insecure-skip-tls-verify"] === true,
        tlsServerName: stringAt(cluster.fields, "tls-server-name") || undefined,
        // Go lets a SOCKS proxy resolve the name, which a private cluster relies on.
        proxyUrl: proxyUrl?.replace(/^socks5:/, "socks5h:"),
      },
      {
        name: "user",
        token,
        certData: toBase64(certificate),
        keyData: toBase64(key),
        username: secure ? stringAt(user.fields, "username") : undefined,
        password: stringAt(user.fields, "password"),
      },
    );
    const options = {
      host: withoutBrackets(server.hostname),
      port: server.port || (secure ? 443 : 80),
      headers: impersonationHeaders(user, this.impersonation),
      timeout: IDLE_CONNECTION_MS,
      // Go trusts an intermediate authority that the kubeconfig names; OpenSSL by default wants its root.
      allowPartialTrustChain: true,
    } as Access["options"];
    await config.applyToHTTPSOptions(options);
    Object.assign(options.agent, { keepAlive: true });
    // Else each connection would parse the authorities again, and the system has hundreds.
    return secure ? Object.assign(options, { secureContext: createSecureContext(options) }) : options;
  }
}

function serverOf({ cluster, user }: KubeContext): URL {
  const address = stringAt(cluster.fields, "server") ?? "";
  const tlsField = /^(certificate-authority|client-certificate|insecure-skip-tls-verify)/;
  const usesTls = Object.entries({ ...cluster.fields, ...user.fields }).some(
    ([name, set]) => set && tlsField.test(name),
  );
  const url = address.includes("://") ? address : `${usesTls ? "https" : "http"}://${address}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url))
    throw new UserError("the context's server is no http:// or https:// URL; mend it with kubectl config set-cluster");
  return new URL(url);
}

function checkKeyPair(cert: string | undefined, key: string | undefined): void {
  if (!cert) return;
  if (!key) throw new UserError("the login has a client certificate but no client-key");
  try {
    createSecureContext({ cert, key });
  } catch {
    throw new UserError("the login's client certificate and key are damaged, or do not belong together");
  }
}

function impersonationHeaders({ fields }: Entry, { as, asGroups }: Impersonation): OutgoingHttpHeaders {
  const user = as || stringAt(fields, "as");
  const groups = asGroups.length > 0 ? asGroups : stringsAt(fields, "as-groups");
  if (!user && groups.length > 0) throw new UserError("a group can be impersonated only with a user; add --as");
  if (!user) return {};
  // Node writes header values as Latin-1, and the server reads them as UTF-8.
  const encode = (value: string): string => Buffer.from(value).toString("latin1");
  const headers: OutgoingHttpHeaders = { "Impersonate-User": encode(user), "Impersonate-Group": groups.map(encode) };
  const uid = stringAt(fields, "as-uid");
  if (uid) headers["Impersonate-Uid"] = uid;
  const extra = objectAt(fields, "as-user-extra") ?? {};
  for (const name of Object.keys(extra))
    headers[`Impersonate-Extra-${encodeURIComponent(name)}`] = stringsAt(extra, name).map(encode);
  return headers;
}

function toBase64(text: string | undefined): string | undefined {
  return text && Buffer.from(text).toString("base64");
}
