import type { Span } from "./field-path.ts";
import { isPlain, looksRandom } from "./plain-words.ts";

// These three are matched against a name in snake case: `adminPassword` and `--admin-password` are `admin_password`.
const CREDENTIAL =
  /pass(?:w(?:or)?d|phrase|code)|(?:token|secret|credential)s?(?=_|$)|(?:^|_)(?:pass|pwd?|pin|creds|salt|pepper|mnemonic|authorization|requirepass|masterauth)(?=_|$)|(?:basic|cli)_?auth$|(?:^|_)(?:cookie|webhook(?:_url)?)$|(?:api|access|secret|private|signing|encryption|master|license|app|auth|session|hmac|jwt|client|shared|account)_?keys?(?=_|$|base)/;
/** Words that make a name say where a credential is or how it is handled: `passwordFile`, `secretName`, `token_ttl`. */
const ABOUT_A_CREDENTIAL =
  /(?:^|_)(?:names?|namespaces?|refs?|kind|group|files?|envs|paths?|dir|url|uri|endpoint|host|port|type|mode|method|policy|provider|store|template|selector|header|field|property|version|ttl|length|size|seconds|timeout|expiry|expiration|interval|enabled|error|exception|(?<!secret_)id)$|(?:password|token)_key$|(?:^|_)(?:existing|max|pull|external|sealed|proxy_pass|[a-z]*[cs]gi_pass|grpc_pass)(?:_|$)|(?:tls|ssl|cert|ca)_secret$/;
const PASSWORD = /pass|pwd?(?:_|$)/;
/** In Kubernetes these fields name a Secret or one of its keys, and elsewhere they hold a credential. The value tells. */
const SAYS_WHICH_SECRET = /^[sS]ecrets?$|auth-secret$|\/.*secret$/;
const OBJECT_NAME = /^[a-z0-9]+(?:[./-][a-z0-9]+)+$/;
const KEY_NAME =
  /(?:^|[._-])(?:user(?:name)?|pass(?:word)?|token|secret|key|id|ur[il]|host|port|name|crt|pem|json|ya?ml)$/i;

/** A template, a variable or a mask. */
const REFERENCE =
  /\{\{|\$\(.{1,200}\)|\$\{.{1,200}\}|<%.{1,200}%>|^\$[A-Z_][A-Z0-9_]*$|^\$[a-z0-9_.:-]*(?:[pP]ass(?:word)?|[tT]oken|[sS]ecret|Key)$|^[‹•]/s;
const KEYWORD =
  /^(?:true|false|yes|no|null|<?nil>?|none|undefined|required|requires|must|missing|empty|[|>][+-]?|[\s*{}[\]]*)$/i;
const OPENS_A_REFERENCE = /^(?:\$\(.*\)|\$\{.*\}|<%.*%>)/;
const OPENS_A_MAP = /^\[?\{[\\"']*[\w.-]+[\\"']*:/;
const PATH = /^\.{0,2}(?:\/[\w.-]+){2,}\/?$/;

/** A name and what joins it to its value: `a=`, `"a": `, `:a=>`, `<a>`, `--a `, or `name: a` and then `value: `. */
const NAME_AND_JOINT =
  /(?<![\w.-])([\w.-]{2,80})(\\*["']?,?(?:\s|\\n){1,80}\\*"?value\\*"?: *|\\*",\\*"value\\*":|\\*["']?\]?(?:[ \t]*(?:=>|:=|%3D|=(?!=+\s))[ \t]*|:[ \t]*|>|, *(?=\\*["'])|[ \t]+(?:is[ \t]+)?))(?:(?:Basic|Bearer|Token) )?/g;
/** Up to the closing quote, or the end of the line. A quote with more of a word behind it closes nothing. */
const QUOTED_VALUE = /(\\*["'`])((?:(?!\1(?![^\s,;:)}\]>\\]|[,;:)}\]>\\]+\w{4}))(?:\\+.|[^\n])){0,4096})/y;
const BARE_VALUE = /\S{0,255}[^\s,;)}\]"'\\]/y;
/** The rest of a sentence, as in `reading token: open /x` and `PASSWORD: parameter not set`. */
const PROSE = /[A-Za-z][a-z']{0,14}(?::? (?![\w.-]+(?:=|:\S))[\w/"'`]|: )/y;

/** Places that hold a credential under no name. The first group is the credential. */
const UNNAMED: readonly RegExp[] = [
  // `https://host:8080/a@b` has a port and no password.
  /:(?<!(?:https?|oci):(?=\/\/[\w.-]+:\d+\/))\/\/[^\s:/@"']{0,256}:([^\s"]{1,512})@/dg,
  /:(?<!ssh:)\/\/(?!git@|[\w.-]+:\d+\/)([^\s:/@"']{1,256})(?::(?![${<])[^\s"]{0,512})?@/dg,
  /(?<![\w.-])[\w.-]{1,64}:(\S{1,512})@(?:tcp|unix)\(/dg,
  /\bidentified by '([^']{1,256})/dgi,
  // Lists of users in a server's settings: `user bob on >pw`, `user bob password pw`, `stats auth bob:pw`.
  /(?:^|\\n|['"])[ \t]{0,80}user \S{1,80} (?:[^\n]{0,200}? )?(?:>|(?:insecure-)?password (?!authentication))([^\s"'\\]+)/dgm,
  /\bstats auth [^\s:]{1,80}:([^\s"'\\]+)/dg,
  /\bBearer ([\w.~+/=-]{16,})/dg,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*((?:(?!-----END)[\w+/=\s\\])+)/dg,
  /\b(?:(?:mysql|mariadb)[\w-]{0,12} (?:.{0,200}? )?-p|redis-cli (?:.{0,200}? )?-a +|(?:mongo(?:sh|dump|restore)?|sshpass|docker login) (?:.{0,200}? )?-p +|curl (?:.{0,200}? )?(?:-u|--user) +["']?[^\s:]{1,80}:)["']?([^\s"']+)/dg,
];
/** fasttemplate's error quotes a whole field, and then its rest, where a password may stand under any name. */
const QUOTED_TEMPLATE: readonly RegExp[] = [
  /(?<=Cannot find end tag=\\?"\}\}\\?" in the template=\\?").+?(?=\\?" starting from |$)/gm,
  /(?<=" starting from \\?" ?[\w./[\]-]{0,120} ?\}?)(?![\w./[\]}-]).+$/gm,
];
/** What stands before a hash that names a thing: an image, a commit, a container. */
const BEFORE_A_DIGEST =
  /(?:sha\d*|commit|revision|digest|checksum|version|container|containerd|docker|cri-o|k8s\.io|sandbox|id)\W{1,4}$/i;

function snakeCase(name: string): string {
  return name
    .replace(/(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z0-9]+/g, "_")
    .replace(/^_|[_\d]+$/g, "")
    .toLowerCase();
}

/** Whether a name says where something is, as `secretName` and `path` do. */
export function isReferenceName(name: string): boolean {
  return name === "key" || ABOUT_A_CREDENTIAL.test(snakeCase(name));
}

export function isCredentialName(name: string): boolean {
  if (!/pass|pw|pin|token|secret|cred|salt|pepper|mnemonic|auth|cookie|webhook|key/i.test(name)) return false;
  const words = snakeCase(name);
  return CREDENTIAL.test(words) && (!ABOUT_A_CREDENTIAL.test(words) || words.endsWith("webhook_url"));
}

/** Whether a value stands for itself, and is no reference, keyword or path. */
export function isLiteral(value: string): boolean {
  return !REFERENCE.test(value) && !KEYWORD.test(value) && !(PATH.test(value) && isPlain(value));
}

/**
 * Whether a setting holds a credential. `secret: db` and `secretKey: tls.key` name an object and a key, but a password
 * stays a password even where an object has the same name.
 */
export function looksLikeCredential(name: string, value: string, isName?: (text: string) => boolean): boolean {
  if (!isCredentialName(name) || !isLiteral(value)) return false;
  if (SAYS_WHICH_SECRET.test(name) && OBJECT_NAME.test(value)) return false;
  if (name === "secretKey" && KEY_NAME.test(value) && isPlain(value)) return false;
  return PASSWORD.test(snakeCase(name)) || !isName?.(value);
}

/** Credentials in any text: what follows a credential's name or flag, and the user part of a URL. */
export function credentialSpans(text: string, isName?: (text: string) => boolean): Span[] {
  const spans = namedSpans(text, isName);
  for (const match of UNNAMED.flatMap((pattern) => [...text.matchAll(pattern)])) {
    const [start, end] = match.indices?.[1] ?? [0, 0];
    if (!REFERENCE.test(text.slice(start, end))) spans.push({ start, end });
  }
  for (const pattern of text.includes("Cannot find end tag") ? QUOTED_TEMPLATE : []) {
    for (const { 0: quoted, index } of text.matchAll(pattern)) spans.push({ start: index, end: index + quoted.length });
  }
  return spans;
}

/** The credentials worth looking for in other texts. A URL's plain user, such as `postgres`, is not. */
export function passwordSpans(text: string): Span[] {
  const isPlainUser = ({ start, end }: Span): boolean => text.endsWith("://", start) && isPlain(text.slice(start, end));
  return credentialSpans(text).filter((span) => !isPlainUser(span));
}

function namedSpans(text: string, isName?: (text: string) => boolean): Span[] {
  const spans: Span[] = [];
  for (const { 0: lead, 1: name = "", 2: joint = "", index } of text.matchAll(NAME_AND_JOINT)) {
    if (index < (spans.at(-1)?.end ?? 0) || !isCredentialName(name)) continue;
    const after = index + lead.length;
    const [, quote = "", quoted] = matchAt(QUOTED_VALUE, text, after) ?? [];
    const word = quoted ?? matchAt(BARE_VALUE, text, after)?.[0] ?? "";
    const value = joint === ">" ? word.replace(/<\/.*/, "") : word;
    const opensReference = OPENS_A_REFERENCE.test(text.slice(after + quote.length, after + 200));
    if (opensReference || OPENS_A_MAP.test(value) || !looksLikeCredential(name, value, isName)) continue;
    const before = text.slice(Math.max(0, index - 3), index);
    const isProse =
      !quote &&
      /^["']?:[ \t]/.test(joint) &&
      (matchAt(PROSE, text, after) || (name === "secret" && /\w $/.test(before) && isPlain(value)));
    if (isProse || (isPlain(value) && !assigns(before, name, joint, value))) continue;
    // Only its start was judged, so that a line full of names costs linear time.
    const rest = !quote && value.length > 250 ? (matchAt(/\S*/y, text, after + value.length)?.[0] ?? "") : "";
    spans.push({ start: after + quote.length, end: after + quote.length + value.length + rest.length });
  }
  return spans;
}

/**
 * `password=x`, `--password x`, `map[password:x]` and `('password', 'x')` assign.
 * `password authentication`, `vault-token:1.2` and `['password', 'user']` do not.
 */
function assigns(before: string, name: string, joint: string, value: string): boolean {
  if (joint === ":") return !/[/:]$/.test(before) && !/^[a-z]+-|^secrets?$/.test(name);
  if (/[:=>%]/.test(joint) || /^(?:requirepass|masterauth)$/.test(name)) return true;
  return joint.includes(",")
    ? /\(b?["']$/.test(before)
    : name.startsWith("-") && !/^(?:--[a-z][a-z-]*(?:=|$)|-\w$)/.test(value);
}

function matchAt(sticky: RegExp, text: string, offset: number): RegExpExecArray | null {
  sticky.lastIndex = offset;
  return sticky.exec(text);
}

/** Words that look generated and name nothing. One in base64 is taken with its signs. */
export function randomSpans(text: string, isName: (text: string) => boolean): Span[] {
  return [...text.matchAll(/[\w+/-]{12,}=*/g)].flatMap(({ 0: run, index }) => {
    const words = [...run.matchAll(/[A-Za-z0-9]{12,}/g)].filter(([word]) => looksRandom(word) && !isName(word));
    if (words.length === 0 || run.split("/").every((part) => isPlain(part) || isName(part))) return [];
    if (words.some(([word]) => /[A-Z]/.test(word))) return [{ start: index, end: index + run.length }];
    return words
      .map(({ 0: word, index: inner }) => ({ start: index + inner, end: index + inner + word.length }))
      .filter(({ start }) => !BEFORE_A_DIGEST.test(text.slice(Math.max(0, start - 16), start)));
  });
}
