// Writes the fields of Kubernetes' own kinds, as @kubernetes/client-node lists them, into one small file. Importing the
// models themselves would add a second to every start. Run it after upgrading that package.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const GENERATED = new URL("../node_modules/@kubernetes/client-node/dist/gen/", import.meta.url);
const OUTPUT = new URL("../src/systems/kit/schemas/built-in-models.json", import.meta.url);
/** The models call a quantity a string, though a number will do. */
const QUANTITIES =
  /^(?:\w+\.(?:limits|requests|capacity|hard|overhead|podFixed|sizeLimit|divisor|maximumVolumeSize)|V1LimitRangeItem\.(?!type).*|V2MetricTarget\.(?:value|averageValue))$/;
const SCALARS = { string: "string", Date: "string", V1MicroTime: "string", number: "number", boolean: "boolean" };
/** Schemas nest without end, and devices are described in quantities under many names. */
const LEFT_OUT = /^V1(?:JSONSchemaProps|Device\w*|ResourceSliceSpec|ResourceClaimSpec)$/;

const read = (path) => readFileSync(new URL(path, GENERATED), "utf8");

/** `kinds` names the model of each stable kind. A model is a list of `field:type`, where `[]` marks a list and `{}` a map. */
export function builtInModels() {
  const [kinds, models] = [{}, {}];
  const typeOf = (type, isQuantity) => {
    const [, item, value] = /^(?:Array<(.*)>|\{ \[key: string\]: (.*); \})$/.exec(type) ?? [];
    if (item ?? value) return `${item ? "[]" : "{}"}${typeOf(item ?? value, isQuantity)}`;
    if (type in SCALARS) return isQuantity ? "any" : SCALARS[type];
    if (type === "any" || type === "IntOrString" || LEFT_OUT.test(type)) return "any";
    if (!(type in models)) {
      models[type] = "";
      const fields = JSON.parse(/attributeTypeMap = (\[.*\]);/s.exec(read(`models/${type}.js`))[1]);
      const isKind = fields.some(({ baseName }) => baseName === "metadata");
      models[type] = fields
        .map(({ baseName: name, type: inner }) =>
          isKind && name === "status" ? "status:any" : `${name}:${typeOf(inner, QUANTITIES.test(`${type}.${name}`))}`,
        )
        .join(" ");
    }
    return type;
  };
  for (const file of readdirSync(new URL("apis/", GENERATED)).filter((name) => /V\dApi\.js$/.test(name))) {
    const creates =
      /async create\w+\(.*?localVarPath = '\/apis?\/((?:[\w.]+\/)?v\d)\/([^']*)'.*?serialize\(body, "(\w+)"/gs;
    for (const [, apiVersion, path, model] of read(`apis/${file}`).matchAll(creates))
      if (!path.includes("{name}")) kinds[`${apiVersion} ${model.replace(/^.*?V\d/, "")}`] = typeOf(model);
  }
  return { kinds, models };
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(OUTPUT, `${JSON.stringify(builtInModels(), null, 2)}\n`);
