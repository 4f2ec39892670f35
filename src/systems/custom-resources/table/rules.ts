// The shape of the one table: what a project's objects mean, where their shape cannot tell.
// Paths are dotted. `[]` means each item of a list, `*` each key of a map, and `**` any depth.
import type { GoTemplateOptions } from "../../../languages/gotemplate/index.ts";
import type { Kind, KindInfo } from "../../../model/kinds.ts";
import type { Resource } from "../../../model/resource.ts";
import type { NamespaceFlag } from "../../kit/controllers/controller-namespace.ts";
import type { Reader, World } from "../../world.ts";

export interface Project {
  readonly name: string;
  /** The version whose source the rows were read from. */
  readonly version: string;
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
  readonly reads?: readonly Input[];
  readonly writes?: readonly Output[];
  /** It may write further Secrets whose names start with its own and a dash. */
  readonly writesMore?: boolean;
  /** Nothing at or below these paths is a reference, whatever its shape: it is for another cluster, or only data. */
  readonly opaque?: readonly string[];
  readonly templates?: readonly TemplateRule[];
  /** While this holds, its status is no fault. The usual switches, such as `spec.suspend`, need no row. */
  readonly suspended?: FieldTest;
  /** A rule that no other member can state. It runs before the status is relayed, which folds under its errors. */
  readonly check?: (object: Resource, world: World) => void;
}

/** A controller's flag, or a function whose undefined means that the namespace cannot be told. */
export type NamespaceRule = NamespaceFlag | ((object: Resource, reader: Reader) => string | undefined);

/** An object that it needs. */
export interface Input {
  /** By default a Secret. */
  readonly kind?: Kind;
  readonly nameAt: string;
  /** Keys that the controller fixes. */
  readonly keys?: readonly string[];
  /** The field beside the name that holds a key. */
  readonly keyIn?: string;
  /** The key where that field is absent. */
  readonly defaultKey?: string;
  /** The field beside the name that may choose another namespace. */
  readonly namespaceIn?: string;
  /** Overrules the row's. */
  readonly resolvesIn?: NamespaceRule;
  readonly when?: FieldTest;
  /** The controller does without it. */
  readonly optional?: boolean;
}

/** Fields whose text an engine evaluates. */
export interface TemplateRule {
  readonly at: string;
  readonly when?: FieldTest;
  /** As in `TemplateField.language`. */
  readonly engine: string;
  /** For a Go template: its functions, delimiters and `missingkey`. */
  readonly options?: GoTemplateOptions;
}

/** Holds when a field at any of the paths is set, or has this value. */
export interface FieldTest {
  readonly at: readonly string[];
  readonly is?: boolean | string;
}

export interface Output {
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
