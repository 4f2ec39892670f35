import type { IncomingMessage } from "node:http";
import { type Json, stringAt } from "../../model/json.ts";
import { messageOf, UserError } from "../../model/user-error.ts";

/**
 * `status`: the server said no. `connection`: refused or cut, which may pass. `silence`: no answer in time.
 * `lasting`: the login, the certificate or the reply is wrong, and another try would end the same way.
 */
export type ErrorType = "status" | "connection" | "silence" | "lasting";

interface Reply {
  readonly status: number;
  /** The server's Status object. A proxy's error page gives none. */
  readonly body: Json | undefined;
  readonly retryAfterMs?: number | undefined;
}

/** A failed request. The message is a clause that names no object, so that equal failures fold in a report. */
export class ApiError extends Error {
  constructor(
    readonly failure: ErrorType,
    message: string,
    readonly reply?: Reply,
  ) {
    super(message);
  }

  get status(): number | undefined {
    return this.reply?.status;
  }

  /** Only the API server's own word about this name proves an absence. A gateway's 404 does not. */
  get provesAbsence(): boolean {
    return this.status === 404 && stringAt(this.reply?.body, "details", "name") !== undefined;
  }
}

/** A list that is too long to be worth reading. */
export class PassedOver extends ApiError {
  constructor(most: number) {
    super(
      "lasting",
      `passed over, since there are more than ${most.toLocaleString("en-US")}; name one as KIND/NAME, or a namespace with -n`,
    );
  }
}

const STATUS_WORDS: Readonly<Record<number, string>> = {
  401: "the server rejected the login",
  403: "forbidden",
  410: "the list expired while it was read",
  429: "the server is too busy",
  503: "the API is unavailable",
  504: "the server timed out",
};

export function statusError(status: number, body: Json | undefined, response?: IncomingMessage): ApiError {
  // The server answers so until someone mends the webhook, whatever its status code suggests.
  if (/conversion webhook/.test(stringAt(body, "message") ?? ""))
    return new ApiError("lasting", `the conversion webhook of its CRD fails (HTTP ${status})`, { status, body });
  const words = STATUS_WORDS[status] ?? (status >= 500 ? "the server failed" : "the server declined the request");
  const retryAfter = response?.headers["retry-after"] ?? "";
  const delay = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  const retryAfterMs = Number.isNaN(delay) ? undefined : Math.max(0, delay);
  return new ApiError("status", `${words} (HTTP ${status})`, { status, body, retryAfterMs });
}

const CONNECTION_WORDS: readonly (readonly [RegExp, string])[] = [
  [/ECONNREFUSED/, "the connection was refused"],
  [/ENOTFOUND|EAI_AGAIN/, "the host's name does not resolve"],
  [/E(HOST|NET)UNREACH|ENETDOWN|ETIMEDOUT/, "the host is unreachable"],
  [/ECONNRESET|EPIPE|PREMATURE_CLOSE|Z_BUF_ERROR/, "the connection was cut"],
];

/** Puts what Node, a proxy agent or the login threw into plain words. */
export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  if (thrown instanceof UserError) return new ApiError("lasting", thrown.message);
  const message = messageOf(thrown).split("\n")[0]?.trim() ?? "";
  const code = String((thrown as NodeJS.ErrnoException).code ?? message);
  const known = CONNECTION_WORDS.find(([pattern]) => pattern.test(code));
  if (known) return new ApiError("connection", known[1]);
  const proxyStatus = /^Bad response: (\d+)/.exec(message)?.[1];
  if (proxyStatus) return new ApiError("connection", `the proxy refused the connection (HTTP ${proxyStatus})`);
  if (/EPROTO|ERR_SSL/.test(code)) return new ApiError("lasting", `the TLS handshake failed (${code})`);
  if (/CERT|SIGNATURE/.test(code)) return new ApiError("lasting", `the server's certificate is not trusted (${code})`);
  return new ApiError("lasting", `the request failed (${code})`);
}

/** Returns the failure of a request, and throws anything else: an abort, or a bug. */
export function failureOf(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  throw thrown;
}
