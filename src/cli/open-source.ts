import { UserError } from "../model/user-error.ts";
import type { ClusterOptions } from "../sources/cluster/index.ts";
import type { FileOptions } from "../sources/files/index.ts";
import type { Source } from "../sources/source.ts";
import type { Flags } from "./flags.ts";

export function readsFiles({ filename, kustomize }: Flags): boolean {
  return filename !== undefined || kustomize !== undefined;
}

const repositoriesOf = ({ repo = [], chart = [] }: Flags): FileOptions["repositories"] => [...repo, ...chart];

/** Each kind of source loads its own code, which keeps the cluster client out of a run on files. */
export async function openSource(flags: Flags, context = flags.context, forReport = false): Promise<Source> {
  if (readsFiles(flags)) return openFilesOrChange(flags, context);
  if (flags.live || flags.base !== undefined)
    throw new UserError(`${flags.live ? "--live" : "--base"} checks a change to files; name them with -f or -k`);
  if (flags.demo) return (await import("../sources/demo/index.ts")).openDemo();
  if ([flags.values, flags.set, flags.setString, flags.kubeVersion, flags.release].some(Boolean))
    throw new UserError(
      "--values, --set, --set-string, --kube-version and --release describe a chart; name it with -f",
    );
  if (flags.complete) throw new UserError("--complete describes files; add -f or -k, or leave it out for a cluster");
  const cluster = await openContext(flags, context, forReport);
  const repositories = repositoriesOf(flags);
  return repositories.length > 0
    ? (await import("../sources/files/with-repositories.ts")).withRepositories(cluster, repositories)
    : cluster;
}

export function clusterOptions(flags: Flags, context: string | undefined): ClusterOptions {
  const { kubeconfig, as, asGroup: asGroups = [], requestTimeout: requestTimeoutMs, allNamespaces = false } = flags;
  return { kubeconfig, context, as, asGroups, requestTimeoutMs, allNamespaces };
}

async function openContext(flags: Flags, context: string | undefined, forReport = false): Promise<Source> {
  return (await import("../sources/cluster/index.ts")).openCluster({ ...clusterOptions(flags, context), forReport });
}

async function openFilesOrChange(flags: Flags, context: string | undefined): Promise<Source> {
  const { filename: paths = [], kustomize: kustomizations = [], complete = false, namespace, base } = flags;
  const options: FileOptions = {
    paths,
    kustomizations,
    complete,
    namespace,
    repositories: repositoriesOf(flags),
    chart: flags,
  };
  if (!flags.live && base === undefined) return (await import("../sources/files/index.ts")).openFiles(options);
  const { openLive, openSince } = await import("../sources/change/index.ts");
  if (!flags.live) return openSince(options, base ?? "");
  const { chooseContext } = await import("../sources/cluster/kubeconfig.ts");
  const contextNamespace = chooseContext(flags.kubeconfig, context).namespace;
  return openLive(options, base, await openContext(flags, context), namespace || contextNamespace);
}
