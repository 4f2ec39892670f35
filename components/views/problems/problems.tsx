import { Box } from "ink";
import type { ReactNode } from "react";
import { selectedProblem } from "../../../src/tui/problem-list.ts";
import type { ViewProps } from "../../../src/tui/view.ts";
import { type ProblemsState, shownProblems } from "../../../src/tui/views/problems/problems.ts";
import { isWide, Pane } from "../../shared/pane.tsx";
import { Line } from "../../shared/text.tsx";
import { Detail } from "./detail.tsx";
import { ProblemRows } from "./list.tsx";
import { VERDICT_HEIGHT, VerdictPane } from "./verdict.tsx";

/** The list, and beside or under it the selected problem with its fix. */
export function Problems({ state: { cursor }, context }: ViewProps<ProblemsState>): ReactNode {
  const all = context.problems.problems;
  const list = shownProblems(context);
  const problem = selectedProblem(list);
  if (all.length === 0) return <VerdictPane context={context} size={context.size} />;
  if (!problem) {
    return (
      <Pane size={context.size} title="Problems" corner={`0 of ${all.length}`}>
        <Line tone="dim">No problem holds these words. Press esc, and then : to search every object.</Line>
      </Pane>
    );
  }
  const isClean = all.every(({ finding, resolved }) => resolved || finding.severity === "info");
  const size = { ...context.size, height: context.size.height - (isClean ? VERDICT_HEIGHT : 0) };
  const wide = isWide(size);
  const width = Math.min(60, Math.floor(size.width * 0.36));
  // On a narrow screen the list makes way for the chain that is being followed.
  const height =
    cursor === undefined ? Math.min(list.problems.length, Math.max(2, Math.floor(size.height / 5))) + 2 : 0;
  return (
    <>
      {isClean && <VerdictPane context={context} size={{ ...size, height: VERDICT_HEIGHT }} />}
      <Box flexDirection={wide ? "row" : "column"}>
        {(wide || height > 0) && (
          <ProblemRows
            context={context}
            size={wide ? { ...size, width } : { ...size, height }}
            active={cursor === undefined}
          />
        )}
        <Detail
          problem={problem}
          cursor={cursor}
          now={context.now}
          size={wide ? { ...size, width: size.width - width } : { ...size, height: size.height - height }}
        />
      </Box>
    </>
  );
}
