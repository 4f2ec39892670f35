import { applyChanges } from "../../model/apply-change.ts";
import { formatPath, samePath, spliceText } from "../../model/field-path.ts";
import type { Edit, Proposal } from "../../model/fix.ts";
import { objectLink, partLink } from "../../model/graph.ts";
import { conditionOf, labelOf, type Resource } from "../../model/resource.ts";
import { counted } from "../../model/wording.ts";
import { proposeSetting } from "../kit/fixes/proposals.ts";
import { SECRETGEN_KINDS } from "../kit/kinds/secretgen.ts";
import { LAST_APPLIED_FIELD, REAPPLY_CAVEAT, reapplyCommand } from "../kit/schemas/last-applied.ts";
import type { Reader, World } from "../world.ts";
import { evaluatorFor } from "./check-value.ts";
import { crashedController } from "./controller-crash.ts";
import type { Inputs } from "./inputs.ts";
import { type Block, entriesOfBlock, TEMPLATE_FIELD } from "./template-block.ts";

const MOST_REPAIRS = 20;

/** Reports a SecretTemplate without `spec.template`, which crashes the controller. Returns the fix that mends it all. */
export function reportMissingBlock(
  template: Resource,
  block: Block | undefined,
  inputs: Inputs,
  world: World,
): Proposal | undefined {
  const crash = crashedController(world);
  const reached = inputs.list.every(({ present }) => present);
  const named = crash?.culprit?.name === template.name && crash.culprit.namespace === template.namespace;
  const panics =
    crash?.panics && (named || conditionOf(template, "Reconciling") || (reached && !crash.culprit)) ? crash : undefined;
  if (panics) world.follow(panics.workload);

  const where = block?.moves.map(({ path }) => formatPath(path)).join(" and ");
  const cause = !block
    ? `${labelOf(template)} has no spec.template`
    : block.state === "dropped"
      ? `${labelOf(template)} has no spec.template: it was applied as ${describePlace(block, where)}, and the API server dropped it`
      : `${labelOf(template)} has no spec.template: it is written as ${describePlace(block, where)}`;
  const effect = panics
    ? `The controller panics on it at every start, which blocks ${counted(countOthers(world), "other secretgen object")}`
    : `That crashes the controller (v0.9.0 to v0.17.0)${reached ? "" : " as soon as every input exists"}, which stops every secretgen object in the cluster`;
  const fix = block && restore(template, block, inputs, world);
  world.report({
    code: "field-invalid",
    field: block?.state === "misplaced" ? block.moves[0]?.path : block ? LAST_APPLIED_FIELD : TEMPLATE_FIELD,
    subject: "template",
    title: panics
      ? "no spec.template: the controller panics"
      : block
        ? "template is not at spec.template"
        : "spec.template is absent",
    message: `${cause}. ${effect}`,
    chain: [
      objectLink(template),
      partLink(template, "field", "spec.template", {
        status: "broken",
        detail: block ? `is written as ${describePlace(block, where)}` : "is absent",
        field: TEMPLATE_FIELD,
      }),
    ],
    fixes: [fix ?? { title: "Add spec.template, or delete the SecretTemplate", status: "needs-value" }],
    explains: panics && [{ on: panics.workload }],
    replaces: ({ code, field = [], subject }) =>
      code === "field-invalid" &&
      (block?.moves ?? []).some(({ path }) => samePath(path, field) || formatPath(path) === subject),
  });
  return fix;
}

function describePlace(block: Block, where: string | undefined): string {
  return block.path[0] === "template" ? "a top-level template, beside spec" : `${where}`;
}

function countOthers(reader: Reader): number {
  return SECRETGEN_KINDS.reduce((sum, kind) => sum + reader.select(kind).items.length, -1);
}

/** Puts the block in its place, with every value corrected whose repair is known. */
function restore(template: Resource, block: Block, inputs: Inputs, reader: Reader): Proposal {
  const run = evaluatorFor(inputs, reader);
  const corrections = entriesOfBlock(block).flatMap(({ path, text }) => {
    let value = text;
    for (let round = 0; value !== undefined && round < MOST_REPAIRS; round++) {
      const { error } = run(value, false);
      if (!error) return value === text ? [] : [{ op: "set", path, value } as const];
      value = error.repairs?.[0] && spliceText(value, error.repairs[0].span, error.repairs[0].text);
    }
    return [];
  });
  const moves = block.moves.map((move) => ({ op: "move", ...move }) as const);
  const placed = corrections.map((change) => ({ ...change, path: [...TEMPLATE_FIELD, ...change.path] }));
  const also = corrections.length > 0 ? `, and correct ${counted(corrections.length, "value")} in it` : "";
  const title = `Move the template to spec.template${also}`;
  if (block.state === "misplaced") {
    const inPlace = corrections.map((change) => ({ ...change, path: [...block.path, ...change.path] }));
    const edits = [...inPlace, ...moves].map((change): Edit => ({ ...change, resource: template }));
    return { title, edits, uncovers: true };
  }
  const parent = moves.some(({ to }) => to.length > TEMPLATE_FIELD.length)
    ? [{ op: "set", path: TEMPLATE_FIELD, value: {} } as const]
    : [];
  return proposeSetting(title, template, TEMPLATE_FIELD, applyChanges(block.body, corrections), {
    command: reapplyCommand(reader, template, [...parent, ...moves, ...placed]),
    uncovers: true,
    caveat: REAPPLY_CAVEAT,
  });
}
