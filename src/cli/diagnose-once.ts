import { Doctor, type DoctorOptions } from "../diagnosis/doctor.ts";
import type { Diagnosis, Scope } from "../model/diagnosis.ts";
import { printable } from "../model/gate.ts";
import { requireObjects } from "../sources/require-objects.ts";
import { diagnoseFully } from "../sources/rounds.ts";
import type { Progress, Source } from "../sources/source.ts";

/** A quick run shows no progress at all. */
const QUIET_MS = 400;
const CLEAR_LINE = "\r\u001b[2K";

/** Reads the input and diagnoses it once, with progress on standard error when that is a terminal. */
export async function diagnoseOnce(
  source: Source,
  options: DoctorOptions & { scope: Scope },
  check: typeof requireObjects = requireObjects,
): Promise<Diagnosis> {
  const { signal } = new AbortController();
  const started = Date.now();
  let isShown = false;
  const show = ({ reading }: Progress): void => {
    if (!process.stderr.isTTY || Date.now() - started < QUIET_MS) return;
    isShown = true;
    process.stderr.write(
      CLEAR_LINE + `kt: ${printable(reading).replaceAll("\n", " ")}`.slice(0, (process.stderr.columns || 80) - 1),
    );
  };
  try {
    const scope = await source.load(options.scope, show, signal);
    show({ reading: "diagnosing" });
    const diagnosis = await diagnoseFully(source, new Doctor(source.snapshot, { ...options, scope }), signal);
    check(diagnosis, scope, source);
    return diagnosis;
  } finally {
    if (isShown) process.stderr.write(CLEAR_LINE);
  }
}
