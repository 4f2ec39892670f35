import { inside, lastScroll, pane, scrolled } from "../frame.ts";
import { clamp, movementKeys } from "../keys/movement.ts";
import { memoLast } from "../memo.ts";
import { type Line, styled } from "../text/line.ts";
import type { Binding, Context, View, ViewType } from "../view.ts";

/** Scrolling, for any view that is one pane of lines. */
export function scrollKeys<State extends { readonly scroll: number }>(
  linesOf: (state: State, context: Context) => readonly Line[],
): Binding<State>[] {
  const last = (state: State, context: Context): number =>
    lastScroll(linesOf(state, context), inside(context.size).height);
  return movementKeys<State>({
    verb: "scroll",
    help: "Scroll",
    at: (state, context) => clamp(state.scroll, last(state, context)),
    last,
    moveTo: (state, scroll) => ({ state: { ...state, scroll } }),
  }).map((binding) => ({
    ...binding,
    hint: (state, context) => (last(state, context) > 0 ? binding.hint?.(state, context) : undefined),
  }));
}

interface TextState {
  readonly title: string;
  readonly content: (width: number, revealed: boolean) => readonly Line[];
  readonly secret: boolean;
  readonly scroll: number;
}

function linesOf({ content }: TextState, { size, revealed }: Context): readonly Line[] {
  return content(inside(size).width, revealed);
}

const textView: ViewType<TextState> = {
  name: "Long text",
  bindings: scrollKeys(linesOf),
  subject: ({ secret }) => ({ secret }),
  draw: (state, context) =>
    pane(context.size, {
      title: [styled(state.title, "bold")],
      ...scrolled(linesOf(state, context), state.scroll, inside(context.size).height),
    }),
};

/** A text too long for its place, on the whole screen. */
export function openText(title: string, content: TextState["content"], secret = false): View {
  return { type: textView, state: { title, content: memoLast(content), secret, scroll: 0 } };
}
