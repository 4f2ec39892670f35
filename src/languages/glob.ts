/** How one program reads `*`, `?` and `[a-z]`. In all of them a backslash makes the next character plain. */
export interface GlobDialect {
  /** As in Go's `path.Match`: only `^` negates a bracket, and a malformed pattern matches nothing. */
  readonly strictBrackets?: boolean;
  /** `*` and `?` do not match a slash. */
  readonly stopsAtSlash?: boolean;
  /** `**` matches slashes all the same. */
  readonly doubleStar?: boolean;
}

interface Token {
  readonly accepts: (character: string) => boolean;
  /** It takes any number of characters, as `*` does. */
  readonly repeats?: boolean;
}

const TOKEN = /\*+|\\.|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|./gsu;
const STRICT_TOKEN = /\*+|\\.|\[\^?(?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+\]|./gsu;
const BRACKET_MEMBER = /\[:(\w+):\]|\\?(.)(?:-\\?(.))?/gsu;
const CLASSES: ReadonlyMap<string, RegExp> = new Map([
  ["alpha", /[A-Za-z]/],
  ["digit", /\d/],
  ["alnum", /[A-Za-z\d]/],
  ["upper", /[A-Z]/],
  ["lower", /[a-z]/],
  ["space", /\s/],
  ["blank", /[ \t]/],
]);

/**
 * A pattern, by default as a shell or Git reads it. Matching takes time in proportion to the lengths of the pattern
 * and the text multiplied, where a regular expression could take far longer.
 */
export class Glob {
  readonly hasWildcard: boolean;
  private readonly tokens: readonly Token[];

  constructor(pattern: string, dialect: GlobDialect = {}) {
    const written = pattern.match(dialect.strictBrackets ? STRICT_TOKEN : TOKEN) ?? [];
    this.hasWildcard = written.some((token) => /^[*?]/.test(token) || isBracket(token));
    this.tokens = written.map((token) => toToken(token, dialect));
  }

  matches(text: string): boolean {
    return this.prefixLengths(text).at(-1) === text.length;
  }

  /** The lengths of the starts of the text that match, ascending: `*.` gives 2 and 4 for `a.b.c`. */
  prefixLengths(text: string): number[] {
    return matchedLengths(this.tokens, text);
  }

  suffixLengths(text: string): number[] {
    return matchedLengths(this.tokens.toReversed(), [...text].reverse());
  }
}

/** Reads the text once, and keeps the set of tokens that could take the next character. */
function matchedLengths(tokens: readonly Token[], characters: Iterable<string>): number[] {
  const enter = (positions: Set<number>, position: number): Set<number> => {
    positions.add(position);
    return tokens[position]?.repeats ? positions.add(position + 1) : positions;
  };
  let positions = enter(new Set(), 0);
  const lengths = positions.has(tokens.length) ? [0] : [];
  let length = 0;
  for (const character of characters) {
    const next = new Set<number>();
    for (const position of positions) {
      const token = tokens[position];
      if (token?.accepts(character)) enter(next, token.repeats ? position : position + 1);
    }
    if (next.size === 0) break;
    positions = next;
    length += character.length;
    if (positions.has(tokens.length)) lengths.push(length);
  }
  return lengths;
}

function isBracket(token: string): boolean {
  return token.length > 2 && token.startsWith("[");
}

function toToken(token: string, { strictBrackets, stopsAtSlash, doubleStar }: GlobDialect): Token {
  if (/^[*?]/.test(token)) {
    const crossesSlash = !stopsAtSlash || (doubleStar === true && token.length > 1);
    return { accepts: (character) => crossesSlash || character !== "/", repeats: token !== "?" };
  }
  if (isBracket(token)) return bracketToken(token, strictBrackets ? /^\[\^/ : /^\[[!^]/);
  if (strictBrackets && (token === "[" || token === "\\")) return { accepts: () => false };
  const plain = token.replace(/^\\(?=.)/s, "");
  return { accepts: (character) => character === plain };
}

function bracketToken(token: string, negation: RegExp): Token {
  const isNegated = negation.test(token);
  const members = [...token.slice(isNegated ? 2 : 1, -1).matchAll(BRACKET_MEMBER)];
  const code = (character: string): number => character.codePointAt(0) ?? 0;
  const isMember = (character: string): boolean =>
    members.some(([, name, low = "", high = low]) =>
      name ? CLASSES.get(name)?.test(character) : code(low) <= code(character) && code(character) <= code(high),
    );
  return { accepts: (character) => isMember(character) !== isNegated };
}
