import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { isObject, itemsAt, type Json, type JsonObject, objectAt, stringAt } from "../../model/json.ts";
import { UserError } from "../../model/user-error.ts";
import { listed } from "../../model/wording.ts";
import { decode } from "../files/store.ts";

/** `yes` is true, `<<` merges, and a key may stand twice. */
const AS_KUBECTL_READS = { version: "1.1", uniqueKeys: false, logLevel: "silent" } as const;

/** A named cluster, user or context. Its relative paths count from the folder of the file that defines it. */
export interface Entry {
  readonly fields: JsonObject;
  readonly folder: string;
}

export interface KubeContext {
  /** Undefined inside a pod, where the service account is used. */
  readonly name: string | undefined;
  readonly namespace: string;
  readonly cluster: Entry;
  readonly user: Entry;
  /** Every context's name. */
  readonly choices: readonly string[];
}

type Section = "cluster" | "user" | "context";

interface Merged extends Record<Section, Map<string, Entry>> {
  current?: string | undefined;
}

const SERVICE_ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";
const NO_CLUSTER_HINT = "try kt doctor --demo, or check manifests with -f PATH";

/** Chooses the context as kubectl does, except that no address is ever assumed. */
export function chooseContext(kubeconfig: string | undefined, wanted: string | undefined): KubeContext {
  const files = kubeconfig ? [kubeconfig] : defaultFiles();
  const found = kubeconfig ? files : files.filter((file) => existsSync(file));
  const merged = merge(found);
  const choices = [...merged.context.keys()].sort();
  const name = wanted || merged.current;
  const choose = `choose one with --context: ${listed(choices)}`;

  const ofPod = name ? undefined : podContext(choices);
  if (ofPod) return ofPod;
  if (found.length === 0) throw new UserError(`no kubeconfig at ${files.join(" or ")}; ${NO_CLUSTER_HINT}`);
  if (choices.length === 0) throw new UserError(`no context in kubeconfig ${found.join(" or ")}; ${NO_CLUSTER_HINT}`);
  if (!name) throw new UserError(`the kubeconfig has no current context; ${choose}`);
  const context = merged.context.get(name)?.fields;
  if (!context) throw new UserError(`the kubeconfig has no context ${name}; ${choose}`);

  const cluster = merged.cluster.get(stringAt(context, "cluster") ?? "");
  if (!cluster || !stringAt(cluster.fields, "server"))
    throw new UserError(`context ${name} names no cluster with a server; mend it with kubectl config set-cluster`);
  const user = merged.user.get(stringAt(context, "user") ?? "") ?? { fields: {}, folder: "." };
  return { name, namespace: stringAt(context, "namespace") || "default", cluster, user, choices };
}

/** The absolute path in a field, if it is set. */
export function pathAt({ fields, folder }: Entry, field: string): string | undefined {
  const path = stringAt(fields, field);
  return path ? resolve(folder, path) : undefined;
}

export function readNamedFile(role: string, path: string): string {
  try {
    return decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UserError(`cannot read ${role} ${path}: ${code === "ENOENT" ? "no such file" : code}`);
  }
}

export function contextNames(kubeconfig: string | undefined): string[] {
  return [...merge((kubeconfig ? [kubeconfig] : defaultFiles()).filter((file) => existsSync(file))).context.keys()];
}

function defaultFiles(): string[] {
  const files = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return files.length > 0 ? files : [join(homedir(), ".kube", "config")];
}

/** The first file to set the current context, or to define a name, wins. */
function merge(files: readonly string[]): Merged {
  const merged: Merged = { cluster: new Map(), user: new Map(), context: new Map() };
  for (const file of files) {
    const config = parseFile(file);
    merged.current ||= stringAt(config, "current-context");
    for (const section of ["cluster", "user", "context"] as const) {
      for (const { item } of itemsAt(config, `${section}s`)) {
        const name = stringAt(item, "name") ?? "";
        const entry = { fields: objectAt(item, section) ?? {}, folder: dirname(resolve(file)) };
        if (!merged[section].has(name)) merged[section].set(name, entry);
      }
    }
  }
  return merged;
}

function parseFile(file: string): JsonObject {
  const parsed = parseDocument(readNamedFile("kubeconfig", file), AS_KUBECTL_READS);
  const [error] = parsed.errors;
  // The parser's own message is left out, since it may quote a token.
  if (error) throw new UserError(`kubeconfig ${file} is not valid YAML at line ${error.linePos?.[0].line}`);
  const config: Json = parsed.toJS() ?? {};
  if (!isObject(config)) throw new UserError(`${file} is no kubeconfig: it holds no map of clusters and contexts`);
  return config;
}

function podContext(choices: readonly string[]): KubeContext | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port, POD_NAMESPACE } = process.env;
  const folder = SERVICE_ACCOUNT_FOLDER;
  if (!host || !port || !existsSync(join(folder, "token"))) return undefined;
  const namespaceFile = join(folder, "namespace");
  const namespace = POD_NAMESPACE || (existsSync(namespaceFile) && readNamedFile("namespace", namespaceFile).trim());
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    name: undefined,
    namespace: namespace || "default",
    cluster: { fields: { server, "certificate-authority": "ca.crt" }, folder },
    user: { fields: { tokenFile: "token" }, folder },
    choices,
  };
}
