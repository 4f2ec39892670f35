import { isDataList, Unknown } from "../../model/data.ts";
import type { Span } from "../../model/field-path.ts";
import { conceal, foreign } from "../../model/marks.ts";
import { type DataRead, RunFailure, type TraceError } from "../../model/trace.ts";
import { isSecret } from "../../model/value.ts";
import { explainMissing, explainWord } from "./advice.ts";
import { compare } from "./compare.ts";
import { childrenOf, fieldOf, goTypeOf, type Item, itemOf, unlistedOf } from "./item.ts";
import { goText, printItems } from "./print.ts";
import { type Filter, LIMITS, type Operation, overLimit, type Slice } from "./syntax.ts";

/** Applies operations to lists of items, within one budget of steps. */
export class Selector {
  readonly reads: DataRead[] = [];
  private steps = 0;

  constructor(private readonly allowMissingKeys: boolean) {}

  spend(steps: number, span: Span): void {
    this.steps += steps;
    if (this.steps > LIMITS.steps) throw overLimit("exec", span, "steps");
  }

  /** Applies the operation at `index`; those after it only help to explain a failure. */
  apply(operations: readonly Operation[], index: number, items: readonly Item[]): readonly Item[] {
    const operation = operations[index];
    if (!operation) return items;
    const { span } = operation;
    this.spend(1 + items.length, span);
    switch (operation.type) {
      case "field": {
        const results = items.flatMap((item) => {
          const result = fieldOf(item, operation.name);
          this.reads.push({ path: [...item.path, operation.name], span: operation.nameSpan, found: !!result });
          return result ?? [];
        });
        if (results.length > 0 || items.length === 0 || this.allowMissingKeys) return results;
        const advice = explainMissing(operation, items, operations.slice(index + 1));
        return fail(span, `${foreign(operation.name)} is not found`, advice);
      }
      case "wildcard":
        return items.flatMap((item) => this.contents(item, span));
      case "descend":
        return items.flatMap((item) => this.descend(item, span, 0));
      case "string":
        return [itemOf(operation.text)];
      case "constant":
        return items.map((item) => (item.data instanceof Unknown ? item : itemOf(operation.value)));
      case "slice":
        return this.slice(operation, items, span);
      case "union":
        return operation.members.flatMap((member) => this.applyAll(member, items));
      case "filter":
        return items.flatMap((item) => this.filter(operation, item, span));
      case "word":
        return fail(span, `unrecognized identifier ${foreign(operation.word)}`, explainWord(operation, items));
    }
  }

  private applyAll(operations: readonly Operation[], items: readonly Item[]): readonly Item[] {
    return operations.reduce((current, _, index) => this.apply(operations, index, current), items);
  }

  /** What a wildcard gives. For a string that is its bytes. */
  private contents(item: Item, span: Span): Item[] {
    const { data } = item;
    if (data instanceof Unknown) return [item];
    const children =
      typeof data === "string"
        ? [...Buffer.from(data)].map((byte) => ({ ...item, data: BigInt(byte) }))
        : childrenOf(item).concat(unlistedOf(item) ?? []);
    this.spend(children.length, span);
    return children;
  }

  /** The item and all below it that have contents of their own. */
  private descend(item: Item, span: Span, depth: number): Item[] {
    if (depth > LIMITS.depth) throw overLimit("exec", span, "depth");
    if (item.data instanceof Unknown || typeof item.data === "string") return item.data === "" ? [] : [item];
    const children = this.contents(item, span);
    return children.length === 0 ? [] : [item, ...children.flatMap((child) => this.descend(child, span, depth + 1))];
  }

  private slice({ from, to, stride }: Slice, items: readonly Item[], span: Span): Item[] {
    const results: Item[] = [];
    for (const item of items) {
      if (item.data instanceof Unknown) results.push(item);
      if (item.data instanceof Unknown || item.data === null) continue;
      if (!isDataList(item.data)) return fail(span, `${goTypeOf(item)} is not array or slice`);
      const { length } = item.data;
      const start = from < 0 ? from + length : from;
      const end = to === "single" ? start + 1 : to === "end" ? length : to < 0 ? to + length : to;
      // The library stops at the first empty slice, and drops the lists after it.
      if (start === end) break;
      const outside = start < 0 || start >= length ? start : end < 0 || end > length ? end - 1 : undefined;
      if (outside !== undefined) fail(span, `array index out of bounds: index ${outside}, length ${length}`);
      if (start > end) fail(span, `starting index ${start} is greater than ending index ${end}`);
      if (stride <= 0) fail(span, "step must be > 0");
      this.spend(end - start, span);
      for (let index = start; index < end; index += stride)
        results.push(itemOf(item.data[index] ?? null, [...item.path, index], item.secret));
    }
    return results;
  }

  private filter(filter: Filter, list: Item, span: Span): Item[] {
    if (list.data instanceof Unknown) return [list];
    if (!isDataList(list.data)) {
      const mark = isSecret(printItems([list])) ? conceal : foreign;
      const explanation = "only a list can be filtered";
      return fail(span, `${mark(goText(list))} is not array or slice and cannot be filtered`, { explanation });
    }
    return this.contents(list, span).flatMap((element) => this.test(filter, element, span) ?? []);
  }

  /** The element if it passes, or an unknown if that cannot be told. */
  private test({ left, comparison }: Filter, element: Item, span: Span): Item | undefined {
    if (!comparison) {
      const found = this.existing(left, element);
      return found.length === 0 ? undefined : found.every(isUnknown) ? found[0] : element;
    }
    const sides: Item[] = [];
    for (const side of [left, comparison.right]) {
      const results = this.applyAll(side, [element]);
      const gap = results.find(isUnknown);
      if (gap || !results[0]) return gap;
      if (results.length > 1) fail(span, "can only compare one element at a time");
      sides.push(results[0]);
    }
    const passes = compare(sides[0]?.data ?? null, comparison.operator, sides[1]?.data ?? null);
    if (typeof passes === "string") fail(span, passes);
    return passes ? { ...element, secret: element.secret || sides.some((side) => side.secret) } : undefined;
  }

  /** A test for existence ignores errors: a missing field leaves nothing, and any other error its own input. */
  private existing(operations: readonly Operation[], element: Item): readonly Item[] {
    let items: readonly Item[] = [element];
    for (const [index, operation] of operations.entries()) {
      try {
        items = this.apply(operations, index, items);
      } catch (thrown) {
        if (!(thrown instanceof RunFailure) || thrown.error.limit) throw thrown;
        return operation.type === "field" ? [] : items;
      }
    }
    return items;
  }
}

function isUnknown(item: Item): boolean {
  return item.data instanceof Unknown;
}

export function fail(span: Span, message: string, advice: Partial<TraceError> = {}): never {
  throw new RunFailure({ stage: "exec", message, span, ...advice });
}
