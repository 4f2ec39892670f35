import type { Binding, Context, KeyHint, KeyResult } from "../view.ts";

/** The view that says most about a selection, and the footer's word for it. */
export interface CloserLook {
  readonly verb: string;
  run(): KeyResult;
}

export function closerLookKey<State>(
  help: string,
  lookAt: (state: State, context: Context) => CloserLook | undefined,
): Binding<State> {
  return {
    keys: ["enter"],
    help,
    hint(state, context): KeyHint {
      const look = lookAt(state, context);
      return look && ["enter", look.verb];
    },
    run: (state, context) => lookAt(state, context)?.run() ?? {},
  };
}
