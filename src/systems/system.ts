import type { Contents } from "../model/contents.ts";
import type { FieldPath } from "../model/field-path.ts";
import type { StepperStart } from "../model/finding.ts";
import type { Proposal } from "../model/fix.ts";
import type { Link } from "../model/graph.ts";
import type { Kind, KindInfo } from "../model/kinds.ts";
import type { SecretField } from "../model/object-source.ts";
import type { Resource, Target } from "../model/resource.ts";
import type { Cause, Fault, Holder, Need, Reader, World } from "./world.ts";

/** What one controller's objects need, provide and render. Every member is pure. */
export interface System {
  readonly name: string;
  /** The controller versions whose behaviour is modelled, for the docs. */
  readonly versions: string;
  /** The kinds that are listed from a cluster and passed to `provides` and `describe`. Systems may share a kind. */
  readonly kinds: readonly KindInfo[];
  /** Those of `kinds` that may write a Secret or ConfigMap. A narrowed run lists them before it calls one missing. */
  readonly producers?: readonly Kind[];
  /** Further kinds that it looks up. They are fetched on demand, never listed in advance. */
  readonly reads?: readonly KindInfo[];
  /** Also describe the objects of every other kind that is read. */
  readonly describesEveryKind?: boolean;
  /** Also describe the objects of every kind that no system lists. */
  readonly describesUnlistedKinds?: boolean;

  /** Another object is judged in its place, so no system need look at it. Most objects of a large cluster are such. */
  isCoveredByOwner?(object: Resource): boolean;
  /** The names that the object's controller will write. No lookups here: keys are computed on demand. */
  provides?(object: Resource): readonly Provision[];
  describe?(object: Resource, world: World): void;
  /** Why its controller never applies this manifest, of whatever kind. No system then describes it. */
  skips?(object: Resource): string | undefined;
  /** A say in any system's failed need, asked only when an object or key is not found. */
  onMiss?(miss: Miss, reader: Reader): MissExplanation | undefined;
  /** A sentence on where a lasting edit to this live object goes, when this system manages it. */
  managedAt?(object: Resource, reader: Reader): string | undefined;
  /** Amends a fault in a live object that this system made, with where its field came from and the fix that lasts. */
  trace?(fault: Fault, object: Resource, world: World): Partial<Fault> | undefined;
  /** The release that installed this object. Like faults in the objects of one release are one problem. */
  releaseOf?(object: Resource): string | undefined;
  /** Fields of this object, beyond a Secret's own, that hold secret data, with the plain values inside them. */
  secrets?(object: Resource): readonly SecretField[];
  /** Keys of this Secret whose values are names and no secrets, such as an Argo CD cluster's `name`. */
  publicKeys?(secret: Resource): readonly string[];
}

/** Stands for a name or a namespace that only `contents` can decide. */
export const ANY: unique symbol = Symbol("any");

export interface Provision {
  readonly kind: Kind;
  readonly namespace: string | undefined | typeof ANY;
  readonly name: string | typeof ANY;
  /** The field that names it. */
  readonly field?: FieldPath;
  /**
   * How the producer treats an object that exists already.
   * `replace` (the default): it takes the object over and its keys alone remain. `merge`: it adds its keys.
   * `apply`: it adds its keys too, but no other writer is expected, so an object that is not in view has only those.
   * `once`: it leaves the object as it is. `merge-only`: it adds its keys, and never creates the object.
   */
  readonly mode?: "replace" | "merge" | "apply" | "once" | "merge-only";
  /** It refuses an object that another producer owns, so two such producers are an `ownership-conflict`. */
  readonly exclusive?: boolean;
  /** What it will write; undefined when it will not write this target after all. */
  contents(reader: Reader, target: Target): Contents | undefined;
  /** Why a key that a reader asks for is not written, and what to do about it. */
  explainKey?(key: string, reader: Reader): KeyAdvice | undefined;
}

export interface KeyAdvice {
  /** Marked text, a sentence: "privateKey is SSHKey's variable; the key is ssh-privatekey". */
  readonly explanation: string;
  /** The key that the reader should ask for. */
  readonly meant?: string;
  readonly fixes?: readonly Proposal[];
}

export interface Miss {
  readonly asker: Resource;
  readonly need: Need;
  /** Set when the object is there and only the key is not. */
  readonly holder?: Holder;
  /** False when the input cannot prove the absence. */
  readonly certain: boolean;
  /** For a missing object: the name of one like it, which exists or will be written in the same namespace. */
  readonly similar?: string | undefined;
  /** `similar` is in the asker's build, where nothing reads it. */
  readonly isUnread?: boolean;
  /** For a missing object: other namespaces that have its name. Where they are many, only some. */
  readonly elsewhere?: readonly string[];
}

export type MissExplanation =
  /** Something that we cannot see may create it: the need is unknown, for this reason. */
  | { readonly unknownBecause: string }
  /** The cause is known. An uncertain miss then becomes a warning. */
  | {
      readonly explanation: string;
      readonly chain?: readonly Link[];
      readonly fixes?: readonly Proposal[];
      readonly stepper?: StepperStart;
      /** Another object's fault that is the real root. */
      readonly causes?: readonly Cause[];
    };
