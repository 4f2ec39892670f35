import {
  defineFunction,
  defineInputFunction,
  type FunctionSet,
  functionSet,
  helmFunctions,
  Located,
} from "../../languages/gotemplate/index.ts";
import { stringifyYaml } from "../../languages/yaml/stringify.ts";
import { getOrAdd } from "../../model/collections.ts";
import { type Data, entriesOf, Hidden, Shaped, Unknown } from "../../model/data.ts";
import { fieldAt, NIL_MAP, unmarkedData, withField } from "./object-data.ts";

/** Which functions a pass has: event-manager's take an object where addon-controller's take an identifier. */
export type Dialect = "basic" | "event" | "addon";

function stripped(object: Data): Data {
  const paths = ["uid", "resourceVersion", "managedFields"].map((key) => ["metadata", key]);
  return paths.reduce<Data>((data, path) => withField(data, path, undefined) ?? data, object);
}

function yamlOf(object: Data | undefined): Data {
  if (object === undefined) return "";
  const { json, secret, unknown } = unmarkedData(stripped(object));
  if (unknown !== undefined) return new Unknown(unknown, secret);
  const text = stringifyYaml(json).replace(/\n$/, "");
  return secret ? new Hidden(text) : text;
}

function changed(object: Data | undefined, path: string, value?: Data): Data | undefined {
  return object === undefined ? undefined : withField(object, path.split("."), value);
}

function identified(root: Data, identifier: string): Data | undefined {
  const resources = entriesOf(root)?.MgmtResources;
  const entries = entriesOf(resources) ?? {};
  if (Object.hasOwn(entries, identifier)) return entries[identifier];
  return resources instanceof Shaped && resources.shape.open ? new Unknown(resources.shape.open) : undefined;
}

function build(dialect: Dialect): FunctionSet {
  const helm = helmFunctions("swallow");
  if (dialect === "basic") return functionSet({ add: helm });
  const chained = {
    chainSetField: defineFunction(
      ["markedMap", "string", "marked"],
      (object, path, value) => changed(object, path, value) ?? NIL_MAP,
    ),
    chainRemoveField: defineFunction(["markedMap", "string"], (object, path) => changed(object, path) ?? NIL_MAP),
  };
  const byObject = {
    getResource: defineFunction(["markedMap"], stripped),
    copy: defineFunction(["markedMap"], yamlOf),
    getField: defineFunction(["markedMap", "string"], (object, path) => fieldAt(object, path) ?? ""),
    setField: defineFunction(["markedMap", "string", "marked"], (object, path, value) =>
      yamlOf(changed(object, path, value)),
    ),
    removeField: defineFunction(["markedMap", "string"], (object, path) => yamlOf(changed(object, path))),
  };
  const byIdentifier = {
    getResource: defineInputFunction(
      ["string"],
      (root, id) => new Located(["MgmtResources", id], stripped(identified(root, id) ?? NIL_MAP)),
    ),
    copy: defineInputFunction(["string"], (root, id) => yamlOf(identified(root, id))),
    getField: defineInputFunction(["string", "string"], (root, id, path) => fieldAt(identified(root, id), path) ?? ""),
    setField: defineInputFunction(["string", "string", "marked"], (root, id, path, value) =>
      yamlOf(changed(identified(root, id), path, value)),
    ),
    removeField: defineInputFunction(["string", "string"], (root, id, path) =>
      yamlOf(changed(identified(root, id), path)),
    ),
  };
  return functionSet({ add: { ...helm, ...chained, ...(dialect === "event" ? byObject : byIdentifier) } });
}

const built: Map<Dialect, FunctionSet> = new Map();

export function functionsOf(dialect: Dialect): FunctionSet {
  return getOrAdd(built, dialect, () => build(dialect));
}
