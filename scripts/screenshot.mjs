// Takes a picture of the real UI in tmux: node scripts/screenshot.mjs [FILE [KEY...]]. Build first.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import stringWidth from "string-width";

const [file = "docs/screen.svg", ...keys] = process.argv.slice(2);
const [COLUMNS, ROWS] = [132, 30];
const [CELL_WIDTH, CELL_HEIGHT, MARGIN] = [8.4, 17, 12];
const [BACKGROUND, FOREGROUND, DIM] = ["#14171c", "#d8dee9", "#848d9c"];
const COLOURS = { 31: "#ff7b72", 32: "#7ee787", 33: "#f2cc60", 36: "#79d4e8" };
const EFFECTS = { 1: "bold", 2: "dim", 4: "underline", 7: "inverse" };

async function capture() {
  const folder = mkdtempSync(join(tmpdir(), "kt-screenshot-"));
  const { NO_COLOR, TMUX, ...env } = process.env;
  const tmux = (...args) =>
    execFileSync("tmux", ["-u", "-S", join(folder, "socket"), "-f", "/dev/null", ...args], { encoding: "utf8", env });
  const size = ["-x", String(COLUMNS), "-y", String(ROWS)];
  tmux("new-session", "-d", ...size, process.execPath, "dist/kt.js", "doctor", "--demo");
  try {
    for (let tries = 0; !/\d problems?(?! so far)\b/.test(tmux("capture-pane", "-p")); tries++) {
      if (tries === 300) throw new Error("The demo never showed its problems.");
      await sleep(100);
    }
    for (const key of keys) tmux("send-keys", key);
    await sleep(1000);
    return tmux("capture-pane", "-p", "-e", "-N");
  } finally {
    tmux("kill-server");
    rmSync(folder, { recursive: true, force: true });
  }
}

function restyled(before, codes) {
  let style = { ...before };
  for (const code of codes.split(";")) {
    if (Number(code) === 0) style = {};
    else if (code in EFFECTS) style[EFFECTS[code]] = true;
    else if (code.startsWith("3")) style.colour = COLOURS[code];
  }
  return style;
}

/** Each word stands at its own column, so that the picture holds in any monospace font. */
function drawRun(text, column, row, { bold, dim, underline, inverse, colour }) {
  const xOf = (cells) => (MARGIN + (column + cells) * CELL_WIDTH).toFixed(1);
  const widthOf = (part) => (stringWidth(part) * CELL_WIDTH).toFixed(1);
  const top = MARGIN + row * CELL_HEIGHT;
  const fill = inverse ? BACKGROUND : (colour ?? (dim ? DIM : FOREGROUND));
  const looks = `fill="${fill}"${bold ? ' font-weight="bold"' : ""}${underline ? ' text-decoration="underline"' : ""}`;
  const words = [...text.matchAll(/\S+(?: \S+)*/g)].map(({ 0: word, index }) => {
    const escaped = word.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const x = xOf(stringWidth(text.slice(0, index)));
    return `<text x="${x}" y="${top + 13}" textLength="${widthOf(word)}" ${looks}>${escaped}</text>`;
  });
  const bar = `<rect x="${xOf(0)}" y="${top}" width="${widthOf(text)}" height="${CELL_HEIGHT}" fill="${FOREGROUND}"/>`;
  return (inverse && text ? bar : "") + words.join("");
}

function toSvg(screen) {
  let style = {};
  const rows = screen.split("\n").map((line, row) => {
    let column = 0;
    const runs = line.split("\u001b[").map((part, index) => {
      const end = index === 0 ? -1 : part.indexOf("m");
      if (end >= 0) style = restyled(style, part.slice(0, end));
      const text = part.slice(end + 1);
      const run = drawRun(text, column, row, style);
      column += stringWidth(text);
      return run;
    });
    return runs.join("");
  });
  const [width, height] = [Math.ceil(COLUMNS * CELL_WIDTH) + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14">
<title>kt doctor --demo</title>
<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>
${rows.join("\n")}</svg>
`;
}

writeFileSync(file, toSvg(await capture()));
