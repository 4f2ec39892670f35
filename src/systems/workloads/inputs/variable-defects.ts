import { formatOfFile } from "../../../languages/formats/index.ts";
import { decodeBase64 } from "../../../model/contents.ts";
import { BAD_PEM, type Defect, ENCODED_PEM } from "./defect.ts";
import { syntaxDefect } from "./file-defects.ts";

const URL_START = /^[a-z][\w+.:-]{1,30}:\/\//i;
const CREDENTIAL_NAME =
  /pass(?:word|wd)?$|pwd$|token$|api[_-]?key$|secret(?:[_-]?key)?$|access[_-]?key(?:[_-]id)?$|user(?:name)?$/i;
const BAD_URL =
  /invalid control character|(?:invalid|malformed) (?:URL|URI|port|header|userinfo|dsn|connection)|Illegal character|bad URI|InvalidURL|ERR_INVALID_(?:URL|CHAR)|unsupported protocol scheme|missing (?:protocol )?scheme|(?:not|to) parse.{0,30}(?:URL|URI|dsn)|percent-encoded|Port could not be cast|first path segment in URL/i;
export const BAD_LOGIN =
  /auth(?:entication)? fail|access denied for user|invalid (?:password|credentials|token|header|username)|WRONGPASS|NOAUTH|no password supplied|login failed|unauthorized|SignatureDoesNotMatch/i;
/** How Python, Go, Java and Ruby refuse to read a number or a boolean from no text. */
const EMPTY_TEXT =
  /(?:invalid (?:literal|value)|could not convert|parsing|For input string).{0,40}\s(?:''|"")(?::|\s*$| \()/;
const BAD_BYTES = /nul byte|null byte|setenv: invalid argument|invalid environment variable|invalid UTF-8/i;

export function variableDefect(name: string, text: string): Defect | undefined {
  return (
    bytesDefect(text) ??
    lineEndDefect(name, text) ??
    emptyDefect(name, text) ??
    encodingDefect(name, text) ??
    urlDefect(text) ??
    edgeDefect(name, text) ??
    embeddedDefect(name, text)
  );
}

function bytesDefect(text: string): Defect | undefined {
  const common = { sign: BAD_BYTES, cure: { type: "encode" } } as const;
  if (text.includes("\0"))
    return {
      ...common,
      problem: "holds a NUL byte, which no variable can",
      brief: "holds a NUL byte",
      weight: "fatal",
    };
  // Bytes that are no UTF-8 were decoded to this character.
  if (!text.includes("\ufffd")) return undefined;
  return { ...common, problem: "is binary, and a variable must be UTF-8", brief: "is binary", weight: "doubtful" };
}

/** `echo` and most editors add one. */
export function lineEndDefect(name: string, text: string): Defect | undefined {
  const line = text.replace(/\r?\n$|\r$/, "");
  if (line === text || line.includes("\n")) return undefined;
  const common = {
    problem: "ends in a line break, which a variable keeps",
    brief: "ends in a line break",
    weight: "doubtful",
    cure: { type: "trim" },
    quotes: line ? ["\\n", "\\r", "%0A", '\n"', "\n'", "\n:"].map((ending) => line + ending) : [],
  } as const;
  if (URL_START.test(line)) return { ...common, sign: BAD_URL, isPlain: true };
  if (CREDENTIAL_NAME.test(name)) return { ...common, sign: BAD_LOGIN, isPlain: true };
  return { ...common, sign: /invalid control character|invalid header field value/ };
}

function emptyDefect(name: string, text: string): Defect | undefined {
  if (text !== "" || !/^\w+$/.test(name)) return undefined;
  const named = new RegExp(
    `\\b${name}\\b.*\\b(?:empty|required|missing|not set|must|invalid)|(?:empty|missing|invalid).*\\b${name}\\b`,
  );
  const alike = /pass|pwd/i.test(name) ? BAD_LOGIN : /ur[il]$|dsn$/i.test(name) ? BAD_URL : undefined;
  return {
    problem: "is empty",
    weight: "doubtful",
    sign: new RegExp([named, EMPTY_TEXT, ...(alike ? [alike] : [])].map(({ source }) => source).join("|"), "i"),
    cure: { type: "replace", title: "Give it a value" },
  };
}

function encodingDefect(name: string, text: string): Defect | undefined {
  if (/b(?:ase)?64|encoded/i.test(name) || text.length < 8 || text.length % 4 !== 0) return undefined;
  const problem = "was encoded in base64 twice";
  const common = { problem, brief: "is encoded twice", weight: "doubtful", cure: { type: "decode" } } as const;
  if (text.startsWith(ENCODED_PEM)) return { ...common, sign: BAD_PEM };
  const decoded = decodeBase64(text) ?? "";
  if (/url|uri|dsn/i.test(name) && URL_START.test(decoded)) return { ...common, sign: BAD_URL, isPlain: true };
  // Random text hardly ever decodes to printable characters.
  if (!/^[!-~]{6,}\n?$/.test(decoded)) return undefined;
  const sign = /pass|pwd|token/i.test(name) ? BAD_LOGIN : /(?!)/;
  return { ...common, problem: `looks as if it ${problem}`, sign, quotes: [text] };
}

/** Quotes and spaces that an env file or a copy left around a value. */
function edgeDefect(name: string, text: string): Defect | undefined {
  const inner = /^(["'])([^"'\n]+)\1$/.exec(text)?.[2] ?? text.trim();
  if (inner === text || inner === "" || text.includes("\n")) return undefined;
  const isQuoted = text === text.trim();
  const sign = URL_START.test(inner) ? BAD_URL : CREDENTIAL_NAME.test(name) ? BAD_LOGIN : /(?!)/;
  return {
    problem: isQuoted ? "has quotes around it, which a variable keeps" : "begins or ends with a space",
    brief: isQuoted ? "has quotes around it" : "has a stray space",
    weight: "doubtful",
    sign,
    quotes: [`'${text}'`, `"${text}"`, JSON.stringify(text)],
    cure: { type: isQuoted ? "unquote" : "trim" },
  };
}

/** A document or a certificate that is passed whole in a variable. */
function embeddedDefect(name: string, text: string): Defect | undefined {
  const named = formatOfFile(name.replaceAll("_", "."));
  const isJson = /^\s*\[?\s*\{\s*"/.test(text) || (named === "JSON" && /^\s*[[{]/.test(text));
  const format = isJson ? "JSON" : text.startsWith("-----BEGIN") ? "PEM" : undefined;
  const defect = format && syntaxDefect(format, text);
  return defect && { ...defect, weight: "doubtful" };
}

/** The parts of `postgres://user:password@host:5432/db`, where the password may hold anything. */
const URL_PARTS = /^[a-z][\w+.:-]{1,30}:\/\/(?:(?<user>[^:/@\s]*):(?<password>.*)@)?(?<host>[^/?#;,]*)/is;

export function urlDefect(text: string): Defect | undefined {
  const { password = "", host } = URL_PARTS.exec(text)?.groups ?? {};
  // A list, or text that the program fills in, is no URL yet.
  if (host === undefined || /\$\(|\$\{|\{\{|[,\s]\w+:\/\//.test(text)) return undefined;
  // `https://host:8080/a@b` has a port and no password.
  const isPath = /^\d{2,5}[/?]/.test(password);
  if (!isPath && /[@/?#[\]\s]|%(?![0-9a-f]{2})/i.test(password)) {
    return {
      problem: "is a URL whose password holds a character that must be percent-encoded",
      brief: "has an unescaped password",
      // Some parsers cut at the last `@`, and others at the first.
      weight: /[/?#]/.test(password) ? "wrong" : "doubtful",
      sign: new RegExp(`${BAD_URL.source}|${BAD_LOGIN.source}`, "i"),
      quotes: password.split(/[@/?#]/).filter((piece) => piece.length >= 4),
      cure: { type: "replace", title: "Percent-encode the password in it" },
    };
  }
  // A listener may leave its host out, or write it as `*` or `+`.
  if (isPath || URL.canParse(`x://${host.replace(/^[*+]?(?=:|$)/, "any")}`)) return undefined;
  return {
    problem: "is a URL whose host or port does not parse",
    brief: "is no valid URL",
    weight: "doubtful",
    sign: BAD_URL,
    quotes: [host, host.slice(host.lastIndexOf(":") + 1)].filter((piece) => piece.length >= 4),
    cure: { type: "replace", title: "Correct its host and port" },
  };
}
