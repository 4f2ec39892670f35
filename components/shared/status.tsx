import type { ReactNode } from "react";
import type { Gate } from "../../src/model/gate.ts";
import type { Link } from "../../src/model/graph.ts";
import { detailOf, type End, type Status } from "../../src/tui/status.ts";
import { Line, Text } from "./text.tsx";

/** A status's symbol, and the space after it. */
export function Mark({ status }: { readonly status: Pick<Status, "symbol" | "tone"> }): ReactNode {
  return <Text tone={status.tone}>{status.symbol} </Text>;
}

/** The mark before the selected row. */
export function Pointer({ selected }: { readonly selected: boolean }): ReactNode {
  return <Text tone={selected ? "accent" : "plain"}>{selected ? "▸" : " "}</Text>;
}

/** Says how a problem ended, in a view that was opened while it lasted. */
export function Ended({ end }: { readonly end: End }): ReactNode {
  return (
    <Line tone={end.tone}>
      {end.symbol} {end.meaning}
    </Line>
  );
}

interface LinkProps {
  readonly link: Link;
  readonly gate: Gate;
  readonly selected: boolean;
  readonly withDetail?: boolean;
}

/** A link's label and detail, without its symbol. */
export function LinkText({ link, gate, selected, withDetail = true }: LinkProps): ReactNode {
  const broken = link.status === "broken";
  const detail = withDetail ? detailOf(link, gate) : "";
  return (
    <>
      <Text tone={selected ? "selected" : broken ? "bold" : "plain"}>{gate.text(link.label)}</Text>
      {detail !== "" && <Text tone={broken ? "error" : "dim"}>{`  ${detail}`}</Text>}
    </>
  );
}
