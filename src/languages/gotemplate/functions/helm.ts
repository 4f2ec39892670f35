import type { Data } from "../../../model/data.ts";
import { isList, isObject, type Json } from "../../../model/json.ts";
import { unmarked } from "../../../model/marks.ts";
import { parseYaml } from "../../yaml/parse.ts";
import { stringifyYaml } from "../../yaml/stringify.ts";
import { FunctionError, orElse } from "../go/failure.ts";
import { decodeJson } from "../go/json-decode.ts";
import { encodeJson } from "../go/json-encode.ts";
import { toPlainData } from "../go/to-data.ts";
import { decodeToml, encodeToml } from "../go/toml.ts";
import { ANY_LIST, ANY_MAP, fromData, type GoValue, type Plain, zeroOf } from "../go/values.ts";
import { PARSED_PER_STEP, spend } from "../limits.ts";
import { fn, type TemplateFunction } from "./define.ts";

type Name = `${"to" | "from"}${"Yaml" | "Json" | "Toml"}` | `from${"Yaml" | "Json"}Array`;

/** Helm's conversions. With `swallow`, as in Helm itself, an error becomes the result. */
export function helmFunctions(onError: "fail" | "swallow"): Readonly<Record<Name, TemplateFunction>> {
  const guarded = (attempt: () => GoValue, fallback: (message: string) => Data): GoValue =>
    onError === "fail" ? attempt() : orElse(attempt, ({ message }) => fromData(fallback(message)));
  const reader = (read: (text: string, type: string) => GoValue, type: string): TemplateFunction => {
    const holding = (message: string): Data => (type === ANY_LIST ? [message] : { Error: message });
    return fn(["string"], (text) => {
      spend(text.length / PARSED_PER_STEP);
      return guarded(() => read(text, type), holding);
    });
  };
  const writer = (write: (value: Plain) => string, fallback: (message: string) => Data = () => ""): TemplateFunction =>
    fn(["any"], (value) => guarded(() => write(value), fallback));
  return {
    toYaml: writer(toYaml),
    toJson: writer(encodeJson),
    toToml: writer((value) => encodeToml(toPlainData(value)), String),
    fromYaml: reader(fromYaml, ANY_MAP),
    fromYamlArray: reader(fromYaml, ANY_LIST),
    fromJson: reader(fromJson, ANY_MAP),
    fromJsonArray: reader(fromJson, ANY_LIST),
    fromToml: reader((text) => fromData(decodeToml(text)), ANY_MAP),
  };
}

function toYaml(value: Plain): string {
  const json = encodeJson(value);
  spend(json.length / PARSED_PER_STEP);
  return stringifyYaml(JSON.parse(json) as Json).replace(/\n$/, "");
}

function fromYaml(text: string, type: string): GoValue {
  const parsed = parseYaml(text);
  if ("error" in parsed) throw new FunctionError(`error converting YAML to JSON: ${unmarked(parsed.error.message)}`);
  return asType(parsed.value ?? (type === ANY_LIST ? [] : {}), type, "error unmarshaling JSON: while decoding JSON: ");
}

function fromJson(text: string, type: string): GoValue {
  return asType(decodeJson(text), type, "");
}

function asType(json: Json, type: string, context: string): GoValue {
  if (json === null) return zeroOf(type);
  if (type === ANY_LIST ? isList(json) : isObject(json)) return fromData(json);
  const kind = isList(json) ? "array" : typeof json === "boolean" ? "bool" : typeof json;
  throw new FunctionError(`${context}json: cannot unmarshal ${kind} into Go value of type ${type}`);
}
