/** A controller that copies Secrets and ConfigMaps between namespaces, by annotations under one prefix. */
export interface Copier {
  readonly name: string;
  readonly prefix: string;
  /** On an empty stub: `namespace/name` of the source. */
  readonly pull: string;
  /** What the source must say to be pulled, and to be pushed. Each permission must let the namespace through. */
  readonly pulled: readonly CopyPermission[];
  readonly pushed: readonly CopyPermission[];
  /** The flag of its controller that lets every source be pulled. */
  readonly allowsAll?: { readonly image: RegExp; readonly flag: string };
}

export type CopyPermission =
  /** An annotation that must be "true". */
  | { readonly flag: string }
  /** A list of patterns or a label selector, either of which may match. `empty` is the answer when neither is set. */
  | { readonly patterns: string; readonly selector?: string; readonly empty: boolean };

const REFLECTION_ALLOWED: readonly CopyPermission[] = [
  { flag: "reflection-allowed" },
  { patterns: "reflection-allowed-namespaces", selector: "reflection-allowed-namespaces-selector", empty: true },
];

export const COPIERS: readonly Copier[] = [
  {
    name: "Reflector",
    prefix: "reflector.v1.k8s.emberstack.com/",
    pull: "reflects",
    pulled: REFLECTION_ALLOWED,
    pushed: [
      ...REFLECTION_ALLOWED,
      { flag: "reflection-auto-enabled" },
      { patterns: "reflection-auto-namespaces", selector: "reflection-auto-namespaces-selector", empty: true },
    ],
  },
  {
    name: "Replicator",
    prefix: "replicator.v1.mittwald.de/",
    pull: "replicate-from",
    pulled: [{ flag: "replication-allowed" }, { patterns: "replication-allowed-namespaces", empty: false }],
    pushed: [{ patterns: "replicate-to", selector: "replicate-to-matching", empty: false }],
    allowsAll: { image: /kubernetes-replicator$/, flag: "allow-all" },
  },
];
