import { stripVTControlCharacters } from "node:util";
import { createElement } from "react";
import stringWidth from "string-width";
import { expect, onTestFinished, vi } from "vitest";
import { App } from "../../components/app.tsx";
import { renderOn } from "../../components/run-tui.tsx";
import { objectLink } from "../../src/model/graph.ts";
import { Frames, Keyboard } from "../../src/tui/ink-streams.ts";
import { NO_DIAGNOSIS } from "../../src/tui/no-diagnosis.ts";
import { openScreen, streamOf, topView, withInputs, withSession, withTime } from "../../src/tui/screen.ts";

export function sessionOf(diagnosis, more = {}) {
  return { label: "test", scope: {}, phase: "watching", contexts: [], diagnosis, ...more };
}

/** Renders a component with Ink, on streams in memory. `frame()` is the last frame, with its colours. */
export function mount(element, size = { width: 80, height: 24 }) {
  let rows = [];
  const keyboard = new Keyboard();
  const frames = new Frames(
    () => size,
    (shown) => (rows = shown),
  );
  const ink = renderOn(element, keyboard, frames);
  onTestFinished(() => ink.unmount());
  const frame = () => rows.join("\n");
  return { keyboard, rerender: ink.rerender, frame, text: () => stripVTControlCharacters(frame()) };
}

/** The whole application without a terminal or a session. Every frame is checked to fill the window exactly. */
export function drive(diagnosis, { width = 120, height = 40, colour = true, ...more } = {}) {
  const store = {
    screen: openScreen(sessionOf(diagnosis, more), { width, height }),
    subscribe: () => () => {},
    fail: vi.fn(),
    receive(input) {
      const change = withInputs(store.screen, [input]);
      store.screen = change.screen;
      ui.effects.push(...change.effects);
      const { type, state } = topView(store.screen);
      while (type.work?.(state));
    },
  };
  const app = () => createElement(App, { store, colour });
  const ink = mount(app(), { width, height });
  let drawn = store.screen;
  const ui = {
    effects: [],
    send(...inputs) {
      for (const input of inputs) store.receive(input);
      return ui.text();
    },
    press: (...keys) => ui.send(...keys.map((key) => ({ key }))),
    type: (text) => ui.press(...text),
    /** Bytes as a terminal sends them. */
    bytes(text) {
      ink.keyboard.receive(text);
      return ui.text();
    },
    /** Clicks where a text first stands on the screen. */
    click(text) {
      const rows = ui.text().split("\n");
      const row = rows.findIndex((line) => line.includes(text));
      expect(row, `${text} in\n${ui.text()}`).not.toBe(-1);
      const place = `${rows[row].indexOf(text) + 1};${row + 1}`;
      return ui.bytes(`\u001b[<0;${place}M\u001b[<0;${place}m`);
    },
    /** Any other change, as a function from one screen to the next. */
    change(next) {
      store.screen = next(store.screen);
      return ui.text();
    },
    update: (next, changes = {}) =>
      ui.change((screen) => withSession(screen, sessionOf(next, { ...more, ...changes }))),
    /** The stream that the screen wants, and what it shows when this much of it has arrived. */
    stream: () => streamOf(store.screen),
    arrive: (streamed) => ui.change((screen) => ({ ...screen, arrived: { stream: streamOf(screen), streamed } })),
    wait: (seconds) => ui.change((screen) => withTime(screen, Date.now() + seconds * 1000)),
    /** The screen with its colour sequences. */
    frame() {
      if (drawn !== store.screen) ink.rerender(app());
      drawn = store.screen;
      for (const [error] of store.fail.mock.calls) throw error;
      return ink.frame();
    },
    text() {
      const text = stripVTControlCharacters(ui.frame());
      const rows = text.split("\n");
      const misfits = rows.filter((row) =>
        /^[┌│└]/.test(row) ? stringWidth(row) !== width || !/[┐│┘]$/.test(row) : stringWidth(row) > width,
      );
      expect([rows.length, misfits], text).toEqual([height, []]);
      return text;
    },
    /** The row that the pointer is on, and the one under it. */
    selected: (rows = 1) => new RegExp(`▸(?:.*\\n){${rows - 1}}.*`).exec(ui.text())?.[0],
    copied: () => ui.effects.findLast(({ type }) => type === "copy")?.text,
  };
  return ui;
}

export function finding(id, name, more = {}) {
  const resource = { apiVersion: "v1", group: "", kind: "Widget", namespace: "shop", name };
  return {
    id,
    code: "key-missing",
    severity: "error",
    resource,
    title: `title of ${id}`,
    message: `message of ${id}`,
    causedBy: [],
    affected: [],
    chain: [objectLink(resource, { status: "broken" })],
    fixes: [],
    panels: [],
    impact: { pods: 0, objects: 0 },
    ...more,
  };
}

export function diagnosisOf(findings, more = {}) {
  const count = (wanted) => findings.filter(({ severity, causedBy }) => severity === wanted && !causedBy.length).length;
  const summary = {
    objects: 7,
    errors: count("error"),
    warnings: count("warning"),
    unverified: count("info"),
    ignored: 0,
  };
  return { ...NO_DIAGNOSIS, findings, summary, ...more };
}
