import { isUtf8 } from "node:buffer";

// Go's strings are bytes. Here they are text, and a byte that is not UTF-8 is a lone surrogate, U+DC80 to U+DCFF.

const STRAY_BASE = 0xdc00;
const STRAY = /[\udc80-\udcff]/u;
const EVERY_STRAY = /[\udc80-\udcff]/gu;
const AROUND_STRAY = /([\udc80-\udcff])/u;

export function strayByte(character: string): number | undefined {
  return STRAY.test(character) ? character.charCodeAt(0) - STRAY_BASE : undefined;
}

export function byteAsText(byte: number): string {
  return String.fromCharCode(byte < 0x80 ? byte : STRAY_BASE + byte);
}

export function toBytes(text: string): Buffer {
  if (!STRAY.test(text)) return Buffer.from(text);
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let length = 0;
  for (const [index, part] of text.split(AROUND_STRAY).entries()) {
    if (index % 2 === 1) bytes[length++] = part.charCodeAt(0) - STRAY_BASE;
    else if (part !== "") length += bytes.write(part, length);
  }
  return bytes.subarray(0, length);
}

export function fromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const first = bytes[at] ?? 0;
    const width = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc2 ? 2 : 1;
    const valid = width > 1 && isUtf8(bytes.subarray(at, at + width));
    text += valid ? bytes.toString("utf8", at, at + width) : byteAsText(first);
    at += valid ? width : 1;
  }
  return text;
}

export function byteLength(text: string): number {
  return STRAY.test(text) ? toBytes(text).length : Buffer.byteLength(text);
}

export function sliceBytes(text: string, start: number, end?: number): string {
  return /^[ -~]*$/.test(text) ? text.slice(start, end) : fromBytes(toBytes(text).subarray(start, end));
}

/** As Go reads a string character by character: a stray byte becomes U+FFFD. */
export function validText(text: string): string {
  return STRAY.test(text) ? fromBytes(toBytes(text)).replace(EVERY_STRAY, "\ufffd") : text;
}

/** Go orders strings by their bytes, which differs from UTF-16 order only from the surrogates upward. */
export function compareText(a: string, b: string): number {
  if (/[\ud800-\uffff]/.test(a) || /[\ud800-\uffff]/.test(b)) return Buffer.compare(toBytes(a), toBytes(b));
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The text with one character for each byte, so that string methods and patterns count bytes. */
export function toLatin1(text: string): string {
  return toBytes(text).toString("latin1");
}

export function fromLatin1(bytes: string): string {
  return fromBytes(Buffer.from(bytes, "latin1"));
}
