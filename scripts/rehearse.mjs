// Runs the built program through common tasks, and keeps the code that V8 compiled on the way. The launcher hands that
// code back to V8, so `kt` starts without compiling it again. A function that no task reaches is compiled when it is called.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";

const TASKS = [
  ["doctor", "--demo", "-o", "text"],
  ["doctor", "-f", "test/cases/helm-value-key-mistyped/broken/chart", "-o", "json"],
  ["doctor", "-f", "test/cases/helm-healthy-values-through-toyaml-and-tpl/fixed/chart"],
  // This loads the cluster client, and ends before any request.
  ["doctor", "--kubeconfig", "dist/no-such-kubeconfig"],
];
const [ESCAPE, CTRL_C] = ["\u001b", "\u0003"];
const KEYS = ["j", "g", "\r", ESCAPE, CTRL_C];
const KEY_MS = 100;

const script = new Script(readFileSync("dist/program.js", "latin1"));
const { exit, stdin, stdout } = process;

function run(args) {
  return new Promise((ended) => {
    process.argv.splice(2, Infinity, ...args);
    process.exit = ended;
    script.runInThisContext()(createRequire(import.meta.url));
  });
}

/** Stands in for a terminal, whose user presses the keys once the problems are on screen. */
function openTerminal() {
  const write = stdout.write.bind(stdout);
  let isReady = false;
  process.env.TERM = "xterm";
  Object.assign(stdin, { isTTY: true, setRawMode: () => stdin, resume: () => stdin, read: () => null });
  Object.assign(stdout, { isTTY: true, columns: 120, rows: 36 });
  stdout.write = (text, done) => {
    isReady ||= /\d problems/.test(text);
    return write(text, done);
  };
  setInterval(() => isReady && KEYS.length > 0 && stdin.emit("data", KEYS.shift()), KEY_MS);
}

for (const task of TASKS) await run(task);
openTerminal();
await run(["doctor", "--demo"]);
writeFileSync(`dist/program-${process.version}-${process.arch}.cache`, script.createCachedData());
exit(0);
