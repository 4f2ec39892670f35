import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type JsonObject, parseJson } from "../../model/json.ts";
import { ApiError, failureOf, toApiError } from "./api-error.ts";
import type { Login } from "./login.ts";
import { type Call, get } from "./transport.ts";

interface ReadOptions extends Pick<Call, "accept" | "unlessTag" | "onOpen"> {
  /** For what is not worth a wait: a short time limit, and no second try after a failure. */
  readonly brief?: boolean;
}

const SILENCE_MS = 30_000;
/** About a kilobyte a second, which the worst working link exceeds. */
const LEAST_BYTES = 32 * 1024;
const BRIEF_SILENCE_MS = 8000;
const MAX_BODY_BYTES = 400 * 1024 * 1024;
const FIRST_RETRY_MS = 250;
const MAX_RETRY_AFTER_MS = 30_000;
/** Six tries at a refused connection wait 16 s, which outlasts a restart. */
const RETRIES = { connection: 6, silence: 1, busy: 5, serverError: 2 };
/** Once this many requests in a row have got no answer, the rest fail at once, for a while. */
const OUTAGE_AFTER = 3;
const OUTAGE_MS = 5000;

/** Reads from the API server, and tries again where that can help. It throws an ApiError, or the signal's reason. */
export class Client {
  private reached = false;
  private unanswered = 0;
  private outage: { error: ApiError; until: number } | undefined;

  constructor(
    private readonly login: Login,
    private readonly requestTimeoutMs: number | undefined,
  ) {}

  async json(path: string, signal: AbortSignal, options: ReadOptions = {}): Promise<JsonObject> {
    const body = parseJson(await this.text(path, signal, options));
    if (!isObject(body)) throw new ApiError("lasting", "the reply does not come from a Kubernetes API server");
    return body;
  }

  async text(path: string, signal: AbortSignal, options: ReadOptions = {}): Promise<string> {
    for (let retries = 0; ; retries++) {
      if (this.outage && Date.now() < this.outage.until) throw this.outage.error;
      try {
        return await this.read(path, options, signal);
      } catch (thrown) {
        const error = failureOf(thrown);
        const delay = options.brief && error.status !== 429 ? undefined : this.retryDelay(error, retries);
        const givenUp = error.failure === "silence" || (error.failure === "connection" && delay === undefined);
        if (givenUp && !options.brief && ++this.unanswered >= OUTAGE_AFTER)
          this.outage = { error, until: Date.now() + OUTAGE_MS };
        if (delay === undefined) throw error;
        await sleep(delay, undefined, { signal }).catch(() => signal.throwIfAborted());
      }
    }
  }

  /** Follows a stream of lines to its end, and returns what came after the last line feed. It does not try again. */
  async lines(
    call: Pick<Call, "path" | "accept" | "silenceMs" | "onOpen">,
    onLine: (line: string) => void,
    signal: AbortSignal,
  ): Promise<string> {
    const decoder = new StringDecoder();
    let unfinished = "";
    const onData = (chunk: Buffer): void => {
      const lines = decoder.write(chunk).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      if (unfinished.length > MAX_BODY_BYTES) throw tooLarge();
      for (const line of lines) if (line) onLine(line);
    };
    await this.send({ ...call, deadlineMs: 0, onData }, signal);
    return unfinished;
  }

  private async read(path: string, { brief, ...call }: ReadOptions, signal: AbortSignal): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    const onData = (chunk: Buffer): void => {
      size += chunk.length;
      if (size > MAX_BODY_BYTES) throw tooLarge();
      chunks.push(chunk);
    };
    const silenceMs = brief ? BRIEF_SILENCE_MS : (this.requestTimeoutMs ?? SILENCE_MS);
    const deadlineMs = this.requestTimeoutMs ?? 0;
    await this.send({ ...call, path, silenceMs, leastBytes: LEAST_BYTES, deadlineMs, onData }, signal);
    return Buffer.concat(chunks.splice(0)).toString();
  }

  /** One call, and a second with a renewed login if the first is rejected. */
  private async send(call: Call, signal: AbortSignal): Promise<void> {
    const onOpen: Call["onOpen"] = (headers) => {
      this.answered();
      call.onOpen?.(headers);
    };
    for (let renewed = false; ; renewed = true) {
      const access = await this.login
        .access(signal)
        .catch((thrown) => Promise.reject(signal.reason ?? toApiError(thrown)));
      try {
        return await get(this.login.server, access, { ...call, onOpen }, signal);
      } catch (thrown) {
        signal.throwIfAborted();
        const error = toApiError(thrown);
        if (error.failure === "status") this.answered();
        if (error.status !== 401 || renewed || !this.login.rejected(access)) throw error;
      }
    }
  }

  private answered(): void {
    this.reached = true;
    this.unanswered = 0;
    this.outage = undefined;
  }

  /** Undefined when there is no point in another try. */
  private retryDelay({ failure, status = 0, reply }: ApiError, retries: number): number | undefined {
    const backOff = FIRST_RETRY_MS * 2 ** retries;
    if (failure === "lasting") return undefined;
    // A server that has never answered is more likely the wrong one, or behind a VPN, than about to return.
    if (failure === "connection") return retries < (this.reached ? RETRIES.connection : 1) ? backOff : undefined;
    if (failure === "silence") return this.reached && retries < RETRIES.silence ? 0 : undefined;
    if (status !== 429 && status < 500) return undefined;
    const asked = reply?.retryAfterMs;
    const allowed = status === 429 || asked !== undefined ? RETRIES.busy : RETRIES.serverError;
    const delay = asked ?? backOff;
    return retries < allowed && delay * (retries + 1) <= MAX_RETRY_AFTER_MS ? delay : undefined;
  }
}

function tooLarge(): ApiError {
  return new ApiError("lasting", `the reply is larger than ${MAX_BODY_BYTES / 1024 / 1024} MB`);
}
