import { type FieldPath, formatPath } from "../../../model/field-path.ts";
import type { JsonObject } from "../../../model/json.ts";
import type { Fault } from "../../world.ts";
import { anySet, type ParameterSet } from "../parameters.ts";
import type { Reconcile } from "../reconcile.ts";

/** One generator, where it stands. */
export interface GeneratorSite {
  readonly run: Reconcile;
  /** Its fields, after the sets of a matrix's first child were put in. What that left open is ‹unknown›. */
  readonly spec: JsonObject;
  readonly path: FieldPath;
  /** The set of the matrix's first child, when this is the second. */
  readonly outer: ParameterSet | undefined;
}

/** A generator that fails, or whose sets cannot be seen, gives an invented set, so that the template is still checked. */
export type Generator = (site: GeneratorSite, generate: Generate) => ParameterSet[];

export const GENERATOR_FAILED = "its generator fails";
export const STOPS_ALL = "The controller then creates and updates none of its Applications";

/** Runs the entry of a `generators` list at this path. */
export type Generate = (entry: FieldPath, outer: ParameterSet | undefined) => ParameterSet[];

/** Reports a field for which the controller gives up on the whole ApplicationSet, and invents a set to go on with. */
export function failGenerator(
  run: Reconcile,
  field: FieldPath,
  fault: Pick<Fault, "subject" | "title" | "fixes">,
  problem: string,
): ParameterSet[] {
  run.report({ code: "field-invalid", field, ...fault, message: `${formatPath(field)} ${problem}. ${STOPS_ALL}` });
  return [anySet(GENERATOR_FAILED)];
}
