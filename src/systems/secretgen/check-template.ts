import { contentsOf } from "../../model/contents.ts";
import type { FieldPath } from "../../model/field-path.ts";
import { at } from "../../model/json.ts";
import { SECRET } from "../../model/kinds.ts";
import { found } from "../../model/lookup.ts";
import { labelOf, ownerOf, type Resource, targetOf } from "../../model/resource.ts";
import { shellQuote } from "../../model/shell-quote.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { notAString } from "../kit/secrets/not-a-string.ts";
import { checkWritten } from "../kit/secrets/written-secret.ts";
import type { World } from "../world.ts";
import { checkInputs } from "./check-inputs.ts";
import { outputFaultOf } from "./check-output.ts";
import { declareValue } from "./check-value.ts";
import { SERVER_FILLED } from "./input-data.ts";
import { readInputs } from "./inputs.ts";
import { reportMissingBlock } from "./missing-block.ts";
import { blockOf, entriesOfBlock, TEMPLATE_FIELD } from "./template-block.ts";
import { templatedContents } from "./templated-secret.ts";

export function checkTemplate(template: Resource, world: World): void {
  const inputs = readInputs(template, world);
  const block = blockOf(template);
  checkInputs(template, inputs, world);
  const blockFix = block?.state === "placed" ? undefined : reportMissingBlock(template, block, inputs, world);
  if (!block) return;

  // A block that is out of place is checked too, so that its faults do not surface one run at a time.
  const readOnly = block.state === "dropped";
  const place = readOnly ? TEMPLATE_FIELD : block.path;
  for (const entry of entriesOfBlock(block)) {
    const field = [...place, ...entry.path];
    const { text } = entry;
    if (text === undefined) {
      if (!readOnly) world.report(notAString(template, field));
      continue;
    }
    const { trace, stepper } = declareValue(world, { field, text, inputs, readOnly, blockFix });
    if (trace.error) continue;
    const fault = outputFaultOf({ template, entry, text, block: place, field, inputs, trace, stepper });
    if (fault) world.report(readOnly ? { ...fault, fixes: [] } : fault);
    else if (trace.output?.state === "unknown" && trace.output.reason === SERVER_FILLED)
      world.unverified(SERVER_FILLED, { field });
  }
  if (block.state !== "placed") return;

  const contents = templatedContents(block, inputs);
  const typeField = [...place, "type"];
  const fieldOfKey = (key: string): FieldPath => [
    ...place,
    at(block.body, "stringData", key) === undefined ? "data" : "stringData",
    key,
  ];
  checkWritten(template, world, contents, { typeField, fieldOfKey });
  checkTypeChange(template, contents.type, typeField, world);
}

function checkTypeChange(template: Resource, type: string | undefined, field: FieldPath, world: World): void {
  const secret = found(world.get(targetOf(SECRET, template.namespace, template.name)));
  const storedType = secret && contentsOf(secret).type;
  const owner = secret && ownerOf(secret);
  // Another producer's Secret is a conflict of its own, whatever its type.
  if (!secret || !storedType || type === undefined || type === storedType || (owner && owner.kind !== template.kind))
    return;
  world.report({
    code: "field-invalid",
    field,
    subject: "immutable type",
    title: "a Secret's type cannot change",
    message: `${labelOf(secret)} exists with type ${storedType}, and the template gives ${type}; a Secret's type cannot change`,
    fixes: [
      proposeSetting(`Keep the type ${storedType}`, template, field, storedType),
      {
        title: `Delete Secret ${secret.name}, so that it is written anew`,
        command: `${world.kubectl(secret.namespace)} delete secret ${shellQuote(secret.name)}`,
        status: "advice",
      },
    ],
  });
}
