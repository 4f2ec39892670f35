import type { ReactNode } from "react";
import type { Context, Size } from "../../../src/tui/view.ts";
import { verdictOf } from "../../../src/tui/views/problems/verdict.ts";
import { inside, Pane } from "../../shared/pane.tsx";
import { Paragraph, Text, wrapped } from "../../shared/text.tsx";

export const VERDICT_HEIGHT = 4;

export function VerdictPane({ context, size }: { readonly context: Context; readonly size: Size }): ReactNode {
  const { title, tone, text, limits } = verdictOf(context);
  const { width, height } = inside(size);
  const warning = limits ? wrapped(limits, width, 1) : [];
  return (
    <Pane size={size} title={<Text tone={tone}>{title}</Text>}>
      <Paragraph rows={wrapped(text, width, Math.max(1, height - warning.length))} />
      <Paragraph rows={warning} tone="warning" />
    </Pane>
  );
}
