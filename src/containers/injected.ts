import { isBelow } from "../languages/shell/file-system.ts";
import { at, type JsonObject, stringAt, stringMapAt } from "../model/json.ts";
import { absolutePath, type Container, containerNamed, type PodSpec } from "./pod-spec.ts";

// What controllers, admission and the runtime give a container beyond what its pod template says.

export const TOKEN_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";
const VAULT = "vault.hashicorp.com/";

/** A pod as the server admitted it, beside the template that it was made from. They differ by what any webhook added. */
export interface AdmittedPod {
  readonly template: PodSpec;
  readonly pod: PodSpec;
}

/** An injector, and the paths at which it mounts something in a container. */
const INJECTORS: Readonly<
  Record<string, (spec: PodSpec, container: Container, admitted?: AdmittedPod) => readonly string[]>
> = {
  "the container runtime": () => ["/etc/hosts", "/etc/hostname", "/etc/resolv.conf"],
  "ServiceAccount admission": ({ body }) => (body.automountServiceAccountToken === false ? [] : [TOKEN_FOLDER]),
  "the Vault injector": vaultFolders,
  "Azure Workload Identity": ({ metadata }) =>
    stringAt(metadata, "labels", "azure.workload.identity/use") === "true" ? ["/var/run/secrets/azure/tokens"] : [],
  // The pod does not show whether EKS gives it a token, so a container that names the folder is believed.
  EKS: (_, { body }) =>
    ["/var/run/secrets/eks.amazonaws.com", "/var/run/secrets/pods.eks.amazonaws.com"].filter((folder) =>
      JSON.stringify([body.command, body.args, body.env]).includes(folder),
    ),
  "an admission webhook": (_, { name }, admitted) =>
    ((admitted && containerNamed(admitted.pod, name))?.mounts ?? [])
      .filter(({ volume }) => !admitted?.template.volumes.some((declared) => declared.name === volume))
      .map(({ path }) => path),
};

/**
 * The injected mounts that lie inside the container's own: with an emptyDir at /var/run, the token is still there.
 * Any other path may come from the image, and so is unknown already.
 */
export function injectedMounts(
  spec: PodSpec,
  container: Container,
  admitted?: AdmittedPod,
): { path: string; injector: string }[] {
  const own = container.mounts.map(({ path }) => path);
  if (own.length === 0) return [];
  return Object.entries(INJECTORS).flatMap(([injector, pathsIn]) =>
    pathsIn(spec, container, admitted)
      // In nearly every image /var/run is a link to /run.
      .flatMap((path) => (path.startsWith("/var/run/") ? [path, path.slice("/var".length)] : [path]))
      .filter((path) => !own.includes(path) && own.some((folder) => isBelow(path, folder)))
      .map((path) => ({ path, injector })),
  );
}

/** The pod's own volumes that an injected container mounts too, and may write. */
export function volumesSharedWithInjector(spec: PodSpec, admitted?: AdmittedPod): string[] {
  const name = vaultSettings(spec)?.[`${VAULT}agent-copy-volume-mounts`];
  const copied = spec.containers.filter((container) => container.name === name);
  const injected = admitted?.pod.containers.filter((container) => !containerNamed(admitted.template, container.name));
  return [...copied, ...(injected ?? [])].flatMap(({ mounts }) =>
    mounts.flatMap(({ volume, body }) => (body.readOnly === true ? [] : [volume])),
  );
}

/** The Job controller appends these to `env`, so arguments and `subPathExpr` can use them, and `env` cannot. */
export function appendedVariables(root: JsonObject): string[] {
  const job = at(root, "spec", "jobTemplate") ?? root;
  return stringAt(job, "spec", "completionMode") === "Indexed" ? ["JOB_COMPLETION_INDEX"] : [];
}

function vaultSettings({ metadata }: PodSpec): Readonly<Record<string, string>> | undefined {
  const isOn = /^(?:true|t|1)$/i.test(stringAt(metadata, "annotations", `${VAULT}agent-inject`) ?? "");
  return isOn ? stringMapAt(metadata, "annotations") : undefined;
}

function vaultFolders(spec: PodSpec, { role, name }: Container): string[] {
  const settings = vaultSettings(spec);
  const chosen = role === "main" ? settings?.[`${VAULT}agent-inject-containers`] : undefined;
  if (!settings || (chosen && !chosen.split(",").includes(name))) return [];
  // `secret-volume-path` moves the folder, and `secret-volume-path-NAME` adds one for a single secret.
  const folders = Object.entries({ [`${VAULT}secret-volume-path`]: "/vault/secrets", ...settings });
  return folders.flatMap(([key, path]) => (key.startsWith(`${VAULT}secret-volume-path`) ? [absolutePath(path)] : []));
}
