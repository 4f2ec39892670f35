import { UserError } from "../model/user-error.ts";
import type { Source } from "../sources/source.ts";
import type { Flags } from "./flags.ts";

export function readsFiles({ filename, kustomize }: Flags): boolean {
  return filename !== undefined || kustomize !== undefined;
}

/** Each kind of source loads its own code, which keeps the cluster client out of a run on files. */
export async function openSource(flags: Flags, context = flags.context): Promise<Source> {
  const repositories = [...(flags.repo ?? []), ...(flags.chart ?? [])];
  if (flags.demo) return (await import("../sources/demo/index.ts")).openDemo();
  if (readsFiles(flags)) {
    const { openFiles } = await import("../sources/files/index.ts");
    const { filename: paths = [], kustomize: kustomizations = [], complete = false, namespace } = flags;
    return openFiles({ paths, kustomizations, complete, namespace, repositories, chart: flags });
  }
  if ([flags.values, flags.set, flags.setString, flags.kubeVersion, flags.release].some(Boolean))
    throw new UserError(
      "--values, --set, --set-string, --kube-version and --release describe a chart; name it with -f",
    );
  if (flags.complete) throw new UserError("--complete describes files; add -f or -k, or leave it out for a cluster");
  const { openCluster } = await import("../sources/cluster/index.ts");
  const { kubeconfig, as, asGroup: asGroups = [], requestTimeout: requestTimeoutMs, allNamespaces = false } = flags;
  const cluster = await openCluster({ kubeconfig, context, as, asGroups, requestTimeoutMs, allNamespaces });
  return repositories.length > 0
    ? (await import("../sources/files/with-repositories.ts")).withRepositories(cluster, repositories)
    : cluster;
}
