#!/usr/bin/env node
// Holds the built package's `renderTemplate` against recorded results of real Go and kubectl, from the project's root.
//   run-vectors.mjs [FILE.jsonl ...]      the file's name is the language (format: ../vectors/README.md)
// A vector agrees when the output is the same text, or when both fail at the same stage.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

if (!existsSync("package.json")) {
  console.error("no package here: run from the project's root after a build");
  process.exit(2);
}
const { name } = JSON.parse(readFileSync("package.json", "utf8"));
const { renderTemplate } = await import(pathToFileURL(createRequire(resolve("package.json")).resolve(name)));

const defaults = ["gotemplate", "jsonpath"].map((language) =>
  fileURLToPath(new URL(`../vectors/${language}.jsonl`, import.meta.url)),
);
const tally = { passed: 0, failed: 0, errors: 0, sameWords: 0 };

async function attempt(request) {
  try {
    return await renderTemplate(request);
  } catch (thrown) {
    return { thrown: String(thrown) };
  }
}

for (const file of process.argv.length > 2 ? process.argv.slice(2) : defaults) {
  const language = basename(file, ".jsonl");
  for (const line of readFileSync(file, "utf8").split("\n").filter(Boolean)) {
    const want = JSON.parse(line);
    const got = await attempt({
      language,
      template: want.template,
      data: want.data,
      options: want.options ?? [],
      name: "t",
    });
    const fails = want.error !== undefined;
    const agrees = fails
      ? got.error !== undefined && (!want.stage || got.error.stage === want.stage)
      : !got.error && got.output === want.output;
    if (fails) tally.errors++;
    if (fails && got.error?.message.includes(want.error)) tally.sameWords++;
    tally[agrees ? "passed" : "failed"]++;
    if (!agrees)
      console.log(
        `FAIL ${JSON.stringify({ template: want.template, want: want.error ?? want.output, got: got.thrown ?? got.error?.message ?? got.output }).slice(0, 400)}`,
      );
  }
}

console.log(`same error text in ${tally.sameWords} of ${tally.errors} failures`);
console.log(`vectors: ${tally.passed} passed, ${tally.failed} failed`);
process.exit(tally.failed === 0 && tally.passed > 0 ? 0 : 1);
