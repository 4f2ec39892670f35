import { Unknown } from "../../../model/data.ts";
import { BUILTINS } from "../functions/builtins.ts";
import type { CallSite, Functions, TemplateFunction } from "../functions/define.ts";
import { bare, observe, reveal } from "../go/marks.ts";
import { sprintf } from "../go/printf.ts";
import { quoteGo } from "../go/quote.ts";
import { gapPiece, type Piece, plainPiece, Traced } from "../go/traced.ts";
import { type GoValue, integerOf } from "../go/values.ts";
import { spendOnText } from "../limits.ts";
import { SPRIG } from "../sprig/index.ts";
import { PieceText } from "./piece-text.ts";
import { piecesOf } from "./set-run.ts";

// The text functions that only move, cut or wrap their input, written so that each piece keeps its own marks.

/** `plain` runs the ordinary function with another text as its last argument. Undefined leaves the call to that. */
type Piecewise = (text: Traced, values: readonly GoValue[], plain: (text: string) => string) => Piece[] | undefined;

function ordinary(name: string): TemplateFunction {
  const definition = SPRIG[name] ?? BUILTINS[name];
  if (!definition) throw new Error(`no function ${name}`);
  return definition;
}

function onLastArgument(name: string, piecewise: Piecewise): TemplateFunction {
  const definition = ordinary(name);
  const call = (values: readonly GoValue[], site: CallSite): GoValue => {
    const last = values.at(-1);
    const text = last instanceof Unknown ? Traced.join([gapPiece(last)]) : last;
    const plain = (other: string): string => String(definition.call([...values.slice(0, -1), other], site));
    const pieces = text instanceof Traced ? piecewise(text, values, plain) : undefined;
    return pieces ? Traced.join(pieces) : definition.call(values, site);
  };
  return { ...definition, call };
}

/** For a function whose result is a stretch of its input. */
function cutting(startOf: (text: string, result: string, first: GoValue) => number): Piecewise {
  return ({ pieces, value }, [first], plain) => {
    const text = String(value);
    const result = plain(text);
    const start = startOf(text, result, first);
    if (!text.startsWith(result, start)) return undefined;
    return new PieceText(pieces).slice({ start, end: start + result.length });
  };
}

const atStart = cutting(() => 0);
const atEnd = cutting((text, result) => text.length - result.length);
const inside = cutting((text, result) => text.indexOf(result));

const truncating: Piecewise = (text, values, plain) =>
  text.gap ? undefined : ((integerOf(reveal(values[0])) ?? 0n) < 0n ? atEnd : atStart)(text, values, plain);

function rewritten(piece: Piece, text: string): Piece {
  return text === piece.text || piece.gap ? piece : { ...piece, text, offset: undefined };
}

/** For a function that gives the same for the pieces one by one as for the whole. */
const distributing: Piecewise = ({ pieces, value, gap }, values, plain) => {
  if (gap || values.slice(0, -1).some((other) => other instanceof Traced)) return undefined;
  const parts = pieces.map((piece) => rewritten(piece, plain(piece.text)));
  return new PieceText(parts).text === plain(String(value)) ? parts : undefined;
};

function quoting(mark: string, escapeText: (text: string) => string): Piecewise {
  return ({ pieces }, values) =>
    values.length === 1
      ? [plainPiece(mark), ...pieces.map((piece) => rewritten(piece, escapeText(piece.text))), plainPiece(mark)]
      : undefined;
}

const indenting: Piecewise = ({ pieces }, _, plain) => {
  const opening = plain("");
  const margin = opening.replace("\n", "");
  const indent = (piece: Piece): Piece[] => {
    if (!piece.text.includes("\n")) return [piece];
    const lines = piece.text.split("\n");
    spendOnText(piece.text.length + lines.length * margin.length);
    if (!piece.trail || piece.offset === undefined) return [rewritten(piece, lines.join(`\n${margin}`))];
    let { offset } = piece;
    return lines.flatMap((line, index) => {
      const copy = { ...piece, text: index < lines.length - 1 ? `${line}\n` : line, offset };
      offset += copy.text.length;
      return index > 0 ? [plainPiece(margin), copy] : [copy];
    });
  };
  return [plainPiece(opening), ...pieces.flatMap(indent)];
};

function isText(value: GoValue): boolean {
  const plain = bare(value);
  return typeof plain === "string" || plain instanceof Unknown;
}

const isMarked = (value: GoValue): boolean => value instanceof Traced || value instanceof Unknown;

function printfPieces([format, ...values]: readonly GoValue[]): Piece[] | undefined {
  if (typeof format !== "string" || !values.some(isMarked)) return undefined;
  const parts = format.split(/(%[sdvq])/);
  const isSimple = parts.length === 2 * values.length + 1 && parts.every((part, at) => at % 2 || !part.includes("%"));
  if (!isSimple) return undefined;
  return parts.flatMap((part, at) => {
    if (at % 2 === 0) return [plainPiece(part)];
    const value = values[(at - 1) / 2];
    if ((part === "%s" || part === "%v") && isText(value)) return piecesOf(value);
    const printed = observe(() => sprintf(part, [reveal(value)]));
    return [
      printed.unknown ? gapPiece(printed.unknown) : { text: printed.result, sources: [...(printed.sources ?? [])] },
    ];
  });
}

function printPieces(values: readonly GoValue[]): Piece[] | undefined {
  return values.some(isMarked) && values.every(isText) ? values.flatMap(piecesOf) : undefined;
}

function onAllArguments(
  name: string,
  piecewise: (values: readonly GoValue[]) => Piece[] | undefined,
): TemplateFunction {
  const definition = ordinary(name);
  const call = (values: readonly GoValue[], site: CallSite): GoValue => {
    const pieces = piecewise(values);
    return pieces ? Traced.join(pieces) : definition.call(values, site);
  };
  return { ...definition, call };
}

const BY_LAST_ARGUMENT: Readonly<Record<string, Piecewise>> = {
  indent: indenting,
  nindent: indenting,
  trim: inside,
  trimAll: inside,
  trimPrefix: atEnd,
  trimSuffix: atStart,
  trunc: truncating,
  lower: distributing,
  upper: distributing,
  replace: distributing,
  quote: quoting('"', (text) => quoteGo(text).slice(1, -1)),
  squote: quoting("'", (text) => text),
  toString: ({ pieces }: Traced) => [...pieces],
};

export const PIECEWISE_TEXT: Functions = {
  ...Object.fromEntries(Object.entries(BY_LAST_ARGUMENT).map(([name, each]) => [name, onLastArgument(name, each)])),
  printf: onAllArguments("printf", printfPieces),
  print: onAllArguments("print", printPieces),
};
