import { fn } from "../gotemplate/functions/define.ts";
import { type Behaviour, GoMap, GoStruct, type GoValue, stringList } from "../gotemplate/go/values.ts";

const DEFAULT_KUBE_VERSION = "1.34.0";

/** What Helm 4.2 assumes of a cluster that it cannot ask. */
const BUILT_IN_VERSIONS: Readonly<Record<string, string>> = {
  "admissionregistration.k8s.io": "v1 v1alpha1 v1beta1",
  "internal.apiserver.k8s.io": "v1alpha1",
  apps: "v1 v1beta1 v1beta2",
  "authentication.k8s.io": "v1 v1alpha1 v1beta1",
  "authorization.k8s.io": "v1 v1beta1",
  autoscaling: "v1 v2",
  batch: "v1 v1beta1",
  "certificates.k8s.io": "v1 v1beta1 v1alpha1",
  "coordination.k8s.io": "v1alpha2 v1beta1 v1",
  "discovery.k8s.io": "v1 v1beta1",
  "events.k8s.io": "v1 v1beta1",
  extensions: "v1beta1",
  "flowcontrol.apiserver.k8s.io": "v1 v1beta1 v1beta2 v1beta3",
  "networking.k8s.io": "v1 v1beta1",
  "node.k8s.io": "v1 v1alpha1 v1beta1",
  policy: "v1 v1beta1",
  "rbac.authorization.k8s.io": "v1 v1beta1 v1alpha1",
  "resource.k8s.io": "v1 v1beta2 v1beta1 v1alpha3",
  "scheduling.k8s.io": "v1alpha2 v1beta1 v1",
  "storage.k8s.io": "v1beta1 v1 v1alpha1",
  "storagemigration.k8s.io": "v1beta1",
  "apiextensions.k8s.io": "v1beta1 v1",
};

const BUILT_IN_APIS = [
  "v1",
  ...Object.entries(BUILT_IN_VERSIONS).flatMap(([group, all]) =>
    all.split(" ").map((version) => `${group}/${version}`),
  ),
];

export interface Capabilities {
  /** `1.34.0` or `v1.33.4-gke.1`. */
  readonly kubeVersion?: string | undefined;
  /** What the cluster serves, as `apps/v1` and `apps/v1/Deployment`. Without it, what `helm template` assumes. */
  readonly apiVersions?: readonly string[] | undefined;
}

/** `.Capabilities`. `onGuess` is called when an answer is "no" only because no cluster was asked. */
export function capabilitiesValue(given: Capabilities, helm: 3 | 4, onGuess: () => void): GoStruct {
  const { kubeVersion = DEFAULT_KUBE_VERSION, apiVersions = BUILT_IN_APIS } = given;
  const version = `v${kubeVersion.replace(/^v/, "")}`;
  const [numbers = version, major = "", minor = ""] = /^v(\d+)\.(\d+)(?:\.\d+)*/.exec(version) ?? [];
  const served = stringList(apiVersions);
  const Has = fn(["string"], (api) => {
    if (!given.apiVersions && !apiVersions.includes(api)) onGuess();
    return apiVersions.includes(api);
  });
  served.named = { name: "common.VersionSet", methods: { Has } };
  const methods = { GitVersion: fn([], () => version), String: fn([], () => numbers) };
  const kube = struct(
    "common.KubeVersion",
    { Version: version, Major: major, Minor: minor },
    { text: numbers, methods },
  );
  const build = {
    Version: helm === 4 ? "v4.2.0" : "v3.19.0",
    GitCommit: "",
    GitTreeState: "clean",
    GoVersion: "go1.25.0",
  };
  const HelmVersion = struct("version.BuildInfo", build);
  return struct("*common.Capabilities", { KubeVersion: kube, APIVersions: served, HelmVersion });
}

function struct(type: string, fields: Readonly<Record<string, GoValue>>, behaviour?: Behaviour): GoStruct {
  return new GoStruct(type, new GoMap(Object.entries(fields)), behaviour);
}
