import type { Binding, Context, KeyResult } from "../view.ts";

/** A place that the movement keys can change: a cursor or a scroll position. */
interface Position<State> {
  /** What the footer calls it; undefined leaves it out. */
  readonly verb?: string;
  readonly help: string;
  /** Leaves out the keys that are characters, for views that take text. */
  readonly typing?: boolean;
  at(state: State, context: Context): number;
  /** The highest place, which need not be worked out beyond `wanted`. */
  last(state: State, context: Context, wanted: number): number;
  moveTo(state: State, place: number, context: Context): KeyResult<State>;
}

export function clamp(value: number, last: number): number {
  return Math.max(0, Math.min(value, last));
}

/** The place of the first item that passes a test. Without one, the top. */
export function placeOrTop<T>(items: readonly T[], test: (item: T) => boolean): number {
  return Math.max(0, items.findIndex(test));
}

/** The next or the previous of `count` places, round and round. */
export function cycled(place: number, count: number, key: string): number {
  return (place + (key === "shift-tab" || key === "[" ? count - 1 : 1)) % count;
}

export function movementKeys<State>(position: Position<State>): Binding<State>[] {
  const { verb, help, typing } = position;
  const move = (state: State, context: Context, distance: number): KeyResult<State> => {
    const wanted = position.at(state, context) + distance;
    return position.moveTo(state, clamp(wanted, position.last(state, context, wanted)), context);
  };
  const steps: Binding<State> = {
    keys: typing ? ["up", "down", "ctrl-p", "ctrl-n"] : ["up", "down", "k", "j"],
    help,
    hint: () => (verb ? ["↑↓", verb] : undefined),
    rank: -1,
    run: (state, context, key) => move(state, context, ["up", "k", "ctrl-p"].includes(key) ? -1 : 1),
  };
  const pages: Binding<State> = {
    keys: typing ? ["pageup", "pagedown"] : ["pageup", "pagedown", "ctrl-b", "ctrl-f"],
    help: "A page up or down",
    run(state, context, key): KeyResult<State> {
      const page = Math.max(1, context.size.height - 6);
      return move(state, context, key === "pageup" || key === "ctrl-b" ? -page : page);
    },
  };
  const ends: Binding<State> = {
    keys: ["home", "end", "G"],
    help: "To the start or the end",
    run: (state, context, key) => move(state, context, (key === "home" ? -1 : 1) * Number.MAX_SAFE_INTEGER),
  };
  return typing ? [steps, pages] : [steps, pages, ends];
}

/** How far a pane without a cursor is scrolled, in rows. */
export interface Scroll {
  readonly top: number;
  /** Written by the component, since only it knows into how many rows the text wraps. */
  readonly drawn: { last: number };
}

export function unscrolled(): Scroll {
  return { top: 0, drawn: { last: Number.MAX_SAFE_INTEGER } };
}

export function scrollKeys<State extends { readonly scroll: Scroll }>(): Binding<State>[] {
  return movementKeys<State>({
    verb: "scroll",
    help: "Scroll",
    at: ({ scroll }) => Math.min(scroll.top, scroll.drawn.last),
    last: ({ scroll }) => scroll.drawn.last,
    moveTo: (state, top) => ({ state: { ...state, scroll: { ...state.scroll, top } } }),
  });
}
