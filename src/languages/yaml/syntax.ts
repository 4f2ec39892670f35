import { tooDeep, YAML_LIMITS, YamlFault } from "./fault.ts";
import type { AliasNode, ListNode, MapNode, Pair, ScalarNode, ScalarText, YamlNode } from "./nodes.ts";
import { Scanner, type Token, type TokenType } from "./scanner.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what YAML forbids
const FORBIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;

export interface Tree {
  readonly root: YamlNode;
  /** The first token after the root. go-yaml reads no further, even when the document has not ended. */
  readonly following: Token;
}

/** The first document. `forEditing` keeps the pieces of scalars, and admits all that JSON does. It throws a YamlFault. */
export function parseTree(text: string, forEditing = false): Tree {
  if (text.length > YAML_LIMITS.size)
    throw new YamlFault("limit", `document is larger than ${YAML_LIMITS.size / 2 ** 20} MiB`, 0);
  const forbidden = forEditing ? -1 : text.search(FORBIDDEN);
  if (forbidden >= 0) throw new YamlFault("value", "control characters are not allowed", forbidden);
  const from = text.startsWith("\ufeff") ? 1 : 0;
  return new Parser(text, new Scanner(text, from, forEditing)).document();
}

const AFTER_DOCUMENT: readonly TokenType[] = ["directive", "---", "...", "end"];
const AFTER_MAP_PART: readonly TokenType[] = ["?", ":", "dedent"];
const AFTER_ITEM: readonly TokenType[] = ["-", "dedent"];
const AFTER_FLUSH_ITEM: readonly TokenType[] = ["-", ...AFTER_MAP_PART];

class Parser {
  private readonly anchors: Map<string, AliasNode["target"]> = new Map();
  private depth = 0;
  private nodes = 0;

  constructor(
    private readonly text: string,
    private readonly tokens: Scanner,
  ) {}

  document(): Tree {
    const { tokens } = this;
    let directed = false;
    while (this.accept("directive")) directed = true;
    const marker = this.accept("---");
    if (directed && !marker) throw this.unexpected("<document start>");
    const root = this.nodeUnless(marker ? AFTER_DOCUMENT : ["end"], marker?.end ?? 0, "block");
    return { root, following: tokens.peek() };
  }

  /** An empty value at `at` when one of `stops` comes next. */
  private nodeUnless(stops: readonly TokenType[], at: number, context: Context): YamlNode {
    if (!stops.includes(this.tokens.peek().type)) return this.node(context);
    this.count(at);
    return emptyScalar(at);
  }

  private node(context: Context): YamlNode {
    const { tokens } = this;
    this.count(tokens.peek().start);
    if (tokens.peek().type === "alias") return this.alias(tokens.next());
    let anchorToken = this.accept("anchor");
    const tagToken = this.accept("tag");
    anchorToken ??= this.accept("anchor");
    const anchor = anchorToken && this.text.slice(anchorToken.start + 1, anchorToken.end);
    const tag = tagToken && this.text.slice(tagToken.start, tagToken.end);
    const { type, scalar, start } = tokens.peek();
    if (scalar) {
      tokens.next();
      return this.named(anchor, scalarNode(scalar, tag, anchor !== undefined));
    }
    const block = context !== "flow";
    const flush = type === "-" && context === "map";
    const anchored = anchor !== undefined;
    if (type === "{" || (type === "map" && block)) {
      const map = this.named<MapNode>(anchor, {
        type: "map",
        start,
        end: start,
        anchored,
        flow: type === "{",
        pairs: [],
      });
      this.descend(start);
      if (map.flow) this.flowMap(map);
      else this.blockMap(map);
      this.depth--;
      return map;
    }
    if (type === "[" || (type === "list" && block) || flush) {
      const flow = type === "[";
      const list = this.named<ListNode>(anchor, {
        type: "list",
        start,
        end: start,
        anchored,
        flow,
        items: [],
        starts: [],
      });
      this.descend(start);
      if (flow) this.flowList(list);
      else this.blockList(list, flush);
      this.depth--;
      return list;
    }
    if (!anchorToken && !tagToken) throw this.unexpected("node content");
    return this.named(anchor, { ...emptyScalar(Math.max(anchorToken?.end ?? 0, tagToken?.end ?? 0)), tag, anchored });
  }

  private blockMap(map: MapNode): void {
    this.tokens.next();
    while (!this.accept("dedent")) {
      const mark = this.accept("?");
      if (!mark) throw this.unexpected("key");
      const pair = this.pair(mark.start, this.nodeUnless(AFTER_MAP_PART, mark.end, "map"), AFTER_MAP_PART, "map");
      map.pairs.push(pair);
      map.end = pair.value.end;
    }
  }

  /** A flush list stands in the column of its key, so no indentation opens or closes it. */
  private blockList(list: ListNode, flush: boolean): void {
    if (!flush) this.tokens.next();
    for (let dash = this.accept("-"); dash; dash = this.accept("-")) {
      const item = this.nodeUnless(flush ? AFTER_FLUSH_ITEM : AFTER_ITEM, dash.end, "block");
      list.items.push(item);
      list.starts.push(dash.start);
      list.end = item.end;
    }
    if (!flush && !this.accept("dedent")) throw this.unexpected("'-' indicator");
  }

  private flowMap(map: MapNode): void {
    map.end = this.flowEntries("}", (start) => {
      if (this.tokens.peek().type === "?") map.pairs.push(this.flowPair("}"));
      else {
        const key = this.node("flow");
        map.pairs.push({ start, key, value: emptyScalar(key.end), afterColon: key.end });
      }
    });
  }

  private flowList(list: ListNode): void {
    list.end = this.flowEntries("]", (start) => {
      list.starts.push(start);
      if (this.tokens.peek().type !== "?") list.items.push(this.node("flow"));
      else {
        const pair = this.flowPair("]");
        list.items.push({ type: "map", start, end: pair.value.end, anchored: false, flow: true, pairs: [pair] });
      }
    });
  }

  /** Returns the offset after the closing bracket. */
  private flowEntries(close: "]" | "}", entry: (start: number) => void): number {
    const { tokens } = this;
    const open = tokens.next();
    while (tokens.peek().type !== close) {
      entry(tokens.peek().start);
      if (tokens.peek().type !== close && !this.accept(",")) throw this.unexpected(`',' or '${close}'`, open.start);
    }
    return tokens.next().end;
  }

  private flowPair(close: "]" | "}"): Pair {
    const mark = this.tokens.next();
    return this.pair(mark.start, this.nodeUnless([":", ",", close], mark.end, "flow"), [",", close], "flow");
  }

  private pair(start: number, key: YamlNode, stops: readonly TokenType[], context: Context): Pair {
    const colon = this.accept(":");
    const afterColon = colon?.end ?? key.end;
    return {
      start,
      key,
      afterColon,
      value: colon ? this.nodeUnless(stops, afterColon, context) : emptyScalar(key.end),
    };
  }

  private alias({ start, end }: Token): AliasNode {
    const target = this.anchors.get(this.text.slice(start + 1, end));
    // go-yaml names the anchor here, but an unquoted password that starts with a star looks just the same.
    if (!target) throw new YamlFault("value", "unknown anchor referenced", start);
    return { type: "alias", start, end, anchored: false, target };
  }

  private named<T extends AliasNode["target"]>(anchor: string | undefined, node: T): T {
    if (anchor !== undefined) this.anchors.set(anchor, node);
    return node;
  }

  private count(at: number): void {
    if (++this.nodes > YAML_LIMITS.nodes)
      throw new YamlFault("limit", `document has more than ${YAML_LIMITS.nodes} values`, at);
  }

  private descend(at: number): void {
    if (++this.depth > YAML_LIMITS.depth) throw tooDeep(at);
  }

  private accept(type: TokenType): Token | undefined {
    return this.tokens.peek().type === type ? this.tokens.next() : undefined;
  }

  private unexpected(expected: string, opened?: number): YamlFault {
    const { start, type } = this.tokens.peek();
    // go-yaml puts the end of the input on a line of its own.
    const pastEnd = type === "end" && start > 0 && !/[\r\n]/.test(this.text.charAt(start - 1));
    return new YamlFault(pastEnd ? "end" : "parser", `did not find expected ${expected}`, start, opened);
  }
}

/** `map` is a block map's key or value, where a list may stand without indentation. */
type Context = "block" | "map" | "flow";

function scalarNode(scalar: ScalarText, tag: string | undefined, anchored: boolean): ScalarNode {
  const { start, end, style, value, pieces, indent } = scalar;
  return { type: "scalar", start, end, anchored, style, value, pieces, indent, tag };
}

function emptyScalar(at: number): ScalarNode {
  return scalarNode({ start: at, end: at, style: "plain", value: "", pieces: [], indent: 0 }, undefined, false);
}
