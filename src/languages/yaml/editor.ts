import { type Span, spliceText } from "../../model/field-path.ts";
import type { Json } from "../../model/json.ts";
import { lineStartAt } from "../../model/lines.ts";
import { type Entry, sourceOffset } from "./navigate.ts";
import type { ListNode, MapNode, ScalarNode, YamlNode } from "./nodes.ts";
import { blockYaml, doubleQuoted, flowYaml } from "./stringify.ts";

export interface Dialect {
  readonly json: boolean;
  readonly newline: string;
  /** See DocumentEdit. */
  readonly keepLast: readonly string[];
}

/** Makes one edit to a document's text. Each method returns the new text, which the caller must check. */
export class Editor {
  constructor(
    private readonly text: string,
    private readonly dialect: Dialect,
  ) {}

  splice(scalar: ScalarNode, span: Span, replacement: string): string {
    const start = sourceOffset(scalar, span.start, "start");
    const end = Math.max(start, sourceOffset(scalar, span.end, "end"));
    return this.put({ start, end }, this.inStyleOf(scalar, replacement));
  }

  /** Replaces a scalar's text, and keeps its quotes or its block. */
  restyle(scalar: ScalarNode, value: string): string {
    if (scalar.style === "plain" || scalar.value === "") return this.text;
    const body = (text: string): string => (scalar.indent > 0 ? text.replace(/\n$/, "") : text);
    return this.splice(scalar, { start: 0, end: body(scalar.value).length }, body(value));
  }

  replace({ parent, index, node, pair }: Entry, value: Json): string {
    const empty = node.start === node.end;
    if (parent.flow) return this.put(node, (empty ? " " : "") + this.inline(value));
    const start = startOf(parent, index);
    const written = this.indented(pair ? afterKey(value) : blockYaml([value]).slice("-".length), start);
    const from = pair?.afterColon ?? start + 1;
    const onOneLine = !written.includes("\n");
    if (onOneLine && !empty && lineStartAt(this.text, node.start) <= from) return this.put(node, written.trimStart());
    // A comment that stayed behind a new block scalar would become part of it.
    const end = onOneLine ? node.end : this.lineEnd(node.end);
    return this.put(
      { start: from, end },
      written.replace(/(?=\n)|$/, () => this.text.slice(node.end, end)),
    );
  }

  renameKey(key: YamlNode, name: string): string {
    return this.put(key, this.inline(name));
  }

  addPair(map: MapNode, key: string, value: Json): string {
    if (map.flow) return this.addInFlow(map, map.pairs.length, `${this.inline(key)}: ${this.inline(value)}`);
    const last = map.pairs.findLastIndex(
      (pair) => pair.key.type === "scalar" && this.dialect.keepLast.includes(pair.key.value),
    );
    return this.addInBlock(map, last < 0 ? map.pairs.length : last, `${flowYaml(key)}:${afterKey(value)}`);
  }

  /** Gives a block pair the text from `writtenValue`. */
  replaceWritten({ pair, node }: Entry, written: string): string {
    return pair ? this.put({ start: pair.afterColon, end: node.end }, this.indented(written, pair.start)) : this.text;
  }

  /** What follows a block pair's colon, as if its key stood in the first column. */
  writtenValue({ pair, node }: Entry): string {
    const column = this.column(pair?.start ?? 0);
    const written = this.text.slice(pair?.afterColon, this.lineEnd(node.end));
    return written.replace(new RegExp(`\\r?\\n {0,${column}}`, "g"), "\n");
  }

  addItem(list: ListNode, index: number, value: Json): string {
    if (list.flow) return this.addInFlow(list, index, this.inline(value));
    return this.addInBlock(list, index, blockYaml([value]));
  }

  /** The collection must have another entry. */
  remove({ parent, index, node }: Entry): string {
    const start = startOf(parent, index);
    const last = index === sizeOf(parent) - 1;
    if (parent.flow && last) return this.put({ start: endOf(parent, index - 1), end: node.end }, "");
    if (parent.flow || !this.beginsLine(start)) return this.put({ start, end: startOf(parent, index + 1) }, "");
    const next = this.text.indexOf("\n", node.end) + 1;
    if (next > 0) return this.put({ start: lineStartAt(this.text, start), end: next }, "");
    return this.text.slice(0, lineStartAt(this.text, start)).replace(/\r?\n$/, "");
  }

  private addInBlock(parent: MapNode | ListNode, index: number, entry: string): string {
    const first = startOf(parent, 0);
    const [written, newLine] = [this.indented(entry, first), `\n${" ".repeat(this.column(first))}`];
    const inside = index < sizeOf(parent);
    const at = inside ? startOf(parent, index) : this.lineEnd(parent.end);
    return this.put({ start: at, end: at }, inside ? written + newLine : newLine + written);
  }

  private addInFlow(parent: MapNode | ListNode, index: number, entry: string): string {
    const size = sizeOf(parent);
    if (size === 0) return this.put({ start: parent.start + 1, end: parent.start + 1 }, entry);
    const first = startOf(parent, 0);
    const comma = this.beginsLine(first) ? `,\n${this.text.slice(lineStartAt(this.text, first), first)}` : ", ";
    const at = index < size ? startOf(parent, index) : endOf(parent, size - 1);
    return this.put({ start: at, end: at }, index < size ? entry + comma : comma + entry);
  }

  private inStyleOf({ style, indent }: ScalarNode, text: string): string {
    if (style === "double") return (this.dialect.json ? JSON.stringify(text) : doubleQuoted(text)).slice(1, -1);
    return style === "single" ? text.replaceAll("'", "''") : text.replace(/\n(?!\n)/g, `\n${" ".repeat(indent)}`);
  }

  private inline(value: Json): string {
    return this.dialect.json ? JSON.stringify(value) : flowYaml(value);
  }

  /** Further lines move to the column of `at`. */
  private indented(text: string, at: number): string {
    return text.replace(/\n(?=[^\n])/g, `\n${" ".repeat(this.column(at))}`);
  }

  private put(span: Span, replacement: string): string {
    return spliceText(this.text, span, replacement.replaceAll("\n", this.dialect.newline));
  }

  private lineEnd(at: number): number {
    return at + this.text.slice(at).search(/\r?\n|$/);
  }

  private column(at: number): number {
    return at - lineStartAt(this.text, at);
  }

  private beginsLine(at: number): boolean {
    return this.text.slice(lineStartAt(this.text, at), at).trim() === "";
  }
}

export function sizeOf(parent: MapNode | ListNode): number {
  return parent.type === "map" ? parent.pairs.length : parent.items.length;
}

function startOf(parent: MapNode | ListNode, index: number): number {
  return (parent.type === "map" ? parent.pairs[index]?.start : parent.starts[index]) ?? parent.end;
}

function endOf(parent: MapNode | ListNode, index: number): number {
  return (parent.type === "map" ? parent.pairs[index]?.value.end : parent.items[index]?.end) ?? parent.end;
}

function afterKey(value: Json): string {
  return blockYaml({ k: value }).slice("k:".length);
}
