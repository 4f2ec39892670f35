import { CommanderError } from "commander";
import { printable } from "../model/gate.ts";
import { resolveMarks } from "../model/marks.ts";
import { messageOf, UserError } from "../model/user-error.ts";
import { HIDDEN_TEXT } from "../model/value.ts";
import { normalised } from "./arguments.ts";
import { EXIT } from "./exit-codes.ts";
import { createProgram } from "./program.ts";

function fail(thrown: unknown): void {
  if (thrown instanceof CommanderError) {
    process.exitCode = thrown.exitCode === 0 ? EXIT.clean : EXIT.couldNotRun;
    return;
  }
  const unmarked = resolveMarks(messageOf(thrown), () => HIDDEN_TEXT, String);
  const message = printable(unmarked).replace(/\s*\n\s*/g, " ");
  // The message of an unexpected error may quote its input, so only its kind and first words are shown.
  const bug = `this is a bug in kt (${thrown instanceof Error ? thrown.name : "error"}: ${message.split(/["'`]/, 1)[0]?.slice(0, 120).trim()}); please report it`;
  process.stderr.write(`kt: ${thrown instanceof UserError ? message : bug}\n`);
  process.exitCode = EXIT.couldNotRun;
}

// A reader such as `head` may close the pipe. That changes nothing about the findings.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") fail(new UserError(`cannot write the report: ${error.message}`));
  process.exit();
});
process.on("uncaughtException", (thrown) => {
  fail(thrown);
  process.exit();
});

const program = createProgram();
await program.parseAsync(normalised(program, process.argv.slice(2)), { from: "user" }).catch(fail);
// Idle connections would keep the process alive. Leave once all output is written.
process.stderr.write("", () => process.stdout.write("", () => process.exit()));
