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

/** The kinds of one snapshot: from the systems, the server's discovery, CRDs, and the objects themselves. */
export class KindCatalogue {
  private readonly byKey: Map<string, KindInfo> = new Map(BUILT_IN_KINDS.map((info) => [kindKey(info), info]));

  /** Adds what a system, a server or a CRD says of a kind. Short names accumulate. */
  declare(info: KindInfo): void {
    const earlier = this.byKey.get(kindKey(info))?.shortNames ?? [];
    this.byKey.set(kindKey(info), { ...info, shortNames: [...new Set([...earlier, ...(info.shortNames ?? [])])] });
  }

  /** Adds an object's own kind and, for a CRD, the kind that it defines. */
  learnFrom(object: Resource): void {
    if (!this.byKey.has(kindKey(object))) this.declare(this.infoOf(object));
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
    return { group, kind, plural, shortNames: shortName ? [shortName] : [] };
  }

  all(): KindInfo[] {
    return [...this.byKey.values()];
  }

  /** The kinds that `KIND` in `KIND/NAME` may mean. As in kubectl, a core kind wins over its namesakes. */
  named(typed: string): KindInfo[] {
    const kinds = this.all().filter((info) => answersTo(info, typed));
    const core = kinds.filter(({ group }) => group === "");
    return core.length > 0 ? core : kinds;
  }
}
