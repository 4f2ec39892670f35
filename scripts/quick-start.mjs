// Bundler plugins that take about a quarter of a second off the UI's start.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const LAZY_STRING_WIDTH = `
import { NARROW } from "./src/tui/text/narrow.ts";
export default function stringWidth(text, options) {
  return NARROW.test(text) ? text.length : require("string-width").default(text, options);
}`;

/** string-width compiles its emoji patterns for 170 ms, and Ink asks it about every border. Load it only for wide text. */
const lazyStringWidth = {
  name: "lazy-string-width",
  setup(bundler) {
    bundler.onResolve({ filter: /^string-width$/, namespace: "file" }, ({ path }) => ({ path, namespace: "lazy" }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, () => ({ contents: LAZY_STRING_WIDTH, resolveDir: resolve() }));
  },
};

/** Ink's layout engine reads its own inline data with `fetch` if there is one, which loads Node's HTTP client: 70 ms. */
const yogaWithoutFetch = {
  name: "yoga-without-fetch",
  setup(bundler) {
    bundler.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: `const fetch = undefined;${readFileSync(path, "utf8")}`,
    }));
  },
};

export const quickStart = [lazyStringWidth, yogaWithoutFetch];
