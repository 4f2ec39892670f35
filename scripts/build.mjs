// Bundles the program and the library into dist/. With --types it also writes the library's declarations.
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { build } from "esbuild";
import { quickStart } from "./quick-start.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

// Ink imports the React developer tools, and node-fetch a large URL parser for a Node that has none. Neither is used.
const withoutUnused = {
  name: "without-unused",
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:react-devtools-core|whatwg-url)$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export default {}" }));
  },
};

// A script has no imports, so Node's own modules are required. Each then loads only with the code that uses it.
const requiringBuiltins = {
  name: "requiring-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require("${path}")`,
    }));
  },
};

const common = {
  outdir: "dist",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "linked",
  define: { "process.env.NODE_ENV": '"production"', KT_VERSION: JSON.stringify(version) },
  logLevel: "warning",
};

const launcher = { ...common, entryPoints: { kt: "src/cli/launcher.ts" } };

const program = {
  ...common,
  entryPoints: { program: "src/cli/main.ts" },
  define: { ...common.define, "import.meta.url": "undefined" },
  banner: { js: '(async function(require){"use strict";' },
  footer: { js: "})" },
  plugins: [requiringBuiltins, withoutUnused, ...quickStart],
};

const library = {
  ...common,
  entryPoints: { index: "src/index.ts" },
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
};

/** ASCII is read without decoding. esbuild escapes all text but patterns, in which an escape means the same. */
function asAscii(source) {
  return source.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

rmSync("dist", { recursive: true, force: true });
await Promise.all([launcher, program, library].map((options) => build(options)));
chmodSync("dist/kt.js", 0o755);
writeFileSync("dist/program.js", asAscii(readFileSync("dist/program.js", "utf8")));
const rehearsal = spawnSync(process.execPath, ["scripts/rehearse.mjs"], { stdio: "ignore", timeout: 120_000 });
if (rehearsal.status !== 0) console.warn("scripts/rehearse.mjs failed, so kt will start more slowly");

if (process.argv.includes("--types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"], {
    stdio: "inherit",
  });
}
