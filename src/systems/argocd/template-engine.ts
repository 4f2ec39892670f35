import { renderFastTemplate } from "../../languages/fasttemplate/index.ts";
import {
  defineFunction,
  type FunctionSet,
  functionSet,
  helmFunctions,
  type MissingKey,
  parseGoOptions,
  renderGoTemplate,
} from "../../languages/gotemplate/index.ts";
import { booleanAt, stringsAt } from "../../model/json.ts";
import type { Resource } from "../../model/resource.ts";
import type { InputSet } from "../../model/template-field.ts";
import type { Installation } from "./installation.ts";
import { normalize, type ParameterSet, parameter, rootData } from "./parameters.ts";

/** The language of one ApplicationSet, as the installed version speaks it. */
export interface Engine {
  readonly go: boolean;
  readonly language: string;
  readonly functions?: () => readonly string[];
  inputSet(set: ParameterSet): InputSet;
}

/** Argo CD's own functions, by the version that brought them. */
export const FUNCTION_SINCE: ReadonlyMap<string, string> = new Map([
  ["toYaml", "2.9.1"],
  ["fromYaml", "2.9.1"],
  ["fromYamlArray", "2.9.1"],
  ["slugify", "2.10.0"],
]);

const functionSets: Map<string, FunctionSet> = new Map();

function functionsOf(installation: Installation): FunctionSet {
  const tooNew = [...FUNCTION_SINCE].flatMap(([name, since]) => (installation.isBefore(since) ? [name] : []));
  const known = functionSets.get(tooNew.join());
  if (known) return known;
  const { toYaml, fromYaml, fromYamlArray } = helmFunctions("fail");
  const own = {
    toYaml,
    fromYaml,
    fromYamlArray,
    normalize: defineFunction(["string"], normalize),
    slugify: defineFunction(["...any"], slugify),
  };
  const add = Object.fromEntries(Object.entries(own).filter(([name]) => !tooNew.includes(name)));
  const functions = functionSet({ without: ["env", "expandenv", "getHostByName"], add });
  functionSets.set(tooNew.join(), functions);
  return functions;
}

/** `slugify [max=50 [smartTruncate=true]] text`. A smart cut ends at a whole word. */
function slugify(...args: unknown[]): string {
  const [most = 50n, smart = true] = args.slice(0, -1);
  const length = typeof most === "bigint" && most > 0n ? Number(most) : Infinity;
  const slug = normalize(String(args.at(-1) ?? "")).replace(/[-.]+/g, "-");
  if (slug.length <= length) return slug;
  const lastDash = slug.lastIndexOf("-", length);
  return slug.slice(0, smart === true && lastDash > 0 ? lastDash : length);
}

export function engineOf(appSet: Resource, installation: Installation): Engine {
  if (booleanAt(appSet.body, "spec", "goTemplate") !== true) {
    return {
      go: false,
      language: "fasttemplate",
      inputSet: (set) => ({
        label: set.label,
        data: rootData(set),
        run: (text, record) => renderFastTemplate(text, (name) => parameter(set, name), record),
      }),
    };
  }
  const functions = functionsOf(installation);
  const options = { name: installation.isBefore("3.3.0") ? "" : "base", missingKey: missingKeyOf(appSet), functions };
  return {
    go: true,
    language: "gotemplate",
    functions: () => functions.names(),
    inputSet: (set) => {
      const data = rootData(set);
      return { label: set.label, data, run: (text, record) => renderGoTemplate(text, data, { ...options, record }) };
    },
  };
}

/** The last valid option. An invalid one is a finding of its own. */
function missingKeyOf(appSet: Resource): MissingKey {
  const parsed = stringsAt(appSet.body, "spec", "goTemplateOptions").map((option) => parseGoOptions([option]));
  return parsed.findLast((option) => "missingKey" in option)?.missingKey ?? "default";
}
