import { type Data, Unknown } from "../../../model/data.ts";
import { reveal } from "../go/marks.ts";
import {
  ANY,
  ANY_LIST,
  ANY_MAP,
  type GoList,
  type GoMap,
  type GoStruct,
  type GoValue,
  integerOf,
  type Plain,
} from "../go/values.ts";

/** What a function is handed for each kind of parameter. */
interface Arguments {
  string: string;
  bool: boolean;
  int: number;
  uint32: number;
  float64: number;
  any: Plain;
  /** Anything, with its mark still on. */
  item: GoValue;
  /** A string, with its mark still on. */
  text: GoValue;
  map: GoMap;
  list: GoList;
  time: GoStruct;
}

export type Parameter = keyof Arguments;
export type Signature = readonly (Parameter | `...${Parameter}`)[];

type ArgumentsOf<S extends Signature> = {
  -readonly [I in keyof S]: S[I] extends `...${infer P extends Parameter}`
    ? Arguments[P][]
    : Arguments[S[I] & Parameter];
};

const GO_TYPES: Partial<Record<Parameter, string>> = {
  any: ANY,
  item: ANY,
  text: "string",
  map: ANY_MAP,
  list: ANY_LIST,
  time: "time.Time",
};

export function goTypeOf(parameter: Parameter): string {
  return GO_TYPES[parameter] ?? parameter;
}

export interface CallSite {
  readonly root: Data;
  /** Looks a key up, and notes the read if the container is part of the input. Undefined when it is absent. */
  read(container: GoMap | GoList | Unknown, key: string | number): GoValue;
  /** Part of the input, reached by other means than a lookup. */
  readPath(path: readonly (string | number)[], data: Data): GoValue;
}

export interface TemplateFunction {
  readonly parameters: readonly Parameter[];
  readonly rest: Parameter | undefined;
  /** It changes its first argument in place. */
  readonly mutates?: boolean;
  /** The arguments are already known to suit the parameters. */
  call(values: readonly GoValue[], site: CallSite): GoValue;
}

export type Functions = Readonly<Record<string, TemplateFunction>>;

/** A `...` parameter arrives as one array, and the call site comes last. */
export function fn<const S extends Signature>(
  signature: S,
  run: (...values: [...ArgumentsOf<S>, CallSite]) => GoValue,
): TemplateFunction {
  const last = signature.at(-1);
  const rest = last?.startsWith("...") ? (last.slice(3) as Parameter) : undefined;
  const parameters = (rest ? signature.slice(0, -1) : signature) as readonly Parameter[];
  return {
    parameters,
    rest,
    call(values, site): GoValue {
      const taken: unknown[] = parameters.map((parameter, index) => take(parameter, values[index]));
      if (rest) taken.push(values.slice(parameters.length).map((value) => take(rest, value)));
      taken.push(site);
      return run(...(taken as [...ArgumentsOf<S>, CallSite]));
    },
  };
}

function take(parameter: Parameter, value: GoValue): GoValue {
  if (parameter === "item" || parameter === "text") return value ?? null;
  const plain = reveal(value);
  return parameter === "int" || parameter === "uint32" ? Number(integerOf(plain)) : plain;
}

export function mutating(definition: TemplateFunction): TemplateFunction {
  return { ...definition, mutates: true };
}

/** Its arguments are checked, and its result is not known. */
export function unknowable(signature: Signature, reason: string, secret = false): TemplateFunction {
  return fn(signature, () => new Unknown(reason, secret));
}
