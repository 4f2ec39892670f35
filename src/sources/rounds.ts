import type { Doctor } from "../diagnosis/doctor.ts";
import type { Diagnosis } from "../model/diagnosis.ts";
import { wantKey } from "../model/wants.ts";
import type { Source } from "./source.ts";

/** Each round follows references one step further: pod, owner, Secret, producer, store, build, trial build. */
const MOST_ROUNDS = 16;

/** Diagnoses, fetches what that wants, and repeats until nothing new is wanted. */
export async function diagnoseFully(source: Source, doctor: Doctor, signal: AbortSignal): Promise<Diagnosis> {
  const asked = new Set<string>();
  for (let round = 1; ; round++) {
    const diagnosis = doctor.diagnose(asked, Date.now());
    if (diagnosis.wants.length === 0 || round === MOST_ROUNDS) return diagnosis;
    for (const want of diagnosis.wants) asked.add(wantKey(want));
    await source.fetch(diagnosis.wants, signal);
  }
}
