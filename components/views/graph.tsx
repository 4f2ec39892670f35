import type { ReactNode } from "react";
import type { Link } from "../../src/model/graph.ts";
import { dependantsOf, fullLabel, parentOf } from "../../src/model/graph-walks.ts";
import { counted, listed } from "../../src/model/wording.ts";
import { LINK_STATUSES } from "../../src/tui/status.ts";
import type { ViewProps } from "../../src/tui/view.ts";
import type { Drawing } from "../../src/tui/views/graph/drawing.ts";
import type { GraphState } from "../../src/tui/views/graph/graph.ts";
import { valueOfNode } from "../../src/tui/views/graph/nodes.ts";
import { fullValue } from "../../src/tui/views/value.ts";
import { ListPane } from "../shared/list.tsx";
import { inside, Pane } from "../shared/pane.tsx";
import { LinkText, Mark, Pointer } from "../shared/status.tsx";
import { Line, Paragraph, Text, wrapped } from "../shared/text.tsx";

function whoBreaks(drawing: Drawing, link: Link): string {
  const { objects, pods, partial } = dependantsOf(drawing.graph, link);
  const counts = [
    ...(objects.length > 0 ? [counted(objects.length, "object")] : []),
    ...(pods > 0 ? [counted(pods, "pod")] : []),
  ];
  if (counts.length === 0) return "No other object that was read depends on this.";
  const names = objects.length > 0 ? `: ${listed(objects.map(({ label }) => label))}` : "";
  return `A change here reaches ${partial ? "at least " : ""}${counts.join(" and ")}${names}`;
}

export function Graph({ state, context: { gate, size, revealed } }: ViewProps<GraphState>): ReactNode {
  const { drawing, cursor } = state;
  const link = drawing.at(cursor)?.link;
  const value = link && revealed ? valueOfNode(link) : undefined;
  const about = value ? fullValue(value, gate.revealing()) : link && gate.text(whoBreaks(drawing, link));
  const rows = wrapped(about ?? "", inside(size).width, value ? size.height - 8 : 2);
  const below = link ? Math.max(2, rows.length) + 2 : 0;
  const centre = drawing.centre === undefined ? undefined : drawing.graph.nodes.get(drawing.centre);
  const deepest = 2 * Math.floor(size.width / 5);
  return (
    <>
      <ListPane
        size={{ ...size, height: size.height - below }}
        title={<Text tone="bold">Graph{centre ? gate.text(` around ${centre.label}`) : ""}</Text>}
        corner={drawing.faultsOnly ? <Text tone="warning">faults only</Text> : <Text tone="dim">data flows down</Text>}
        empty={<Line tone="dim">{drawing.faultsOnly ? "No faults." : "Nothing that was read has links."}</Line>}
        items={{ at: (index) => drawing.at(index), length: drawing.lastUpTo(cursor + size.height) + 1 }}
        cursor={cursor}
        rowsOf={({ heading }) => (heading ? 2 : 1)}
      >
        {({ link, connector, repeated, heading, parent }, selected) => {
          const whole = parentOf(drawing.graph, link);
          const neighbour = parent && (parentOf(drawing.graph, parent.row.link) ?? parent.row.link);
          return (
            <>
              {heading && <Line tone="bold"> {heading}</Line>}
              <Line>
                <Pointer selected={selected} />
                <Text tone="dim">{connector.length > deepest ? `…${connector.slice(1 - deepest)}` : connector}</Text>
                <Mark status={LINK_STATUSES[link.status]} />
                <LinkText link={repeated ? { ...link, detail: undefined } : link} gate={gate} selected={selected} />
                {repeated && <Text tone="accent">{"  ↺ shared"}</Text>}
                {whole && whole !== neighbour && <Text tone="dim">{gate.text(`  in ${whole.label}`)}</Text>}
              </Line>
            </>
          );
        }}
      </ListPane>
      {link && (
        <Pane size={{ ...size, height: below }} title={gate.text(fullLabel(drawing.graph, link))}>
          <Paragraph rows={rows} />
        </Pane>
      )}
    </>
  );
}
