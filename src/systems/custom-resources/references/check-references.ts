// A reference that is found by its shape is a guess. It alarms only where something else supports it.
import { holdsKeys } from "../../../model/contents.ts";
import { stringAt } from "../../../model/json.ts";
import { isCustomGroup } from "../../../model/kinds.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { keyOf, labelOf, ownerOf, type Resource } from "../../../model/resource.ts";
import { findStaleReference } from "../../kit/references/renamed-by-build.ts";
import type { Health } from "../../kit/status/failures.ts";
import { notFoundIn } from "../../kit/status/not-found.ts";
import type { Need, World } from "../../world.ts";
import { needKeyAt } from "./keys.ts";
import { shapesCalledMissing } from "./not-found-messages.ts";
import { unstatedShapes } from "./outside-table.ts";
import type { ReferenceShape } from "./shapes.ts";
import { type ControllerReport, type Guess, guessTarget } from "./targets.ts";

type Support = Pick<Need, "severity" | "note">;

interface Reference extends Guess {
  readonly shape: ReferenceShape;
  /** The controller's words name it. */
  readonly isNamed: boolean;
}

interface Evidence {
  readonly object: Resource;
  readonly health: Health;
  readonly said: ControllerReport;
  /** The controller names some object that is missing. */
  readonly isExplained: boolean;
}

/** Resolves the references that the table does not state. Returns the objects that they lead to and that a failure names. */
export function checkReferences(object: Resource, health: Health, world: World): Resource[] {
  const text = health.progress ?? health.failures.map(({ message }) => message).join("\n");
  const said = { text, missing: notFoundIn(text) };
  const references = referencesOf(object, said, world);
  const isExplained = references.some(({ isPresent, isNamed }) => isNamed && !isPresent);
  const evidence = { object, health, said, isExplained };
  for (const reference of references)
    if (!reference.isPresent) checkAbsent(object, reference, supportOf(reference, evidence, world), world);
  return references
    .filter(({ isPresent }) => isPresent)
    .flatMap((reference) => {
      const reached = checkPresent(object, reference, health, world);
      return reached && reference.isNamed ? [reached] : [];
    });
}

function referencesOf(object: Resource, said: ControllerReport, world: World): Reference[] {
  const shapes = unstatedShapes(object);
  const text = said.text.toLowerCase();
  const words = new Set(text.match(/[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?/g));
  const read = [...shapes.filter(({ role }) => role !== "output"), ...shapesCalledMissing(object, said, shapes, world)];
  return read.flatMap((shape): Reference[] => {
    const guess = guessTarget(object, shape, said, world);
    if (!guess || keyOf(guess.target) === object.key) return [];
    const { name, kind } = guess.target;
    // A message often names the object itself, and a short name may be any word.
    const needsKind = shape.role === "maybe" || name === object.name || !/[-.\d]/.test(name);
    const isNamed = guess.isCalledMissing || (words.has(name) && (!needsKind || text.includes(kind.toLowerCase())));
    return [{ ...guess, shape, isNamed }];
  });
}

/** Undefined where nothing shows that the object needs what is missing. */
function supportOf(
  { shape, target, isNamed, isCalledMissing }: Reference,
  evidence: Evidence,
  world: World,
): Support | undefined {
  const { object, health, said, isExplained } = evidence;
  const [failure] = health.failures;
  const mayBeElsewhere =
    shape.namespace === undefined && !isCalledMissing && world.named(target, target.name).length > 0;
  // An object that is in progress may speak of what it is about to write.
  if (health.progress !== undefined)
    return isNamed && shape.role === "input" && !mayBeElsewhere
      ? { note: `Its controller says: ${foreign(health.progress)}` }
      : undefined;
  // Text that may be a password is printed as a name only where the controller has taken it for one.
  if (shape.role === "maybe" && !isCalledMissing) return undefined;
  if (isNamed) return { severity: mayBeElsewhere ? "warning" : failure?.severity };
  const speaksOfData = /secret|config ?map|credential/i.test(said.text);
  if (failure?.severity !== "error" || (shape.kinds.length > 1 && !speaksOfData)) return undefined;
  // The controller has said what it lacks, so a name that may be an output is not written yet.
  if (isExplained && shape.role === "either") return undefined;
  const mayBeOutput = shape.role === "either" && said.text !== "" && !speaksOfData;
  if (!isExplained && !mayBeOutput && !mayBeElsewhere) return { severity: "error" };
  return {
    severity: "warning",
    note: `That may be why ${labelOf(object)} fails, though its controller does not say so`,
  };
}

function needOf(object: Resource, { shape, target }: Reference): Need {
  const isQualified = stringAt(object.body, ...shape.nameAt)?.includes("/");
  const spell = isQualified
    ? (name: string, namespace: string | undefined): string => `${namespace}/${name}`
    : undefined;
  return { target, at: { field: shape.nameAt, spell }, namespaceAt: shape.namespaceAt, optional: shape.optional };
}

function checkPresent(object: Resource, reference: Reference, { works }: Health, world: World): Resource | undefined {
  const { shape, target } = reference;
  const stored = holdsKeys(target) ? found(world.holder(target))?.stored : undefined;
  const owner = stored && ownerOf(stored);
  const isOwnOutput = owner?.kind === object.kind && owner.name === object.name;
  const optional = shape.optional || isOwnOutput || (shape.role === "maybe" && shape.keysAt.length === 0);
  const need: Need = { ...needOf(object, reference), optional, severity: works ? "warning" : "error" };
  if (shape.keysAt.length === 0) return world.need(need).object;
  for (const field of shape.keysAt) needKeyAt(object, need, field, world);
  return stored;
}

function checkAbsent(object: Resource, reference: Reference, support: Support | undefined, world: World): void {
  const { shape, target, isCalledMissing } = reference;
  const plain = needOf(object, reference);
  // `databaseName: app` may be only a name that an object called app shares.
  const mayBeRenamed =
    shape.group !== undefined || !isCustomGroup(target.group) || !/Name$/.test(String(shape.nameAt.at(-1)));
  if (!support && !(mayBeRenamed && findStaleReference(plain, object, world))) {
    if (shape.role === "maybe" || !holdsKeys(target) || shape.kinds.length > 1) return;
    world.need({ ...plain, optional: true });
    if (shape.role !== "input" || shape.optional) return;
    const lookup = world.holder(target);
    const reason =
      lookup.state === "unknown"
        ? lookup.reason
        : "it does not exist, but the custom resource that names it shows no failure";
    world.unverified(reason, { target, field: shape.nameAt });
    return;
  }
  const need: Need = { ...plain, ...support, provenMissing: isCalledMissing ? "object" : undefined };
  if (shape.keysAt.length === 0) world.need(need);
  for (const field of shape.keysAt) needKeyAt(object, need, field, world);
}
