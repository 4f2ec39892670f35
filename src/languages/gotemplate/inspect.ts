import type { FieldPath, Span } from "../../model/field-path.ts";
import type { TraceError } from "../../model/trace.ts";
import { compile } from "./compile.ts";
import type { GoTemplateOptions } from "./options.ts";
import { childrenOf, descendants, type Node, type Operand, spanOf } from "./syntax/nodes.ts";

/** What a template's text says, without any data. All but `actions` is empty when it does not parse. */
export interface Outline {
  readonly error?: TraceError | undefined;
  /** Lookups that certainly start at the root: `.a.b` outside `with` and `range`, `$.a.b`, `index . "a"`. */
  readonly rootFields: readonly { readonly path: FieldPath; readonly span: Span }[];
  /** The span includes the quotes. */
  readonly strings: readonly { readonly text: string; readonly span: Span }[];
  /** `args` holds the string literals among the written arguments, and undefined for the others. */
  readonly calls: readonly {
    readonly name: string;
    readonly span: Span;
    readonly args: readonly (string | undefined)[];
  }[];
  readonly actions: readonly Span[];
}

export function inspectGoTemplate(text: string, options: GoTemplateOptions = {}): Outline {
  const { template, error } = compile(text, options);
  const { body, definitions, actions } = template;
  if (error) return { error, rootFields: [], strings: [], calls: [], actions };
  const nodes = descendants([...body, ...[...definitions.values()].flat()]);
  const strings = nodes.flatMap((node) => (node.type === "string" ? [{ text: node.value, span: spanOf(node) }] : []));
  const calls = nodes.flatMap((node) => {
    const [head, ...operands] = node.type === "command" ? node.operands : [];
    return head?.type === "identifier" ? [{ name: head.name, span: spanOf(node), args: operands.map(literalOf) }] : [];
  });
  return { rootFields: body.flatMap((statement) => rootFieldsOf(statement, true)), strings, calls, actions };
}

function literalOf(operand: Operand): string | undefined {
  return operand.type === "string" ? operand.value : undefined;
}

function rootPathOf(node: Node | undefined, dotIsRoot: boolean): string[] | undefined {
  if (node?.type === "dot") return dotIsRoot ? [] : undefined;
  const rooted = node?.type === "lookup" && (node.base === "$" || (node.base === undefined && dotIsRoot));
  return rooted ? node.fields.map(({ name }) => name) : undefined;
}

function rootFieldsOf(node: Node, dotIsRoot: boolean): Outline["rootFields"] {
  const below = (nodes: readonly Node[], isRoot = dotIsRoot): Outline["rootFields"] =>
    nodes.flatMap((child) => rootFieldsOf(child, isRoot));
  if (node.type === "with" || node.type === "range")
    return [...below([node.pipeline]), ...below(node.body, false), ...below(node.otherwise)];
  let path = rootPathOf(node, dotIsRoot);
  if (node.type === "command") {
    const [head, target, ...keys] = node.operands;
    const start = head.type === "identifier" && head.name === "index" ? rootPathOf(target, dotIsRoot) : undefined;
    const literals = keys.flatMap((key) => literalOf(key) ?? []);
    if (start && keys.length > 0 && literals.length === keys.length) path = [...start, ...literals];
  }
  return path?.length ? [{ path, span: spanOf(node) }] : below(childrenOf(node));
}
