import { quoteGo, unquoteGo } from "../go/quote.ts";
import { LIMITS, LimitError } from "../limits.ts";
import type { Token } from "./lex.ts";
import type { Command, Field, Identifier, Operand, Pipeline } from "./nodes.ts";
import { parseNumberLiteral } from "./number-literal.ts";
import { isKeyword, isSign, type Tokens } from "./tokens.ts";

const OPERAND_TOKENS = new Set(["bool", "number", "string", "field", "identifier", "variable"]);
const CONSTANTS = new Set(["bool", "dot", "nil", "number", "string"]);

function startsOperand(token: Token): boolean {
  return OPERAND_TOKENS.has(token.type) || isKeyword(token, ".") || isKeyword(token, "nil") || isSign(token, "(");
}

export class PipelineParser {
  /** The variables in scope, innermost last. */
  variables: string[] = ["$"];
  /** Every function name so far. They are checked later, so that one parse serves every set of functions. */
  readonly functions: Identifier[] = [];

  constructor(private readonly tokens: Tokens) {}

  /** declarations? command ("|" command)*, and then the closing delimiter, or `)` when `opening` is its `(`. */
  pipeline(context: string, opening?: Token): Pipeline {
    const { tokens } = this;
    const start = (opening ?? tokens.peekPastSpace()).start;
    const { variables, assigns } = this.declarations(context);
    const commands: Command[] = [];
    while (startsOperand(tokens.peekPastSpace())) commands.push(this.command());
    const closing = tokens.next();
    if (opening ? !isSign(closing, ")") : closing.type !== "close") tokens.unexpected(closing, context);
    const last = commands.at(-1);
    if (!last)
      return tokens.fail(`missing value for ${context}`, {
        start: opening?.start ?? tokens.actionStart ?? start,
        end: closing.end,
      });
    const constant = commands.find((command, index) => index > 0 && CONSTANTS.has(command.operands[0].type));
    if (constant) tokens.fail(`non executable command in pipeline stage ${commands.indexOf(constant) + 1}`, constant);
    const end = opening ? closing.end : last.end;
    return { type: "pipeline", start, end, variables, assigns, commands, parenthesized: opening !== undefined };
  }

  string(token: Token): string {
    return unquoteGo(token.text) ?? this.tokens.fail("invalid syntax", token);
  }

  /** `$x :=`, `$x =` or, in a range, `$key, $value :=`. */
  private declarations(context: string): { variables: string[]; assigns: boolean } {
    const { tokens } = this;
    const variables: string[] = [];
    while (tokens.peekPastSpace().type === "variable") {
      const before = tokens.position;
      const { text } = tokens.next();
      const sign = tokens.nextPastSpace();
      if (!isSign(sign, "=") && !isSign(sign, ":=") && !isSign(sign, ",")) {
        tokens.position = before;
        break;
      }
      variables.push(text);
      if (this.variables.push(text) > LIMITS.names) throw new LimitError(`${LIMITS.names} variables`);
      if (sign.text !== ",") return { variables, assigns: sign.text === "=" };
      if (context !== "range" || variables.length > 1) tokens.fail(`too many declarations in ${context}`, sign);
      const next = tokens.peekPastSpace();
      if (next.type !== "variable" && next.type !== "close") tokens.fail("range can only initialize variables", next);
    }
    return { variables, assigns: false };
  }

  /** operand (space operand)*, and then a `|` if one follows. */
  private command(): Command {
    const { tokens } = this;
    const operands: [Operand, ...Operand[]] = [this.operand()];
    while (tokens.peek().type === "space" && startsOperand(tokens.peekPastSpace())) operands.push(this.operand());
    if (operands.length > LIMITS.names) throw new LimitError(`${LIMITS.names} arguments`);
    const next = tokens.peek();
    if (isSign(next, "|")) tokens.next();
    else if (next.type !== "close" && !isSign(next, ")")) tokens.unexpected(next, "operand");
    return { type: "command", start: operands[0].start, end: (operands.at(-1) ?? operands[0]).end, operands };
  }

  /** term .field* */
  private operand(): Operand {
    const { tokens } = this;
    const first = tokens.next();
    const term = this.term(first);
    const fields: Field[] = [];
    while (tokens.peek().type === "field") fields.push(fieldOf(tokens.next()));
    const end = fields.at(-1)?.end;
    if (end === undefined) return term;
    const { start } = term;
    if (term.type === "lookup")
      return { type: "lookup", start, end, base: term.base, fields: term.fields.concat(fields) };
    if (term.type === "identifier" || term.type === "pipeline")
      return { type: "lookup", start, end, base: term, fields };
    return tokens.fail(`unexpected . after term ${tokens.quote(quoteGo(first.text))}`, { start, end });
  }

  private term(token: Token): Operand {
    const { tokens } = this;
    const { start, end, text } = token;
    switch (token.type) {
      case "identifier": {
        const identifier: Identifier = { type: "identifier", start, end, name: text };
        this.functions.push(identifier);
        return identifier;
      }
      case "variable":
        if (this.variables.lastIndexOf(text) < 0)
          tokens.fail(`undefined variable ${tokens.quote(quoteGo(text))}`, token);
        return { type: "lookup", start, end, base: text, fields: [] };
      case "field":
        return { type: "lookup", start, end, base: undefined, fields: [fieldOf(token)] };
      case "bool":
        return { type: "bool", start, end, value: text === "true" };
      case "string":
        return { type: "string", start, end, value: this.string(token) };
      case "number": {
        const value = parseNumberLiteral(text, tokens.quote);
        return typeof value === "string" ? tokens.fail(value, token) : { type: "number", start, end, value };
      }
      case "keyword":
        return { type: text === "." ? "dot" : "nil", start, end };
      default:
        return tokens.nested(() => this.pipeline("parenthesized pipeline", token));
    }
  }
}

function fieldOf({ start, end, text }: Token): Field {
  return { start, end, name: text.slice(1) };
}
