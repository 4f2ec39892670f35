import { lineAt } from "../../../model/lines.ts";
import { byteLength } from "../go/bytes.ts";
import { quoteGo } from "../go/quote.ts";
import type { Command, Node, Operand, Pipeline } from "./nodes.ts";

// How Go's messages name a place in a template.

/** `line:column`, where the column counts bytes from 0. */
export function locate(source: string, node: Node): string {
  const offset = offsetOf(node);
  const before = source.slice(0, offset);
  return `${lineAt(source, offset)}:${byteLength(before.slice(before.lastIndexOf("\n") + 1))}`;
}

function offsetOf(node: Node): number {
  if (node.type === "template") return node.nameStart;
  // Go places a chain at its second link.
  if (node.type === "lookup") return node.fields[node.base === undefined ? 1 : 0]?.start ?? node.start;
  return node.type === "pipeline" && node.parenthesized ? (node.commands[0]?.start ?? node.start) : node.start;
}

/** The node as Go prints it back, with its spacing made regular. */
export function printNode(source: string, node: Node): string {
  const operand = (item: Operand): string =>
    item.type === "pipeline" ? `(${pipeline(item)})` : printNode(source, item);
  const command = (item: Command): string => item.operands.map(operand).join(" ");
  const pipeline = ({ variables, assigns, commands }: Pipeline): string =>
    (variables.length > 0 ? `${variables.join(", ")} ${assigns ? "=" : ":="} ` : "") +
    commands.map(command).join(" | ");
  switch (node.type) {
    case "pipeline":
      return pipeline(node);
    case "command":
      return command(node);
    case "lookup":
      return (
        (typeof node.base === "object" ? operand(node.base) : (node.base ?? "")) +
        node.fields.map(({ name }) => `.${name}`).join("")
      );
    case "template":
      return `{{template ${quoteGo(node.name)}${node.pipeline ? ` ${pipeline(node.pipeline)}` : ""}}}`;
    default:
      return source.slice(node.start, node.end);
  }
}
