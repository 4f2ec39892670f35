import { UserError } from "../model/user-error.ts";
import { jsonReport } from "../reports/json.ts";
import { markdownReport } from "../reports/markdown.ts";
import { sarifReport } from "../reports/sarif.ts";
import { textReport } from "../reports/text.ts";
import { Session } from "../sources/session.ts";
import type { Source } from "../sources/source.ts";
import { diagnoseOnce } from "./diagnose-once.ts";
import { doctorOptions } from "./doctor-options.ts";
import { EXIT, exitCodeFor } from "./exit-codes.ts";
import type { Flags } from "./flags.ts";
import { openSource, readsFiles } from "./open-source.ts";
import { printJson, usesColour } from "./output.ts";
import { reopenCommand } from "./reopen-command.ts";
import { VERSION } from "./version.ts";

/** Returns the exit code. */
export async function runDoctor(objects: readonly string[], flags: Flags): Promise<number> {
  const options = doctorOptions(objects, flags);
  const threshold = flags.failOn ?? "error";
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== "dumb";
  const opensScreen = flags.output === undefined && hasTerminal && !flags.filename?.includes("-");
  const source = await openSource(flags, flags.context, !opensScreen);
  if (readsFiles(flags) && flags.context !== undefined && !flags.live)
    process.stderr.write("kt: no cluster was read; add --live to lay the files over that context\n");

  if (opensScreen) {
    const reopen = flags.demo
      ? undefined
      : (context: string | undefined): Promise<Source> => openSource(flags, readsFiles(flags) ? undefined : context);
    const session = new Session(source, { ...options, reopen });
    const { runTui } = await import("../../components/run-tui.tsx");
    await runTui(session).finally(() => session.close());
    const { phase, diagnosis } = session.state;
    if (phase === "failed") throw session.failure;
    const code = exitCodeFor(diagnosis?.findings ?? [], threshold);
    // Leaving before everything is read, or with the connection lost, must not pass for "clean".
    const isUnfinished = phase === "loading" || phase === "stale" || !diagnosis;
    if (code === EXIT.clean && isUnfinished && threshold !== "never")
      throw new UserError(
        `left ${phase === "stale" ? "while the view was stale" : "before everything was read"}, so nothing is known to be healthy; run kt again`,
      );
    return code;
  }

  const diagnosis = await diagnoseOnce(source, options);
  if (flags.output === "json") printJson(jsonReport(diagnosis));
  else if (flags.output === "sarif") printJson(sarifReport(diagnosis, VERSION));
  else if (flags.output === "markdown") {
    const command = reopenCommand(process.argv.slice(2), source.snapshot.kubectlFlags, diagnosis.gate);
    process.stdout.write(markdownReport(diagnosis, { label: source.label, time: new Date(), command }));
  } else process.stdout.write(textReport(diagnosis, usesColour()));
  return exitCodeFor(diagnosis.findings, threshold);
}
