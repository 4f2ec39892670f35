// Draws what `tmux capture-pane -p -e -N` prints.
import stringWidth from "string-width";

const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 17, 12];
export const DARK = { background: "#14171c", foreground: "#d8dee9", dim: "#848d9c" };

const STYLES = {
  1: { bold: true },
  2: { dim: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  24: { underline: false },
  27: { inverse: false },
  39: { colour: undefined },
};

/** Fonts draw these too short or too thin to meet, so they are lines from the cell's centre: up, right, down, left. */
const ARMS = { "─": "rl", "│": "ud", "┌": "rd", "┐": "dl", "└": "ur", "┘": "ul", "├": "urd", "┤": "udl", "┬": "rdl" };
Object.assign(ARMS, { "┴": "url", "┼": "urdl", "╭": "rd", "╮": "dl", "╰": "ur", "╯": "ul" });
const PIECES = new RegExp(`─+|[${Object.keys(ARMS).join("")}]|[!-~]+|\\S`, "gu");

/** The UI's colours are all from the 6×6×6 cube of the 256. */
function colourOf(number) {
  const levels = [36, 6, 1].map((step) => Math.floor((number - 16) / step) % 6);
  return `rgb(${levels.map((level) => (level === 0 ? 0 : 55 + 40 * level))})`;
}

function restyled(before, codes) {
  let style = before;
  for (const [code, colour] of codes.matchAll(/38;5;(\d+)|\d+/g)) {
    if (code === "0") style = {};
    else style = { ...style, ...(colour ? { colour: colourOf(Number(colour)) } : STYLES[code]) };
  }
  return style;
}

/** Each word stands at its own column, so that the picture holds in any monospace font. */
function drawRun(text, column, row, { bold, dim, underline, inverse, colour }, theme) {
  const xOf = (cells) => (MARGIN + (column + cells) * CELL_WIDTH).toFixed(1);
  const widthOf = (cells) => (cells * CELL_WIDTH).toFixed(1);
  const top = MARGIN + row * CELL_HEIGHT;
  const ink = colour ?? (dim ? theme.dim : theme.foreground);
  const fill = inverse ? theme.background : ink;
  const looks = `fill="${fill}"${bold ? ' font-weight="bold"' : ""}${underline ? ' text-decoration="underline"' : ""}`;
  const pieces = [...text.matchAll(PIECES)].map(({ 0: piece, index }) => {
    const [start, cells] = [stringWidth(text.slice(0, index)), stringWidth(piece)];
    const arms = ARMS[piece[0]];
    if (!arms) {
      const escaped = piece.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      return `<text x="${xOf(start)}" y="${top + 13}" textLength="${widthOf(cells)}" ${looks}>${escaped}</text>`;
    }
    const half = CELL_HEIGHT / 2;
    const strokes = { u: `v-${half}`, d: `v${half}`, l: `h-${widthOf(0.5)}`, r: `h${widthOf(cells - 0.5)}` };
    const path = [...arms].map((arm) => `M${xOf(start + 0.5)} ${top + half}${strokes[arm]}`);
    return `<path d="${path.join("")}" stroke="${fill}"/>`;
  });
  const bar = `<rect x="${xOf(0)}" y="${top}" width="${widthOf(stringWidth(text))}" height="${CELL_HEIGHT}" fill="${ink}"/>`;
  return (inverse && text ? bar : "") + pieces.join("");
}

export function screenAsSvg(screen, { columns, rows }, theme = DARK) {
  let style = {};
  const drawn = screen.split("\n").map((line, row) => {
    let column = 0;
    const runs = line.split("\u001b[").map((part, index) => {
      const end = index === 0 ? -1 : part.indexOf("m");
      if (end >= 0) style = restyled(style, part.slice(0, end));
      const text = part.slice(end + 1);
      const run = drawRun(text, column, row, style, theme);
      column += stringWidth(text);
      return run;
    });
    return runs.join("");
  });
  const [width, height] = [Math.ceil(columns * CELL_WIDTH) + 2 * MARGIN, rows * CELL_HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">
<title>kt doctor --demo</title>
<rect width="${width}" height="${height}" rx="8" fill="${theme.background}"/>
${drawn.join("\n")}</svg>
`;
}
