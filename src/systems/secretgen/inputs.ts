import { holdsKeys } from "../../model/contents.ts";
import { type Data, type DataMap, Unknown } from "../../model/data.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { itemsAt, stringAt } from "../../model/json.ts";
import { BUILT_IN_KINDS, isKind, type Kind, SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { groupOf, type Resource, type Target, targetOf } from "../../model/resource.ts";
import type { Value } from "../../model/value.ts";
import type { Holder, Reader } from "../world.ts";
import { holderData, objectData } from "./input-data.ts";
import { renderValue, translate } from "./to-jsonpath.ts";

/** One entry of `spec.inputResources`. */
export interface Input {
  readonly name: string;
  readonly path: FieldPath;
  readonly kind: Kind;
  /** `ref.name` as written. */
  readonly nameText: string;
  /** The inputs before this one, where `ref.name` is a template over them. */
  readonly scope?: DataMap | undefined;
  /** `ref.name` once evaluated; undefined when that fails. */
  readonly nameValue?: Value | undefined;
  readonly nameFromSecret: boolean;
  readonly target?: Target | undefined;
  readonly holder?: Holder | undefined;
  readonly present: boolean;
}

export interface Inputs {
  readonly list: readonly Input[];
  /** What templates read. An input that cannot be had is unknown, so that the others are still checked. */
  readonly root: DataMap;
}

/** Reads the inputs in order, as the controller does. It reports nothing. */
export function readInputs(template: Resource, reader: Reader): Inputs {
  const list: Input[] = [];
  const root = new Map<string, Data>();
  for (const { item, path } of itemsAt(template.body, "spec", "inputResources")) {
    const name = stringAt(item, "name") ?? "";
    const kind = {
      group: groupOf(stringAt(item, "ref", "apiVersion") ?? ""),
      kind: stringAt(item, "ref", "kind") ?? "",
    };
    const nameText = stringAt(item, "ref", "name") ?? "";
    const scope = translate(nameText).text.includes("{") ? Object.fromEntries(root) : undefined;
    const { output: nameValue, reads = [] } = renderValue(nameText, scope ?? {});
    const nameFromSecret = reads.some((read) => secretKeyAt({ list }, read.path) !== undefined);
    // A name made from a Secret's data is itself secret, so it is never looked up or shown.
    const named = nameValue?.state === "known" && nameValue.text !== "" && !nameValue.text.includes("/");
    const target = named && kind.kind ? locate(kind, template.namespace, nameValue.text, reader) : undefined;
    const holder = target && holdsKeys(kind) ? found(reader.holder(target)) : undefined;
    const object = target && !holdsKeys(kind) ? found(reader.get(target)) : undefined;
    const converted = object && found(reader.inVersion(object, stringAt(item, "ref", "apiVersion")));
    const data = holder ? holderData(holder) : converted && objectData(converted);
    root.set(name, data ?? new Unknown(`input ${name} could not be read`, true));
    const present = (holder ?? object) !== undefined;
    list.push({ name, path, kind, nameText, scope, nameValue, nameFromSecret, target, holder, present });
  }
  return { list, root: Object.fromEntries(root) };
}

/** Inputs come from the template's own namespace, unless their kind has none. */
function locate(kind: Kind, namespace: string | undefined, name: string, reader: Reader): Target {
  const builtIn = BUILT_IN_KINDS.find((known) => isKind(known, kind));
  const clusterScoped = builtIn
    ? builtIn.clusterScoped
    : reader.named(kind, name).some((object) => object.namespace === undefined);
  return targetOf(kind, clusterScoped ? undefined : namespace, name);
}

/** The input that a path starts at. Of two with one name, the later counts. */
export function inputAt({ list }: Pick<Inputs, "list">, path: FieldPath): Input | undefined {
  return list.findLast((input) => input.name === path[0]);
}

/** The key that a path reads, when it is `.input.data.key` on a Secret or ConfigMap. */
export function keyAt(inputs: Pick<Inputs, "list">, path: FieldPath): { input: Input; key: string } | undefined {
  const input = path.length === 3 && path[1] === "data" ? inputAt(inputs, path) : undefined;
  return input && holdsKeys(input.kind) ? { input, key: String(path[2]) } : undefined;
}

export function secretKeyAt(inputs: Pick<Inputs, "list">, path: FieldPath): { input: Input; key: string } | undefined {
  const read = keyAt(inputs, path);
  return read && isKind(read.input.kind, SECRET) ? read : undefined;
}
