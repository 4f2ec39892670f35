// The shape of the one table: what a project's objects mean, where their shape cannot tell.
// Paths are dotted. `[]` means each item of a list, `*` each key of a map, and `**` any depth.
// A step may also be a choice, `a|b`, or the start of a key, `prefix*`.
import type { Kind, KindInfo } from "../../../model/kinds.ts";
import type { Resource, Target } from "../../../model/resource.ts";
import type { NamespaceFlag } from "../../kit/controllers/controller-namespace.ts";
import type { Miss, MissExplanation } from "../../system.ts";
import type { Need, Reader, World } from "../../world.ts";
import type { Engine } from "../templates/engine.ts";

export interface Project {
  readonly name: string;
  /** The version whose source the rows were read from. */
  readonly version: string;
  /** What its rows add to the shape of its objects, for the docs. */
  readonly summary: string;
  readonly rows: readonly Row[];
}

/** The rules of one kind, or of every kind in some groups. Where several rows match an object, all of them hold. */
export interface Row {
  readonly kind: KindInfo | { readonly groups: RegExp };
  /** Another system reads this kind's references and status, so only what the row says is checked here. */
  readonly hasOwnSystem?: boolean;
  /** Where its references resolve when they name no namespace. By default, in the object's own. */
  readonly resolvesIn?: NamespaceRule;
  /** References that are certain, and so alarm with no further support. Shape finds no second one at these fields. */
  readonly reads?: readonly InputRule[];
  readonly writes?: readonly OutputRule[];
  /** It may write further Secrets whose names start with its own and a dash. */
  readonly writesMore?: boolean;
  /** Nothing at or below these paths is a reference, whatever its shape: it is for another cluster, or only data. */
  readonly opaque?: readonly string[];
  readonly templates?: readonly TemplateRule[];
  readonly json?: readonly JsonRule[];
  readonly podAnnotations?: PodAnnotationRule;
  /** While this holds, its status is no fault. The usual switches, such as `spec.suspend`, need no row. */
  readonly suspended?: FieldTest;
  /** A rule that no other member can state. It runs before the status is relayed, which folds under its errors. */
  readonly check?: (object: Resource, world: World) => void;
  /** A say in another object's reference that misses. */
  readonly onMiss?: (miss: Miss, reader: Reader) => MissExplanation | undefined;
}

/** A controller's flag, or a function whose undefined means that the namespace cannot be told. */
export type NamespaceRule = NamespaceFlag | ((object: Resource, reader: Reader) => string | undefined);

/** An object that it needs. */
export interface InputRule {
  /** By default a Secret. */
  readonly kind?: KindInfo;
  readonly nameAt: string;
  /** The name may be written as `namespace/name`. */
  readonly qualified?: boolean;
  /** Names that mean something other than an object of this kind. */
  readonly except?: RegExp;
  /** What the fields beside the name must hold. An absent one reads as "". */
  readonly where?: Readonly<Record<string, RegExp>>;
  /** Keys that the controller fixes. */
  readonly keys?: readonly string[];
  /** Sets of keys that it takes in their place. */
  readonly orKeys?: readonly (readonly string[])[];
  /** It takes an object's only key, whatever its name. */
  readonly orSoleKey?: boolean;
  /** The fields beside the name that each hold a key. */
  readonly keysIn?: readonly string[];
  /** The field beside the name that may choose another namespace. */
  readonly namespaceIn?: string;
  /** Reports it if the namespace that the reference chose does not admit the object. */
  readonly admission?: (object: Resource, need: Need, world: World) => void;
  /** Overrules the row's. */
  readonly resolvesIn?: NamespaceRule;
  readonly when?: FieldTest;
  readonly unless?: FieldTest;
  /** Another system reports it when the object is missing. */
  readonly keysOnly?: boolean;
  /** `warning` where the controller carries on without it. */
  readonly severity?: "warning";
  /** What happens without it, or the rule that surprises, as a sentence. */
  readonly note?: string;
}

/** Text that an engine evaluates. */
export interface TemplateRule {
  /** Every string at or below this path that has one of the engine's tags. */
  readonly at: string;
  /** The Secret or ConfigMap in which `at` starts, where the object only names its templates. */
  readonly keptIn?: (object: Resource) => Target;
  readonly when?: FieldTest;
  readonly engine: Engine;
  /** What a failure costs, as a sentence. */
  readonly effect: string;
  readonly severity?: "warning";
}

/** A key of this Secret or ConfigMap that its reader decodes as JSON into a Go type. */
export interface JsonRule {
  readonly key: string;
  readonly type: JsonType;
  readonly when?: FieldTest;
  /** What a failure costs, as a sentence. */
  readonly effect: string;
  /** The objects whose failure that explains. */
  readonly affects?: (object: Resource, reader: Reader) => readonly Resource[];
}

/** `bytes` is a string in base64. A list gives the type of its items, and the member `*` that of a map's values. */
export type JsonType = "string" | "bytes" | "boolean" | readonly [JsonType] | { readonly [member: string]: JsonType };

/** Annotations that a webhook reads on pods, and nowhere else. */
export interface PodAnnotationRule {
  readonly prefix: string;
  /** The one that switches the webhook on, after the prefix. */
  readonly trigger: string;
  /** What is lost, as a sentence. */
  readonly effect: string;
}

/** Holds when a field at any of the paths is set, or has this value. */
export interface FieldTest {
  readonly at: readonly string[];
  readonly is?: boolean | string | RegExp;
}

export interface OutputRule {
  /** By default a Secret. */
  readonly kind?: Kind;
  /** One output for each item here; `nameAt`, `keysAt`, `typeAt` and `annotationsAt` then start at the item. */
  readonly each?: string;
  /** The field that holds the name. By default, and where it is absent, the producer's own name plus `suffix`. */
  readonly nameAt?: string;
  readonly suffix?: string;
  readonly keys?: readonly string[];
  readonly keysAt?: readonly string[];
  readonly typeAt?: string;
  /** The annotations that the Secret is given, which a copier may read. */
  readonly annotationsAt?: string;
  /** It leaves alone the keys that someone else wrote. */
  readonly keepsOtherKeys?: boolean;
  /** Why there are further keys. */
  readonly open?: string;
  readonly when?: FieldTest;
  readonly unless?: FieldTest;
  /** Unless this holds, it only fills an object that exists already. */
  readonly creates?: FieldTest;
  /** It is written to every namespace that the label selector at this path matches. */
  readonly namespacesAt?: string;
  /** It is written only once a pod mounts the producer as a CSI volume. */
  readonly mounted?: boolean;
  /** The rule that keeps it from being written, as a sentence. */
  readonly otherwise?: string;
}
