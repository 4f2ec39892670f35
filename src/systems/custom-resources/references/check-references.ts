// A reference that is found by its shape is a guess. It alarms only where something else supports it.
import { holdsKeys } from "../../../model/contents.ts";
import { samePath } from "../../../model/field-path.ts";
import { stringAt } from "../../../model/json.ts";
import { found } from "../../../model/lookup.ts";
import { foreign } from "../../../model/marks.ts";
import { labelOf, ownerOf, type Resource } from "../../../model/resource.ts";
import { findStale } from "../../kit/references/renamed-by-build.ts";
import type { Health } from "../../kit/status/failures.ts";
import { type NotFound, notFoundIn } from "../../kit/status/not-found.ts";
import type { Need, World } from "../../world.ts";
import { needKeyAt } from "./keys.ts";
import { nameOf, type Shape, sitesIn } from "./shapes.ts";
import { type Guess, guessTarget, kindOfNoun } from "./targets.ts";
import { unstatedFields, unstatedShapes } from "./unstated.ts";

type Support = Pick<Need, "severity" | "note">;

interface Reference extends Guess {
  readonly shape: Shape;
}

/** Resolves the references that the table does not state. Returns the objects that they lead to and that a failure names. */
export function checkReferences(object: Resource, health: Health, world: World): Resource[] {
  const said = health.progress ?? health.failures.map(({ message }) => message).join("\n");
  const missing = notFoundIn(said);
  const shapes = unstatedShapes(object);
  const references = [
    ...shapes.filter(({ role }) => role !== "output"),
    ...shapesCalledMissing(object, missing, shapes, world),
  ].flatMap((shape): Reference[] => {
    const guess = guessTarget(object, shape, missing, world);
    return guess && guess.target.name + guess.target.kind !== object.name + object.kind ? [{ ...guess, shape }] : [];
  });
  const words = new Set(said.toLowerCase().match(/[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?/g));
  const isNamed = ({ shape, target, isCalledMissing }: Reference): boolean => {
    // A message often names the object itself, and a short name may be any word.
    const needsKind = shape.role === "maybe" || target.name === object.name || !/[-.\d]/.test(target.name);
    return (
      isCalledMissing ||
      (words.has(target.name) && (!needsKind || said.toLowerCase().includes(target.kind.toLowerCase())))
    );
  };
  const isExplained = references.some((reference) => !reference.isPresent && isNamed(reference));
  return references.flatMap((reference) => {
    if (reference.isPresent) {
      const reached = checkPresent(object, reference, health, world);
      return reached && isNamed(reference) ? [reached] : [];
    }
    const support = isNamed(reference)
      ? namedSupport(reference, health)
      : supportOf(object, reference, { health, said, isExplained }, world);
    checkAbsent(object, reference, support, world);
    return [];
  });
}

/** A message that calls something missing makes a reference of the field that holds its name, whatever its shape. */
function shapesCalledMissing(
  object: Resource,
  missing: readonly NotFound[],
  shapes: readonly Shape[],
  world: World,
): Shape[] {
  if (missing.length === 0) return [];
  const isUnstated = unstatedFields(object);
  const sites = [...sitesIn(object.body)];
  return missing.flatMap(({ noun, name }, index): Shape[] => {
    const kind = kindOfNoun(noun, object, world);
    const holding = sites.filter(({ value }) => nameOf(value, undefined)?.name === name);
    const isKnown = shapes.some(
      (shape) =>
        shape.name === name && (shape.role === "output" || guessTarget(object, shape, missing, world)?.isCalledMissing),
    );
    const [site] = holding;
    // With the name in several fields, nothing tells which one to edit.
    if (!kind || !site || isKnown || holding.length > 1 || !isUnstated(site.path)) return [];
    if (missing.findIndex((other) => other.name === name) < index) return [];
    const namespaceAt =
      site.path.at(-1) === "name" && "namespace" in site.parent ? [...site.path.slice(0, -1), "namespace"] : undefined;
    const named = nameOf(site.value, namespaceAt && site.parent.namespace);
    const keysAt = shapes.find(({ nameAt }) => samePath(nameAt, site.path))?.keysAt ?? [];
    return named
      ? [
          {
            ...named,
            role: "maybe",
            kinds: [kind.kind],
            group: kind.group,
            nameAt: site.path,
            namespaceAt,
            keysAt,
            optional: false,
          },
        ]
      : [];
  });
}

/** An object that is in progress may speak of what it is about to write. */
function namedSupport({ shape }: Reference, { progress }: Health): Support | undefined {
  if (progress === undefined) return { severity: "error" };
  return shape.role === "input" ? { severity: "error", note: `Its controller says: ${foreign(progress)}` } : undefined;
}

/** How strongly a failure that does not name a missing object still points to it. */
function supportOf(
  object: Resource,
  { shape, target }: Reference,
  { health: { failures }, said, isExplained }: { health: Health; said: string; isExplained: boolean },
  world: World,
): Support | undefined {
  if (shape.role === "maybe" || failures[0]?.severity !== "error") return undefined;
  if (shape.role === "either" && shape.kinds.length > 1 && !/secret|config ?map|key/i.test(said)) return undefined;
  const mayBeOutput = shape.role === "either" && said !== "" && !/secret|config ?map|credential/i.test(said);
  const mayBeElsewhere = shape.namespace === undefined && world.named(target, target.name).length > 0;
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
  if (!support && !findStale(plain, object, world)) {
    if (shape.role === "maybe" || !holdsKeys(target) || shape.kinds.length > 1) return;
    const { state } = world.need({ ...plain, optional: true });
    if (shape.role === "input" && !shape.optional) {
      const reason =
        state === "absent"
          ? "it does not exist, but nothing shows that the custom resource that names it fails"
          : "a custom resource names it, and it is not in view";
      world.unverified(reason, { target, field: shape.nameAt });
    }
    return;
  }
  const need: Need = { ...plain, ...support, provenMissing: isCalledMissing ? "object" : undefined };
  if (shape.keysAt.length === 0) world.need(need);
  for (const field of shape.keysAt) needKeyAt(object, need, field, world);
}
