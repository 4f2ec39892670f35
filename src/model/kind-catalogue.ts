import { getOrAdd } from "./collections.ts";
import { stringAt, stringsAt } from "./json.ts";
import { answersTo, BUILT_IN_KINDS, type Kind, type KindInfo, kindKey } from "./kinds.ts";
import type { Resource } from "./resource.ts";

/** For the built-in kinds that no check reads, where there is no server to ask. */
const SHORT_NAMES: Readonly<Record<string, string>> = {
  "CustomResourceDefinition.apiextensions.k8s.io": "crd",
  "HorizontalPodAutoscaler.autoscaling": "hpa",
  LimitRange: "limits",
  "NetworkPolicy.networking.k8s.io": "netpol",
  Node: "no",
  PersistentVolume: "pv",
  PersistentVolumeClaim: "pvc",
  "PodDisruptionBudget.policy": "pdb",
  "PriorityClass.scheduling.k8s.io": "pc",
  ReplicationController: "rc",
  ResourceQuota: "quota",
  "StorageClass.storage.k8s.io": "sc",
};

const BUILT_IN_CLUSTER_KINDS: ReadonlySet<string> = new Set([
  "Node",
  "PersistentVolume",
  "APIService.apiregistration.k8s.io",
  "CSIDriver.storage.k8s.io",
  "CSINode.storage.k8s.io",
  "CertificateSigningRequest.certificates.k8s.io",
  "CustomResourceDefinition.apiextensions.k8s.io",
  "FlowSchema.flowcontrol.apiserver.k8s.io",
  "IngressClass.networking.k8s.io",
  "MutatingWebhookConfiguration.admissionregistration.k8s.io",
  "PriorityClass.scheduling.k8s.io",
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io",
  "RuntimeClass.node.k8s.io",
  "StorageClass.storage.k8s.io",
  "ValidatingAdmissionPolicy.admissionregistration.k8s.io",
  "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io",
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
  "VolumeAttachment.storage.k8s.io",
]);

const summaryOf = ({ plural, shortNames = [], clusterScoped = false }: KindInfo): string =>
  [plural, clusterScoped, ...shortNames].join();

/** The kinds of one snapshot: from the systems, the server's discovery, CRDs, and the objects themselves. */
export class KindCatalogue {
  private readonly byKey: Map<string, KindInfo> = new Map(BUILT_IN_KINDS.map((info) => [kindKey(info), info]));
  /** The answers of `named`, which every guessed reference asks. */
  private readonly byWord: Map<string, KindInfo[]> = new Map();

  constructor(private readonly onChange: () => void = () => {}) {}

  /** Adds what a system, a server or a CRD says of a kind. Short names accumulate. */
  declare(info: KindInfo): void {
    const earlier = this.byKey.get(kindKey(info));
    const merged = { ...info, shortNames: [...new Set([...(earlier?.shortNames ?? []), ...(info.shortNames ?? [])])] };
    if (earlier && summaryOf(earlier) === summaryOf(merged)) return;
    this.byKey.set(kindKey(info), merged);
    this.byWord.clear();
    this.onChange();
  }

  /** Adds an object's own kind and, for a CRD, the kind that it defines. */
  learnFrom(object: Resource): void {
    if (!this.has(object)) this.declare(this.infoOf(object));
    if (object.kind !== "CustomResourceDefinition") return;
    const { body } = object;
    const [kind, plural] = ["kind", "plural"].map((name) => stringAt(body, "spec", "names", name));
    const group = stringAt(body, "spec", "group");
    if (!group || !kind || !plural) return;
    const shortNames = stringsAt(body, "spec", "names", "shortNames");
    this.declare({ group, kind, plural, shortNames, clusterScoped: stringAt(body, "spec", "scope") === "Cluster" });
  }

  /** A kind that nothing has declared is taken as namespaced, with a regular plural. */
  infoOf({ group, kind }: Kind): KindInfo {
    const key = kindKey({ group, kind });
    const declared = this.byKey.get(key);
    if (declared) return declared;
    const plural = `${kind
      .toLowerCase()
      .replace(/(?<=[^aeiou])y$/, "ie")
      .replace(/(?<=s|x|ch|sh)$/, "e")}s`;
    const shortName = Object.hasOwn(SHORT_NAMES, key) ? SHORT_NAMES[key] : undefined;
    return {
      group,
      kind,
      plural,
      shortNames: shortName ? [shortName] : [],
      clusterScoped: BUILT_IN_CLUSTER_KINDS.has(key),
    };
  }

  has(kind: Kind): boolean {
    return this.byKey.has(kindKey(kind));
  }

  all(): KindInfo[] {
    return [...this.byKey.values()];
  }

  /** The kinds that `KIND` in `KIND/NAME` may mean. As in kubectl, a core kind wins over its namesakes. */
  named(typed: string): KindInfo[] {
    const kinds = getOrAdd(this.byWord, typed, () => this.all().filter((info) => answersTo(info, typed)));
    const core = kinds.filter(({ group }) => group === "");
    return core.length > 0 ? core : kinds;
  }
}
