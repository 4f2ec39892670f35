import { vi } from "vitest";
import { createProgram } from "../../src/cli/program.ts";

/**
 * Runs a command of `kt` in this process, which is many times quicker than starting one. It takes over the current
 * folder and standard output, so only one may run at a time. It resolves to `{ code, stdout, stderr }`, and rejects
 * where the program would exit with 2.
 */
export async function ktInProcess(args, { cwd = process.cwd() } = {}) {
  const before = process.cwd();
  const output = { stdout: "", stderr: "" };
  const spies = ["stdout", "stderr"].map((name) =>
    vi.spyOn(process[name], "write").mockImplementation((text) => {
      output[name] += text;
      return true;
    }),
  );
  try {
    process.chdir(cwd);
    await createProgram().parseAsync(args, { from: "user" });
    return { code: process.exitCode, ...output };
  } finally {
    process.exitCode = undefined;
    process.chdir(before);
    for (const spy of spies) spy.mockRestore();
  }
}
