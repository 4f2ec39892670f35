const TOKEN = /\\.|\[[!^]?[^\]]+\]|./gsu;

/** A matcher for `*`, `?` and `[a-z]`, where `*` crosses slashes. It backtracks to the last `*` only, so it cannot hang. */
export function wildcard(pattern: string): (text: string) => boolean {
  const tokens = pattern.match(TOKEN) ?? [];
  return (text) => {
    const characters = [...text];
    let [token, position, starToken, starPosition] = [0, 0, -1, 0];
    while (position < characters.length) {
      if (tokens[token] === "*") [starToken, starPosition] = [token++, position];
      else if (accepts(tokens[token], characters[position] ?? "")) [token, position] = [token + 1, position + 1];
      else if (starToken < 0) return false;
      else [token, position] = [starToken + 1, ++starPosition];
    }
    return tokens.slice(token).every((rest) => rest === "*");
  };
}

/** Go's `path.Match`: no wildcard crosses a slash. */
export function pathWildcard(pattern: string): (path: string) => boolean {
  const matchers = pattern.split("/").map(wildcard);
  return (path) => {
    const segments = path.split("/");
    return segments.length === matchers.length && matchers.every((matches, index) => matches(segments[index] ?? ""));
  };
}

function accepts(token: string | undefined, character: string): boolean {
  if (token === undefined) return false;
  if (token === "?" || token === character) return true;
  if (token.startsWith("\\")) return token.slice(1) === character;
  if (!token.startsWith("[") || token.length === 1) return false;
  const negated = /^\[[!^]/.test(token);
  const ranges = token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu);
  return [...ranges].some(([, low = "", high = low]) => low <= character && character <= high) !== negated;
}
