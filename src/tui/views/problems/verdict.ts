import type { Diagnosis } from "../../../model/diagnosis.ts";
import { labelOf } from "../../../model/resource.ts";
import { counted, listed } from "../../../model/wording.ts";
import { memoLast } from "../../memo.ts";
import { isSettled } from "../../problem-list.ts";
import type { Tone } from "../../status.ts";
import type { Context } from "../../view.ts";

export interface Verdict {
  readonly title: string;
  readonly tone: Tone;
  readonly text: string;
  /** What the verdict does not cover. */
  readonly limits?: string;
}

const kindsRead = memoLast((diagnosis: Diagnosis): string[] => {
  const counts = new Map<string, number>();
  for (const { kind, yieldedBy } of diagnosis.objects()) if (!yieldedBy) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([kind, count]) => `${count} ${kind}`);
});

/** What stands in the place of problems when none was found. Only a whole and current reading may call that clean. */
export function verdictOf({ session, diagnosis, gate }: Context): Verdict {
  if (session.phase === "stale") {
    const text = session.diagnosis
      ? "The view is stale, so a problem that began since then would not show here."
      : "Press n for another namespace, or K for another context.";
    return { title: "! Health unknown", tone: "warning", text };
  }
  if (!isSettled(session))
    return { title: "Still reading", tone: "warning", text: "It is too early to say whether anything is wrong." };
  const { objects, errors, warnings, unverified, ignored, unchanged } = diagnosis.summary;
  const focus = listed([...new Set(diagnosis.focused.map(labelOf))], 2);
  const healed = (diagnosis.healed ?? []).map(({ resource, title }) => `${labelOf(resource)} (${title})`);
  const limits = [
    healed.length > 0 ? `The change heals ${gate.text(listed(healed))}.` : "",
    unchanged ? `It leaves ${counted(unchanged, "older problem")} unchanged.` : "",
    unverified > 0 ? `${counted(unverified, "thing")} could not be checked.` : "",
    ignored > 0 ? `${counted(ignored, "finding")} silenced.` : "",
  ];
  const clean = `No ${unchanged === undefined ? "" : "new "}problems${focus ? gate.text(` in ${focus}`) : ""}`;
  const told = {
    text: `Checked ${counted(objects, "object")}: ${gate.text(listed(kindsRead(diagnosis), 24))}`,
    limits: limits.filter(Boolean).join(" "),
  };
  if (errors > 0) return { ...told, title: `✗ ${counted(errors, "problem")}`, tone: "error" };
  if (warnings > 0) return { ...told, title: `! ${counted(warnings, "warning")}`, tone: "warning" };
  return unverified > 0
    ? { ...told, title: `? ${clean}, as far as could be checked`, tone: "accent" }
    : { ...told, title: `✓ ${clean}`, tone: "ok" };
}
