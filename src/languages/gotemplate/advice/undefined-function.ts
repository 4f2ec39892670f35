import { type Data, entriesOf } from "../../../model/data.ts";
import { didYouMean } from "../../../model/suggest.ts";
import type { FunctionSet } from "../functions/function-set.ts";
import { SPRIG } from "../sprig/index.ts";
import type { Identifier } from "../syntax/nodes.ts";
import type { Template } from "../syntax/parse.ts";
import { type Advice, actionAround, advise, insertion, passThrough, repair } from "./advice.ts";
import { adviseOnUnclosed } from "./unclosed.ts";

const HELM_ONLY =
  /^(?:include|tpl|required|lookup|(?:must)?[tT]o(?:Yaml|YamlPretty|Toml)|from(?:Yaml|YamlArray|JsonArray|Toml))$/;
/** What other languages call things. */
const OTHER_WORDS: ReadonlyMap<string, string> = new Map([
  ["endif", "end"],
  ["endfor", "end"],
  ["endrange", "end"],
  ["endwith", "end"],
  ["fi", "end"],
  ["elif", "else if"],
  ["elsif", "else if"],
  ["elseif", "else if"],
  ["null", "nil"],
  ["toUpper", "upper"],
  ["toLower", "lower"],
  ["length", "len"],
  ["base64encode", "b64enc"],
  ["base64decode", "b64dec"],
  ["b64encode", "b64enc"],
  ["b64decode", "b64dec"],
]);

export function adviseOnFunction(
  template: Template,
  identifier: Identifier,
  functions: FunctionSet,
  data: Data | undefined,
): Advice {
  const { name, start, end } = identifier;
  const { source, dialect } = template;
  const shown = dialect.quote(name);
  const unclosed = adviseOnUnclosed(template, identifier);
  if (unclosed) return unclosed;
  if (HELM_ONLY.test(name)) {
    const explanation = `${shown} is one of Helm's functions, and does not exist here. If the action is meant for Helm, escape it.`;
    const action = actionAround(template, identifier);
    const code = source.slice(action?.start, action?.end);
    // An action that reads this template's own data was written for this engine.
    const readsOurs = [...code.matchAll(/[\s(]\.(\w+)/g)].some(([, key = ""]) =>
      Object.hasOwn(entriesOf(data) ?? {}, key),
    );
    if (readsOurs) return advise(`${shown} is one of Helm's functions, and does not exist here.`);
    return advise(explanation, passThrough(template, identifier));
  }
  if (Object.hasOwn(SPRIG, name)) return advise(`${shown} is one of Sprig's functions, but is not offered here.`);
  const before = source.slice(Math.max(0, start - 100), start).trimEnd();
  const after = source.slice(end, end + 100).replace(/^\s*-?/, "");
  const canBeField =
    !before.endsWith("|") && (after.startsWith(dialect.right) || /^[.|)]/.test(after) || /[\w"`]$/.test(before));
  const isKey = canBeField && (source[end] === "." || Object.hasOwn(entriesOf(data) ?? {}, name));
  const dot = insertion("Add the leading dot", start, ".");
  const near =
    OTHER_WORDS.get(name) ?? didYouMean(name, [...functions.names(), "end", "else", "range", "with", "true", "false"]);
  if (near && !isKey) {
    const explanation = `There is no function ${shown}. Did you mean ${dialect.quote(near)}?`;
    return advise(explanation, repair(`Use ${near}`, identifier, near), canBeField && dot);
  }
  if (!canBeField) return advise(`There is no function ${shown}.`, passThrough(template, identifier));
  return advise(
    `A bare word is read as a function, and there is no function ${shown}. A field starts with a dot: .${shown}.`,
    dot,
  );
}
