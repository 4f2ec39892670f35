#!/usr/bin/env node
// The build makes main.ts one script, and keeps V8's compiled code for it. Only a `Script` can be given such code.

// Importing one of Node's modules loads everything that it exports, and this does not.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");
const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
const vm = process.getBuiltinModule("node:vm");

const program = new URL("program.js", import.meta.url);
/** Compiled code suits only the Node that made it. Any other compiles the script as it runs. */
const compiled = new URL(`program-${process.version}-${process.arch}.cache`, import.meta.url);

const script = new vm.Script(readFileSync(program, "latin1"), {
  filename: program.href,
  ...(existsSync(compiled) && { cachedData: readFileSync(compiled) }),
});
// Node 20 optimises code too eagerly for a run of a second or two, and its compiler then competes with the work itself.
// Later versions have a cheaper compiler for that, and lack these flags. V8 refuses compiled code once a flag has changed.
const TUNING = "--interrupt-budget=200000 --max-inlined-bytecode-size-cumulative=200 --semi-space-growth-factor=16";
if (process.version.startsWith("v20.")) process.getBuiltinModule("node:v8").setFlagsFromString(TUNING);
await script.runInThisContext()(require);
