import type { FieldPath } from "../model/field-path.ts";
import type { Panel } from "../model/finding.ts";
import type { Link } from "../model/graph.ts";
import type { Intake } from "../model/graph-readers.ts";
import type { Resource, Target } from "../model/resource.ts";
import type { TemplateField } from "../model/template-field.ts";
import type { Want } from "../model/wants.ts";
import type { Fault, Need, Resolution } from "../systems/world.ts";

/** All that the systems said about one object. */
export interface Description {
  readonly object: Resource;
  readonly claims: Claim[];
  readonly gaps: Gap[];
  readonly edges: ResolvedNeed[];
  readonly templates: (() => readonly TemplateField[])[];
  readonly drawings: (() => readonly (readonly Link[])[])[];
  readonly intakes: Intake[];
  readonly panels: (() => readonly Panel[])[];
  readonly yields: Resource[];
  readonly follows: Resource[];
  readonly wants: Want[];
}

/** A fault with the object whose description holds it. Whether it becomes a finding may depend on other objects. */
export interface Claim {
  readonly fault: Fault;
  readonly describer: Resource;
  readonly wait?: Wait | undefined;
  /** A guess at a typo, which is dropped if anything refers to the object with this key. */
  readonly unlessUsed?: string | undefined;
}

/** The fault holds only if all of these objects fail. */
export interface Wait {
  readonly on: readonly Resource[];
  /** Nothing that exists already lets the describer go on, so a ring of such waits is a true deadlock. */
  readonly certain: boolean;
  /** A status shows that the describer is waiting, so the fault holds even when no cause is found. */
  readonly proven?: boolean;
}

/** Something that could not be checked. */
export interface Gap {
  readonly reason: string;
  readonly target: Target;
  readonly field?: FieldPath | undefined;
}

export interface ResolvedNeed {
  readonly need: Need;
  readonly resolution: Resolution;
}

export function emptyDescription(object: Resource): Description {
  return {
    object,
    claims: [],
    gaps: [],
    edges: [],
    templates: [],
    drawings: [],
    intakes: [],
    panels: [],
    yields: [],
    follows: [],
    wants: [],
  };
}
