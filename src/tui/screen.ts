import { isDeepStrictEqual } from "node:util";
import { printable } from "../model/gate.ts";
import type { Stream, Streamed } from "../sources/following.ts";
import type { SessionState } from "../sources/session-state.ts";
import { outcomeOf, writerOf } from "./keys/key-map.ts";
import { NO_DIAGNOSIS } from "./no-diagnosis.ts";
import {
  fadeProblems,
  filtered,
  followProblems,
  isSettled,
  NO_PROBLEMS,
  type ProblemList,
  selectedProblem,
} from "./problem-list.ts";
import type { Context, Effect, Input, KeyResult, Size, View } from "./view.ts";
import { checkedView, openChecked } from "./views/checked.ts";
import { openGraph } from "./views/graph/graph.ts";
import { openProblems, problemsView } from "./views/problems/problems.ts";

export interface Notice {
  readonly text: string;
  readonly good?: boolean;
}

/** Everything that the screen shows. Each change is a function from one of these to the next. */
export interface Screen {
  readonly session: SessionState;
  readonly size: Size;
  readonly problems: ProblemList;
  /** The last view is the one in sight. */
  readonly views: readonly View[];
  readonly notice?: Notice | undefined;
  readonly revealed: boolean;
  /** What has arrived of a stream. It counts only while a view follows that one. */
  readonly arrived?: { readonly stream: Stream; readonly streamed: Streamed } | undefined;
}

export interface Change {
  readonly screen: Screen;
  readonly effects: readonly Effect[];
}

const DEEPEST_STACK = 50;

export function openScreen(session: SessionState, size: Size): Screen {
  return withSession({ session, size, problems: NO_PROBLEMS, views: [openProblems()], revealed: false }, session);
}

export function contextOf(screen: Screen): Context {
  const { session, problems, revealed, size, arrived } = screen;
  const { diagnosis = NO_DIAGNOSIS } = session;
  return {
    session,
    diagnosis,
    gate: diagnosis.gate,
    problems,
    size: { ...size, height: size.height - 2 },
    filter: topView(screen).filter?.text ?? "",
    streamed: isDeepStrictEqual(arrived?.stream, streamOf(screen)) ? arrived?.streamed : undefined,
    revealed,
    isHome: screen.views.length === 1,
    now: diagnosis.dumpTime() ?? Date.now(),
  };
}

export function topView({ views }: Screen): View {
  return views.at(-1) ?? openProblems();
}

/** The stream of the highest view that follows one, so that a look at the help does not end it. */
export function streamOf({ views }: Screen): Stream | undefined {
  const view = views.findLast(({ type }) => type.follows);
  return view?.type.follows?.(view.state);
}

/** At the bottom is the problem list, or, once there is nothing wrong to list, what was checked. */
function withHome(screen: Screen): Screen {
  const { session, problems, views } = screen;
  const isClean = problems.problems.every(({ finding }) => finding.severity === "info");
  const showsChecked = isClean && (isSettled(session) || (views[0]?.type === checkedView && session.diagnosis));
  if (views[0]?.type === (showsChecked ? checkedView : problemsView)) return screen;
  const home = showsChecked ? openChecked() : openProblems();
  return { ...screen, views: [home, ...views.slice(views[1]?.type === home.type ? 2 : 1)] };
}

/** Only the view in sight follows the diagnosis. The others catch up when they come back. */
function refreshed(screen: Screen): Screen {
  const context = contextOf(screen);
  const { type, state } = topView(screen);
  return type.refresh ? withTop(screen, { state: type.refresh(state, context) }) : screen;
}

function withTop(screen: Screen, changes: Partial<View>): Screen {
  return { ...screen, views: screen.views.with(-1, { ...topView(screen), ...changes }) };
}

export function withTime(screen: Screen, now: number): Screen {
  return refreshed(withHome({ ...screen, problems: fadeProblems(screen.problems, now) }));
}

/** The selection stays among the problems that pass the filter. */
function withFilter(screen: Screen, filter: View["filter"]): Screen {
  const next = refreshed(withTop(screen, { filter }));
  if (topView(next).type !== problemsView || !filter) return next;
  const selected = selectedProblem(filtered(next.problems, filter.text))?.finding.id ?? next.problems.selected;
  return { ...next, problems: { ...next.problems, selected } };
}

function selectionOf(screen: Screen): string {
  const { type, state } = topView(screen);
  const { node, resource, field } = type.subject?.(state, contextOf(screen)) ?? {};
  return JSON.stringify([node, resource?.id, field]);
}

export function withSession(screen: Screen, session: SessionState, now = Date.now()): Screen {
  const old = screen.session;
  const elsewhere = old.label !== session.label || JSON.stringify(old.scope) !== JSON.stringify(session.scope);
  const fresh = elsewhere || (old.diagnosis !== undefined && !session.diagnosis);
  const problems = followProblems(fresh ? NO_PROBLEMS : screen.problems, session, now);
  const moved = refreshed(withHome({ ...screen, session, problems, ...(fresh && { views: [openProblems()] }) }));
  // A change can move the selection, and the value that it lands on was not asked for.
  const next = { ...moved, revealed: screen.revealed && !fresh && selectionOf(moved) === selectionOf(screen) };

  // `KIND/NAME` opens on the object's worst problem; when it has none, on the object itself.
  const context = contextOf(next);
  const { focused } = context.diagnosis;
  const focus = focused.every(({ name }) => name === focused[0]?.name) ? focused[0] : undefined;
  const isFirstReading = isSettled(session) && (fresh || !screen.problems.settled);
  if (!focus || !isFirstReading || problems.selected !== undefined || next.views.length > 1) return next;
  return context.diagnosis.graph().nodes.has(focus.key) ? withView(next, openGraph(focus.key, context)) : next;
}

export function withView(screen: Screen, view: View): Screen {
  const top = topView(screen);
  // Asking twice for the same kind of view swaps it, so that one esc always leads somewhere else.
  const below = view.type === top.type ? screen.views.slice(0, -1) : screen.views;
  return { ...screen, views: [...(below.length < DEEPEST_STACK ? below : below.toSpliced(1, 1)), view] };
}

function applied(screen: Screen, outcome: KeyResult<unknown>): Screen {
  const { state, close, replace, open, select, filter, reveal = false, notice } = outcome;
  let next: Screen = { ...screen, revealed: reveal, notice: notice === undefined ? undefined : { text: notice } };
  if (state !== undefined) next = withTop(next, { state });
  if (filter !== undefined) next = withFilter(next, filter ?? undefined);
  if (close && next.views.length > 1) next = refreshed({ ...next, views: next.views.slice(0, -1) });
  if (replace) next = { ...next, views: next.views.with(-1, replace) };
  if (select !== undefined) {
    const below = next.views.slice(0, 1).filter(({ type }) => type !== problemsView);
    const views = topView(screen).type === problemsView ? next.views : [...below, openProblems()];
    next = { ...next, views, problems: { ...next.problems, selected: select } };
  }
  // A problem that the user has acted on stays selected, even if a worse one is found while reading goes on.
  const first = next.problems.problems[0]?.finding.id;
  if (next.problems.selected === undefined && (open || state))
    next = { ...next, problems: { ...next.problems, selected: first } };
  return open ? withView(next, open) : next;
}

function pasted(screen: Screen, context: Context, text: string): Change {
  const write = writerOf(topView(screen), context);
  if (write) return { screen: applied(screen, write(printable(text))), effects: [] };
  // A copied command that lands in the wrong window must not run as a hundred keys.
  if (/\s\S/.test(text)) return { screen: applied(screen, { notice: "Pasted text is ignored here." }), effects: [] };
  const keys = [...text.trim()].map((key) => ({ key }));
  return withInputs(screen, keys);
}

function withInput(screen: Screen, input: Input): Change {
  const context = contextOf(screen);
  if ("pasted" in input) return pasted(screen, context, input.pasted);
  const outcome = "clicked" in input ? input.clicked : outcomeOf(topView(screen), input.key, context);
  return { screen: applied(screen, outcome), effects: outcome.effect ? [outcome.effect] : [] };
}

/** Keys after the one that quits are dropped. */
export function withInputs(start: Screen, inputs: readonly Input[]): Change {
  let screen = start;
  const effects: Effect[] = [];
  for (const input of inputs) {
    if (effects.at(-1)?.type === "quit") break;
    const change = withInput(screen, input);
    screen = change.screen;
    effects.push(...change.effects);
  }
  return { screen, effects };
}
