type Token = "*" | ((character: string) => boolean);

const TOKEN = /\[(\^?)((?:(?:\\.|[^\\\]-])(?:-(?:\\.|[^\\\]-]))?)+)\]|\\(.)|[^[\\]/suy;
const RANGE = /\\?(.)(?:-\\?(.))?/gsu;

/** The lengths, in ascending order, of the non-empty starts of `characters` that a glob matches. */
export function matchingPrefixes(glob: string, characters: readonly string[]): number[] {
  // reached[n]: the tokens so far can match the first n characters.
  let reached = [true, ...characters.map(() => false)];
  for (const token of tokensOf(glob) ?? [() => false]) {
    const before = reached;
    const first = before.indexOf(true);
    if (first < 0) return [];
    reached = before.map((_, length) =>
      token === "*" ? length >= first : before[length - 1] === true && token(characters[length - 1] ?? ""),
    );
  }
  return reached.flatMap((matches, length) => (matches && length > 0 ? [length] : []));
}

/** Undefined for a malformed glob, which matches nothing. */
function tokensOf(glob: string): Token[] | undefined {
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  while (TOKEN.lastIndex < glob.length) {
    const match = TOKEN.exec(glob);
    if (!match) return undefined;
    const [whole, negated, ranges, escaped] = match;
    if (ranges !== undefined) tokens.push(classOf(ranges, negated === "^"));
    else if (whole === "*") tokens.push("*");
    else tokens.push((character) => whole === "?" || character === (escaped ?? whole));
  }
  return tokens;
}

function classOf(ranges: string, negated: boolean): Token {
  const code = (character: string): number => character.codePointAt(0) ?? 0;
  const bounds = [...ranges.matchAll(RANGE)].map(([, low = "", high = low]) => ({ low: code(low), high: code(high) }));
  return (character) => bounds.some(({ low, high }) => low <= code(character) && code(character) <= high) !== negated;
}
