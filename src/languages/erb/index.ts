import { known } from "../../model/value.ts";
import { verdictOf } from "./branches.ts";
import { Evaluator } from "./expression.ts";
import { OPAQUE, type RubyObject, textOfObject, truthOf } from "./methods.ts";
import { type FileTrace, LONGEST_TEMPLATE, Rendering, type Surroundings, TOO_LONG } from "./rendering.ts";
import { findOutside, statementsOf, type Token } from "./tokens.ts";

const OPENER = /^(?:if|unless|while|until|case|begin|def|for|class|module)$/;

/** Follows an ERB template as far as is needed to know which files it reads, and what it then writes. */
export function renderErb(text: string, surroundings: Surroundings): FileTrace {
  if (text.length > LONGEST_TEMPLATE) return TOO_LONG;
  const rendering = new Rendering(text, surroundings);
  const evaluator = new Evaluator(rendering);
  let position = 0;
  for (let open = text.indexOf("<%"); open >= 0; open = text.indexOf("<%", position)) {
    rendering.writeText(position, open);
    const sign = text[open + 2] ?? "";
    if (sign === "%") {
      position = open + 3;
      rendering.write({ start: open, end: position }, known("<%"));
      continue;
    }
    const close = text.indexOf("%>", open + 2);
    position = close < 0 ? text.length : close + 2;
    if (sign === "#" || close < 0) continue;
    const trims = text[close - 1] === "-";
    let result = OPAQUE;
    for (const tokens of statementsOf(text, open + (sign === "=" || sign === "-" ? 3 : 2), close - Number(trims))) {
      result = runStatement(tokens, rendering, evaluator);
    }
    if (sign === "=") rendering.write({ start: open, end: position }, textOfObject(result));
    if (trims && text[position] === "\n") position++;
  }
  rendering.writeText(position, text.length);
  return rendering.finish();
}

function runStatement(tokens: readonly Token[], rendering: Rendering, evaluator: Evaluator): RubyObject {
  const { branches } = rendering;
  const keyword = tokens[0]?.text ?? "";
  const condition = (): boolean | undefined => {
    if (branches.reach === "no") return undefined;
    const truth = truthOf(evaluator.evaluate(tokens.slice(1).filter(({ text }) => text !== "then")));
    const holds = truth === undefined ? undefined : truth === (keyword !== "unless");
    rendering.step({ start: tokens[0]?.start ?? 0, end: tokens.at(-1)?.end ?? 0 }, { note: verdictOf(holds) });
    return holds;
  };
  const change = depthChange(tokens);
  if (keyword === "elsif") branches.next(condition);
  else if (keyword === "else") branches.next(() => true);
  else if (/^(?:when|in|rescue|ensure)$/.test(keyword)) branches.next(() => undefined);
  else if ((keyword === "if" || keyword === "unless") && change === 1) {
    const then = findOutside(tokens, ({ text }) => text === "then");
    branches.open(then < 0 || then === tokens.length - 1 ? condition() : undefined);
  } else if (change === 0 && !OPENER.test(keyword) && keyword !== "end") return evaluator.evaluate(tokens);
  else {
    // A block may run any number of times, so what it assigns is no longer known.
    if (change > 0 && tokens[1]?.text === "=") evaluator.evaluate(tokens.slice(0, 2));
    for (let count = 0; count < change; count++) branches.open(undefined);
    for (let count = 0; count > change; count--) branches.close();
  }
  return OPAQUE;
}

/** How many blocks a statement opens, less those that it closes. */
function depthChange(tokens: readonly Token[]): number {
  const isLoop = /^(?:while|until|for)$/.test(tokens[0]?.text ?? "");
  return tokens.reduce((depth, { text }, index) => {
    const previous = tokens[index - 1]?.text;
    if (previous === "." || previous === ":") return depth;
    if (text === "end" || text === "}") return depth - 1;
    const startsValue = previous === undefined || /^(?:(?:\|\||[-+])?=|\()$/.test(previous);
    return (
      depth +
      Number(text === "{" || (text === "do" && !isLoop) || (OPENER.test(text) && (startsValue || text === "begin")))
    );
  }, 0);
}
