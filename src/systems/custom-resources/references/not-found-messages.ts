import { samePath } from "../../../model/field-path.ts";
import type { Resource } from "../../../model/resource.ts";
import type { Reader } from "../../world.ts";
import { candidateFieldsIn } from "./candidate-fields.ts";
import { unstatedFields } from "./outside-table.ts";
import { nameOf, type ReferenceShape } from "./shapes.ts";
import { type ControllerReport, guessTarget, kindOfNoun } from "./targets.ts";

/** A message that calls an object missing makes a reference of the field that holds its name, whatever its shape. */
export function shapesCalledMissing(
  object: Resource,
  said: ControllerReport,
  shapes: readonly ReferenceShape[],
  reader: Reader,
): ReferenceShape[] {
  if (said.missing.length === 0) return [];
  const isUnstated = unstatedFields(object);
  const sites = candidateFieldsIn(object.body, (value) => typeof value === "string");
  const hasShape = (name: string): boolean =>
    shapes.some(
      (shape) =>
        shape.name === name && (shape.role === "output" || guessTarget(object, shape, said, reader)?.isCalledMissing),
    );
  const nouns = new Map(said.missing.map(({ name, noun }) => [name, noun]));
  return [...nouns].flatMap(([name, noun]): ReferenceShape[] => {
    const kind = kindOfNoun(noun, object, reader);
    // With the name in several fields, nothing tells which one to edit.
    const [site, ...others] = sites.filter(({ value }) => nameOf(value, undefined)?.name === name);
    if (!kind || !site || others.length > 0 || !isUnstated(site.path) || hasShape(name)) return [];
    const { path, parent, value } = site;
    const namespaceAt =
      path.at(-1) === "name" && "namespace" in parent ? [...path.slice(0, -1), "namespace"] : undefined;
    const named = nameOf(value, namespaceAt && parent.namespace);
    const keysAt = shapes.find(({ nameAt }) => samePath(nameAt, path))?.keysAt ?? [];
    const found = { kinds: [kind.kind], group: kind.group, nameAt: path, namespaceAt, keysAt };
    return named ? [{ ...named, ...found, role: "maybe", optional: false }] : [];
  });
}
