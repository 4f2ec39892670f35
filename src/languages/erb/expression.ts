import { joinValues, known, lengthOf, textOf, unknown, type Value } from "../../model/value.ts";
import { callMethod, fromText, fromTruth, OPAQUE, type RubyObject, textOfObject, truthOf } from "./methods.ts";
import { LONGEST_TEMPLATE, type Rendering } from "./rendering.ts";
import { findOutside, statementsOf, type Token } from "./tokens.ts";

const DEEPEST = 48;
const MOST_TOKENS = 2000;
const LITERALS: ReadonlyMap<string, boolean | null> = new Map([
  ["true", true],
  ["false", false],
  ["nil", null],
]);

/** Evaluates the Ruby that configuration templates use. Whatever it does not know is opaque, never an error. */
export class Evaluator {
  private readonly locals: Map<string, RubyObject> = new Map();
  private depth = 0;

  constructor(private readonly rendering: Rendering) {}

  evaluate(tokens: readonly Token[]): RubyObject {
    if (this.depth > DEEPEST || tokens.length > MOST_TOKENS || this.rendering.branches.reach === "no") return OPAQUE;
    this.depth++;
    const result = this.operate(tokens);
    this.depth--;
    return result;
  }

  private guarded(holds: boolean | undefined, tokens: readonly Token[]): RubyObject {
    this.rendering.branches.open(holds);
    const result = this.evaluate(tokens);
    this.rendering.branches.close();
    return holds === undefined ? OPAQUE : holds ? result : { type: "data", json: null };
  }

  /** Splits at the loosest operator. */
  private operate(tokens: readonly Token[]): RubyObject {
    const split = (...texts: string[]): [left: Token[], operator: string, right: Token[]] | undefined => {
      const index = findOutside(tokens, (token, place) => place > 0 && texts.includes(token.text));
      return index < 0 ? undefined : [tokens.slice(0, index), tokens[index]?.text ?? "", tokens.slice(index + 1)];
    };
    const modified = split("if", "unless", "while", "until", "rescue");
    if (modified) {
      const [left, keyword, right] = modified;
      const holds = keyword === "if" || keyword === "unless" ? truthOf(this.evaluate(right)) : undefined;
      return this.guarded(holds === undefined ? undefined : holds === (keyword === "if"), left);
    }
    const [first, second] = tokens;
    const words = split("and", "or");
    if (!words && first?.type === "word" && /^(?:\|\||[-+])?=$/.test(second?.text ?? "")) {
      const value = this.guarded(second?.text === "=" || undefined, tokens.slice(2));
      this.locals.set(first.text, this.rendering.branches.reach === "yes" ? value : OPAQUE);
      return value;
    }
    const choice = words ? undefined : split("?");
    if (choice) {
      const [condition, , rest] = choice;
      const colon = findOutside(rest, ({ text }) => text === ":");
      const holds = colon < 0 ? undefined : truthOf(this.evaluate(condition));
      const results = [
        this.guarded(holds, rest.slice(0, colon)),
        this.guarded(holds === undefined ? undefined : !holds, rest.slice(colon + 1)),
      ];
      return results[holds ? 0 : 1] ?? OPAQUE;
    }
    const logic = words ?? split("||") ?? split("&&");
    if (logic) {
      const left = this.evaluate(logic[0]);
      const holds = truthOf(left);
      const goesOn = holds === undefined ? undefined : holds === (logic[1] === "&&" || logic[1] === "and");
      const right = this.guarded(goesOn, logic[2]);
      return goesOn === false ? left : right;
    }
    const binary = split("==", "!=", "=~", "<", ">", "<=", ">=", "<<") ?? split("+");
    if (binary) return combine(this.evaluate(binary[0]), binary[1], this.evaluate(binary[2]));
    if (first?.text === "!" || first?.text === "not") {
      const holds = truthOf(this.evaluate(tokens.slice(1)));
      return fromTruth(holds === undefined ? undefined : !holds);
    }
    return this.chain(tokens);
  }

  /** A value followed by `.method(arguments)`, `[index]` and blocks. */
  private chain(tokens: readonly Token[]): RubyObject {
    const [first] = tokens;
    if (!first) return OPAQUE;
    let position = 0;
    const bracketed = (): Token[] => {
      const rest = tokens.slice(position);
      const length = findOutside(rest, (_, index) => index > 0);
      position += length < 0 ? rest.length : length + 1;
      return rest.slice(1, length < 0 ? undefined : length);
    };
    let value = first.text === "(" ? this.evaluate(bracketed()) : this.primary(tokens[position++] ?? first);
    for (let token = tokens[position]; token; token = tokens[position]) {
      const start = value.type === "constant" ? first.start : token.start;
      let method = "[]";
      let args: RubyObject[] = [];
      if (token.text === "[") args = this.list(bracketed());
      else if (token.text === "(" && position === 1) {
        this.list(bracketed());
        value = OPAQUE;
        continue;
      } else if (/^(?:&?\.|::)$/.test(token.text) && tokens[position + 1]?.type === "word") {
        method = tokens[position + 1]?.text ?? "";
        position += 2;
        if (tokens[position]?.text === "(") args = this.list(bracketed());
        else if (tokens[position]?.type === "string" || tokens[position]?.type === "word") {
          args = tokens[position]?.text === "do" ? [OPAQUE] : this.list(tokens.slice(position));
          position = tokens.length;
        }
      } else return OPAQUE;
      const hasBlock = tokens[position]?.text === "{";
      if (hasBlock) bracketed();
      const span = { start, end: tokens[position - 1]?.end ?? token.end };
      value = hasBlock ? OPAQUE : callMethod(this.rendering, value, method, args, span);
      this.rendering.step(span, { value: textOfObject(value) });
    }
    return value;
  }

  private list(tokens: readonly Token[]): RubyObject[] {
    const values: RubyObject[] = [];
    for (let rest = tokens; rest.length > 0; ) {
      const comma = findOutside(rest, ({ text }) => text === ",");
      values.push(this.evaluate(comma < 0 ? rest : rest.slice(0, comma)));
      rest = comma < 0 ? [] : rest.slice(comma + 1);
    }
    return values;
  }

  private primary(token: Token): RubyObject {
    const { type, text } = token;
    if (type === "string") return fromText(this.string(token));
    if (type === "number") return { type: "data", json: Number(text.replaceAll("_", "")) };
    if (type !== "word") return OPAQUE;
    const literal = LITERALS.get(text);
    if (literal !== undefined) return { type: "data", json: literal };
    return (
      this.locals.get(text) ??
      (/^(?:File|Dir|IO|YAML|ENV|ERB::Util)$/.test(text) ? { type: "constant", name: text } : OPAQUE)
    );
  }

  private string({ text, start }: Token): Value {
    const inner = text.slice(1, -1);
    if (text.startsWith("'")) return known(inner.replace(/\\([\\'])/g, "$1"));
    const parts = [...inner.matchAll(/#\{([^{}]*)\}|\\(.)|[^\\#]+|#/gs)].map(
      ({ 0: whole, 1: code, 2: escaped, index }) => {
        if (escaped !== undefined)
          return /\w/.test(escaped) && escaped !== "n" ? unknown("an escape") : known(escaped === "n" ? "\n" : escaped);
        if (code === undefined) return known(whole);
        const [tokens = []] = statementsOf(this.rendering.text, start + index + 3, start + index + whole.length);
        return textOfObject(this.evaluate(tokens));
      },
    );
    return joined(parts);
  }
}

function joined(parts: readonly Value[]): Value {
  const length = parts.reduce((sum, part) => sum + lengthOf(part), 0);
  return length > LONGEST_TEMPLATE ? unknown("longer than 1 MiB", true) : joinValues(parts);
}

function combine(left: RubyObject, operator: string, right: RubyObject): RubyObject {
  if (left.type !== "string" || right.type !== "string") return OPAQUE;
  if (operator === "+") return fromText(joined([left.value, right.value]));
  const [a, b] = [textOf(left.value), textOf(right.value)];
  if (a === undefined || b === undefined || !/^[=!]=$/.test(operator)) return OPAQUE;
  return fromTruth((a === b) === (operator === "=="));
}
