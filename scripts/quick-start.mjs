// Bundler plugins that alter libraries, so that the UI starts and draws sooner. Each fails the build when its library
// no longer holds the text that it replaces, or is no longer bundled.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

/** Latin text and our own symbols, where each code unit takes one column. Nearly all text on screen is this. */
export const NARROW = /^[ -~\u00b7\u00c0-\u024f\u2010-\u2027‹›←↑→↓↵↺−⋮\u2500-\u257f▶▸▾◀✓✗]*$/;

/** The source with each piece replaced. A piece must occur exactly once. */
export function replaced(source, replacements, what) {
  return replacements.reduce((text, [piece, replacement]) => {
    const parts = text.split(piece);
    if (parts.length !== 2) throw new Error(`${what} holds this ${parts.length - 1} times, not once: ${piece}`);
    return parts.join(replacement);
  }, source);
}

/** `register` gets the function to call when the plugin takes effect. */
function mustApply(name, register) {
  return {
    name,
    setup(bundler) {
      let applied = false;
      register(bundler, () => {
        applied = true;
      });
      bundler.onEnd(({ errors }) => ({
        errors: applied || errors.length > 0 ? [] : [{ text: `the plugin ${name} found nothing to alter` }],
      }));
    },
  };
}

export function altering(name, filter, replacements) {
  return mustApply(name, (bundler, applied) =>
    bundler.onLoad({ filter }, ({ path }) => {
      applied();
      return { contents: replaced(readFileSync(path, "utf8"), replacements, path) };
    }),
  );
}

/** Stands in for a package, and loads the real one with `require` when it needs it. */
function standingIn(name, contents) {
  return mustApply(`lazy-${name}`, (bundler, applied) => {
    bundler.onResolve({ filter: new RegExp(`^${name}$`), namespace: "file" }, ({ path }) => ({
      path,
      namespace: name,
    }));
    bundler.onLoad({ filter: /./, namespace: name }, () => {
      applied();
      return { contents, resolveDir: resolve() };
    });
  });
}

/** string-width compiles its emoji patterns for 170 ms, and Ink asks it about every text. Load it only for wide text. */
const lazyStringWidth = standingIn(
  "string-width",
  `export default function stringWidth(text, options) {
    const plain = text.replace(/\\u001b\\[[\\d;]*m/g, "");
    return ${NARROW}.test(plain) ? plain.length : require("string-width").default(text, options);
  }`,
);

/** Ink's layout engine reads its own inline data with `fetch` if there is one, which loads Node's HTTP client: 70 ms. */
const yogaWithoutFetch = altering("yoga-without-fetch", /yoga-wasm-base64-esm\.js$/, [
  ['"function"!=typeof fetch?Promi', "true?Promi"],
  ['"function"!=typeof fetch?c(b):', "true?c(b):"],
]);

/** Ink makes an object of every cell of every frame, and compares each one's styles with its neighbour's. Join texts. */
const inkJoinsRows = altering("ink-joins-rows", /ink[\\/]build[\\/]output\.js$/, [
  [
    "class OutputCaches {",
    `import { joinRow } from ${JSON.stringify(resolve("scripts/join-row.mjs"))};class OutputCaches {`,
  ],
  ["for (let x = 0; x < this.width; x++) {", "for (; false; ) {"],
  ["const characters = this.caches.getStyledChars(line);", "currentLine.push([x, line]); const characters = [];"],
  ["styledCharsToString(lineWithoutEmptyItems).trimEnd()", "joinRow(lineWithoutEmptyItems)"],
]);

/** Ink remembers every text that it has measured or cut, which a followed log would grow without end. */
const inkForgets = [
  altering("ink-forgets-sizes", /ink[\\/]build[\\/]measure-text\.js$/, [
    ["cache.set(text, dimensions);", "if (cache.size > 5000) cache.clear(); cache.set(text, dimensions);"],
  ]),
  altering("ink-forgets-wraps", /ink[\\/]build[\\/]wrap-text\.js$/, [
    ["const cache = {};", "let cache = {}, size = 0;"],
    ["cache[cacheKey] = wrappedText;", "if (++size > 5000) [cache, size] = [{}, 0]; cache[cacheKey] = wrappedText;"],
  ]),
];

export const quickStart = [lazyStringWidth, yogaWithoutFetch, inkJoinsRows, ...inkForgets];
