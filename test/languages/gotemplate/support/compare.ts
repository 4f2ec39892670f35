import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { parseGoOptions, renderGoTemplate } from "../../../../src/languages/gotemplate/index.ts";
import { unmarked } from "../../../../src/model/marks.ts";
import { DATA, FUNCTIONS, Generator, ORACLE_DATA } from "./generate.ts";

const GOPATH = "/usr/share/gocode";

export const hasSprig = existsSync(`${GOPATH}/src/github.com/Masterminds/sprig`);

export function runOracle(flags, input = "") {
  const env = { ...process.env, GO111MODULE: "off", GOPATH, CGO_ENABLED: "0" };
  const options = { env, input, encoding: "utf8", maxBuffer: 2 ** 30 } as const;
  return execFileSync("go", ["run", "test/tools/gotemplate-oracle/main.go", ...flags], options)
    .trimEnd()
    .split("\n");
}

/** Runs `count` generated templates here and in Go. Those with an unknown result or past a limit are replaced. */
export function compareWithGo(count, seed, ask = (input) => runOracle([], input)) {
  const generator = new Generator(seed);
  const runs = [];
  let replaced = 0;
  while (runs.length < count) {
    const [template, options] = [generator.template(), generator.options()];
    const { output, error, steps } = renderGoTemplate(template, DATA, {
      ...parseGoOptions(options),
      name: "t",
      functions: FUNCTIONS,
      record: true,
    });
    if (error?.limit || steps.some(({ value }) => value?.state === "unknown")) replaced++;
    else
      runs.push({
        template,
        options,
        ours: error ? `${error.stage}: ${unmarked(error.message)}` : `output: ${output.text}`,
      });
  }
  const requests = runs.map(({ template, options }) => JSON.stringify({ template, options, data: ORACLE_DATA }));
  const results = ask(requests.join("\n")).map((line, index) => {
    const { output, error, stage } = JSON.parse(line);
    return { ...runs[index], theirs: error === undefined ? `output: ${output}` : `${stage}: ${error}` };
  });
  const ending = (text) => text.split(":")[0];
  // A byte that is not UTF-8 reaches us as U+FFFD.
  const unequal = results.filter(({ ours, theirs }) => ours.toWellFormed() !== theirs);
  const isWording = ({ ours, theirs }) => ending(ours) === ending(theirs) && ending(ours) !== "output";
  return {
    replaced,
    failures: results.filter(({ theirs }) => ending(theirs) !== "output").length,
    disagreements: unequal.filter((result) => !isWording(result)),
    otherWording: unequal.filter(isWording),
  };
}
