import { describe, expect, it } from "vitest";
import { toResource } from "../../../src/model/resource.ts";
import { openNamespaces } from "../../../src/tui/views/places.ts";
import { diagnosisOf, drive, finding, sessionOf } from "../driver.ts";

const [a, b, c] = [finding("a", "web"), finding("b", "db"), finding("c", "cache")];
const fix = (title, more) => ({ title, status: "simulated", command: `kubectl ${title}`, ...more });
const header = (screen) => screen.split("\n")[0];

describe("the list", () => {
  it("holds root causes only, with those of one object together", () => {
    const screen = drive(
      diagnosisOf([a, finding("effect", "pod", { causedBy: ["a"] }), b, finding("a2", "web")]),
    ).text();
    expect(screen).toMatch(/shop\/web Widget +error.*\n.*title of a .*\n.*title of a2.*\n.*shop\/db Widget +error/);
    expect(screen).not.toContain("title of effect");
  });

  it("keeps the selection on its finding when the order changes", () => {
    const ui = drive(diagnosisOf([a, b]));
    ui.press("j");
    ui.update(diagnosisOf([c, a, b]));
    expect(ui.selected(2)).toContain("title of b");
  });

  it("follows the worst problem while reading, until the user moves", () => {
    const ui = drive(diagnosisOf([b]), { phase: "loading" });
    ui.update(diagnosisOf([a, b]), { phase: "watching" });
    expect(ui.selected(2)).toContain("title of a");
  });

  it("hands the selection from a symptom to its newly found cause", () => {
    const ui = drive(diagnosisOf([a, b]));
    ui.press("j");
    expect(ui.update(diagnosisOf([a, c, { ...b, causedBy: ["c"] }]))).not.toContain("resolved");
    expect(ui.selected(2)).toContain("title of c");
  });
});

describe("healing", () => {
  it("shows a repaired problem as resolved, in its place, and counts down", () => {
    const ui = drive(diagnosisOf([a, b]));
    expect(header(ui.text())).toContain("2 problems");
    const screen = ui.update(diagnosisOf([b]));
    expect(screen).toMatch(/1 problem [\s\S]*✓ shop\/web Widget +resolved[\s\S]*✗ shop\/db Widget/);
    expect(ui.selected(2)).toContain("title of a");
    expect(ui.update(diagnosisOf([]))).toMatch(/no problems[\s\S]*Checked 7 objects/);
    expect(ui.update(diagnosisOf([a]))).toMatch(/✗ shop\/web Widget/);
  });

  const object = toResource({ apiVersion: "v1", kind: "Widget", metadata: { name: "web" } }, { type: "cluster" });
  const broken = diagnosisOf([finding("a", "web", { object, fixes: [fix("first")] })], { objects: () => [object] });

  it("shows the YAML of a repaired object", () => {
    const ui = drive(broken);
    expect(ui.update(diagnosisOf([], { objects: () => [object] }))).toContain("✓ Resolved");
    expect(ui.text().match(/ yaml /g)).toHaveLength(1);
    expect(ui.press("enter")).toContain("kind: Widget");
  });

  it("calls a problem gone, and not resolved, when its object is no longer read", () => {
    const ui = drive(broken);
    ui.press("1");
    expect(ui.update(diagnosisOf([]))).toContain("Gone: its object is no longer read");
    expect(ui.press("esc")).toMatch(/shop\/web Widget +gone[\s\S]*does not parse/);
    expect(ui.text()).not.toMatch(/resolved/i);
  });

  it("calls nothing resolved that went during loading, or with a switch of namespace", () => {
    const loading = drive(diagnosisOf([a, b]), { phase: "loading" });
    expect(loading.update(diagnosisOf([b]), { phase: "watching" })).not.toContain("resolved");
    expect(drive(diagnosisOf([a])).update(diagnosisOf([b]), { scope: { namespace: "other" } })).not.toContain(
      "resolved",
    );
  });

  it.each([
    ["loading", undefined],
    ["loading", diagnosisOf([])],
    ["stale", diagnosisOf([])],
    ["stale", undefined],
  ])("never reads as clean while %s", (phase, diagnosis) => {
    const screen = drive(diagnosis, { phase, detail: "pods 4,500", width: 80, height: 24 }).text();
    expect(screen).not.toMatch(/no problems|✓/i);
    expect(screen).toMatch(/health unknown|reading/i);
    expect(screen).toContain("pods 4,500");
  });

  it("says what was not checked beside no problems", () => {
    const screen = drive(diagnosisOf([finding("gap", "web", { code: "unverified", severity: "info" })])).text();
    expect(screen).toMatch(/no problems · 1 unchecked[\s\S]*could not be checked[\s\S]*title of gap/);
    expect(screen).toContain("? No problems, as far as could be checked");
  });

  it("keeps the counts and the phase beside a very long context name", () => {
    const screen = drive(diagnosisOf([a]), { label: "arn:".repeat(40), phase: "stale", width: 80, height: 24 }).text();
    expect(header(screen)).toMatch(/arn:.*… · stale +1 problem/);
  });
});

describe("fixes", () => {
  const long = `kubectl patch ${"word ".repeat(900)}end`;
  const chain = Array.from({ length: 14 }, (_, at) => ({
    id: `${at}`,
    label: `link-${at}`,
    status: at === 6 ? "broken" : "ok",
  }));
  const fixes = [
    fix("first", { command: long, caveat: "an operator may undo it" }),
    fix("second"),
    { title: "upgrade", status: "advice" },
  ];
  const open = () => drive(diagnosisOf([finding("a", "web", { chain, fixes }), b, c]), { width: 80, height: 24 });

  it("fits the cause, the broken link, the symptom and the fix on the smallest screen", () => {
    expect(open().text()).toMatch(
      /message of a[\s\S]*✗ link-6[\s\S]*link-13[\s\S]*Fix 1 of 3 · simulated.*\n.*first.*\n.*an operator may undo it/,
    );
  });

  it("lets a long command be read to its end without copying it", () => {
    const ui = open();
    expect(ui.press("1", "G")).toMatch(/word[ │\n]+end/);
    expect(ui.effects).toEqual([]);
    ui.press("c");
    expect(ui.copied()).toBe(long);
  });

  it("copies the fix that is chosen, by number or along the chain", () => {
    for (const keys of [["2"], ["1", "tab"], ["right", "G", "k"]]) {
      const ui = open();
      expect(ui.press(...keys, "c")).toContain("kubectl second");
      expect(ui.copied()).toBe("kubectl second");
    }
  });

  it("copies no prose, and nothing for a problem without a fix", () => {
    const ui = open();
    expect(ui.press("3", "c")).toContain("no command or diff to copy");
    expect(ui.press("esc", "j", "c")).toContain("No fix is known");
    expect(ui.effects).toEqual([]);
  });

  it("ignores a command that is pasted into the screen", () => {
    const ui = open();
    expect(ui.send({ pasted: "kubectl patch x -q" })).toContain("Pasted text is ignored");
    expect(ui.effects).toEqual([]);
  });
});

it("switches context and namespace through pickers", () => {
  const ui = drive(diagnosisOf([a]), { label: "prod", contexts: ["dev", "prod", "staging-eu"] });
  ui.press("K");
  expect(ui.selected()).toContain("* prod");
  ui.press(..."steu", "enter", "n");
  expect(ui.effects).toEqual([{ type: "switch-context", context: "staging-eu" }, { type: "list-namespaces" }]);
});

it("offers a namespace as typed, even when a listed one matches it", () => {
  const { type, state } = openNamespaces(["shop-staging"], sessionOf(undefined));
  const enter = type.bindings.find(({ keys }) => keys.includes("enter"));
  const chosen = (cursor) => enter.run({ ...state, query: "shop", cursor }).effect.namespace;
  expect([chosen(0), chosen(1)]).toEqual(["shop-staging", "shop"]);
});

it("closes the help with the key that opened it, and comes back to a long text", () => {
  const ui = drive(diagnosisOf([a]));
  expect(ui.press("enter", "?")).toContain("Everywhere");
  expect(ui.press("?")).toMatch(/^┌ title of a ─/m);
});

it("highlights what a search matched", () => {
  const ui = drive(diagnosisOf([a, b]));
  expect(ui.press(":", ..."ofdb")).toContain("1 match");
  expect(ui.frame()).toContain("\u001b[4m\u001b[1mdb");
});
