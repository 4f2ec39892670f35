import { distinctBy } from "../model/collections.ts";
import { HARMLESS, lastWords, MOST_LINES, plainLine } from "./log-lines.ts";

/** One line of what a program said as it failed. */
export interface ErrorLine {
  /** Its index in the log. */
  readonly index: number;
  /** As logged, which is the form to quote. */
  readonly raw: string;
  /** Without colours and escapes, which is the form to search. */
  readonly text: string;
  /** It says that something is wrong. Other lines only go with one that does. */
  readonly isComplaint: boolean;
}

/** How many lines are looked at, stack frames and usage texts apart. */
const MOST_ERROR_LINES = 12;
/** How many routine lines may follow the error, as when a program says that it shuts down. */
const MOST_LINES_AFTER = 4;
const MOST_LINES_BETWEEN = 30;

const COMPLAINT =
  /error|fatal|fail|panic|exception|emerg|alert|\bcrit|invalid|illegal|unknown|unrecogni[sz]ed|unexpected|unsupported|unable|cannot|can't|could ?n[o']t|\bnot\b|\bno such|\bbad\b|wrong|denied|refused|forbidden|missing|\bmust\b|required|incorrect|malformed|timed out|i\/o timeout|timeout expired|unreachable|no route|in use|read-only|NXDOMAIN|\btoo (?:short|long|small|large|many|few|low|high)|^[EF]\d{4} /i;
const SEVERE = /^.{0,60}?(?:\b(?:ERROR|FATAL|CRITICAL|PANIC)\b|\[(?:emerg|alert|crit|error)\])/;
const STACK_FRAME =
  /^\s+(?:at |from |File "|\.\.\. \d+ |\/\S+\.go:\d)|^\s*[\^~]*\s*$|^\s*[})\]]+,?$|^(?:goroutine |created by |Node\.js v|exit status|note: |Traceback |During handling of|The above exception|\(Background on)|^[\w./*()[\]-]{1,512}\(.*\)$/;
const ACCESS_LOG = /"(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) \S+ HTTP\/[\d.]+" \d{3}/;
const USAGE = /^\s*(?:usage|options|flags|available commands|examples)(?: of \S+)?:/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they tell bytes from text
const BINARY = /[\u0000-\u0008\ufffd]/;

/**
 * The lines of a log's last error, first to last; none if the log does not end in one.
 * A program that still runs tends to log its trouble as warnings, so for it, those count too.
 */
export function lastErrorIn(log: string, isRunning = false): ErrorLine[] {
  const error: ErrorLine[] = [];
  let routine = 0;
  for (const line of spokenLines(log).toReversed()) {
    const isHeeded = line.isComplaint && (isRunning || isReasonFor(line, error[0]));
    const isRoutine = HARMLESS.test(line.text) && !SEVERE.test(line.text) && !isHeeded;
    if (!isRoutine) error.unshift(line);
    else if (error.some(({ isComplaint }) => isComplaint) || ++routine > MOST_LINES_AFTER) break;
    if (error.length === MOST_ERROR_LINES) break;
  }
  const first = error.findIndex(({ isComplaint }) => isComplaint);
  return first < 0 ? [] : error.slice(first).filter((line) => !repeatsCode(line, error));
}

/** Node prints an error's fields after its message. By itself, `code: 'EACCES'` would not say what was denied. */
function repeatsCode(line: ErrorLine, error: readonly ErrorLine[]): boolean {
  const code = /^\s+code: '(\w{1,60})',?$/.exec(line.text)?.[1];
  return code !== undefined && error.some(({ index, text }) => index < line.index && text.includes(code));
}

/** The error before the one that starts at this line, where only routine lines, as of a shutdown, lie between them. */
export function errorBefore(log: string, start: number): ErrorLine[] {
  const isNear = (line: string, index: number): boolean =>
    index >= start - MOST_LINES_BETWEEN && !HARMLESS.test(plainLine(line));
  const before = log.split("\n", start).map((line, index) => (isNear(line, index) ? line : ""));
  return lastErrorIn(before.join("\n"));
}

/** A program may give its reason as a warning, and then stop with an error about the same port. */
function isReasonFor(warning: ErrorLine, error: ErrorLine | undefined): boolean {
  const port = error?.isComplaint ? /\bport (\d{2,5})\b/.exec(error.text)?.[1] : undefined;
  return port !== undefined && warning.text.includes(`:${port}`);
}

/** The lines to show when no cause is known: those of the last error, each once, or else the last that are text. */
export function bestLines(log: string, count: number): [index: number, line: string][] {
  const error = lastErrorIn(log);
  const complaints = error.filter(({ isComplaint }) => isComplaint);
  const distinct = distinctBy(error.length > count ? complaints : error, ({ text }) => text.replace(/\d+/g, ""));
  const lines = distinct.sort((a, b) => a.index - b.index).slice(-count);
  return lines.length > 0
    ? lines.map(({ index, raw }) => [index, raw])
    : lastWords(log, count).filter(([, line]) => !BINARY.test(line));
}

/** The log's tail without stack frames, the source lines that they quote, usage texts and requests served. */
function spokenLines(log: string): ErrorLine[] {
  const lines = log.split("\n");
  const spoken: ErrorLine[] = [];
  let isInUsage = false;
  let isInTraceback = false;
  for (let index = Math.max(0, lines.length - MOST_LINES); index < lines.length; index++) {
    const raw = lines[index] ?? "";
    const text = plainLine(raw);
    const isIndented = /^(?:\s|$)/.test(text);
    isInUsage = USAGE.test(text) || (isInUsage && (isIndented || /^[\w -]+:$/.test(text)));
    isInTraceback = /^\s+File "/.test(text) || (isInTraceback && isIndented);
    const isUnderlined = /^\s*\^+\s*$/.test(lines[index + 1] ?? "");
    if (isInUsage || isInTraceback || isUnderlined || [STACK_FRAME, ACCESS_LOG, BINARY].some((form) => form.test(text)))
      continue;
    spoken.push({ index, raw, text, isComplaint: COMPLAINT.test(text) });
  }
  return spoken;
}
