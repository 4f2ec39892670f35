import { Unknown } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import type { Step } from "../../model/trace.ts";
import { known, textOf, unknown, type Value } from "../../model/value.ts";
import { counted } from "../../model/wording.ts";
import { type Item, itemOf, shapeOf } from "./item.ts";
import { printItems, showItems } from "./print.ts";
import { fail, type Selector } from "./select.ts";
import { LIMITS, overLimit, type Part } from "./syntax.ts";

type Action = Extract<Part, { type: "action" }>;

interface Scope {
  readonly item: Item;
  /** How many ranges are open. */
  readonly depth: number;
  /** The body of an empty range is run once, on nothing, and what it prints is dropped. */
  readonly silent: boolean;
}

/** One run of a template: walks its parts, opens and closes ranges, and records. */
export class Evaluation {
  readonly steps: Step[] = [];
  readonly written: Value[] = [];
  private length = 0;

  constructor(
    private readonly text: string,
    private readonly parts: readonly Part[],
    private readonly selector: Selector,
    private readonly records: boolean,
  ) {}

  /** Runs from one part on. Returns the index of the `end` that closed the block, if one did. */
  run(from: number, scope: Scope): number | undefined {
    for (let index = from; index < this.parts.length; index++) {
      const part = this.parts[index];
      if (!part) break;
      this.selector.spend(1, part.span);
      if (part.type === "text") {
        this.record(part.span, scope, () => ({ value: known(part.text), note: "plain text" }));
        this.write(known(part.text), part.span, scope);
        continue;
      }
      const { items, keyword } = this.action(part, scope);
      if (keyword === "end") return index;
      if (keyword === "range") index = this.range(part, index, items, scope) ?? index;
      else this.write(printItems(items), part.span, scope);
    }
    return undefined;
  }

  private action({ operations, span }: Action, scope: Scope): { items: readonly Item[]; keyword?: string | undefined } {
    let items: readonly Item[] = [scope.item];
    let keyword: string | undefined;
    if (operations.length === 0)
      this.record(span, scope, () => ({ value: printItems(items), note: "the whole input" }));
    for (const [index, operation] of operations.entries()) {
      if (operation.type === "word" && (operation.word === "range" || operation.word === "end")) {
        keyword = operation.word;
        if (keyword === "end" && scope.depth === 0) fail(operation.span, "not in range, nothing to end");
        continue;
      }
      items = this.selector.apply(operations, index, items);
      this.record(operation.span, scope, () => describe(items));
    }
    return { items, keyword };
  }

  private range({ span }: Action, index: number, items: readonly Item[], scope: Scope): number | undefined {
    const depth = scope.depth + 1;
    if (depth > LIMITS.depth) throw overLimit("exec", span, "depth");
    if (items.length === 0) return this.run(index + 1, { item: itemOf(null), depth, silent: true });
    let end: number | undefined;
    for (const [round, item] of items.entries()) {
      this.record(span, scope, () => ({ value: printItems([item]), note: `round ${round + 1} of ${items.length}` }));
      const gap = item.data instanceof Unknown ? unknown(item.data.reason, item.secret) : undefined;
      if (gap) this.write(gap, span, scope);
      end = this.run(index + 1, { item, depth, silent: scope.silent || gap !== undefined });
    }
    return end;
  }

  private write(value: Value, span: Span, { silent }: Scope): void {
    if (silent) return;
    this.length += textOf(value)?.length ?? 0;
    if (this.length > LIMITS.output) throw overLimit("exec", span, "output");
    this.written.push(value);
    const last = this.steps.pop();
    if (last) this.steps.push({ ...last, wrote: value });
  }

  private record(span: Span, { silent }: Scope, details: () => Partial<Step>): void {
    if (this.records && !silent)
      this.steps.push({ span, expression: this.text.slice(span.start, span.end), ...details() });
  }
}

function describe(items: readonly Item[]): Partial<Step> {
  const [first] = items;
  const note = !first ? "nothing matches" : items.length > 1 ? counted(items.length, "result") : shapeOf(first).label;
  return { value: showItems(items), note };
}
