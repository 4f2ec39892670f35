import { Unknown } from "../../../model/data.ts";
import { forget } from "../go/marks.ts";
import { spend } from "../limits.ts";
import { type Block, descendants, type Node, type Statement } from "../syntax/nodes.ts";
import type { Slot, State } from "./state.ts";

/** Makes unknown whatever these nodes could change, since it is not known whether they run. */
export function forgetEffects(state: State, dot: Slot, skipped: readonly Node[], why: Unknown): void {
  const nodes = descendants(skipped);
  spend(nodes.length / 8);
  const mutates = (node: Node): boolean =>
    node.type === "identifier" && state.functions.get(node.name)?.mutates === true;
  const called = nodes.some(({ type }) => type === "template")
    ? descendants([...state.template.definitions.values()].flat())
    : [];
  const loseAll = (): void => {
    for (const { value } of [dot, ...state.variables.map(({ slot }) => slot)]) forget(value, why);
  };
  spend(called.length / 8);
  if (called.some(mutates)) loseAll();
  const rebound = new Set(nodes.flatMap((node) => (node.type === "pipeline" ? node.variables : [])));
  for (const node of nodes) {
    if (node.type !== "command" || !mutates(node.operands[0])) continue;
    const target = node.operands[1];
    const name = target?.type === "lookup" && typeof target.base === "string" ? target.base : undefined;
    const variable = state.variables.findLast((each) => each.name === name && !rebound.has(name));
    if (variable) forget(variable.slot.value, why);
    else loseAll();
  }
  const assigned = new Set(nodes.flatMap((node) => (node.type === "pipeline" && node.assigns ? node.variables : [])));
  for (const variable of state.variables) {
    if (assigned.has(variable.name)) variable.slot = { value: new Unknown(why.reason, why.secret) };
  }
}

/** Whether the block holds a `break` or `continue` that belongs to a range around it. */
export function mayLeaveLoop(block: Block): boolean {
  const leaves = (statement: Statement): boolean =>
    statement.type === "break" || statement.type === "continue" || ("body" in statement && mayLeaveLoop(statement));
  return (block.type !== "range" && block.body.some(leaves)) || block.otherwise.some(leaves);
}

/** Whether the block could print anything. */
export function mayWrite(block: Block): boolean {
  return [...block.body, ...block.otherwise].some((statement) => {
    if ("body" in statement) return mayWrite(statement);
    return statement.type === "action"
      ? statement.pipeline.variables.length === 0
      : statement.type === "text" || statement.type === "template";
  });
}
