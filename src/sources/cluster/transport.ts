import { type IncomingHttpHeaders, request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import { createGunzip } from "node:zlib";
import { parseJson } from "../../model/json.ts";
import { ApiError, statusError, toApiError } from "./api-error.ts";
import type { Access } from "./login.ts";

declare const KT_VERSION: string | undefined;

export interface Call {
  /** With its query. */
  readonly path: string;
  readonly accept?: string;
  /** The ETag of an earlier reply. The server answers 304 while it holds. */
  readonly unlessTag?: string | undefined;
  /** How long the server may say nothing. 0 means for ever. */
  readonly silenceMs: number;
  /** Fewer bytes than this count as silence, so that a reply which drips cannot hold a report for ever. */
  readonly leastBytes?: number;
  /** How long the whole call may take. 0 means for ever. */
  readonly deadlineMs: number;
  /** The server has agreed, and the body follows. */
  readonly onOpen?: (headers: IncomingHttpHeaders) => void;
  /** It may throw, which ends the call. */
  readonly onData: (chunk: Buffer) => void;
}

const USER_AGENT = `kt-doctor/${typeof KT_VERSION === "string" ? KT_VERSION : "unreleased"}`;
const CONNECT_LIMIT_MS = 10_000;
const MAX_ERROR_CHARACTERS = 65_536;

/**
 * One GET, the only method that this program ever sends. It resolves at the end of the body, and rejects with an
 * ApiError or with the signal's reason.
 */
export function get(server: URL, { options }: Access, call: Call, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const secure = server.protocol === "https:";
    const request = (secure ? secureRequest : plainRequest)({
      ...options,
      method: "GET",
      path: server.pathname.replace(/\/$/, "") + call.path,
      headers: {
        ...options.headers,
        accept: call.accept ?? "application/json, */*",
        ...(call.unlessTag ? { "if-none-match": call.unlessTag } : {}),
        "accept-encoding": "gzip",
        "user-agent": USER_AGENT,
      },
    });

    const cleanUp = (): void => {
      for (const timer of [connecting, silence, deadline]) clearTimeout(timer);
      signal.removeEventListener("abort", fail);
    };
    const fail = (error: unknown): void => {
      cleanUp();
      request.destroy();
      reject(signal.aborted ? signal.reason : toApiError(error));
    };
    let heard = 0;
    const limit = (milliseconds: number): NodeJS.Timeout | undefined => {
      const expire = (): void =>
        fail(new ApiError("silence", `${heard > 0 ? "hardly any" : "no"} answer within ${milliseconds / 1000} s`));
      return milliseconds > 0 ? setTimeout(expire, milliseconds) : undefined;
    };
    const connecting = limit(CONNECT_LIMIT_MS);
    const silence = limit(call.silenceMs);
    const deadline = limit(call.deadlineMs);
    signal.addEventListener("abort", fail);

    // A request is flushed only once the connection, its tunnel and its handshake are through.
    request.on("finish", () => clearTimeout(connecting));
    request.on("error", fail);
    request.on("response", (response) => {
      clearTimeout(connecting);
      const status = response.statusCode ?? 0;
      const zipped = response.headers["content-encoding"] === "gzip";
      const body = zipped ? response.pipe(createGunzip({ chunkSize: 256 * 1024 })) : response;
      let refusal = "";
      if (status === 200) call.onOpen?.(response.headers);
      response.on("error", fail);
      body.on("error", fail);
      body.on("data", (chunk: Buffer) => {
        heard += chunk.length;
        if (heard >= (call.leastBytes ?? 0)) {
          heard = 0;
          silence?.refresh();
        }
        try {
          if (status === 200) call.onData(chunk);
          else if (refusal.length < MAX_ERROR_CHARACTERS) refusal += chunk.toString();
          else fail(statusError(status, undefined, response));
        } catch (error) {
          fail(error);
          body.destroy();
        }
      });
      body.on("end", () => {
        cleanUp();
        if (status === 200) resolve();
        else reject(statusError(status, parseJson(refusal), response));
      });
    });
    request.end();
  });
}
