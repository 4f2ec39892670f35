import { type FieldPath, samePath } from "../model/field-path.ts";
import type { Panel } from "../model/finding.ts";
import type { Link } from "../model/graph.ts";
import type { Intake } from "../model/graph-readers.ts";
import { isInCluster, type Resource, type Target } from "../model/resource.ts";
import type { TemplateField } from "../model/template-field.ts";
import { bugReason } from "../model/user-error.ts";
import type { Fault, Need, Rendered, Resolution, TemplateDeclaration, World } from "../systems/world.ts";
import { type Claim, type Description, emptyDescription } from "./description.ts";
import { reportRivalWriters } from "./lookups/conflicts.ts";
import { type Context, RecordingReader } from "./lookups/reader.ts";
import { resolveNeed } from "./lookups/resolve.ts";
import type { Reads } from "./memo.ts";
import { blameRemoval } from "./removed-by-patch.ts";
import { renderField } from "./render-field.ts";

/** The world that one object's systems talk to. It collects what they say. */
export class DescribingWorld extends RecordingReader implements World {
  readonly description: Description = emptyDescription(this.asker);

  need(need: Need): Resolution {
    const resolution = resolveNeed(this, need);
    this.description.edges.push({ need, resolution });
    return resolution;
  }

  template(declaration: TemplateDeclaration): Rendered {
    const rendered = renderField(declaration, this.asker);
    this.offer(() => [rendered.template]);
    for (const fault of rendered.faults) this.report(fault);
    return rendered;
  }

  offer(templates: () => readonly TemplateField[]): void {
    this.description.templates.push(templates);
  }

  report(fault: Fault, conditions: Pick<Claim, "wait" | "unlessUsed"> = {}): Fault {
    // Whoever reports a fault may go on to name it as a cause, so it is amended in place.
    Object.assign(fault, blameRemoval(fault, this.asker));
    this.description.claims.push({ fault, describer: this.asker, ...conditions });
    for (const cause of fault.causes ?? []) if ("on" in cause) this.follow(cause.on);
    for (const awaited of conditions.wait?.on ?? []) this.follow(awaited);
    return fault;
  }

  unverified(reason: string, about: { target?: Target; field?: FieldPath } = {}): void {
    this.description.gaps.push({ reason, target: about.target ?? this.asker, field: about.field });
  }

  yields(object: Resource): void {
    const bundle = object.bundle ?? this.asker.bundle;
    const id = `${object.key}@${bundle}<${this.asker.id}`;
    this.description.yields.push({ ...object, id, bundle, served: undefined, yieldedBy: this.asker });
  }

  follow(object: Resource): void {
    if (object.id !== this.asker.id) this.description.follows.push(object);
  }

  draw(paths: () => readonly (readonly Link[])[]): void {
    this.description.drawings.push(paths);
  }

  drawIntake(intake: Intake): void {
    this.description.intakes.push(intake);
  }

  attach(panels: () => readonly Panel[]): void {
    this.description.panels.push(panels);
  }
}

/** Undefined when nothing was said, as for most objects of a large cluster. */
export function describe(context: Context, object: Resource, reads: Reads): Description | undefined {
  const world = new DescribingWorld(context, object, reads);
  const skipped = context.registry.whySkipped(object);
  const gap = skipped ?? context.provisions.bugs.get(object);
  if (gap) world.unverified(gap);
  for (const system of skipped ? [] : context.registry.systemsFor(object)) {
    try {
      system.describe?.(object, world);
    } catch (thrown) {
      world.unverified(bugReason(`${system.name} checks`, thrown));
    }
  }
  reportRivalWriters(world);
  const { description } = world;
  if (description.claims.length > 0) {
    dropReplaced(description.claims);
    traceLiveFaults(world);
  }
  description.wants.push(...reads.wants.values());
  return Object.values(description).some((part) => Array.isArray(part) && part.length > 0) ? description : undefined;
}

/** Has the system that made a live object say where its faulty field came from. */
function traceLiveFaults(world: DescribingWorld): void {
  for (const { fault, wait, unlessUsed } of world.description.claims) {
    const object = fault.resource ?? world.asker;
    if (wait || unlessUsed || fault.severity === "info" || !isInCluster(object)) continue;
    for (const system of world.context.registry.systems) {
      try {
        Object.assign(fault, system.trace?.(fault, object, world));
      } catch (thrown) {
        world.unverified(bugReason(`${system.name} checks`, thrown));
      }
    }
  }
}

function dropReplaced(claims: Claim[]): void {
  for (const { fault } of claims.filter((claim) => claim.fault.replaces)) {
    const kept = claims.filter((other) => other.fault === fault || !fault.replaces?.(other.fault));
    claims.splice(0, claims.length, ...kept);
  }
  const isCovered = ({ isFallback, field = [] }: Fault): boolean =>
    isFallback === true &&
    claims.some(
      ({ fault }) => !fault.isFallback && (fault.severity ?? "error") === "error" && samePath(fault.field ?? [], field),
    );
  claims.splice(0, claims.length, ...claims.filter(({ fault }) => !isCovered(fault)));
}
