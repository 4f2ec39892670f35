import type { Diagnosis } from "../../../model/diagnosis.ts";
import { labelOf } from "../../../model/resource.ts";
import { counted, listed } from "../../../model/wording.ts";
import type { Pane } from "../../frame.ts";
import { memoLast } from "../../memo.ts";
import { isSettled } from "../../problem-list.ts";
import { paragraph, styled } from "../../text/line.ts";
import type { Context } from "../../view.ts";

const kindsRead = memoLast((diagnosis: Diagnosis): string[] => {
  const counts = new Map<string, number>();
  for (const { kind, yieldedBy } of diagnosis.objects()) if (!yieldedBy) counts.set(kind, (counts.get(kind) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]).map(([kind, count]) => `${count} ${kind}`);
});

/** What stands in the place of problems when none was found. Only a whole and current reading may call that clean. */
export function verdictPane({ session, diagnosis, gate }: Context, width: number, most: number): Pane {
  if (!isSettled(session)) {
    const [title, text] =
      session.phase === "stale"
        ? [
            "! Health unknown",
            session.diagnosis
              ? "The view is stale, so a problem that began since then would not show here."
              : "Press n for another namespace, or K for another context.",
          ]
        : ["Still reading", "It is too early to say whether anything is wrong."];
    return { title: [styled(title, "warning")], lines: paragraph(text, "plain", width) };
  }
  const { objects, unverified, ignored } = diagnosis.summary;
  const [focus] = diagnosis.focused;
  const limits = [
    unverified > 0 ? `${counted(unverified, "thing")} could not be checked: see below.` : "",
    ignored > 0 ? `${counted(ignored, "finding")} silenced.` : "",
  ].filter(Boolean);
  const warning = limits.length > 0 ? paragraph(limits.join(" "), "warning", width) : [];
  const checked = `Checked ${counted(objects, "object")}: ${gate.text(listed(kindsRead(diagnosis), 24))}`;
  const clean = `No problems${focus ? gate.text(` in ${labelOf(focus)}`) : ""}`;
  return {
    title: [unverified > 0 ? styled(`? ${clean}, as far as could be checked`, "accent") : styled(`✓ ${clean}`, "ok")],
    lines: [...paragraph(checked, "plain", width, { most: Math.max(1, most - warning.length) }), ...warning],
  };
}
