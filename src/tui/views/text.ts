import { type Scroll, scrollKeys, unscrolled } from "../keys/movement.ts";
import type { View, ViewType } from "../view.ts";

export interface TextState {
  readonly title: string;
  /** Has passed the gate. */
  readonly content: (revealed: boolean) => string;
  readonly secret: boolean;
  readonly scroll: Scroll;
}

export const textView: ViewType<TextState> = {
  name: "Long text",
  bindings: scrollKeys(),
  subject: ({ secret }) => ({ secret }),
};

/** A text too long for its place, on the whole screen. */
export function openText(title: string, content: TextState["content"], secret = false): View {
  return { type: textView, state: { title, content, secret, scroll: unscrolled() } };
}
