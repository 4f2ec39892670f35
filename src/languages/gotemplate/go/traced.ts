import type { Unknown } from "../../../model/data.ts";
import { UNKNOWN_TEXT } from "../../../model/value.ts";
import { descend, spend, spendOnText } from "../limits.ts";
import type { Execution } from "../set/execution.ts";
import { formatScalar, PLAIN } from "./printf-scalars.ts";
import { GoList, GoMap, type GoValue, Int, PartlyKnown } from "./values.ts";

// In a set of templates, text passes through many calls before it is printed. A mark on the whole would soon cover
// everything, so a string is made of pieces, and each piece knows by itself what it was computed from.

/** Something that values are computed from. Whoever builds the input adds what they need to know of it. */
export interface Source {
  readonly secret?: boolean | undefined;
  /** Why a real run would have another value here. The run goes on with a sample, which is never shown. */
  readonly madeUp?: string | undefined;
}

export interface Piece {
  readonly text: string;
  readonly sources: readonly Source[];
  /** The text is only a placeholder. */
  readonly gap?: Unknown | undefined;
  /** The gap stands for a whole block, and so for any number of lines. */
  readonly isBlock?: boolean | undefined;
  /** The statements that wrote it, innermost first. Only kept on request. */
  readonly trail?: readonly Execution[] | undefined;
  /** Its offset in the first statement's file, while it is a plain copy of that text. */
  readonly offset?: number | undefined;
}

type Scalar = string | number | bigint | boolean | Int;

export const NO_SOURCES: readonly Source[] = [];

/** A scalar that knows what it was computed from. */
export class Traced {
  private constructor(
    readonly value: Scalar,
    private whole: readonly Source[] | undefined,
    private parts: readonly Piece[] | undefined,
    /** Set when a piece is unknown, which makes the whole unknown to any function that looks at it. */
    readonly gap?: Unknown,
  ) {}

  static of(value: Scalar, sources: readonly Source[]): Traced {
    return new Traced(value, sources, undefined);
  }

  /** A plain string when no piece has anything to say. */
  static join(all: readonly Piece[]): Traced | string {
    spend(all.length / 8);
    const pieces: Piece[] = [];
    let text = "";
    for (const piece of all) if (piece.text !== "") text += appendPiece(pieces, piece);
    spendOnText(text.length);
    if (pieces.every(isUnmarked)) return text;
    const gap = pieces.find((piece) => piece.gap)?.gap;
    return new Traced(text, undefined, pieces, gap && new PartlyKnown(gap, { isString: true }));
  }

  get sources(): readonly Source[] {
    this.whole ??= sourcesOf(this.pieces);
    return this.whole;
  }

  /** As an action prints it. */
  get pieces(): readonly Piece[] {
    const { value } = this;
    this.parts ??= [
      { text: typeof value === "string" ? value : (formatScalar(value, PLAIN) ?? ""), sources: this.sources },
    ];
    return this.parts;
  }
}

export function plainPiece(text: string): Piece {
  return { text, sources: NO_SOURCES };
}

export function gapPiece(gap: Unknown, isBlock = false): Piece {
  return { text: UNKNOWN_TEXT, sources: NO_SOURCES, gap, isBlock };
}

function isUnmarked({ sources, gap, trail }: Piece): boolean {
  return sources.length === 0 && !gap && !trail;
}

/** Neighbours that have nothing to say become one piece. Returns the text that was added. */
export function appendPiece(pieces: Piece[], piece: Piece): string {
  const last = pieces.at(-1);
  if (last && isUnmarked(last) && isUnmarked(piece)) pieces[pieces.length - 1] = plainPiece(last.text + piece.text);
  else pieces.push(piece);
  return piece.text;
}

export function sourcesOf(pieces: readonly Piece[]): readonly Source[] {
  return [...new Set(pieces.flatMap(({ sources }) => sources))];
}

function isScalar(value: GoValue): value is Scalar {
  return value instanceof Int || (value !== undefined && typeof value !== "object");
}

/** Marks a function's result with what the function looked at. What it only passed along keeps its own marks. */
export function withSources(result: GoValue, sources: readonly Source[], given: readonly GoValue[]): GoValue {
  const isNew =
    !given.some((value) => value instanceof GoMap || value instanceof GoList) ||
    (result instanceof GoList && result.elementType === "string");
  const mark = (value: GoValue, depth: number): GoValue => {
    if (isScalar(value)) return Traced.of(value, sources);
    if (!isNew) return value;
    const inner = (item: GoValue): GoValue => mark(item, descend(depth));
    if (value instanceof GoList && !value.nil) return new GoList(value.items.map(inner), value.type);
    if (!(value instanceof GoMap) || value.nil || value.named || value.open) return value;
    const entries = value.listedKeys().map((key) => [key, inner(value.listed(key))] as const);
    return new GoMap(entries, value.type);
  };
  return mark(result, 0);
}
