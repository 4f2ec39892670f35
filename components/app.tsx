import { type DOMElement, useInput } from "ink";
import { Component, type ReactNode, useCallback, useState, useSyncExternalStore } from "react";
import type { Store } from "../src/tui/store.ts";
import { inputOf } from "./input.ts";
import { ScreenView } from "./screen.tsx";
import { clickAt, type OnClick, Targets } from "./shared/mouse.tsx";
import { Colour } from "./shared/text.tsx";

interface Props {
  readonly store: Store;
  readonly colour: boolean;
}

/** Ink's own boundary would draw a stack trace. */
class Boundary extends Component<{ readonly store: Store; readonly children: ReactNode }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.store.fail(error);
  }

  override render(): ReactNode {
    return this.state.failed ? null : this.props.children;
  }
}

/** Draws the store's screen, and hands it the keys and clicks. */
export function App({ store, colour }: Props): ReactNode {
  const screen = useSyncExternalStore(store.subscribe, () => store.screen);
  const [targets] = useState(() => new Map<DOMElement, OnClick>());
  useInput(
    useCallback(
      (text, key) => {
        const heard = inputOf(text, key);
        if (!heard || !("click" in heard)) return heard && store.receive(heard);
        const clicked = clickAt(targets, heard.click);
        if (clicked) store.receive("key" in clicked ? clicked : { clicked });
      },
      [store, targets],
    ),
  );
  return (
    <Boundary store={store}>
      <Colour value={colour}>
        <Targets value={targets}>
          <ScreenView screen={screen} />
        </Targets>
      </Colour>
    </Boundary>
  );
}
