import { readdirSync } from "node:fs";
import { join } from "node:path";

export const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "test/cases/README.md",
  ...readdirSync("docs", { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name)),
];

/** A fenced block: its language, and its text. */
export const FENCE = /^```(\w*)\n(.*?)^```$/gms;
