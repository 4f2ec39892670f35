import type { Span } from "../../../model/field-path.ts";
import { quoteGo } from "../go/quote.ts";
import { checkSize, LimitError } from "../limits.ts";
import { type Dialect, lex, type Token } from "./lex.ts";
import type { Block, Identifier, Statement } from "./nodes.ts";
import { PipelineParser } from "./parse-pipeline.ts";
import { isKeyword, SyntaxFault, Tokens } from "./tokens.ts";

export interface Template {
  readonly source: string;
  readonly dialect: Dialect;
  readonly body: readonly Statement[];
  readonly definitions: ReadonlyMap<string, readonly Statement[]>;
  /** The function names that come before any fault, in order. */
  readonly functions: readonly Identifier[];
  /** Every action but comments, with its delimiters, up to any fault of the lexer. */
  readonly actions: readonly Span[];
  /** The variables in scope where parsing stopped. */
  readonly variables: readonly string[];

  readonly fault?: SyntaxFault | LimitError;
}

/** The action that ends a list of statements. */
interface Terminator extends Span {
  readonly type: "end" | "else";
}

export function parse(source: string, dialect: Dialect): Template {
  let parser = new Parser(source, [], dialect);
  try {
    checkSize(source.length);
    parser = new Parser(source, lex(source, dialect), dialect);
    return parser.result(parser.template());
  } catch (fault) {
    if (!(fault instanceof SyntaxFault || fault instanceof LimitError)) throw fault;
    return { ...parser.result([]), fault };
  }
}

/** Go lets a later definition replace one that holds only white space. */
export function isBlank(source: string, body: readonly Statement[]): boolean {
  return body.every(({ type, start, end }) => type === "text" && source.slice(start, end).trim() === "");
}

class Parser {
  private readonly tokens: Tokens;
  private readonly pipelines: PipelineParser;
  private readonly definitions: Map<string, readonly Statement[]> = new Map();

  private openRanges = 0;

  constructor(
    private readonly source: string,
    private readonly all: readonly Token[],
    private readonly dialect: Dialect,
  ) {
    this.tokens = new Tokens(all, dialect.quote);
    this.pipelines = new PipelineParser(this.tokens);
  }

  result(body: readonly Statement[]): Template {
    const { source, dialect, definitions } = this;
    const { functions, variables } = this.pipelines;
    const actions: Span[] = [];
    let start = 0;
    for (const token of this.all) {
      if (token.type === "open") start = token.start;
      if (token.type === "close") actions.push({ start, end: token.end });
    }
    return { source, dialect, body, definitions, functions, variables, actions };
  }

  template(): Statement[] {
    const { tokens } = this;
    const body: Statement[] = [];
    while (tokens.peek().type !== "end") {
      const before = tokens.position;
      const open = tokens.next();
      if (open.type === "open" && isKeyword(tokens.nextPastSpace(), "define")) {
        const name = this.templateName("define clause");
        this.define(name, "define clause", { start: open.start, end: tokens.expectClose("define clause").end });
        continue;
      }
      tokens.position = before;
      const statement = this.statement();
      if (isTerminator(statement)) return tokens.fail(`unexpected {{${statement.type}}}`, statement);
      body.push(statement);
    }
    return body;
  }

  /** statement* up to an `end` or an `else`, which is consumed. */
  private list(opening: Span): { body: Statement[]; terminator: Terminator } {
    const { tokens } = this;

    return tokens.nested(() => {
      const body: Statement[] = [];
      while (tokens.peekPastSpace().type !== "end") {
        const statement = this.statement();
        if (isTerminator(statement)) return { body, terminator: statement };
        body.push(statement);
      }
      return tokens.fail("unexpected EOF", opening);
    });
  }

  private statement(): Statement | Terminator {
    const { tokens } = this;
    const token = tokens.nextPastSpace();
    if (token.type === "text") return { type: "text", start: token.start, end: token.end };
    if (token.type !== "open") tokens.unexpected(token, "input");
    tokens.actionStart = token.start;
    const action = this.action(token.start);
    tokens.actionStart = undefined;
    return action;
  }

  /** The opening delimiter, at `start`, is consumed. */
  private action(start: number): Statement | Terminator {
    const { tokens } = this;
    const first = tokens.nextPastSpace();
    const word = first.type === "keyword" ? first.text : "";
    switch (word) {
      case "if":
      case "with":
      case "range":
        return this.block(word, start);
      case "end":
        return { type: word, start, end: tokens.expectClose(word).end };
      case "else": {
        const next = tokens.peekPastSpace();
        const chained = isKeyword(next, "if") || isKeyword(next, "with");
        return { type: word, start, end: chained ? next.end : tokens.expectClose(word).end };
      }
      case "break":
      case "continue": {
        const span = { start, end: tokens.expectClose(`{{${word}}}`).end };
        return this.openRanges > 0 ? { type: word, ...span } : tokens.fail(`{{${word}}} outside {{range}}`, span);
      }
      case "template":
      case "block":
        return this.templateCall(word, start);
      default: {
        tokens.position--;
        const pipeline = this.pipelines.pipeline("command");
        return { type: "action", start, end: tokens.previous().end, pipeline };
      }
    }
  }

  /** pipeline list (else list)? end. The keyword is consumed. */
  private block(type: Block["type"], start: number): Block {
    const { tokens, pipelines } = this;
    const variablesBefore = pipelines.variables.length;
    const pipeline = pipelines.pipeline(type);
    const opening = { start, end: tokens.previous().end };
    if (type === "range") this.openRanges++;
    let { body, terminator } = this.list(opening);
    if (type === "range") this.openRanges--;
    let otherwise: Statement[] = [];
    if (terminator.type === "else" && type !== "range" && isKeyword(tokens.peek(), type)) {
      tokens.next();
      otherwise = [tokens.nested(() => this.block(type, terminator.start))];
    } else if (terminator.type === "else") {
      ({ body: otherwise, terminator } = this.list(opening));
      if (terminator.type === "else") tokens.fail("expected end; found {{else}}", terminator);
    }
    pipelines.variables.length = variablesBefore;
    return { type, start, end: opening.end, pipeline, body, otherwise, blockEnd: tokens.previous().end };
  }

  /** `template "name" pipeline?`, or `block "name" pipeline` with its list. The keyword is consumed. */
  private templateCall(word: "template" | "block", start: number): Statement {
    const { tokens } = this;
    const context = `${word} clause`;
    const nameStart = tokens.peekPastSpace().start;
    const name = this.templateName(context);
    const bare = word === "template" && tokens.peekPastSpace().type === "close";
    if (bare) tokens.next();
    const pipeline = bare ? undefined : this.pipelines.pipeline(context);
    const span = { start, end: tokens.previous().end };
    if (word === "block") this.define(name, context, span);
    return { type: "template", start, end: span.end, name, nameStart, pipeline };
  }

  private templateName(context: string): string {
    const token = this.tokens.nextPastSpace();
    return token.type === "string" ? this.pipelines.string(token) : this.tokens.unexpected(token, context);
  }

  /** A definition sees neither the variables nor the ranges around it. */
  private define(name: string, context: string, opening: Span): void {
    const { tokens, pipelines, source, openRanges } = this;
    const { variables } = pipelines;
    pipelines.variables = ["$"];
    this.openRanges = 0;
    const { body, terminator } = this.list(opening);
    if (terminator.type === "else") tokens.fail(`unexpected {{else}} in ${context}`, terminator);
    if (isBlank(source, this.definitions.get(name) ?? [])) this.definitions.set(name, body);
    else if (!isBlank(source, body))
      tokens.fail(`template: multiple definition of template ${tokens.quote(quoteGo(name))}`, opening);
    pipelines.variables = variables;
    this.openRanges = openRanges;
  }
}

function isTerminator(statement: Statement | Terminator): statement is Terminator {
  return statement.type === "end" || statement.type === "else";
}
