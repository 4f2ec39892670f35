// Bundles the program and the library into dist/. With --types it also writes the library's declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { quickStart } from "./quick-start.mjs";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));

// Ink imports the React developer tools, which a release does not ship.
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: "empty" }));
    bundler.onLoad({ filter: /./, namespace: "empty" }, () => ({ contents: "export default {}" }));
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: { kt: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "linked",
  define: { "process.env.NODE_ENV": '"production"', KT_VERSION: JSON.stringify(version) },
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
  plugins: [withoutDevtools, ...quickStart],
  logLevel: "warning",
});
chmodSync("dist/kt.js", 0o755);

if (process.argv.includes("--types")) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "scripts/tsconfig.types.json"], {
    stdio: "inherit",
  });
}
