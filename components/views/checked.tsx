import { Box } from "ink";
import type { ReactNode } from "react";
import stringWidth from "string-width";
import { isWorkload } from "../../src/model/kinds.ts";
import { qualifiedName, type Resource } from "../../src/model/resource.ts";
import { counted } from "../../src/model/wording.ts";
import type { Context, ViewProps } from "../../src/tui/view.ts";
import { type CheckedState, checkedRows, placeOf } from "../../src/tui/views/checked.ts";
import { podsOf, readinessText, restartsOf } from "../../src/tui/workloads.ts";
import { ListPane } from "../shared/list.tsx";
import { inside } from "../shared/pane.tsx";
import { Mark, Pointer } from "../shared/status.tsx";
import { Cell, Line, Text } from "../shared/text.tsx";
import { VERDICT_HEIGHT, VerdictPane } from "./problems/verdict.tsx";

/** "2/2 ready, 3 restarts", or how many fields hold a template. */
function factsOf(object: Resource, { diagnosis }: Context): string {
  if (!isWorkload(object)) return counted(diagnosis.templates(object).length, "templated field");
  const pods = podsOf(diagnosis, object).filter(({ body }) => body.status);
  return [readinessText(object), pods.length > 0 && counted(restartsOf(pods), "restart")].filter(Boolean).join(", ");
}

/** The verdict, and the workloads and template resources that it rests on. */
export function Checked({ state, context }: ViewProps<CheckedState>): ReactNode {
  const { size, gate, filter } = context;
  const rows = checkedRows(context);
  const cursor = placeOf(state, context);
  const { width, height } = inside(size);
  const near = rows.slice(Math.max(0, cursor - 4 * height), cursor + 4 * height).flatMap(({ object }) => object ?? []);
  const kindWidth = Math.min(16, Math.max(0, ...near.map(({ kind }) => kind.length)));
  const [factsWidth, wordWidth] = width > 60 ? [24, width > 100 ? 14 : 10] : [9, 0];
  const longest = Math.max(12, ...near.map((object) => stringWidth(qualifiedName(object))));
  const nameWidth = Math.min(longest, width - kindWidth - factsWidth - wordWidth - 6);
  return (
    <>
      <VerdictPane context={context} size={{ ...size, height: VERDICT_HEIGHT }} />
      <ListPane
        size={{ ...size, height: size.height - VERDICT_HEIGHT }}
        title={<Text tone="bold">What was checked</Text>}
        corner={rows.length > 0 && <Text tone="dim">{`${cursor + 1} of ${rows.length}`}</Text>}
        empty={
          <Line tone="dim">
            {filter ? "Nothing holds these words." : "No workload or template. : searches the rest."}
          </Line>
        }
        items={rows}
        cursor={cursor}
        onPick={(place) => ({ state: { selected: rows[place]?.id } })}
      >
        {({ object, finding, status }, selected) => (
          <Box gap={object ? 1 : 0}>
            <Box width={object ? nameWidth + 3 : undefined} flexShrink={0}>
              <Cell>
                <Pointer selected={selected} />
                <Mark status={status} />
              </Cell>
              {object && (
                <Line tone={selected ? "selected" : "bold"} wrap="truncate-start">
                  {gate.text(qualifiedName(object))}
                </Line>
              )}
            </Box>
            {object ? (
              <>
                <Cell width={kindWidth} tone="dim">
                  {gate.text(object.kind)}
                </Cell>
                <Cell width={factsWidth}>{factsOf(object, context)}</Cell>
                {wordWidth > 0 && (
                  <Line tone={status.tone}>
                    {status.word}
                    {finding && width > 100 ? gate.text(`: ${finding.title}`) : ""}
                  </Line>
                )}
              </>
            ) : (
              <Line tone={selected ? "selected" : "plain"}>{gate.text(finding.message)}</Line>
            )}
          </Box>
        )}
      </ListPane>
    </>
  );
}
