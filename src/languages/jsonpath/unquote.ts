const SIMPLE: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  "\\": "\\",
};
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-3][0-7]{2}|.?)/gs;

/** The text of a string in single or double quotes, with Go's escapes. Undefined when an escape is wrong. */
export function unquote(quoted: string): string | undefined {
  let valid = true;
  const text = quoted.slice(1, -1).replace(ESCAPE, (_, code: string) => {
    const character = code === quoted[0] ? code : code.length > 1 ? fromNumber(code) : SIMPLE[code];
    valid &&= character !== undefined;
    return character ?? "";
  });
  return valid ? text : undefined;
}

function fromNumber(code: string): string | undefined {
  const point = /^\d/.test(code) ? Number.parseInt(code, 8) : Number.parseInt(code.slice(1), 16);
  return point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff) ? undefined : String.fromCodePoint(point);
}
