/** What one line of a crash log complains of. */
export interface Clue {
  readonly kind: "missing" | "folder" | "denied" | "too-open" | "read-only" | "unset";
  /** A path, or for `unset` a variable's name. Undefined where the runtime gives none. */
  readonly name: string | undefined;
  /** Its index in the log. */
  readonly line: number;
  /** It is among the last things said, and is not logged as harmless. */
  readonly isFinal: boolean;
}

export const MOST_LINES = 300;
const LONGEST_LINE = 4000;
/** How many lines may follow a final one, stack frames apart. */
const MOST_LINES_AFTER = 6;

const P = String.raw`([^\s"'\x60:,;()<>]{1,512})`;
const X = "([A-Z][A-Z0-9_]{1,120})";
const QUOTE = String.raw`["'\x60‘’]`;

/** `%P` stands for a path and `%X` for a variable. The first match in a line decides. */
const SHAPES: readonly (readonly [Clue["kind"], string])[] = [
  ["too-open", `key file "%P" has group or world access`],
  ["too-open", "Permissions \\d+ for '%P' are too open"],
  ["too-open", "permissions on %P are too open"],
  ["denied", `cannot load certificate(?: key)? "%P": BIO_new_file.{0,120}Permission denied`],
  ...(
    [
      ["missing", "[Nn]o such file(?: or directory)?"],
      ["folder", "[Ii]s a directory"],
      ["denied", "[Pp]ermission denied"],
      ["read-only", "[Rr]ead-only file system"],
    ] as const
  ).flatMap(([kind, words]): [Clue["kind"], string][] => [
    [kind, `${words} @ \\w+ - (?:fd:\\d+ )?%P`],
    [kind, `${words}(?::|, \\w+) ${QUOTE}%P${QUOTE}`],
    [kind, `(?:^|[\\s"'\`‘=])%P${QUOTE}?(?:: (?:\\[Errno \\d+\\] )?| \\(| failed \\(\\d+: )${words}`],
  ]),
  ["missing", "NoSuchFileException: %P"],
  ["missing", "Unable to access jarfile %P"],
  ["missing", "Cannot find module '(/[^\\s']{1,512})'"],
  ["missing", `cannot load certificate(?: key)? "%P": BIO_new_file\\(\\) failed`],
  ["missing", "Could not find (?:file|a part of the path) '%P'"],
  ["missing", `(?:[Ff]ile|[Pp]ath|[Cc]onfig(?:uration)?) ${QUOTE}?%P${QUOTE}? (?:does not exist|(?:was )?not found)`],
  ["missing", "(?:[Ff]ile not found|[Ff]ile does not exist): %P"],
  ["missing", "sh: (?:(?:line )?\\d+: )?(/[^\\s:]{1,512}): not found"],
  ["denied", "AccessDeniedException: %P"],
  ["denied", "Access to the path '%P' is denied"],
  ["missing", "\\(os error 2\\)|code: 2, kind: NotFound"],
  ["folder", "\\(os error 21\\)|EISDIR"],
  ["denied", "\\(os error 13\\)|code: 13, kind: PermissionDenied"],
  ["unset", `key not found: "%X"`],
  ["unset", "KeyError: '%X'"],
  ["unset", "Could not resolve placeholder '([\\w.-]{1,120})'"],
  ["unset", "Set the %X environment variable"],
  ["unset", `[Ee]nv(?:ironment)? var(?:iable)? (?:not (?:found|set|defined)|is (?:required|missing)): ${QUOTE}?%X`],
  ["unset", "The %X environment variable is empty or not set"],
  ["unset", "\\b(\\w{1,120}): (?:unbound variable|parameter (?:null or )?not set)"],
  [
    "unset",
    `\\b%X${QUOTE}?(?: (?:environment |env )?var(?:iable)?)? (?:must be (?:provided|defined|set|specified)|(?:is )?not (?:set|defined)|is (?:required|missing|unset))`,
  ],
  ["unset", `[Mm]issing (?:required )?(?:environment|env) var(?:iable)?s?:? ${QUOTE}?%X`],
  ["unset", `required key %X missing value`],
  ["unset", "\\b%X\\b.{0,80}(?:NotPresent|environment variable not found)"],
  ["unset", `unknown "(\\w{1,120})" variable`],
];

export const HARMLESS =
  /^[IW]\d{4} |\b(?:level|lvl|severity)"?[=:] ?"?(?:info|debug|trace|warn|notice)|^.{0,60}?(?:\b(?:INFO|DEBUG|TRACE|WARN|WARNING|NOTICE)\b|\[(?:info|debug|warn|warning|notice)\]|\b(?:info|[Ww]arning): )|\b(?:using defaults?|skipping|ignoring|ignored|falling back|continuing|disabling|defaulting)\b|[,;] [\w ]{0,60}disabled\.?$|, request: "/;
/** A failure of another kind. What was said before it did not stop the program. */
const OTHER_FAILURE =
  /connection refused|ECONNREFUSED|no such host|\bENOTFOUND|i\/o timeout|timed out|deadline exceeded|authentication failed|address already in use|out of memory|OutOfMemoryError|nil pointer dereference/i;
/** Messages of images that name no variable on the line that tells of the failure. */
const UNNAMED: readonly (readonly [RegExp, string])[] = [
  [/superuser password is not specified/, "POSTGRES_PASSWORD"],
  [/^\s*- MYSQL_ROOT_PASSWORD$|specify one of MYSQL_ROOT_PASSWORD/, "MYSQL_ROOT_PASSWORD"],
  [/specify one of MARIADB_ROOT_PASSWORD/, "MARIADB_ROOT_PASSWORD"],
];
const STACK_FRAME =
  /^(?:\s|$|[})\]]|from |goroutine |created by |Node\.js v|exit status|note: |[\w./*()[\]-]{1,512}\(.*\)$)/;

let patterns: (readonly [Clue["kind"], RegExp])[] | undefined;

/** Last line first. */
export function cluesIn(log: string): Clue[] {
  patterns ??= SHAPES.map(([kind, shape]) => [kind, new RegExp(shape.replace("%P", () => P).replace("%X", () => X))]);
  const lines = log.split("\n");
  const clues: Clue[] = [];
  let after = 0;
  let isOvertaken = false;
  for (let line = lines.length - 1; line >= Math.max(0, lines.length - MOST_LINES); line--) {
    const text = plainLine(lines[line] ?? "");
    const isHarmless = HARMLESS.test(text);
    const isFinal = after <= MOST_LINES_AFTER && !isHarmless && !isOvertaken;
    if (!STACK_FRAME.test(text)) after++;
    const complaint = settingIn(text, lines, line) ?? complaintIn(text, patterns);
    if (complaint && !isOtherKeyError(text, lines, line)) clues.push({ ...complaint, line, isFinal });
    isOvertaken ||= !complaint && !isHarmless && OTHER_FAILURE.test(text);
  }
  return clues;
}

type Complaint = Pick<Clue, "kind" | "name">;

function complaintIn(text: string, shapes: NonNullable<typeof patterns>): Complaint | undefined {
  for (const [kind, pattern] of shapes) {
    const match = pattern.exec(text);
    if (!match) continue;
    const [whole, name] = match;
    if (kind === "unset")
      return { kind, name: name && /^(?:unknown |Could not resolve)/.test(whole) ? variableName(name) : name };
    // In "Error: No such file…" the word before the colon is no path.
    return { kind, name: /[/.]/.test(name ?? "") ? name : undefined };
  }
  return undefined;
}

function settingIn(text: string, lines: readonly string[], line: number): Complaint | undefined {
  const fixed = UNNAMED.find(([pattern]) => pattern.test(text))?.[1];
  if (fixed) return { kind: "unset", name: fixed };
  // Pydantic puts the setting on one line and the complaint on the next.
  const isSetting =
    /^\w{1,120}$/.test(text) &&
    /^\s+[Ff]ield required/.test(lines[line + 1] ?? "") &&
    lines.slice(Math.max(0, line - 30), line).some((before) => /validation errors? for \w*Settings/.test(before));
  return isSetting ? { kind: "unset", name: variableName(text) } : undefined;
}

/** The variable that sets a property such as `db.password`. */
function variableName(property: string): string {
  return property.toUpperCase().replace(/[.-]/g, "_");
}

/** Any dictionary raises KeyError. Where there is a traceback, it shows whether that was the environment. */
function isOtherKeyError(text: string, lines: readonly string[], line: number): boolean {
  if (!text.startsWith("KeyError: ")) return false;
  const before = lines.slice(Math.max(0, line - 8), line).join("\n");
  return /^\s+File "/m.test(before) && !/env|frozen os|\/os\.py/i.test(before);
}

/** The last lines with their indexes, passing over stack frames unless there is nothing else. */
export function lastWords(log: string, count: number): [index: number, line: string][] {
  const lines = [...log.split("\n").entries()].filter(([, line]) => line.trim() !== "").slice(-MOST_LINES);
  const said = lines.filter(([, line]) => !STACK_FRAME.test(plainLine(line)));
  return (said.length > 0 ? said : lines).slice(-count);
}

/** The index of the last line that passes a test. */
export function findLine(log: string, passes: (line: string) => boolean): number | undefined {
  const lines = log.split("\n");
  const index = lines.findLastIndex((line, place) => place >= lines.length - MOST_LINES && passes(plainLine(line)));
  return index < 0 ? undefined : index;
}

/** Without colours, and without the escapes of JSON and logfmt. */
export function plainLine(line: string): string {
  return (
    line
      .slice(0, LONGEST_LINE)
      // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour sequence
      .replace(/\u001b\[[\d;]*m|\r/g, "")
      .replace(/\\{1,3}(["/])/g, "$1")
      .replaceAll("\\u0027", "'")
      .replace(/\\[nt]/g, " ")
  );
}
