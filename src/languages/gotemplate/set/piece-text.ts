import { countWhile } from "../../../model/collections.ts";
import type { Span } from "../../../model/field-path.ts";
import type { ScalarNode, YamlNode } from "../../yaml/nodes.ts";
import { type Piece, sourcesOf } from "../go/traced.ts";

/** A text made of pieces, cut by offsets. */
export class PieceText {
  readonly text: string;
  private readonly starts: number[] = [];

  constructor(readonly pieces: readonly Piece[]) {
    let text = "";
    for (const piece of pieces) {
      this.starts.push(text.length);
      text += piece.text;
    }
    this.text = text;
  }

  slice({ start, end }: Span): Piece[] {
    const parts: Piece[] = [];
    for (let index = this.indexAt(start); start < end; index++) {
      const [piece, at] = [this.pieces[index], this.starts[index] ?? end];
      if (!piece || at >= end) break;
      const from = Math.max(0, start - at);
      const text = piece.text.slice(from, end - at);
      const offset = piece.offset === undefined ? undefined : piece.offset + from;
      if (text !== "") parts.push(text.length === piece.text.length ? piece : { ...piece, text, offset });
    }
    return parts;
  }

  spansWhere(test: (piece: Piece) => boolean): (Span & { readonly piece: Piece })[] {
    return this.pieces.flatMap((piece, index) => {
      const start = this.starts[index] ?? 0;
      return test(piece) ? [{ start, end: start + piece.text.length, piece }] : [];
    });
  }

  without(unwanted: string): PieceText {
    if (!this.text.includes(unwanted)) return this;
    let start = 0;
    const kept = this.text.split(unwanted).flatMap(({ length }) => {
      const part = this.slice({ start, end: start + length });
      start += length + unwanted.length;
      return part;
    });
    return new PieceText(kept);
  }

  /** The pieces of a YAML scalar's value, where this text is the document. Quotes, escapes and margins are undone. */
  ofScalar({ pieces = [], value }: ScalarNode): Piece[] {
    let at = 0;
    return pieces.flatMap((stretch): Piece[] => {
      const text = value.slice(at, at + stretch.length);
      at += stretch.length;
      const written = this.slice(stretch);
      if (text === this.text.slice(stretch.start, stretch.end)) return written;
      return text === "" ? [] : [blend(written, text)];
    });
  }

  /** Whether every gap is only (part of) a value, so that the document's structure is known. */
  hasKnownStructure(root: YamlNode | undefined): boolean {
    const gaps = this.spansWhere(({ gap }) => gap !== undefined);
    if (gaps.length === 0) return true;
    const scalars = root ? valueScalars(root) : [];
    return gaps.every(({ start, end, piece }) => {
      const scalar = scalars.find((node) => node.start <= start && end <= node.end);
      if (scalar?.style === "literal" || scalar?.style === "folded") return true;
      const before = this.text.slice(this.text.lastIndexOf("\n", start) + 1, start);
      return scalar !== undefined && !piece.isBlock && before.trim() !== "";
    });
  }

  private indexAt(offset: number): number {
    return Math.max(0, countWhile(this.starts, (start) => start <= offset) - 1);
  }
}

/** One piece with other text, and the marks of all of these. */
export function blend(pieces: readonly Piece[], text: string): Piece {
  return { text, sources: sourcesOf(pieces), gap: pieces.find(({ gap }) => gap)?.gap, trail: pieces[0]?.trail };
}

function valueScalars(node: YamlNode): ScalarNode[] {
  if (node.type === "scalar") return [node];
  if (node.type === "alias") return [];
  return (node.type === "list" ? node.items : node.pairs.map(({ value }) => value)).flatMap(valueScalars);
}
