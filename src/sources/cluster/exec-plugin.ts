import { spawn } from "node:child_process";
import { resolve } from "node:path";
import { isatty } from "node:tty";
import { at, itemsAt, type JsonObject, objectAt, parseJson, stringAt, stringsAt } from "../../model/json.ts";
import { UserError } from "../../model/user-error.ts";
import { type Entry, type KubeContext, pathAt, readNamedFile } from "./kubeconfig.ts";

export interface Credential {
  readonly token?: string | undefined;
  /** PEM. */
  readonly certificate?: string | undefined;
  readonly key?: string | undefined;
  /** In milliseconds since 1970. */
  readonly expires?: number | undefined;
}

const UNATTENDED_LIMIT_MS = 30_000;
const MAX_OUTPUT_CHARACTERS = 1_000_000;

/**
 * Runs the user's credential plugin. The first run may use the terminal for as long as it likes. A renewal is
 * `unattended`: the UI may hold the terminal, so it gets none, and a time limit.
 */
export async function runExecPlugin({ user, cluster }: KubeContext, unattended?: AbortSignal): Promise<Credential> {
  const exec = objectAt(user.fields, "exec") ?? {};
  const command = stringAt(exec, "command");
  if (!command) throw new UserError("the kubeconfig's exec plugin names no command");
  const failure = (problem: string): UserError => new UserError(`the login plugin ${command} ${problem}`);
  const interactive = !unattended && exec.interactiveMode !== "Never" && isatty(0);
  if (exec.interactiveMode === "Always" && !interactive)
    throw failure(unattended ? "needs the terminal to renew the login; start kt again" : "needs a terminal as stdin");

  const spec = { interactive, cluster: exec.provideClusterInfo === true ? describeCluster(cluster) : undefined };
  const env = { ...process.env };
  for (const { item } of itemsAt(exec, "env")) env[stringAt(item, "name") ?? ""] = stringAt(item, "value") ?? "";
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec });

  const child = spawn(/[/\\]/.test(command) ? resolve(user.folder, command) : command, stringsAt(exec, "args"), {
    env,
    stdio: [interactive ? "inherit" : "ignore", "pipe", unattended ? "ignore" : "inherit"],
    // A session of its own keeps it from opening /dev/tty.
    detached: unattended !== undefined,
    windowsHide: true,
  });
  let output = "";
  await new Promise<void>((done, fail) => {
    const end = (error?: unknown): void => {
      clearTimeout(timer);
      unattended?.removeEventListener("abort", abort);
      child.kill("SIGKILL");
      child.stdout.destroy();
      if (error) fail(error);
      else done();
    };
    const abort = (): void => end(unattended?.reason);
    const tooSlow = (): void => end(failure("did not renew the login in time; start kt again to see its prompt"));
    const timer = unattended && setTimeout(tooSlow, UNATTENDED_LIMIT_MS);
    unattended?.addEventListener("abort", abort);
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      if (output.length > MAX_OUTPUT_CHARACTERS) end(failure("prints far more than a credential"));
    });
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      const hint = stringAt(exec, "installHint")?.replace(/\s+/g, " ").trim() || "install it, or mend the kubeconfig";
      end(failure(code === "ENOENT" ? `was not found; ${hint}` : `cannot be run (${code})`));
    });
    child.on("close", (code, signal) => {
      const advice = unattended ? "start kt again to see why" : "log in with it, then try again";
      end(code === 0 ? undefined : failure(`failed (${signal ?? `exit code ${code}`}); ${advice}`));
    });
  });

  const status = objectAt(parseJson(output), "status");
  const expires = Date.parse(stringAt(status, "expirationTimestamp") ?? "");
  const credential = {
    token: stringAt(status, "token"),
    certificate: stringAt(status, "clientCertificateData"),
    key: stringAt(status, "clientKeyData"),
    expires: Number.isNaN(expires) ? undefined : expires,
  };
  if (!credential.token && !(credential.certificate && credential.key))
    throw failure("printed no ExecCredential with a token, or with a certificate and its key");
  return credential;
}

function describeCluster(cluster: Entry): JsonObject {
  const { fields } = cluster;
  const authorityFile = pathAt(cluster, "certificate-authority");
  const authority = authorityFile && Buffer.from(readNamedFile("certificate", authorityFile)).toString("base64");
  const extension = itemsAt(fields, "extensions").find(({ item }) => item.name === "client.authentication.k8s.io/exec");
  return {
    server: fields.server,
    "tls-server-name": fields["tls-server-name"],
    "insecure-skip-tls-verify": fields["insecure-skip-tls-verify"],
    "certificate-authority-data": fields["certificate-authority-data"] ?? authority,
    "proxy-url": fields["proxy-url"],
    config: at(extension?.item, "extension") ?? null,
  };
}
