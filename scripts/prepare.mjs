// npm runs this on install. A global install from Git runs it without the build tools, so fetch those first.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --global=false --prefix . --include=dev --ignore-scripts", { stdio: "inherit" });
}
execSync("npm run --silent build", { stdio: "inherit" });
