import { YamlFault } from "./fault.ts";
import type { ScalarNode } from "./nodes.ts";

export type Primitive = null | boolean | number | string;

const spellings = (words: string, value: Primitive): [string, Primitive][] =>
  words.split(" ").map((word) => [word, value]);
const WORDS: ReadonlyMap<string, Primitive> = new Map([
  ...spellings("y Y yes Yes YES true True TRUE on On ON", true),
  ...spellings("n N no No NO false False FALSE off Off OFF", false),
  ...spellings(" ~ null Null NULL", null),
  ...spellings(".nan .NaN .NAN", Number.NaN),
  ...spellings(".inf .Inf .INF +.inf +.Inf +.INF", Infinity),
  ...spellings("-.inf -.Inf -.INF", -Infinity),
]);
const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** What an unquoted scalar means to go-yaml: YAML 1.1 without its dates and base 60. */
export function resolvePlain(text: string): Primitive {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  const first = text.charAt(0);
  if (first > "9" || first < "+") return text;
  const digits = first === "." ? text.replace(/(?<=\d)_(?=\d)/g, "") : text.replaceAll("_", "");
  const [, sign, based] = INTEGER.exec(digits) ?? [];
  if (based !== undefined) {
    const size = Number(based.replace(/^0(?=\d)/, "0o"));
    if (size <= 2 ** 64) return sign === "-" ? 0 - size : size;
  }
  return DECIMAL.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) + 0 : text;
}

export function resolveScalar({ tag, style, value, start }: ScalarNode): Primitive {
  if (tag === undefined) return style === "plain" ? resolvePlain(value) : value;
  if (tag === "!!binary") {
    const encoded = value.replace(/[\r\n]/g, "");
    if (encoded.length % 4 === 0 && BASE64.test(encoded)) return Buffer.from(encoded, "base64").toString();
    throw new YamlFault("value", "!!binary value contains invalid base64 data", start);
  }
  const resolved = resolvePlain(value);
  const fits = {
    "!!null": resolved === null,
    "!!bool": typeof resolved === "boolean",
    "!!int": Number.isInteger(resolved) && !value.includes("."),
    "!!float": typeof resolved === "number",
  }[tag];
  if (fits === false) throw new YamlFault("value", `cannot decode the value as a ${tag}`, start);
  return fits ? resolved : value;
}

/** The JSON key that a scalar becomes: `on` is "true", and `010` is "8". */
export function keyText(key: ScalarNode): string {
  const value = resolveScalar(key);
  if (value === null) throw new YamlFault("value", "unsupported map key: null", key.start);
  if (typeof value !== "number" || Number.isFinite(value)) return String(value);
  return Number.isNaN(value) ? ".nan" : `${value < 0 ? "-" : ""}.inf`;
}
