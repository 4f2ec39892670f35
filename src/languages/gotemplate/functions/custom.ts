import type { Data, DataMap } from "../../../model/data.ts";
import type { FieldPath } from "../../../model/field-path.ts";
import { reveal } from "../go/marks.ts";
import { toMarkedData, toPlainData } from "../go/to-data.ts";
import { fromData, type GoValue, integerOf } from "../go/values.ts";
import { fn, type Parameter, type Signature, type TemplateFunction, unknowable } from "./define.ts";

// How a controller's own functions are written: over Data, with the marks handled for them.

interface Arguments {
  string: string;
  int: number;
  bool: boolean;
  any: Data;
  map: DataMap;
  /** These two keep Hidden, Unknown and Shaped inside, for a function that passes parts of them along. */
  marked: Data;
  markedMap: Data;
}

type Kind = keyof Arguments;
type Kinds = readonly (Kind | `...${Kind}`)[];
type ArgumentsOf<K extends Kinds> = K extends readonly [infer First, ...infer Others extends Kinds]
  ? First extends `...${infer Rest extends Kind}`
    ? Arguments[Rest][]
    : [Arguments[First & Kind], ...ArgumentsOf<Others>]
  : [];

/** A result that is, or stands for, the part of the input at this path. */
export class Located {
  constructor(
    readonly path: FieldPath,
    readonly data: Data,
  ) {}
}

/** The result is secret, or unknown, when an argument that arrives without its marks was. */
export function defineFunction<const K extends Kinds>(
  kinds: K,
  run: (...values: ArgumentsOf<K>) => Data,
): TemplateFunction {
  return defineInputFunction(kinds, (_, ...values) => run(...values));
}

/** A function that also reads the template's input, which it is handed first. */
export function defineInputFunction<const K extends Kinds>(
  kinds: K,
  run: (root: Data, ...values: ArgumentsOf<K>) => Data | Located,
): TemplateFunction {
  return {
    ...fn(signatureOf(kinds), () => undefined),
    call(values, site): GoValue {
      const kindAt = (index: number): string => (kinds[index] ?? kinds.at(-1) ?? "").replace("...", "");
      const result = run(site.root, ...(values.map((value, index) => take(kindAt(index), value)) as ArgumentsOf<K>));
      return result instanceof Located ? site.readPath(result.path, result.data) : fromData(result);
    },
  };
}

/** Without `params` it takes any arguments. */
export function unknownFunction(
  reason: string,
  { params, secret }: { params?: Kinds; secret?: boolean } = {},
): TemplateFunction {
  return unknowable(params ? signatureOf(params) : ["...item"], reason, secret);
}

function signatureOf(kinds: Kinds): Signature {
  return kinds.map((kind) => kind.replace("markedMap", "map").replace("marked", "item") as Parameter);
}

function take(kind: string, value: GoValue): Data {
  if (kind === "int") return Number(integerOf(reveal(value)));
  if (!kind.startsWith("marked")) return toPlainData(value);
  return toMarkedData(value);
}
