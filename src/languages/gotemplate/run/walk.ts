import { Unknown } from "../../../model/data.ts";
import type { Span } from "../../../model/field-path.ts";
import { mention } from "../../../model/marks.ts";
import { known, mapValue, unknown, type Value, whollySecret } from "../../../model/value.ts";
import { escapeHtmlText } from "../go/escape.ts";
import { bare, entriesOf, isSecret, isSecretAnswer, secretIf, truthOf } from "../go/marks.ts";

import { quoteGo } from "../go/quote.ts";
import { ANY, fromData, GoList, GoMap, type GoValue, Int, int, integerOf, isNil, type Plain } from "../go/values.ts";
import { checkSize, LIMITS, LimitError, spend } from "../limits.ts";
import { type Block, type Statement, spanOf, type TemplateCall } from "../syntax/nodes.ts";
import { isBlank } from "../syntax/parse.ts";
import { evaluatePipeline } from "./evaluate.ts";
import type { Miss } from "./fault.ts";
import { labelOf, textOf } from "./preview.ts";
import type { Slot, State } from "./state.ts";
import { forgetEffects, mayLeaveLoop, mayWrite } from "./undecided.ts";

const MOST_BLANKS = 100;

/** How a statement ends. Unknown means that it may have left the loop. */
export type Exit = undefined | "break" | "continue" | Unknown;

interface Turns {
  readonly count: number;
  readonly boxed: boolean;
  at(turn: number): readonly [key: GoValue, item: GoValue];
}

/** An action that printed `<no value>`. */
export interface Blank {
  readonly span: Span;
  readonly miss: Miss | undefined;
}

function branchNote(block: Block, value: GoValue, truth: boolean): string {
  if (isSecretAnswer(value)) return "a secret decides";
  if (!truth) return block.otherwise.length > 0 ? "false: on to the else part" : "false: the block is skipped";
  return block.type === "with"
    ? `not empty: the block runs with . as ${labelOf(value) ?? "this value"}`
    : "true: the block runs";
}

/** Runs statements and gathers their output. */
export class Walker {
  readonly output: Value[] = [];
  /** One for each action, however often it ran. */
  readonly blanks: Map<Statement, Blank> = new Map();
  /** The statement that is running. */
  current: Span = { start: 0, end: 0 };
  private size = 0;
  protected depth = 0;

  constructor(protected readonly state: State) {}

  run(): void {
    const { state } = this;
    const root = { value: state.root === null ? undefined : fromData(state.root, []) };
    state.variables.push({ name: "$", slot: root });
    this.list(root, this.bodyOf(state.definition) ?? []);
  }

  private bodyOf(name: string): readonly Statement[] | undefined {
    const { source, body, definitions } = this.state.template;
    if (name !== (this.state.options.name ?? "")) return definitions.get(name);
    return isBlank(source, body) ? (definitions.get(name) ?? body) : body;
  }

  protected list(dot: Slot, statements: readonly Statement[]): Exit {
    if (++this.depth > LIMITS.depth) throw new LimitError(`${LIMITS.depth} levels of blocks and template calls`);
    let exit: Exit;
    for (const statement of statements) {
      exit = this.statement(dot, statement);
      if (exit) break;
    }
    this.depth--;
    return exit;
  }

  protected statement(dot: Slot, statement: Statement): Exit {
    const { state } = this;
    spend();
    state.at = statement;
    state.lastMiss = undefined;
    this.current = statement;
    switch (statement.type) {
      case "text": {
        const text = state.template.source.slice(statement.start, statement.end);
        if (state.recorder && (state.recorder.isEmpty || text.trim() !== ""))
          state.recorder.note(statement, "copied as it is");
        return this.copy(statement, text);
      }
      case "action": {
        const value = evaluatePipeline(state, dot, statement.pipeline);
        const [name] = statement.pipeline.variables;
        if (name === undefined) return this.print(statement, value);
        state.recorder?.value(statement.pipeline, value, `stored in ${state.quote(name)}`);
        return undefined;
      }
      case "break":
      case "continue":
        state.recorder?.note(statement, statement.type === "break" ? "the loop ends" : "on to the next turn");
        return statement.type;
      case "template":
        return this.callTemplate(dot, statement);
      default: {
        const { veiled, variables } = state;
        const variablesBefore = variables.length;
        const value = evaluatePipeline(state, dot, statement.pipeline);
        const exit =
          statement.type === "range" ? this.range(dot, statement, value) : this.branch(dot, statement, value);
        variables.length = variablesBefore;
        state.veiled = veiled;
        return exit;
      }
    }
  }

  protected copy(_: Statement, text: string): undefined {
    return this.write(known(text));
  }

  /** Stands for whatever a block that is not followed would write. */
  protected leaveGap(why: Unknown): void {
    this.write(unknown(why.reason, why.secret));
  }

  /** Whether an `if` or a `with` runs its body. */
  protected decide(_: Block, value: GoValue): boolean | Unknown {
    return truthOf(value);
  }

  protected print(action: Statement, value: GoValue): undefined {
    const { escapeHtml } = this.state.options;
    const blank = bare(value) === undefined;
    if (blank && !escapeHtml && !this.blanks.has(action) && this.blanks.size < MOST_BLANKS)
      this.blanks.set(action, { span: spanOf(action), miss: this.state.lastMiss });
    const printed = blank ? known(escapeHtml ? "" : "<no value>") : textOf(value);
    return this.write(escapeHtml ? mapValue(printed, escapeHtmlText) : printed);
  }

  private write(value: Value): undefined {
    const { veiled, options, recorder } = this.state;
    if (value.state !== "unknown") this.size += value.text.length;
    checkSize(this.size);
    const marked = veiled || options.secret ? whollySecret(value) : value;
    this.output.push(marked);
    recorder?.wrote(marked);
    return undefined;
  }

  private branch(dot: Slot, block: Block, value: GoValue): Exit {
    const { state } = this;
    const truth = this.decide(block, value);
    if (truth instanceof Unknown) return this.skip(dot, block, truth);
    state.veiled ||= isSecretAnswer(value);
    state.recorder?.value(block, value, branchNote(block, value, truth));
    return truth ? this.list(block.type === "with" ? { value } : dot, block.body) : this.list(dot, block.otherwise);
  }

  /** Neither part runs, so nothing that depends on the condition is reported. */
  private skip(dot: Slot, block: Block, why: Unknown): Exit {
    this.state.recorder?.value(block, why, "not known here, so the block is not followed");
    if (mayWrite(block)) this.leaveGap(why);
    forgetEffects(this.state, dot, [...block.body, ...block.otherwise], why);
    return mayLeaveLoop(block) ? why : undefined;
  }

  private range(dot: Slot, block: Block, value: GoValue): Exit {
    const { state } = this;
    const subject = bare(value);
    if (subject instanceof Unknown) return this.skip(dot, block, subject);
    if (subject instanceof GoMap && subject.open) return this.skip(dot, block, subject.open);
    const turns = this.turnsOf(block, subject, value);
    if (turns.count === 0) {
      state.recorder?.value(
        block,
        value,
        `empty: ${block.otherwise.length > 0 ? "on to the else part" : "the loop is skipped"}`,
      );
      const exit = this.list(dot, block.otherwise);
      return exit === "break" ? undefined : exit;
    }
    const secret = isSecret(value);
    const variablesBefore = state.variables.length;
    const [valueName, keyName] = block.pipeline.variables.toReversed();
    for (let turn = 0; turn < turns.count; turn++) {
      spend();
      const [key, item] = turns.at(turn);
      const slot = { value: secretIf(secret, item), boxed: turns.boxed };
      if (keyName) state.variable(keyName, block).slot = { value: secretIf(secret, key) };
      if (valueName) state.variable(valueName, block).slot = slot;
      if (state.recorder) {
        const about = [typeof key === "string" && !secret && state.quote(key), labelOf(item)]
          .filter(Boolean)
          .join(", ");
        state.recorder.value(
          block,
          slot.value,
          `turn ${turn + 1}${secret ? "" : ` of ${turns.count}`}${about && `: ${about}`}`,
        );
      }
      const exit = this.list(slot, block.body);
      state.variables.length = variablesBefore;
      if (exit instanceof Unknown) {
        this.skip(dot, block, exit);
        break;
      }
      if (exit === "break") break;
    }
    return undefined;
  }

  private turnsOf(block: Block, subject: Plain, marked: GoValue): Turns {
    const { state } = this;
    if (subject instanceof GoList)
      return {
        count: subject.items.length,
        boxed: subject.elementType === ANY,
        at: (turn) => [int(turn), subject.items[turn]],
      };
    if (subject instanceof GoMap || isNil(subject)) {
      const entries = subject ? entriesOf(subject) : [];
      return { count: entries.length, boxed: subject?.elementType === ANY, at: (turn) => entries[turn] ?? ["", null] };
    }
    const count = integerOf(subject);
    if (count !== undefined && block.pipeline.variables.length < 2) {
      const numbered = (turn: number): GoValue =>
        subject instanceof Int ? new Int(BigInt(turn), subject.type) : BigInt(turn);
      return { count: Math.max(0, Number(count)), boxed: false, at: (turn) => [undefined, numbered(turn)] };
    }
    const printed = textOf(marked);
    const shown = mention(state.options.secret ? whollySecret(printed) : printed);
    const detail =
      count === undefined
        ? `range can't iterate over ${shown}`
        : `can't use ${shown} to iterate over more than one variable`;
    return state.fail(detail, block.pipeline, { kind: "not-a-range", value: subject, given: marked });
  }

  protected callTemplate(dot: Slot, call: TemplateCall): undefined {
    const { state } = this;
    const { name, pipeline } = call;
    const body =
      this.bodyOf(name) ??
      state.fail(`template ${state.quote(quoteGo(name))} not defined`, call, { kind: "no-template", name });
    const slot = { value: pipeline && evaluatePipeline(state, dot, pipeline) };
    state.recorder?.value(call, slot.value, `runs the definition ${state.quote(quoteGo(name))}`);
    const { variables, definition } = state;
    state.variables = [{ name: "$", slot }];
    state.definition = name;
    this.list(slot, body);
    state.variables = variables;
    state.definition = definition;
    return undefined;
  }
}
