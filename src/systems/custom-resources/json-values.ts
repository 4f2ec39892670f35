import { jsonError } from "../../languages/formats/json.ts";
import { contentsOf, decodeBase64, fieldOfKey } from "../../model/contents.ts";
import { type FieldPath, formatPath } from "../../model/field-path.ts";
import { isList, isObject, type Json, parseJson, typeNameOf } from "../../model/json.ts";
import { labelOf, type Resource } from "../../model/resource.ts";
import { textOf } from "../../model/value.ts";
import type { World } from "../world.ts";
import { passesTest } from "./table/path-patterns.ts";
import type { JsonRule, JsonType } from "./table/rules.ts";

/** Tools that fill a Secret in on its way to the cluster leave these in the file. */
const PLACEHOLDER = /\{\{|<path:|^<[^>]*>$|^ref\+\w+:|^vault:/;

/** Reports a value that Go's JSON decoder refuses. It names members and types, and quotes no value. */
export function checkJsonValue(object: Resource, { key, type, when, effect, affects }: JsonRule, world: World): void {
  if (passesTest(object.body, when) === false) return;
  const text = textOf(contentsOf(object).keys.get(key));
  if (!text || (!object.served && PLACEHOLDER.test(text.trim()))) return;
  const syntax = jsonError(text);
  const problem = syntax ? `at line ${syntax.line}, ${syntax.problem}` : mismatchIn(parseJson(text), type, []);
  if (!problem) return;
  world.report({
    code: "value-invalid",
    field: fieldOfKey(object, key),
    subject: key,
    title: syntax ? `${key} is not JSON` : `${key} has a member of the wrong type`,
    message: `The key ${key} of ${labelOf(object)} ${syntax ? "is not JSON" : "cannot be decoded"}: ${problem}. ${effect}`,
    fixes: [{ title: `Store ${key} again, so that ${syntax ? "it is JSON" : "the member has that type"}` }],
    explains: affects?.(object, world).map((on) => ({ on })),
  });
}

function isListType(type: JsonType): type is readonly [JsonType] {
  return Array.isArray(type);
}

function mismatchIn(value: Json | undefined, type: JsonType, path: FieldPath): string | undefined {
  if (value === null || value === undefined) return undefined;
  const wrong = (wanted: string): string => `${formatPath(path) || "it"} must be ${wanted}, and is ${nounOf(value)}`;
  if (type === "string" || type === "boolean") return typeof value === type ? undefined : wrong(`a ${type}`);
  if (type === "bytes")
    return typeof value === "string" && decodeBase64(value) !== undefined ? undefined : wrong("base64 text");
  if (isListType(type))
    return isList(value)
      ? value.map((item, index) => mismatchIn(item, type[0], [...path, index])).find(Boolean)
      : wrong("a list");
  if (!isObject(value)) return wrong(type["*"] ? 'a map, such as {"NAME": "value"}' : "a map");
  return Object.entries(value)
    .map(([name, member]) => {
      // Go matches a struct's members in any letter case, and passes over those that it does not know.
      const [known, memberType] =
        Object.entries(type).find(([other]) => other === "*" || other.toLowerCase() === name.toLowerCase()) ?? [];
      return memberType && mismatchIn(member, memberType, [...path, known ?? name]);
    })
    .find(Boolean);
}

function nounOf(value: Json): string {
  return typeof value === "string" ? "plain text" : `a ${typeNameOf(value)}`;
}
