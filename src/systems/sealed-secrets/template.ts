import { functionSet, type GoTrace, renderGoTemplate } from "../../languages/gotemplate/index.ts";
import type { Contents } from "../../model/contents.ts";
import { type Data, Shaped, Unknown } from "../../model/data.ts";
import { objectAt, stringAt, stringMapAt } from "../../model/json.ts";
import { foreign } from "../../model/marks.ts";
import type { Resource } from "../../model/resource.ts";
import { didYouMean } from "../../model/suggest.ts";
import { hidden, unknown, type Value } from "../../model/value.ts";
import { listed } from "../../model/wording.ts";
import { proposeRepairs } from "../kit/templating/actions.ts";
import { registryJsonFault } from "../kit/templating/json-output.ts";
import type { World } from "../world.ts";

export const TEMPLATE_DATA = ["spec", "template", "data"];
const SEALED = "sealed, and only the controller can open it";
const FUNCTIONS = functionSet({ without: ["env", "expandenv", "getHostByName"] });

function sealedKeys({ body }: Resource): string[] {
  return Object.keys(objectAt(body, "spec", "encryptedData") ?? {});
}

function decrypted(sealed: Resource): Data {
  const entries = sealedKeys(sealed).map((key) => [key, new Unknown(SEALED, true)]);
  return new Shaped(Object.fromEntries(entries), { goType: "map[string]string", label: "the decrypted values" });
}

function render(name: string, text: string, data: Data, record: boolean): GoTrace {
  return renderGoTemplate(text, data, { name, record, functions: FUNCTIONS });
}

/** The keys of `encryptedData` and those of `template.data`. */
export function unsealedContents(sealed: Resource): Contents {
  const { body } = sealed;
  const data = decrypted(sealed);
  const keys = new Map<string, Value>(sealedKeys(sealed).map((key) => [key, unknown(SEALED, true)]));
  for (const key of Object.keys(objectAt(body, ...TEMPLATE_DATA) ?? {})) {
    const text = stringAt(body, ...TEMPLATE_DATA, key) ?? "";
    const { output = unknown("its template fails", true) } = render(key, text, data, false);
    if (!keys.has(key)) keys.set(key, output.state === "known" ? hidden(output.text) : output);
  }
  return {
    keys,
    open: stringAt(body, "spec", "data") ? "the whole Secret is sealed as one, in the old format" : undefined,
    type: stringAt(body, "spec", "template", "type") || "Opaque",
    labels: stringMapAt(body, "spec", "template", "metadata", "labels"),
    annotations: stringMapAt(body, "spec", "template", "metadata", "annotations"),
  };
}

export function checkTemplates(sealed: Resource, world: World): void {
  const data = decrypted(sealed);
  const keys = sealedKeys(sealed);
  for (const [key, text] of Object.entries(stringMapAt(sealed.body, ...TEMPLATE_DATA))) {
    if (!text.includes("{{")) continue;
    const field = [...TEMPLATE_DATA, key];
    const run = (edited: string, record: boolean): GoTrace => render(key, edited, data, record);
    const { template } = world.template({
      field,
      language: "gotemplate",
      text,
      functions: () => FUNCTIONS.names(),
      inputSets: [{ label: "the decrypted values", data, run }],
    });
    const notJson = registryJsonFault(template, stringAt(sealed.body, "spec", "template", "type"), key);
    if (notJson) world.report(notJson);
    // A key that is not there is no error to the controller: `.x` prints <no value>, and `index . "x"` nothing.
    const { error, noValues } = run(text, false);
    if (error) continue;
    const bare = [...text.matchAll(/(\{\{-?\s*index\s+\.\s+")([^"\\]+)"\s*-?\}\}/g)].flatMap(
      ({ 1: lead = "", 2: name = "", index }) => {
        const span = { start: index + lead.length, end: index + lead.length + name.length };
        const meant = didYouMean(name, keys);
        const repairs = meant === undefined ? [] : [{ title: `Use ${meant}`, span, text: meant }];
        return keys.includes(name) || /\{\{-?\s*(?:if|with|range)\s/.test(text)
          ? []
          : [{ name, span, repairs, prints: "nothing" }];
      },
    );
    const dotted = noValues.map(({ missing, span, repairs }) => ({
      name: missing?.name ?? key,
      span,
      repairs,
      prints: "<no value>",
    }));
    for (const { name, span, repairs, prints } of [...dotted, ...bare]) {
      world.report({
        code: "template-eval",
        blocks: false,
        field,
        span,
        subject: name,
        title: `${foreign(name)} is not a sealed key`,
        message: `The template of ${key} reads ${foreign(name)}, which is not in encryptedData (${listed(keys) || "it is empty"}), so it prints ${prints} with no error`,
        stepper: { template, inputSet: 0 },
        fixes: proposeRepairs(template, repairs),
      });
    }
  }
}
