import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import pLimit from "p-limit";
import type { Scope } from "../../model/diagnosis.ts";
import { Snapshot } from "../../model/snapshot.ts";
import { UserError } from "../../model/user-error.ts";
import type { Source } from "../source.ts";
import { type ApiError, failureOf } from "./api-error.ts";
import { Client } from "./client.ts";
import { Discovery } from "./discovery.ts";
import { chooseContext } from "./kubeconfig.ts";
import { Load } from "./load.ts";
import { type Impersonation, Login } from "./login.ts";
import { Mirror } from "./mirror.ts";
import { SnapshotWriter } from "./snapshot-writer.ts";
import { followStream } from "./streams.ts";
import { Watcher } from "./watch.ts";

export interface ClusterOptions extends Impersonation {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  /** From `--request-timeout`; 0 means none. */
  readonly requestTimeoutMs?: number | undefined;
  /** `-A` was typed, so do not fall back to the context's namespace. */
  readonly allNamespaces: boolean;
  /** Only findings will be shown, once, so healthy pods may stay unread. */
  readonly forReport?: boolean | undefined;
}

const FETCHES_AT_ONCE = 8;
const FETCHED_LISTS_AT_ONCE = 4;

/** Chooses the context and logs in. A login may prompt, so call this before the UI takes the terminal. */
export async function openCluster(options: ClusterOptions): Promise<Source> {
  const context = chooseContext(options.kubeconfig, options.context);
  const login = new Login(context, options);
  await login.start();

  const snapshot = new Snapshot("cluster", [
    ...(options.kubeconfig ? ["--kubeconfig", resolve(options.kubeconfig)] : []),
    ...(context.name === undefined ? [] : ["--context", context.name]),
  ]);
  const client = new Client(login, options.requestTimeoutMs);
  const discovery = new Discovery(client);
  const place = context.name === undefined ? "this pod's cluster" : `context ${context.name}`;
  const settings = { ...options, place, contextNamespace: context.namespace };
  // Objects and logs have a lane of their own, so that they never wait behind a long list.
  const [quickLane, listLane] = [pLimit(FETCHES_AT_ONCE), pLimit(FETCHED_LISTS_AT_ONCE)];
  const mirror = new Mirror(client, discovery, new SnapshotWriter(snapshot));

  return {
    label: context.name ?? "in-cluster",
    snapshot,
    contexts: context.choices,

    async load(scope, progress, signal): Promise<Scope> {
      setMaxListeners(0, signal);
      progress({ reading: "the server's kinds" });
      await discovery.refresh(signal).catch((thrown) => {
        const error = failureOf(thrown);
        throw new UserError(`cannot read ${place} at ${login.server.host}: ${error.message}; ${adviceFor(error)}`);
      });
      return new Load(mirror, settings, progress, signal).run(scope);
    },

    async fetch(wants, signal): Promise<void> {
      setMaxListeners(0, signal);
      await Promise.all(
        wants.map(async (want) => {
          if (want.type === "log") await quickLane(() => mirror.readLog(want, signal));
          else if (want.type === "conversion") await quickLane(() => mirror.readConversion(want, signal));
          else if (want.type === "object" || (want.type === "list" && want.labelSelector))
            await quickLane(() => mirror.read(want, signal));
          else if (want.type === "list") await listLane(() => mirror.read(want, signal));
        }),
      );
    },

    follow: (stream, listener, signal) => followStream(client, stream, listener, signal),

    watch(listener, signal): void {
      setMaxListeners(0, signal);
      new Watcher(mirror, listener, signal).start();
    },
  };
}

function adviceFor({ failure, status }: ApiError): string {
  if (status === 401) return "log in again";
  if (status === 403) return "check the context's user, and --as if you gave it";
  if (failure === "connection" || failure === "silence") return "check the network or VPN, or use another --context";
  return status !== undefined && status >= 429 ? "try again" : "check the context's entry in the kubeconfig";
}
