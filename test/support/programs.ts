import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { describe } from "vitest";

export function isInstalled(program) {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

/** A suite that needs real programs. It skips by name where one is missing, except in CI, where that is a failure. */
export function describeWith(programs, title, suite) {
  const missing = programs.filter((program) => !isInstalled(program));
  if (missing.length === 0) return describe(title, suite);
  if (process.env.KT_REQUIRE_PROGRAMS) throw new Error(`${title} needs ${missing.join(", ")}`);
  return describe.skip(`${title} (needs ${missing.join(", ")})`, suite);
}
