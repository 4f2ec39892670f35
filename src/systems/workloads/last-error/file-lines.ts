import { posix } from "node:path";
import {
  anchorsIn,
  holdsAnchor,
  identifiersIn,
  lineNumbersIn,
  messageOf,
  pathsIn,
  quotedIn,
} from "../../../containers/anchors.ts";
import { type ErrorLine, errorBefore } from "../../../containers/last-error.ts";
import { only } from "../../../model/collections.ts";
import {
  bestPlace,
  fileAt,
  type Given,
  type GivenPlace,
  isProgramSource,
  isScript,
  lineIn,
  lineNumberOf,
  placesOf,
} from "./given-text.ts";
import { type Grounding, type LastError, rejected } from "./grounding.ts";
import { ABOUT_INPUT } from "./quoted-inputs.ts";
import { repairsAt } from "./repairs.ts";
import { speltSetting } from "./spelt-keys.ts";

/** A parser notices a missing end only at the next token, which may be some lines on. */
const MOST_LINES_BACK = 3;
const SHELL_POSITION = /^(?:\S*\/)?(?:ba|da|a|z)?sh: (?:-c: )?(?:line )?(\d+): /;
const REPEATED = /duplicate|multiple|repeated|already|twice|more than once/i;
const CODE_ERROR = /\b(?:Syntax|Indentation|Tab|Name|Reference|ModuleNotFound|Import|Parse) ?Error\b|syntax error/i;

/** The error gives a line number, in a file or script that the container was given. */
export function groundPosition(error: LastError): Grounding | undefined {
  const named = only(namedFiles(error).map(({ file }) => file));
  // A report of several faults starts with the one that the others may follow from.
  for (const line of error.lines.toReversed()) {
    const place = positionIn(error, line, named);
    if (!place) continue;
    const [word, quoting] = wordNear(error, place, line) ?? [place, line];
    return rejected(error, word, quoting, repairsAt(error, word));
  }
  return groundCode(error);
}

function positionIn(error: LastError, { text }: ErrorLine, named: Given | undefined): GivenPlace | undefined {
  const paths = pathsIn(messageOf(text));
  for (const { path, line } of paths) {
    const file = line === undefined ? undefined : fileAt(error, error.given, path);
    if (file && line !== undefined && !isProgramSource(file)) return lineIn(file, line);
  }
  const inShell = SHELL_POSITION.exec(text)?.[1];
  if (inShell) {
    const script = error.given.find((_, index) => /^-\w*c$/.test(error.given[index - 1]?.text ?? ""));
    // BusyBox counts the lines of `sh -c` from 0.
    return script?.kind === "argument" ? lineIn(script, Math.max(1, Number(inShell))) : undefined;
  }
  const number = lineNumbersIn(text).at(-1);
  if (number === undefined) return undefined;
  if (named) return lineIn(named, number);
  if (paths.some(({ path, line }) => line === number && path.includes("/"))) return undefined;
  // With no name to go by, the line must hold something that the error quotes.
  const files = error.given.filter((given) => given.kind === "file" && !isProgramSource(given));
  const places = files.flatMap((file) => lineIn(file, number) ?? []);
  return only(places.filter((place) => error.lines.some((line) => wordNear(error, place, line))));
}

/** The word of the error that stands on the line, or just before it, and the log line that has the word. */
function wordNear({ lines }: LastError, place: GivenPlace, first: ErrorLine): [GivenPlace, ErrorLine] | undefined {
  const number = lineNumberOf(place);
  const anchors = [first, ...lines].flatMap((line) => {
    const message = messageOf(line.text);
    return [...quotedIn(message), ...identifiersIn(message)]
      .filter((word) => /\w\w/.test(word))
      .map((word) => ({ word, line }));
  });
  for (let back = 0; back <= (isScript(place.given) ? 0 : MOST_LINES_BACK); back++) {
    const span = lineIn(place.given, number - back)?.span;
    if (!span) break;
    const part = { ...place.given, text: place.given.text.slice(span.start, span.end) };
    for (const { word, line } of anchors) {
      const inner = placesOf(word, [part])[0]?.span;
      if (inner)
        return [{ given: place.given, span: { start: span.start + inner.start, end: span.start + inner.end } }, line];
    }
  }
  return undefined;
}

/** Every failure of mounted code passes through one of its lines. Only one in the code's own text is that line's fault. */
function groundCode(error: LastError): Grounding | undefined {
  const line = error.lines.find(({ text }) => CODE_ERROR.test(text));
  if (!line || /JSON|YAML/i.test(line.text)) return undefined;
  const frames = error.log
    .split("\n")
    .slice(Math.max(0, line.index - 6), line.index + 1)
    .flatMap((text) => pathsIn(text.slice(0, 1000)));
  const frame = frames.findLast(({ line: number }) => number !== undefined);
  const file = frame && fileAt(error, error.given, frame.path);
  const place = file && lineIn(file, frame.line ?? 0);
  return place && rejected(error, place, line);
}

/** The given files that the error names, each once, with the last line that names it. */
function namedFiles(error: LastError): { file: Given; line: ErrorLine }[] {
  const named = error.lines.flatMap((line) =>
    pathsIn(messageOf(line.text)).flatMap(({ path }) => {
      const file = fileAt(error, error.given, path);
      return file && !isProgramSource(file) && !isScript(file) ? [{ file, line }] : [];
    }),
  );
  return named.filter(({ file }, index) => named.findIndex((other) => other.file.name === file.name) === index);
}

/** The error names one file and no line of it. A word that it quotes may still show the line. */
export function groundFile(error: LastError): Grounding | undefined {
  const named = only(namedFiles(error).filter(({ line }) => line.isComplaint));
  if (!named) return undefined;
  for (const line of error.lines) {
    const words = anchorsIn(messageOf(line.text)).filter((word) => !holdsAnchor(named.file.name, word));
    const repeat = REPEATED.test(line.text)
      ? words.map((word) => placesOf(word, [named.file])[1]).find(Boolean)
      : undefined;
    const quoted = bestPlace(words, [named.file]);
    // What comes before the file's name only says what the program was doing: "cannot load config file".
    const reason = messageOf(line.text).split(posix.basename(named.file.name)).at(-1) ?? "";
    const spelt =
      line === named.line && ABOUT_INPUT.test(reason) ? speltSetting(reason, named.file, quoted) : undefined;
    const place = repeat ?? spelt ?? quoted;
    if (place) return rejected(error, place, line, repairsAt(error, place));
  }
  // A main file may get the blame for one that it includes, whose own error came earlier.
  const earlier = errorBefore(error.log, error.lines.at(-1)?.index ?? 0).toReversed();
  return groundPosition({ ...error, lines: earlier }) ?? rejected(error, { given: named.file }, named.line);
}
