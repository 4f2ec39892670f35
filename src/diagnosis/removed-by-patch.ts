import { isSymptom } from "../model/codes.ts";
import { sourceOf } from "../model/object-source.ts";
import type { Resource } from "../model/resource.ts";
import { sentences } from "../model/wording.ts";
import type { Fault } from "../systems/world.ts";

/** A fault about something that the object's manifest has, and a patch took out, is the patch's fault. */
export function blameRemoval(fault: Fault, describer: Resource): Partial<Fault> | undefined {
  const object = fault.resource ?? describer;
  if (isSymptom(fault.code) || fault.written) return undefined;
  const removal = sourceOf(object.origin)
    ?.removals?.(object)
    .find(({ name }) => ` ${fault.subject}`.endsWith(` ${name}`));
  if (!removal) return undefined;
  return {
    written: removal.written,
    message: sentences(fault.message, removal.sentence),
    fixes: [removal.fix(), ...(fault.fixes ?? [])],
  };
}
