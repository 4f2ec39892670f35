import { expect, it, onTestFinished, vi } from "vitest";
import { toResource } from "../../src/model/resource.ts";
import { openDemo } from "../../src/sources/demo/index.ts";
import { Session } from "../../src/sources/session.ts";
import { contextOf, topView } from "../../src/tui/screen.ts";
import { Store } from "../../src/tui/store.ts";
import { choicesOf } from "../../src/tui/views/picker.ts";
import { diagnosisOf, finding, sessionOf } from "./driver.ts";

function started(session) {
  const store = new Store(session, { size: { width: 80, height: 24 } });
  const running = store.run();
  onTestFinished(() => {
    store.receive({ key: "ctrl-c" });
    return running;
  });
  return store;
}

it("reads a log while its view is open, and stops when the view is left", async () => {
  const session = new Session(openDemo(), {});
  const stream = vi.spyOn(session, "stream");
  const store = started(session);
  await vi.waitFor(() => expect(store.screen.session.phase).toBe("ready"), 60_000);
  store.receive({ key: "l" });
  await vi.waitFor(() => expect(contextOf(store.screen).streamed.lines.join()).toContain("ENOENT"));
  store.receive({ key: "k" });
  expect(stream.mock.calls.map(([, , { aborted }]) => aborted)).toEqual([false]);
  store.receive({ key: "esc" });
  expect(stream.mock.calls.map(([, , { aborted }]) => aborted)).toEqual([true]);
});

it("wakes to let a resolved problem go, and then keeps no timer", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const session = { state: sessionOf(diagnosisOf([finding("a", "web")])), subscribe: vi.fn(() => () => {}) };
  const store = started(session);
  session.state = sessionOf(diagnosisOf([]));
  session.subscribe.mock.calls[0][0]();
  vi.advanceTimersByTime(14_000);
  expect(store.screen.problems.problems).toMatchObject([{ resolved: true, faded: true }]);
  vi.advanceTimersByTime(2000);
  expect([store.screen.problems.problems, vi.getTimerCount()]).toEqual([[], 0]);
});

it("draws an idle screen again now and then, so that its ages stay true", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const store = started({ state: sessionOf(diagnosisOf([finding("a", "web")])), subscribe: () => () => {} });
  store.resize();
  const drawn = vi.fn();
  store.subscribe(drawn);
  vi.advanceTimersByTime(65_000);
  expect(drawn).toHaveBeenCalledTimes(2);
});

it("finds objects in a slow index before it is whole, and draws its end", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  function* objects() {
    for (let index = 0; index < 50; index++)
      yield toResource({ apiVersion: "v1", kind: "Widget", metadata: { name: `w${index}` } }, { type: "cluster" });
  }
  // Each label takes a whole slice.
  let time = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (time += 100));
  onTestFinished(() => clock.mockRestore());
  const store = started({
    state: sessionOf(diagnosisOf([finding("a", "web")], { objects })),
    subscribe: () => () => {},
  });
  for (const key of ":w") store.receive({ key });
  const drawn = [];
  store.subscribe(() => drawn.push(choicesOf(topView(store.screen).state).length));
  vi.advanceTimersByTime(1000);
  expect(drawn).toEqual([21, 41, 51]);
});
