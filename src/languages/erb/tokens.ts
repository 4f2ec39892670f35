export interface Token {
  readonly type: "string" | "regexp" | "word" | "number" | "sign" | "opaque";
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const TOKEN =
  /([ \t\r]+|\\\n|#[^\n]*)|('(?:[^'\\]|\\.)*'|"(?:[^"\\#]|\\.|#\{[^{}]*\}|#(?!\{))*")|(`[^`]*`|%[wiqQ][[({][^\])}]*[\])}])|([@$]?[A-Za-z_]\w*(?:::[A-Z]\w*)*(?:[?!](?!=))?)|(\d[\d_]*(?:\.\d+)?)|(&&|\|\|=?|[=!<>+-]=|=~|=>|&\.|::|<<|.)/sy;
const REGEXP = /\/(?:[^/\\\n]|\\.)*\/[a-z]*/y;

/** Ruby's tokens between two offsets, as statements: split at line ends and semicolons outside brackets. */
export function statementsOf(text: string, start: number, end: number): Token[][] {
  const code = text.slice(start, end);
  const statements: Token[][] = [[]];
  let depth = 0;
  for (let position = 0; position < code.length; ) {
    const current = statements.at(-1) ?? [];
    const previous = current.at(-1);
    const startsValue = !previous || (previous.type === "sign" && !/^[)\]}]$/.test(previous.text));
    REGEXP.lastIndex = position;
    TOKEN.lastIndex = position;
    const regexp = startsValue ? REGEXP.exec(code)?.[0] : undefined;
    const [whole = code.slice(position), space, string, opaque, word, number] = regexp
      ? [regexp]
      : (TOKEN.exec(code) ?? []);
    const type = regexp ? "regexp" : string ? "string" : opaque ? "opaque" : word ? "word" : number ? "number" : "sign";
    const token: Token = { type, text: whole, start: start + position, end: start + position + whole.length };
    position += whole.length;
    if (space) continue;
    if (whole === "\n" || whole === ";") {
      const continues =
        whole === "\n" &&
        (/^(?:[.,+?:=]|&&|\|\||and|or)$/.test(previous?.text ?? "") ||
          /^\s*&?\.\w/.test(code.slice(position, position + 200)));
      if (depth <= 0 && !continues) statements.push([]);
      continue;
    }
    if (type === "sign") depth += Number("([{".includes(whole)) - Number(")]}".includes(whole));
    current.push(token);
  }
  return statements.filter((tokens) => tokens.length > 0);
}

/** The index of the first token outside brackets that passes a test, or -1. */
export function findOutside(tokens: readonly Token[], passes: (token: Token, index: number) => boolean): number {
  let depth = 0;
  return tokens.findIndex((token, index) => {
    if (token.type === "sign" && ")]}".includes(token.text)) depth--;
    const isMatch = depth <= 0 && tokens[index - 1]?.text !== "." && passes(token, index);
    if (token.type === "sign" && "([{".includes(token.text)) depth++;
    return isMatch;
  });
}
