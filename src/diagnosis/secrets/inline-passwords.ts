import { looksLikeCredential, passwordSpans } from "../../model/credentials.ts";
import { stringLeaves } from "../../model/json.ts";
import { CONFIG_MAP, isKind } from "../../model/kinds.ts";
import { isPlain } from "../../model/plain-words.ts";
import type { Resource } from "../../model/resource.ts";

/** Narrower than a credential's name: `credentials: db` names a Secret, which must stay readable in messages. */
const HOLDS_A_PASSWORD = /(?:pass(?:word|wd|phrase)|[._-](?:pass|pwd)|token|api_?key|client_?secret)$/i;
const LINE_WITH_A_PASSWORD = /:\/\/.*@|(?:pwd|password)["']?\s*[=:]/i;
const LONGEST_LINE = 2000;
const NAMES_A_KEY = /pass|token|key|secret|cred/i;
/** In a script, `password = read(…)` is code. */
const CODE = /[([]/;
/** Settings whose value may be plain words. The first group is the name, and the second the value. */
const SETTINGS: readonly RegExp[] = [
  /^[ \t-]{0,80}["']?([\w.-]{2,80})["']?[ \t]{0,8}[:=][ \t]{0,8}([^\s"'`$]\S*(?: +[^\s#$/-]\S*)+)(?: +#.*| *)\r?$/gm,
  /^[ \t-]{0,80}([\w.-]{2,80}): [|>][+-]?\r?\n +(\S.*)/gm,
  /<([\w.-]{2,80})>([^<\n]{1,200})<\//g,
  // With only a space after the name, a sentence could start the same way, unless the name is no ordinary word.
  /^[ \t]{0,80}([a-z]{1,40}[_.-][\w.-]{1,40}|requirepass|masterauth)[ \t]+["']?([^\s"'$#;:=-][^\n\r"'#;]{0,200})/gm,
];

/**
 * The passwords that are written in an object's spec or in a ConfigMap. A status or a log may quote them where no name
 * stands before them.
 */
export function* inlinePasswords(object: Resource): Generator<string> {
  for (const { text, path } of stringLeaves(isKind(object, CONFIG_MAP) ? object.body.data : object.body.spec)) {
    const name = String(path.at(-1));
    const isPassword = HOLDS_A_PASSWORD.test(name) && looksLikeCredential(name, text);
    const values = isPassword ? [text] : text.split("\n").flatMap(passwordsInLine);
    yield* values.filter((value) => !(NAMES_A_KEY.test(value) && isPlain(value)));
    if (!isPassword && /[ <]/.test(text)) yield* passphrasesIn(text);
  }
}

function passwordsInLine(line: string): string[] {
  if (line.length > LONGEST_LINE || !LINE_WITH_A_PASSWORD.test(line)) return [];
  const values = passwordSpans(line).map(({ start, end }) => line.slice(start, end).replace(/;.*/, ""));
  return values.filter((value) => !CODE.test(value));
}

/** In a log, `passphrase: purple monkey dishwasher` is taken for prose. In a file of settings it is a password. */
function passphrasesIn(text: string): string[] {
  const settings = SETTINGS.flatMap((pattern) => [...text.matchAll(pattern)]);
  return settings.flatMap(([, name = "", value = ""]) =>
    looksLikeCredential(name, value.trim()) && !CODE.test(value) ? [value.trim()] : [],
  );
}
