import { describe, expect, it } from "vitest";
import { diagnoseSnapshot } from "../../../src/diagnosis/doctor.ts";
import { toResource } from "../../../src/model/resource.ts";
import { openDemo } from "../../../src/sources/demo/index.ts";
import { withView } from "../../../src/tui/screen.ts";
import { openNamespaces } from "../../../src/tui/views/namespaces-and-contexts.ts";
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

describe("the list, by keys and mouse", () => {
  it("filters by any words, keeps the filter while moving, and keeps the selection without it", () => {
    const ui = drive(diagnosisOf([a, b, c]));
    expect(ui.press("/", ..."SHOP/c")).toMatch(/1 of 1[\s\S]*\/ SHOP\/c/);
    expect(ui.press("q")).toContain("No problem holds these words");
    expect(ui.press("backspace", "enter", "j")).not.toContain("shop/web");
    expect(ui.press("esc")).toContain("3 of 3");
    expect(ui.effects).toEqual([]);
  });

  it("selects with a click, opens with a second, moves with the wheel, and presses a hint", () => {
    const ui = drive(diagnosisOf([a, b, c]));
    expect(ui.click("shop/db")).toContain("2 of 3");
    expect(ui.bytes("\u001b[<65;5;5M")).toContain("3 of 3");
    expect(ui.click("Widget shop/cache  broken")).toContain("← list");
    ui.click("shop/web");
    expect(ui.click("shop/web")).toMatch(/^┌ title of a ─/m);
    expect(ui.click("? help")).toContain("┌ Help");
    ui.press("m");
    expect(ui.effects).toEqual([{ type: "toggle-mouse" }]);
  });
});

describe("the demo's problems", () => {
  const demo = diagnoseSnapshot(openDemo().snapshot);

  it("are filtered by what kubectl says of their pods", () => {
    const screen = drive(demo).press("/", ..."crashloop");
    expect(screen).toContain("shop/storefront");
    expect(screen).not.toContain("concourse/web");
  });

  it.each([
    ["y", "client_max_body_size 10m"],
    ["t", "site.conf"],
  ])("open %s on what is wrong", (key, wrong) => {
    const ui = drive(demo);
    ui.press("j", "j", key);
    expect(ui.selected()).toContain(wrong);
  });

  it("are described as in the report, with no markup", () => {
    const screen = drive(demo).press("j", "j", "d");
    expect(screen).toContain("error[value-invalid]");
    expect(screen).not.toMatch(/```|###/);
  });

  it.each([
    [80, 24],
    [120, 36],
    [200, 50],
  ])("show each fix as changed lines, with no patch in sight, at %i×%i", (width, height) => {
    const ui = drive(demo, { width, height });
    for (let place = 0; place < demo.summary.errors; place++) {
      expect(ui.text()).toMatch(/│ \+ +\S/);
      expect(ui.text()).not.toMatch(/"op"|\bjq\b|--type=json/);
      expect(ui.text().split("\n").at(-1)).toMatch(/\/ filter +g graph/);
      ui.press("j");
    }
  });

  it("lead with the workload, and keep the log out of the chain", () => {
    const ui = drive(demo, { width: 200, height: 50 });
    expect(ui.selected()).toMatch(/✗ gitlab-system\/gitlab-\w+ \+2 Deployment +0\/1 ready/);
    expect(ui.text()).not.toMatch(/[└─]. log/);
    expect(ui.text().match(/Errno::ENOENT/g)).toHaveLength(1);
  });

  it("copy the command without leaving the screen, and show it on one key", () => {
    const ui = drive(demo);
    expect(ui.press("c")).toContain("┌ Problems");
    expect(ui.copied()).toContain("--type=json");
    expect(ui.press("1")).toContain("--type=json");
  });

  it("are counted in the namespace picker, worst first", () => {
    const ui = drive(demo);
    const pick = (screen) => withView(screen, openNamespaces(["argocd", "concourse", "stores"], screen.session));
    expect(ui.change(pick)).toMatch(/concourse +✗ 3 problems.*\n.*argocd +✗ 1 problem.*\n.*stores +✓ no problems/);
    ui.update(demo, { scope: { namespace: "argocd" } });
    expect(ui.change(pick)).toMatch(/stores +\? not checked/);
  });

  it("are searched with each thing listed once, and the best first", () => {
    const rows = drive(demo, { height: 60 })
      .press(":", ..."concourse/web")
      .split("\n")
      .slice(3, -2);
    const found = rows.map((row) => row.slice(5, -1).trim()).filter(Boolean);
    expect(found[0]).toBe("Deployment concourse/web");
    expect(found).toEqual([...new Set(found)]);
  });

  it("are searched by scattered letters only where nothing holds the word", () => {
    const ui = drive(demo);
    expect(ui.press(":", ..."ldap")).not.toContain("ApplicationSet");
    expect(ui.press("ctrl-u", ..."strfrnt")).toContain("Deployment shop/storefront");
  });

  it("keep a pod's state and the fix's command in sight on the smallest screen", () => {
    const ui = drive(demo, { width: 80, height: 24 });
    expect(ui.text()).toMatch(/✗ Pod gitlab-.*Init:CrashLoopBackOff \(\d+\)/);
    expect(ui.press("1")).toContain("kubectl ");
  });
});

it("says a log line once, beside the chain, though the message quotes it", () => {
  const log = { id: "log", kind: "log", label: "log line 1", detail: "fatal: no lock", status: "effect" };
  const quoting = finding("a", "web", {
    message: "It exits. Its log says: fatal: no lock",
    chain: [...a.chain, log, log],
  });
  const screen = drive(diagnosisOf([quoting])).text();
  expect(screen.match(/.{6}fatal: no lock|It exits\..{3}/g)).toEqual(["It exits.   ", "log │ fatal: no lock"]);
});

it("quotes the log in the row of a crash that has no known cause, and filters by it", () => {
  const log = { id: "log", kind: "log", label: "log line 1", detail: "no lock", status: "effect" };
  const ui = drive(diagnosisOf([b, finding("a", "web", { code: "pod-crashloop", chain: [...a.chain, log] })]));
  expect(ui.press("/", ..."lock")).toMatch(/1 of 1[\s\S]*title of a: "no lock"/);
});

it("shows what a crash without a fix wrote before its last words", () => {
  const log = { id: "log", kind: "log", label: "log line 2", detail: "no lock", status: "effect" };
  const panels = [{ type: "log", title: "web · app", text: "connecting\nno lock\n" }];
  const screen = drive(diagnosisOf([finding("a", "web", { chain: [...a.chain, log], panels })])).text();
  expect(screen.match(/no lock|Before that|connecting/g)).toEqual(["no lock", "Before that", "connecting"]);
});

describe("healing", () => {
  it.each([
    [5, "up again"],
    [90, "resolved"],
  ])("calls a crash loop whose last crash was %i seconds ago %s", (seconds, word) => {
    const lastState = { terminated: { finishedAt: new Date(Date.now() - seconds * 1000).toISOString() } };
    const status = { containerStatuses: [{ ready: true, lastState }] };
    const pod = toResource({ apiVersion: "v1", kind: "Pod", metadata: { name: "web" }, status }, { type: "cluster" });
    const read = { objects: () => [pod] };
    const ui = drive(diagnosisOf([finding("a", "web", { code: "pod-crashloop", object: pod })], read));
    expect(ui.update(diagnosisOf([], read))).toMatch(new RegExp(`web Pod +${word}`));
  });

  it("lets a resolved row fade and go, and then shows what was checked", () => {
    const ui = drive(diagnosisOf([a]));
    ui.update(diagnosisOf([]));
    const fresh = ui.frame();
    expect(ui.wait(6)).toContain("resolved");
    expect(ui.frame()).not.toBe(fresh);
    expect(ui.wait(16)).toMatch(/✓ No problems[\s\S]*What was checked/);
    expect(ui.update(diagnosisOf([b]))).toContain("┌ Problems");
  });

  it("never rests the cursor on a resolved row while its workload still fails", () => {
    const next = finding("a2", "web");
    const ui = drive(diagnosisOf([a, next, b]));
    expect(ui.update(diagnosisOf([next, b]))).toMatch(/▸✗ shop\/web.*\n.*title of a2.*\n.*✓ title of a /);
    ui.press("j");
    expect(ui.selected()).toContain("shop/db");
    ui.press("k");
    expect(ui.selected(2)).toContain("title of a2");
  });

  it("calls no symptom resolved that only gave way to another", () => {
    const ui = drive(diagnosisOf([b, finding("slow", "web", { code: "not-ready" })]));
    ui.press("j");
    expect(ui.update(diagnosisOf([b, finding("oom", "web", { code: "pod-crashloop" })]))).not.toContain(
      "title of slow",
    );
    expect(ui.selected(2)).toContain("title of oom");
  });

  it("shows a repaired problem as resolved, in its place, and counts down", () => {
    const ui = drive(diagnosisOf([a, b]));
    expect(header(ui.text())).toContain("2 problems");
    const screen = ui.update(diagnosisOf([b]));
    expect(screen).toMatch(/1 problem\n[\s\S]*✓ shop\/web Widget +resolved[\s\S]*✗ shop\/db Widget/);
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
    expect(ui.press("esc")).toMatch(/web Widget +gone.*no longer read/);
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
    expect(screen).toMatch(/no problems · 1 unchecked[\s\S]*could not be checked[\s\S]*message of gap/);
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
  expect(ui.press(":", ..."of b db")).toContain("1 match");
  expect(ui.frame()).toContain("\u001b[4m\u001b[1mdb");
});
